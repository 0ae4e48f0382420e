"""The wire: both dialects, bodies, refusals and access."""

import gzip
import json
import os
from dataclasses import replace

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from serving import KEY, QUESTIONS, STATE, TEAM, TOPICS, serving
from starlette.datastructures import Headers

from yeanay import limits
from yeanay.serve.access import Access
from yeanay.serve.bodies import zstd
from yeanay.serve.dialects import jev_confidence
from yeanay.serve.refusals import RefusalError

BODY = json.dumps({"state": STATE, "questions": QUESTIONS}).encode()


@pytest.fixture(scope="module")
def server():
    with serving("--allow-host", "Decide.example", key=KEY) as running:
        yield running


def post(server, content, **headers):
    return server.client.post("/v1/systemone", content=content, headers=headers)


def test_our_dialect_is_the_python_reply_with_layas_additions(server, fast):
    response = server.ask(min_confidence=0.9)
    reply = response.json()
    assert reply.pop("routing") == {"model": "fast"}
    for answer in reply["answers"].values():
        assert answer.pop("action") == {"act_probability": answer["answer_confidence"]}
        assert (answer.pop("x_jev_confidence", None) is None) == (answer["type"] == "noul")
    assert reply == fast.predict(STATE, QUESTIONS, min_confidence=0.9)
    assert response.headers["server-timing"] == f"inference;dur={response.headers['x-inference-time-ms']}"


def test_jevs_dialect_has_its_fields_and_its_confidence(server):
    ours, jev = (server.ask(model=model, min_confidence=1).json()["answers"] for model in (None, "jev-latest"))
    assert jev["refund"].keys() == {"type", "noul", "x_answer_confidence", "x_abstained", "x_abstention_threshold"}
    assert jev["team"]["confidence"] == ours["team"]["x_jev_confidence"] != ours["team"]["confidence"]
    assert jev["anger"]["probabilities"] == ours["anger"]["probabilities"]


def test_tags_in_both_dialects(server, fast):
    ours, jev = (server.ask(questions={"t": TOPICS}, model=model).json()["answers"]["t"] for model in (None, "jev-1"))
    assert ours.items() >= fast.predict(STATE, {"t": TOPICS})["answers"]["t"].items()
    assert jev.keys() == {"type", "x_tags", "probabilities", "confidence", "x_answer_confidence"}
    assert (jev["x_tags"], jev["confidence"]) == (ours["tags"], ours["confidence"])


@pytest.mark.parametrize(
    ("field", "ours", "jevs"),
    [("threshold", 422, 200), ("mode", 422, 200), ("min_conf", 422, 422), ("x_trace", 200, 200), ("max_len", 200, 200)],
)
def test_an_unknown_field_is_refused_unless_jevs_protocol_says_to_ignore_it(server, field, ours, jevs):
    assert [server.ask(model=model, **{field: 1}).status_code for model in (None, "jev-1")] == [ours, jevs]


def test_an_unknown_path_or_method_gets_json(server):
    assert server.client.get("/v2").json() == {"detail": "Not Found"}
    assert server.client.get("/page/none.js").json() == {"detail": "Not Found"}
    assert server.client.get("/v1/systemone").status_code == 405


def test_jevs_confidence_formulas():
    shares = {"0": 0.7, "1": 0.2, "2": 0.1}
    assert jev_confidence({"type": "choice", "probabilities": shares}) == 0.55
    assert jev_confidence({"type": "score", "probabilities": shares}) == 0.4


def test_labels_and_levels_come_back_as_each_dialect_parses_them(server):
    questions = {"n": {"type": "choice", "criteria": [7]}, "s": {"type": "score", "criteria": [1, {"é": 2}]}}
    ours, jev = (server.ask(5, questions, model=model).json()["answers"] for model in ("laya", "jev-1"))
    assert (ours["n"]["choice"], jev["n"]["choice"]) == (7, "7")
    assert (ours["s"]["legend"], jev["s"]["legend"]) == ({"0": "1", "1": '{"é": 2}'}, {"0": "1", "1": {"é": 2}})


def test_a_batch_is_its_single_replies_in_order(server):
    states = [STATE, {"body": "The app crashes"}, "Hello"]
    reply = server.client.post("/v1/systemone/batch", json={"states": states, "questions": QUESTIONS}).json()
    assert reply["results"] == [server.ask(state).json() for state in states]
    assert reply["total_usage"]["input_tokens"] == sum(result["usage"]["input_tokens"] for result in reply["results"])


