"""The hand-over, with the real model and a server that knows the labels."""

import itertools
import json
import math
import random
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from remotes import answering, remote
from serving import DESK

from yeanay.engine import Engine
from yeanay.errors import InputError
from yeanay.fallback import room, watch
from yeanay.profile.watched_gate import watched_threshold

QUESTIONS = {"desk": DESK}
TARGET = 0.8
TOPICS = {
    "desk 1": ["my parcel is late", "the courier lost the box", "the delivery never came", "the package was torn"],
    "desk 2": ["I forgot my password", "my login fails", "I cannot sign in", "my account is locked"],
}
TICKETS = [
    (f"{opening}, {topic} since {day}.", desk)
    for opening, day in itertools.product(
        ["Hello", "Hi", "Help", "Sadly", "Dear team", "Good morning", "Sorry", "Again"],
        ["Monday", "Friday", "May", "noon", "yesterday", "Easter", "last week", "June"],
    )
    for desk, topics in TOPICS.items()
    for topic in topics
]
random.Random(0).shuffle(TICKETS)
DESK_OF = dict(TICKETS)
STATES = list(DESK_OF)


@pytest.fixture
def server():
    with remote(answering(lambda state, _: DESK_OF.get(state, "desk 1"))) as server:
        yield server


@pytest.fixture
def start(fast, server, tmp_path):
    engines = []

    def start(target=TARGET):
        engines.append(Engine(fast.models, tmp_path, server.url, target))
        engines[-1].fallback._handover._random.seed(0)
        return engines[-1]

    yield start
    for engine in engines:
        engine.close()


def ask(engine, states):
    answers = [reply["answers"]["desk"] for reply in engine.predict_batch(states, QUESTIONS)]
    if engine.fallback:
        engine.fallback.flush()
    return answers


def sources(answers):
    return {answer["source"] for answer in answers}


def examples_of(engine):
    [lesson] = engine.profile.lessons.values()
    return lesson.examples.values()


def test_the_work_is_handed_over_and_stays_so(fast, start, server, tmp_path, run_cli):
    engine = start()
    assert sources(ask(engine, STATES[:20])) == {"fallback"}
    ask(engine, STATES[20:80])
    before = len(server.requests)
    answers = ask(engine, STATES[80:180])
    assert np.mean([a["choice"] == DESK_OF[state] for a, state in zip(answers, STATES[80:180], strict=True)]) > 0.9
    assert 0 < len(server.requests) - before < 40  # the checks
    figures = engine.fallback.statistics()["desk"]
    assert (figures["answers"], figures["calls"]) == (180, len(server.requests)) and figures["agreement"] > TARGET
    assert figures["share_local"] > 0.5 and figures["calls_saved"] == 180 - len(server.requests)

    assert start().fallback.statistics() == {"desk": figures}
    assert json.loads(run_cli("profile", "show", tmp_path, "--json").stdout)["questions"][0]["handover"] == figures
    assert f"Agreement with the fallback: {figures['agreement']:.1%}" in run_cli("profile", "show", tmp_path).stdout
    assert "model" in sources(ask(start(), STATES[180:190]))
    assert sources(ask(start(0.99), STATES[190:200])) == {"fallback"}


def test_without_its_fallback_a_profile_keeps_its_gate(fast, start, tmp_path):
    ask(start(), STATES[:10])
    assert all(answer["abstained"] for answer in ask(Engine(fast.models, tmp_path), STATES[10:15]))


def test_drift_closes_the_gate_and_the_new_labels_are_learned(fast, start, server, tmp_path):
    engine = start()
    engine.learn("desk", DESK, [("A person saw this parcel", "desk 1")], sampled=True)
    ask(engine, STATES[:80])
    swapped = {"desk 1": "desk 2", "desk 2": "desk 1"}
    server.respond = answering(lambda state, _: swapped[DESK_OF[state]])
    for first in range(80, 280, 20):
        answers = ask(engine, STATES[first : first + 20])
    assert engine.fallback.statistics()["desk"]["drifts"] == 1
    assert [answer["choice"] for answer in answers] == [swapped[DESK_OF[state]] for state in STATES[260:280]]
    assert "model" in sources(answers)
    assert [row.sampled for row in examples_of(Engine(fast.models, tmp_path)) if row.source == "person"] == [False]


def test_a_local_answer_waits_neither_for_its_check_nor_for_a_refit(start, server):
    engine, release, respond = start(), threading.Event(), server.respond
    ask(engine, STATES[:80])
    server.respond = lambda request: release.wait(60) and respond(request)
    engine.fallback._handover._random.random = lambda: 0.0
    with engine.profile._lock:  # as a refit holds it
        assert engine.predict(STATES[80], QUESTIONS)["answers"]["desk"]["source"] == "model"
    release.set()
    engine.fallback.flush()
    assert STATES[80] in [row.state for row in examples_of(engine) if row.sampled]


def test_unsure_rows_teach_but_are_no_sample(start):
    engine = start()
    ask(engine, STATES[:80])
    engine.fallback._handover._random.random = lambda: 1.0
    assert engine.predict("Hmm.", QUESTIONS, 1)["answers"]["desk"]["source"] == "fallback"
    engine.fallback.flush()
    assert [row.sampled for row in examples_of(engine) if row.state == "Hmm."] == [False]


