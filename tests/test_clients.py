"""Other people's clients and their conformance suite, unchanged, against a real server."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
import typesafe_sdk as sdk
from serving import KEY, QUESTIONS, STATE, TEAM, serving

SDK_QUESTIONS = {
    "team": sdk.Choice(instructions=TEAM["instructions"], criteria=TEAM["criteria"]),
    "anger": sdk.Score(instructions=QUESTIONS["anger"]["instructions"], criteria=QUESTIONS["anger"]["criteria"]),
    "refund": sdk.Noul(instructions=QUESTIONS["refund"]["instructions"]),
}


@pytest.fixture(scope="module")
def server():
    with serving(model="auto", key=KEY) as running:
        yield running


def jevcompat(server, report, *options):
    """The rules that did not pass."""
    command = [Path(sys.executable).with_name("jevcompat"), "test", server.url, "--json", report, *options]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    return {
        rule["id"]: rule["status"] for rule in json.loads(report.read_text())["results"] if rule["status"] != "pass"
    }


def test_both_languages_are_loaded_before_the_first_request(server):
    assert server.client.get("/health").json()["loaded"] == ["default", "multilingual"]
    assert server.ask("请退还我的付款").json()["model"] == "yeanay-multilingual"
    assert server.ask().json()["model"] == "yeanay-default"
    assert server.ask(model="ml").json() == server.ask(lang="de").json() == server.ask(model="multilingual").json()
    assert server.ask(model="fast").status_code == 422
    for lang in ("und", "C", "C.UTF-8", "en_US.UTF-8", ""):
        assert server.ask(lang=lang).json()["model"] == "yeanay-default"
    german = "Meine Karte wurde zweimal belastet, und ich möchte mein Geld zurück."
    assert server.ask(german, lang="und").json()["model"] == "yeanay-multilingual"
    assert server.ask(german, model="english").json()["model"] == "yeanay-default"
    with_chinese = "Good morning, I am writing about the order that I placed with you last week.\n请退还我的付款。"
    assert server.ask(with_chinese, model="english").json()["model"] == "yeanay-default+yeanay-multilingual"


def test_jevcompat_with_a_key(server, tmp_path):
    # A skipped rule covers a situation that never came up: every model name that starts with jev is answered.
    skipped = {"auth.ignored-when-off", "errors.shape"}
    assert jevcompat(server, tmp_path / "report.json", "--key", KEY).items() <= dict.fromkeys(skipped, "skip").items()


def test_jevcompat_without_a_key(tmp_path):
    skipped = {"auth.bearer", "auth.missing", "auth.invalid", "errors.shape"}
    with serving(model="auto") as server:
        assert jevcompat(server, tmp_path / "report.json") == dict.fromkeys(skipped, "skip")


def test_the_python_sdk_with_zstd(server):
    sent = []
    transport = httpx2.Client(event_hooks={"request": [sent.append]}, trust_env=False)
    with sdk.TypeSafeClient(api_key=KEY, base_url=server.url, http_client=transport, timeout=120) as client:
        reply = client.system_one({"messages": [STATE] * 15}, SDK_QUESTIONS)
        assert sent[0].headers["content-encoding"] == "zstd"
        assert (reply.choices["team"].choice, reply.nouls["refund"].noul > 0.5) == ("billing", True)
        assert 0 <= reply.scores["anger"].score <= 2
        assert reply.request_id
        assert "jev-latest" in [model.name for model in client.models.list().models]
        with pytest.raises(sdk.TypeSafeBadRequestError, match="over the limit") as refusal:
            client.system_one("word " * 40_000, SDK_QUESTIONS)
        assert "max_tokens_exceeded" in str(refusal.value)
    with (
        sdk.TypeSafeClient(api_key="no", base_url=server.url) as client,
        pytest.raises(sdk.TypeSafeAuthenticationError),
    ):
        client.system_one(STATE, SDK_QUESTIONS)


def test_the_sdk_gets_jevs_confidence_whichever_model_it_names(server):
    with sdk.TypeSafeClient(api_key=KEY, base_url=server.url, timeout=120) as client:
        replies = [client.system_one(STATE, SDK_QUESTIONS, model=model) for model in ("jev-latest", "auto", "default")]
    wanted = server.ask().json()["answers"]["anger"]["x_jev_confidence"]
    assert [reply.scores["anger"].confidence for reply in replies] == [wanted] * 3


def test_the_async_python_sdk(server):
    async def ask_all(states):
        async with sdk.AsyncTypeSafeClient(api_key=KEY, base_url=server.url, timeout=120) as client:
            return await asyncio.gather(*(client.system_one(state, SDK_QUESTIONS) for state in states))

    replies = asyncio.run(ask_all([STATE, "The app crashes with an error at every start."] * 3))
    assert [reply.choices["team"].choice for reply in replies] == ["billing", "technical"] * 3
    assert len({reply.request_id for reply in replies}) == 6


def test_the_javascript_sdk(server, tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("js"), tmp_path / "js")
    subprocess.run(["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=folder, check=True)
    settings = os.environ | {"TYPESAFE_BASE_URL": server.url, "TYPESAFE_API_KEY": KEY}
    seen = json.loads(subprocess.check_output(["node", "client.js", STATE], cwd=folder, env=settings))
    assert seen["reply"] == server.ask(model="jev-latest").json()
    assert 0 <= seen["bare"]["answers"]["any"]["noul"] <= 1
    assert "jev-latest" in [model["name"] for model in seen["models"]]
    assert seen["refusal"] == "AuthenticationError"


def test_layas_own_remote_client(server):
    from laya.integrations.langchain import LayaRouter

    options = {"base_url": server.url, "api_key": KEY, "model": "english", "max_len": 512, "fallback": "person"}
    assert LayaRouter(TEAM["criteria"], TEAM["instructions"], **options).invoke(STATE) == "billing"
    assert LayaRouter(TEAM["criteria"], "Which?", confidence_threshold=0.999, **options).invoke("Hello") == "person"


def test_a_client_written_to_layas_reply(server):
    questions = QUESTIONS | {"team": TEAM | {"option_order": [1, 0]}}
    body = {
        "states": [STATE],
        "questions": questions,
        "min_confidence": {"choice:2": 0.5, "default": 1},
        "batch_size": 8,
    }
    reply = server.client.post("/v1/systemone/batch", json=body).json()["results"][0]
    team, anger = reply["answers"]["team"], reply["answers"]["anger"]
    assert (team["choice"], team["abstention"], "low_confidence" in team) == ("billing", "passed", False)
    assert (anger["abstention"], anger["abstention_threshold"], anger["low_confidence"]) == ("abstained", 1, True)
    assert 0.5 < team["action"]["act_probability"] == team["answer_confidence"] >= team["x_jev_confidence"]
    assert (reply["usage"]["truncated"], reply["routing"]["model"]) == (False, "default")