@pytest.mark.parametrize(
    ("states", "questions", "status", "cause"),
    [
        (["a", None], QUESTIONS, 422, "states[1]"),
        (["a", "b", "word " * 40_000], QUESTIONS, 413, "states[2]"),
        ("text", QUESTIONS, 400, "must be a list"),
        (["a"] * 1_025, QUESTIONS, 413, "1,024"),
        (["a"] * 1_000, {"q": {"type": "choice", "criteria": list(range(600))}}, 413, "states × options"),
    ],
)
def test_a_refused_batch_names_the_cause(server, states, questions, status, cause):
    response = server.client.post("/v1/systemone/batch", json={"states": states, "questions": questions})
    assert response.status_code == status
    assert cause in response.json()["detail"]


@pytest.mark.parametrize(
    "model", ["jev-1.13.0", "english", "multilingual", "convaiinnovations/laya", "yeanay-fast", "x"]
)
def test_their_model_names_reach_ours(server, model):
    assert server.ask(model=model).json()["model"] == "yeanay-fast"


def test_a_request_cannot_name_a_folder_or_a_download(server, tmp_path):
    for model in (str(tmp_path), "../fast", "some/repository", "laya:english", "jev:missing"):
        response = server.ask(model=model)
        assert response.status_code == (400 if model.startswith("jev") else 422)
        assert "there is auto, fast" in response.text
    assert "unknown field 'profile'" in server.ask(profile=str(tmp_path)).text
    assert "as the model" in server.ask(specialist=str(tmp_path)).json()["detail"]
    assert server.client.get("/health").json()["loaded"] == ["fast"]


@pytest.mark.parametrize(("encoding", "compress"), [("gzip", gzip.compress), ("zstd", zstd.compress)])
def test_compressed_bodies(server, encoding, compress):
    def send(data):
        return post(server, data, **{"Content-Encoding": encoding})

    assert send(compress(BODY[:50]) + compress(BODY[50:])).json() == server.ask().json()
    assert send(compress(BODY.ljust(limits.BODY_BYTES))).status_code == 200
    assert send(compress(b" " * limits.BODY_BYTES) * 40).status_code == 413
    for damaged in (compress(BODY)[:-9], BODY):
        assert f"not valid {encoding}" in send(damaged).json()["detail"][0]["msg"]


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (b"", 400, "not valid JSON"),
        (b"[]", 400, "JSON object"),
        (b'{"state": "caf\xe9"}', 400, "UTF-8"),
        (b'{"questions": {}}', 400, "state is missing"),
        (b'{"state": "a", "questions": {"q": {}, "q": {}}}', 400, "'q' appears twice"),
        (b'{"state": NaN, "questions": {}}', 422, "NaN"),
        (b'{"state": "a", "questions": {"\\ud800": {}}}', 422, "surrogate"),
        (b'{"state": "a", "questions": {"q": {"type": "box"}}}', 422, "choice, score, noul"),
        (b'{"state": "a", "questions": {}, "assets": {"a": "b"}}', 422, "only text"),
        (b'{"state": "a", "questions": {}, "min_confidence": 2}', 422, "from 0 to 1"),
        (b'{"state": "a", "questions": {}, "minConfidence": 0.9}', 422, "'min_confidence'"),
        (b'{"state": ' + b"9" * 5_000 + b"}", 400, "digits"),
        *[(b'{"state": 1, "questions": {"q": %s}}' % (b"[" * n + b"]" * n), 413, "nested") for n in (70, 960, 99_000)],
        (b" " * (limits.BODY_BYTES + 1), 413, "8,388,608"),
        (iter([b" " * 2**20] * 9), 413, "8,388,608"),
    ],
    ids=lambda value: str(value)[:30] if isinstance(value, (bytes, int, str)) else "chunked",
)
def test_bad_bodies_get_a_4xx_that_names_the_cause(server, content, status, cause):
    response = post(server, content)
    assert (response.status_code, cause in response.text) == (status, True), response.text
    assert response.headers["x-typesafe-request-id"]