def test_a_label_is_not_paid_for_twice_and_a_person_outranks_the_fallback(start, server):
    engine, (first, second) = start(), STATES[:2]
    ask(engine, [first])
    engine.predict(second, QUESTIONS)  # the fallback's answer may not be learned yet
    other = "desk 1" if DESK_OF[second] == "desk 2" else "desk 2"
    engine.learn("desk", DESK, [(second, other)])
    engine.fallback.flush()
    answers = ask(engine, [first, second])
    assert [(a["choice"], a["source"], a["abstained"]) for a in answers] == [
        (DESK_OF[first], "model", False),
        (other, "model", False),
    ]
    assert len(server.requests) == 2


def test_scripts_that_just_end_side_by_side_lose_nothing(start, server, tmp_path):
    script = (
        f"import sys, yeanay; engine = yeanay.load('fast', threads=1, profile={str(tmp_path)!r}, "
        f"fallback={server.url!r}, target_accuracy={TARGET}); engine.predict_batch(sys.argv[1:], {QUESTIONS})"
    )
    processes = [subprocess.Popen([sys.executable, "-c", script, *STATES[first : first + 3]]) for first in (0, 3)]
    assert [process.wait() for process in processes] == [0, 0]
    engine = start()
    assert {row.state for row in examples_of(engine)} == set(STATES[:6])
    assert engine.fallback.statistics()["desk"]["calls"] == 6


def test_old_examples_make_room_but_never_those_of_a_person(start, monkeypatch):
    monkeypatch.setattr(room, "_LARGEST_SAMPLE", 5)
    engine = start()
    engine.learn("desk", DESK, [("My own", "desk 1")])
    for state in STATES[:8]:
        ask(engine, [state])
    assert [row.state for row in examples_of(engine)] == ["My own", *STATES[3:8]]
    [fits] = engine.profile._fits._fits.values()
    assert [len(fit.encodings.vectors) for fit in fits.values()] == [6]


def test_one_off_questions_push_out_only_each_other(start, monkeypatch, tmp_path):
    monkeypatch.setattr(room, "QUESTIONS", 3)
    engine = start()
    ask(engine, STATES[:2])
    for number in range(6):
        engine.predict("Hello", {"once": DESK | {"instructions": f"Question {number}?"}})
        engine.fallback.flush()
    kept = {lesson.question.instructions for lesson in engine.profile.lessons.values()}
    assert kept == {"Which desk?", "Question 4?", "Question 5?"}
    assert len(list(tmp_path.glob("encodings/*"))) == len(list(tmp_path.glob("handover/*"))) == 3


@pytest.mark.parametrize("by_command", [False, True])
def test_forgetting_leaves_nothing(start, tmp_path, run_cli, by_command):
    engine = start()
    ask(engine, STATES[:2])
    if by_command:
        engine.close()
        run_cli("profile", "remove", tmp_path, "--name=desk", "--all")
    else:
        engine.predict(STATES[2], QUESTIONS)
        assert engine.forget("desk")
        engine.close()
    assert not json.loads((tmp_path / "profile.json").read_text())["lessons"]
    assert not list(tmp_path.glob("*/*"))


def test_a_hand_over_of_format_1_opens_whole(start, tmp_path):
    shutil.copytree(Path(__file__).parent / "fixtures" / "handover-1", tmp_path, dirs_exist_ok=True)
    engine = start()
    assert list(engine.fallback.statistics()["desk"].values()) == [10, 0.8, 6, 4, 1, 4, 0.75, 2]
    assert [(row.source, row.sampled) for row in examples_of(engine)] == [("fallback", True)] * 2
    [path] = tmp_path.glob("handover/*")
    path.write_text('{"format": 2}')
    with pytest.raises(InputError, match="newer Yeanay"):
        start()


def test_suspicion_tells_drift_from_chance():
    def comparisons_until_alarm(generator, loss):
        suspicion = 0.0
        for count, confidence in enumerate(generator.uniform(0.5, 1, 1_000)):
            suspicion = watch.suspicion_after(suspicion, confidence, generator.random() < confidence - loss, 0.9)
            if suspicion > watch.DRIFT:
                return count
        return math.inf

    generator = np.random.default_rng(0)
    assert sum(comparisons_until_alarm(generator, 0) < math.inf for _ in range(100)) <= 5
    assert np.median([comparisons_until_alarm(generator, 0.3) for _ in range(100)]) < 80


def test_looking_again_and_again_keeps_the_risk():
    def ever_opens(generator, accuracy):
        confidences, right = generator.random(600).round(4), generator.random(600) < accuracy
        return any(watched_threshold(confidences[:n], right[:n], 0.9) < math.inf for n in range(20, 601, 20))

    generator = np.random.default_rng(0)
    assert sum(ever_opens(generator, 0.899) for _ in range(300)) <= 15
    assert all(ever_opens(generator, 0.97) for _ in range(20))


def test_messages_from_a_few_templates_are_handed_over(start, server):
    topics = ["my parcel is late", "the parcel never came", "I forgot my password", "my password fails"]
    states = [f"Order {1000 + number}: {topics[number % 4]}" for number in range(80)]
    questions = {"desk": DESK | {"criteria": ["parcel", "password"]}}
    server.respond = answering(lambda state, _: "parcel" if "parcel" in state else "password")
    engine = start()
    engine.predict_batch(states[:-1], questions)
    engine.fallback.flush()
    assert engine.predict(states[-1], questions)["answers"]["desk"]["source"] == "model"
