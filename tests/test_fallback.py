"""An engine in front of a fallback."""

import json
import pickle
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import httpx
import pytest
from remotes import answering, remote
from serving import DESK, KEY, QUESTIONS, STATE, TEAM, serving, wait_for
from test_docs import follow

import yeanay
from yeanay.backends.base import Job
from yeanay.engine import Engine
from yeanay.fallback import connection
from yeanay.questions import parse_questions

LABELS = {"team": "technical", "anger": 2, "refund": False, "desk": "desk 2"}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(connection, "_WAITS", (0.01, 0.01))
    with remote(answering(lambda _, name: LABELS.get(name, name.endswith("food")))) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server


@pytest.fixture
def engine(fast, server):
    return Engine(fast.models, fallback=server.url)


def test_nothing_is_sent_unless_it_abstains(fast, engine, server):
    for name, answer in engine.predict(STATE, QUESTIONS)["answers"].items():
        assert answer == fast.predict(STATE, QUESTIONS)["answers"][name] | {"source": "model"}
    assert not server.requests


def test_the_unsure_questions_go_together(engine, server):
    answers = engine.predict(STATE, QUESTIONS, {"score": 1, "noul": 1, "choice": 0.1})["answers"]
    assert [answer["source"] for answer in answers.values()] == ["model", "fallback", "fallback"]
    assert (answers["team"]["choice"], answers["anger"]["score"], answers["refund"]["noul"]) == ("billing", 2, 0)
    assert not any(answer["abstained"] for answer in answers.values())
    [request] = server.requests
    assert (request["state"], list(request["questions"])) == (STATE, ["anger", "refund"])
    figures = engine.fallback.statistics()
    assert (figures["team"]["calls_saved"], figures["anger"]["calls"], figures["anger"]["share_local"]) == (1, 1, 0)
    assert not engine.profile.lessons


def test_tags_and_rules_follow_the_fallback(engine, server):
    questions = {
        "refund": QUESTIONS["refund"],
        "topics": {"type": "tags", "criteria": ["food", "price"]},
        "close": {"type": "rule", "expression": "!answers.refund"},
    }
    answers = engine.predict(STATE, questions, 1)["answers"]
    assert (answers["topics"]["tags"], answers["close"]["noul"]) == (["food"], 1)
    assert {answer["source"] for answer in answers.values()} == {"fallback"}
    assert [question["type"] for question in server.requests[0]["questions"].values()] == ["noul"] * 3


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (None, "timed out"),
        ((429, b"", {"Retry-After": 60}), "429"),
        ((503, b"down"), "503"),
        ((401, b"no"), "YEANAY_FALLBACK_KEY"),
        (b"<html>", "no answers"),
        ({"answers": {"team": {"choice": "sales", "probabilities": {"sales": 1}}}}, "no usable answer"),
        ({"answers": {"team": {"probabilities": {"billing": 1}, "abstained": True}}}, "abstained too"),
    ],
)
def test_a_failure_gives_our_answer_abstained_and_teaches_nothing(fast, server, monkeypatch, tmp_path, reply, cause):
    monkeypatch.setenv("YEANAY_FALLBACK_TIMEOUT", "0.5")
    release = threading.Event()
    server.respond = lambda _: reply or release.wait(30)
    engine = Engine(fast.models, tmp_path, server.url, 0.9)
    answer = engine.predict(STATE, {"team": TEAM})["answers"]["team"]
    release.set()
    engine.close()
    assert (answer["choice"], answer["abstained"], answer["source"]) == ("billing", True, "model")
    assert cause in answer["fallback_error"]
    assert not engine.profile.lessons
    assert engine.fallback.statistics()["team"]["failures"] == 1


def test_a_fallback_that_is_down_is_left_alone_for_a_while(engine, server):
    server.respond = lambda _: (401, b"no")
    replies = engine.predict_batch([f"Ticket {number}" for number in range(60)], {"desk": DESK}, min_confidence=1)
    assert all("401" in reply["answers"]["desk"]["fallback_error"] for reply in replies)
    assert len(server.requests) < 30