def test_unread_media(server):
    assert post(server, BODY, **{"Content-Encoding": "br"}).status_code == 415
    assert server.client.post("/v1/systemone", files={"image": b"\x89PNG"}).status_code == 415
    assert post(server, b"\xef\xbb\xbf" + BODY).status_code == 200


def test_errors_follow_the_dialect(server):
    bad, long = {"team": TEAM | {"criteria": {}}}, "word " * 40_000
    assert server.ask(questions=bad, model="jev-1").json()["detail"][0]["loc"] == [
        "body",
        "questions",
        "team",
        "criteria",
    ]
    assert "at least one option" in server.ask(questions=bad).json()["detail"]
    response = server.ask(long, model="jev-1")
    assert (response.status_code, response.json()["detail"]["error_type"]) == (400, "max_tokens_exceeded")
    assert server.ask(long).status_code == 413
    assert server.ask(questions={}).json()["answers"] == {}
    assert server.ask(questions={}, model="jev-1").status_code == 422


@given(st.integers(0, len(BODY)), st.integers(0, 8), st.binary(max_size=4))
def test_a_damaged_body_is_never_a_5xx(server, start, length, patch):
    assert post(server, BODY[:start] + patch + BODY[start + length :]).status_code < 500


def test_the_key(server):
    with httpx.Client(base_url=server.url, trust_env=False) as stranger:
        for header in (b"", b"Bearer", b"Bearer wrong", b"Bearer \xff", f"Basic {KEY}", f"Bearer {KEY}x"):
            assert stranger.post("/v1/systemone", content=BODY, headers={"Authorization": header}).status_code == 401
        assert "Bearer" in stranger.post("/v1/systemone", content=BODY).json()["detail"]
        for path in set(stranger.get("/openapi.json").json()["paths"]) - {"/health", "/v1/presets"}:
            assert stranger.post(path, content=b"{}").status_code == 401
        assert stranger.get("/health").json() == {"status": "ok"}
        assert stranger.get("/").status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Host": "rebound.example", "Origin": "http://rebound.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "[broken"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Host": "decide.example", "Origin": "https://decide.example"}, 200),
    ],
)
def test_foreign_pages_are_refused(server, headers, status):
    assert post(server, BODY, **headers).status_code == status


def test_beyond_loopback_only_a_key_admits_any_host_name():
    headers, keyed = Headers({"host": "yeanay.internal:8000"}), Access(KEY, loopback=False)
    keyed.check_site(headers)
    with pytest.raises(RefusalError, match="--allow-host"):
        replace(keyed, key=None).check_site(headers)


def test_learning_needs_a_profile(server):
    response = server.client.post("/v1/forget", json={"name": "team"})
    assert (response.status_code, "--profile" in response.text) == (403, True)
    assert server.client.get("/v1/profile").status_code == 403


def test_states_reach_neither_the_log_nor_the_metrics(server):
    before = server.metric('yeanay_requests_total{route="/v1/systemone",status="200"}')
    server.ask("a private matter")
    server.ask("a private matter", {"private": 1})
    server.client.get("/private?state=private")
    assert "private" not in server.log.read_text() + server.client.get("/metrics").text
    assert server.metric('yeanay_requests_total{route="/v1/systemone",status="200"}') == before + 1


def test_what_the_command_refuses(server, run_cli):
    keyless = os.environ | {"YEANAY_API_KEY": ""}
    # The model does not exist, so nothing would listen even if the check on the address failed.
    assert "YEANAY_API_KEY" in run_cli("serve", "--host=0.0.0.0", "--model=none", expect=2, env=keyless).stderr
    told = run_cli("serve", "--host=0.0.0.0", "--allow-no-key", "--model=none", expect=2, env=keyless)
    assert "no model" in told.stderr
    assert "NAME=DIR" in run_cli("serve", "--specialist=folder", expect=2).stderr
    taken = server.client.base_url.port
    assert "--port" in run_cli("serve", f"--port={taken}", "--model=fast", "--threads=1", expect=1, timeout=300).stderr


def test_an_allowed_host_may_be_given_as_a_url_or_with_its_port():
    with serving("--allow-host=https://One.example/", "--allow-host=two.example:8443") as server:
        for host, status in {"one.example": 200, "two.example:8443": 200, "three.example": 403}.items():
            assert server.client.get("/health", headers={"Host": host}).status_code == status
