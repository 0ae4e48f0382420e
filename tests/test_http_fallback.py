"""A server in front of a larger model."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
from remotes import answering, remote
from serving import DESK, STATE, serving, wait_for

ASKED = {"desk": DESK}
ALWAYS_DESK_2 = answering(lambda *_: "desk 2")


@pytest.fixture(scope="module")
def running():
    with remote(ALWAYS_DESK_2) as larger, serving("--fallback", larger.url, "--queue=2") as server:
        yield server, larger


@pytest.fixture
def servers(running):
    _, larger = running
    larger.respond = ALWAYS_DESK_2
    larger.requests.clear()
    return running


def test_only_what_would_abstain_is_sent_on_and_answers_say_their_source(servers):
    server, larger = servers
    assert server.ask(questions=ASKED).json()["answers"]["desk"]["source"] == "model"
    assert server.ask(questions=ASKED, min_confidence=1, fallback=False).json()["answers"]["desk"]["abstained"]
    assert server.ask(questions=ASKED, min_confidence=1, fallback="false").status_code == 422
    assert not larger.requests
    answer = server.ask(questions=ASKED, min_confidence=1, model="jev-1").json()["answers"]["desk"]
    assert (answer["choice"], answer["x_source"]) == ("desk 2", "fallback")
    figures = server.client.get("/v1/fallback").json()["questions"]["desk"]
    assert (figures["answers"], figures["share_local"], figures["calls_saved"]) == (2, 0.5, 1)
    assert (server.metric("yeanay_fallback_share_local"), server.metric("yeanay_fallback_calls_saved")) == (0.5, 1)


def test_a_failure_gives_our_own_answer_with_the_cause(servers):
    server, larger = servers
    larger.respond = lambda _: (401, {})
    answer = server.ask(questions=ASKED, min_confidence=1, model="jev-1").json()["answers"]["desk"]
    assert (answer["x_source"], answer["x_abstained"], "401" in answer["x_fallback_error"]) == ("model", True, True)


def test_a_batch_larger_than_the_fallbacks_queue_is_answered_in_order(servers):
    server, larger = servers
    larger.respond = answering(lambda state, _: f"desk {1 + int(state) % 2}")
    body = {"states": [str(number) for number in range(300)], "questions": ASKED, "min_confidence": 1}
    results = server.client.post("/v1/systemone/batch", json=body).json()["results"]
    assert [result["answers"]["desk"]["choice"] for result in results] == ["desk 1", "desk 2"] * 150


def test_local_answers_go_on_while_more_than_a_queue_of_requests_waits_for_the_fallback(servers):
    server, larger = servers
    release = threading.Event()
    larger.respond = lambda request: release.wait(25) and ALWAYS_DESK_2(request)
    with ThreadPoolExecutor(4) as pool:
        waiting = []
        for count in range(1, 5):
            waiting.append(pool.submit(server.ask, questions=ASKED, min_confidence=1))
            wait_for(lambda count=count: len(larger.requests) == count, 20)
        assert server.ask(questions=ASKED).status_code == 200
        assert not any(future.done() for future in waiting)
        release.set()
    assert {future.result().json()["answers"]["desk"]["source"] for future in waiting} == {"fallback"}
    server.wait_until_holding(0)


def test_the_hand_over_is_learned_forgotten_and_saved_at_the_end(tmp_path):
    def label_of(state, _):
        return "desk 1" if "parcel" in state else "desk 2"

    def stream():
        """In different words, as near copies are no evidence for a gate."""
        people = ["my", "our", "his", "her", "their", "the manager's", "a friend's", "the office's"]
        days = ["today", "yesterday", "again", "on Monday", "this week", "last night", "since noon"]
        for opening, person, day in product(["Hello", "Help", "Urgent", "Sorry", "Dear team"], people, days):
            yield f"{opening}, {person} parcel was not delivered {day}"
            yield f"{opening}, {person} password was refused {day}"

    options = "--target-accuracy=0.8", "--profile", tmp_path
    with remote(answering(label_of)) as larger, serving("--fallback", larger.url, *options) as server:
        answers = (server.ask(state, ASKED).json()["answers"]["desk"] for state in stream())
        assert next(answers)["source"] == "fallback"
        assert any(answer["source"] == "model" for answer in answers)
        server.ask(STATE, ASKED, min_confidence=1)  # so that the learner has work while it is told to forget
        assert server.client.post("/v1/forget", json={"name": "desk"}).json() == {"forgotten": True}
        server.ask("The very last state", ASKED)
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(60) == 0
    stored = (tmp_path / "profile.json").read_text()
    assert ("The very last state" in stored, "parcel" in stored) == (True, False)
