"""Batching, fairness, the bounded queue, clients that leave, and shutdown. Order is asserted, never time."""

import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest
from serving import QUESTIONS, STATE, TEAM, serving, wait_for

from yeanay.backends.base import Job
from yeanay.questions import parse_questions
from yeanay.serve.batching import Batcher
from yeanay.serve.calls import Call

QUEUE = 12
ENDLESS = {"states": [f"{number} {STATE * 250}" for number in range(250)], "questions": QUESTIONS}  # a million tokens
GONE = 'yeanay_requests_total{route="/v1/systemone/batch",status="499"}'


@pytest.fixture(scope="module")
def server():
    with serving("--queue", QUEUE) as running:
        yield running


def begin(server, body):
    """Send a batch and leave its reply unread."""
    connection = HTTPConnection("127.0.0.1", server.client.base_url.port, timeout=300)
    connection.request("POST", "/v1/systemone/batch", json.dumps(body))
    return closing(connection)


def test_concurrent_requests_are_batched_and_each_gets_its_own_answer(server):
    requests = [
        {"state": f"Ticket {n}: {STATE}", "questions": {"team": TEAM} if n % 3 else QUESTIONS, "min_confidence": n % 2}
        for n in range(48)
    ]
    requests[5]["state"] = requests[20]["state"] = "请退还我的付款"  # refused by the model, inside a shared batch
    alone = [server.ask(**request).content for request in requests]
    assert b"cannot read" in alone[5]
    assert server.metric("yeanay_batch_requests_sum") == server.metric("yeanay_batch_requests_count")
    with ThreadPoolExecutor(QUEUE - 2) as pool:
        assert list(pool.map(lambda request: server.ask(**request).content, requests)) == alone
    assert server.metric("yeanay_batch_requests_sum") > server.metric("yeanay_batch_requests_count")


def test_small_requests_overtake_a_huge_one(server):
    alone, gone = server.ask().content, server.metric(GONE)
    with begin(server, ENDLESS):
        server.wait_until_holding(1)
        assert [server.ask().content for _ in range(5)] == [alone] * 5
        assert server.metric("yeanay_requests_in_flight") == 1
    wait_for(lambda: server.metric(GONE) == gone + 1)


def test_a_cancelled_call_costs_no_more_work(fast):
    finished, questions = [], parse_questions(QUESTIONS)
    batcher = Batcher(fast, ThreadPoolExecutor(3), finished.append)

    def submit(states, cost):
        return batcher.submit(Call([Job(state, questions) for state in states], cost))

    running = submit(ENDLESS["states"][:50], 10**6)
    wait_for(batcher._running.locked)  # calls are prepared side by side, so a short one could be ready first
    queued = submit([STATE], 10**6)
    submit([STATE], 100).result()  # answered between the first call's passes
    assert queued.cancel()
    assert running.cancel()
    submit([STATE], 10**6).result()  # too dear to overtake, so the other two are over
    assert finished == [1, 1]


def test_a_full_queue_refuses_and_recovers():
    with serving("--queue", 1) as server:
        with begin(server, ENDLESS):
            server.wait_until_holding(1)
            for model, status in ((None, 503), ("jev-latest", 529)):
                response = server.ask(model=model)
                assert (response.status_code, response.headers["retry-after"]) == (status, "1")
            assert server.client.get("/health").status_code == 200
        server.wait_until_holding(0)
        assert server.ask().status_code == 200


def test_large_bodies_and_stalled_uploads_leave_room_for_small_requests(server):
    padded = {"states": [STATE * 250] * 100, "questions": QUESTIONS, "x_padding": " " * 6 * 2**20}
    connections = []
    for count in range(1, 5):
        connections.append(begin(server, padded).thing)
        server.wait_until_holding(count)
    assert server.client.post("/v1/systemone/batch", json=padded).headers["retry-after"] == "1"
    for _ in range(QUEUE):
        connections.append(stalled := HTTPConnection("127.0.0.1", server.client.base_url.port))
        stalled.request("POST", "/v1/systemone", b"{", {"Content-Length": "100"})
    assert server.ask().status_code == 200
    for connection in connections:
        connection.close()
    server.wait_until_holding(0)


def test_sigterm_finishes_what_was_accepted():
    with serving() as server, begin(server, {"states": [STATE * 20] * 30, "questions": QUESTIONS}) as connection:
        server.wait_until_holding(1)
        server.process.send_signal(signal.SIGTERM)
        assert len(json.load(connection.getresponse())["results"]) == 30
        assert server.process.wait(60) == 0


def test_a_second_ctrl_c_refuses_what_was_accepted_with_no_traceback():
    with serving() as server, begin(server, {"states": [STATE * 20] * 1_000, "questions": QUESTIONS}) as connection:
        server.wait_until_holding(1)
        server.process.send_signal(signal.SIGINT)
        time.sleep(0.5)  # or the two signals would merge
        server.process.send_signal(signal.SIGINT)
        assert connection.getresponse().status == 503
        server.process.wait(60)


def test_fitting_a_profile_holds_up_no_other_question(tmp_path):
    examples = [[f"{number} {STATE * 8}", list(TEAM["criteria"])[number % 2]] for number in range(300)]
    lesson = {"name": "taught", "question": TEAM, "examples": examples, "calibration": [], "target_accuracy": None}
    (tmp_path / "profile.json").write_text(json.dumps({"format": 1, "lessons": [lesson]}))
    with serving("--profile", tmp_path) as server, ThreadPoolExecutor(1) as pool:
        taught = pool.submit(server.ask, questions={"taught": TEAM})
        server.wait_until_holding(1)
        assert [server.ask().status_code for _ in range(3)] == [200] * 3
        assert not taught.done()
        assert taught.result().status_code == 200