def test_calls_run_side_by_side_and_a_local_answer_passes_them(fast, server, monkeypatch):
    monkeypatch.setenv("YEANAY_FALLBACK_CALLS", "2")
    engine, release, respond = Engine(fast.models, fallback=server.url), threading.Event(), server.respond
    server.respond = lambda request: release.wait(60) and respond(request)
    job = Job(STATE, parse_questions({"team": TEAM}))
    unsure, sure = engine.run([engine.prepare(job, 1), engine.prepare(job, 0)])
    futures = [engine.fallback.submit(unsure) for _ in range(67)]
    wait_for(lambda: len(server.requests) == 2)
    assert engine.fallback.submit(sure).done()
    assert "too many calls" in futures.pop().result(0).verdicts["team"].failure
    assert len(server.requests) == 2
    release.set()
    assert {future.result().verdicts["team"].source for future in futures} == {"fallback"}


def test_the_key_is_in_no_pickle_and_no_file(server, monkeypatch, tmp_path):
    monkeypatch.setenv("YEANAY_FALLBACK_KEY", KEY)
    engine = yeanay.load("fast", threads=1, profile=tmp_path / "new", fallback=server.url, target_accuracy=0.9)
    engine.predict(STATE, {"team": TEAM})
    engine.close()
    pickled = pickle.dumps(engine)
    assert not any(KEY.encode() in data for data in [pickled, *map(Path.read_bytes, tmp_path.rglob("*.*"))])
    assert pickle.loads(pickled).predict("Hello", {"team": TEAM})["answers"]["team"]["source"] == "fallback"
    assert [headers["Authorization"] for _, headers in server.seen] == [f"Bearer {KEY}"] * 2


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"target_accuracy": 0.9}, "needs a fallback"),
        ({"fallback": "jev"}, "openai:MODEL"),
        ({"fallback": 5}, "must be text"),
        ({"fallback": "openai:"}, "model's name"),
        ({"fallback": "openai:tiny", "target_accuracy": 90}, "between 0 and 1"),
    ],
)
def test_bad_settings(fast, server, settings, cause):
    with pytest.raises(yeanay.InputError, match=cause):
        Engine(fast.models, **settings)


def test_ask_says_who_answered_and_why_not(run_here, server):
    command = ["ask", STATE, "--ask=Is it food?", "--model=fast", "--fallback", server.url]
    assert run_here(*command, "--min-confidence=1").out == "answer: no (100.0%, from the fallback)\n"
    assert "needs --profile" in run_here(*command, "--target-accuracy=0.9", expect=2).err
    server.respond = lambda _: (401, b"no")
    printed = run_here(*command, "--min-confidence=1")
    assert "abstained" in printed.out and "HTTP 401" in printed.err


def test_a_second_yeanay(fast, monkeypatch):
    with serving(key=KEY) as other:
        refused = Engine(fast.models, fallback=other.url).predict(STATE, QUESTIONS, 1)["answers"]
        monkeypatch.setenv("YEANAY_FALLBACK_KEY", KEY)
        answers = Engine(fast.models, fallback=other.url).predict(STATE, QUESTIONS, 1)["answers"]
    for name, answer in answers.items():
        assert "YEANAY_FALLBACK_KEY" in refused[name]["fallback_error"]
        assert answer["source"] == "fallback"
        assert answer["probabilities"] == pytest.approx(refused[name]["probabilities"], abs=0.01)


def test_a_real_chat_server(fast, chat_folder, monkeypatch, tmp_path):
    """This server ignores the schema, and the model mostly repeats the state, which may or may not read as an answer."""
    states = [{"team": "technical"}, STATE]
    model = str(chat_folder)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", model, "--host=127.0.0.1", f"--port={port}"]
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
    monkeypatch.setenv("YEANAY_FALLBACK_TIMEOUT", "300")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)

    def is_up():
        assert process.poll() is None, (tmp_path / "log").read_text()
        try:
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
        except httpx.TransportError:
            return False

    with (tmp_path / "log").open("w") as log:
        process = subprocess.Popen([*command, "--device=cpu", "--dtype=float32"], stdout=log, stderr=log)
    try:
        wait_for(lambda: time.sleep(0.2) or is_up(), 600)
        engine = Engine(fast.models, fallback=f"openai:{model}")
        named, other = (engine.predict(state, {"team": TEAM}, 1)["answers"]["team"] for state in states)
    finally:
        process.kill()
        process.wait()
    assert (named["source"], named["choice"]) == ("fallback", "technical"), json.dumps(named)
    assert other["abstained"] and "none of the options" in other["fallback_error"]


def test_the_example_in_the_docs(server, monkeypatch, tmp_path, capfd):
    server.respond = answering(lambda *_: "depot")
    monkeypatch.setenv("FALLBACK", server.url)
    monkeypatch.chdir(tmp_path)
    follow("docs/fallback.md", capfd)
    assert "My parcel is late" in Path("desks/profile.json").read_text()
