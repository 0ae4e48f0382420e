"""Choosing rows and keeping their labels, with the real model and no page."""

import csv
import json
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from remotes import answering, remote
from serving import wait_for
from teams import FRAMES, TEAM, THINGS

import yeanay
from yeanay.batch.answering import JobSettings
from yeanay.errors import InputError, RewordedError
from yeanay.fallback.calls import connect_fallback
from yeanay.label.delegate import Delegate
from yeanay.label.finishing import Finisher
from yeanay.label.forecast import forecast
from yeanay.label.opening import open_session
from yeanay.profile.choosing import picks_for, unsure_and_varied, with_sample
from yeanay.profile.lesson import Lesson, make_example
from yeanay.profile.storage import Store
from yeanay.questions import parse_question

TRUTH = {
    f"{opening} {frame.format(thing)}": team
    for opening in ("Hello.", "Hi!", "Dear team,", "Good morning.")
    for team, things in THINGS.items()
    for thing in things
    for frame in FRAMES
}


def write_file(folder, texts):
    with (folder / "tickets.csv").open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([["id", "text"], *enumerate(texts)])
    return folder / "tickets.csv"


@pytest.fixture
def start(tmp_path):
    """Open a session. Its learner works only when a test steps it."""

    def start(texts=TRUTH, questions=None, target=None, model="fast"):
        settings = JobSettings(questions or {"team": TEAM}, model, str(tmp_path / "profile"), threads=1)
        return open_session(write_file(tmp_path, texts), settings, ["text"], None, target)[1]

    return start


def state_of(session, task):
    return session.draw.rows[task.key].state


def label_truly(session, count, truth=TRUTH):
    tasks = []
    while len(tasks) < count and (task := session.next_task()):
        session.answer(task.question, task.key, task.question.shares_of(truth[state_of(session, task)]))
        tasks.append(task)
        if len(tasks) % 10 == 0:
            session.learner.step()
    session.learner.step()
    return tasks


def stored(session):
    [lesson] = Store(session.folder).read().values()
    return lesson


def test_labelling_ends_with_a_gate_that_only_random_rows_set(start):
    session = start(target=0.8)
    [question] = session.questions
    tasks = label_truly(session, 20)
    assert not session.learner.standings[question].enough
    while not session.learner.standings[question].enough:
        tasks += label_truly(session, 10)
    standing, lesson = session.learner.standings[question], stored(session)

    assert len(tasks) == len({task.key for task in tasks}) == len(lesson.examples) < len(TRUTH) * 0.6
    assert {task.key: task.random for task in tasks} == {key: row.sampled for key, row in lesson.examples.items()}
    assert sum(not task.random for task in tasks) >= picks_for(sum(task.random for task in tasks)) - 1 > 0

    rest = sorted(TRUTH.keys() - {row.state for row in lesson.examples.values()})
    replies = yeanay.load("fast", profile=session.folder, threads=1).predict_batch(rest, {"team": TEAM})
    answers = {text: reply["answers"]["team"] for text, reply in zip(rest, replies, strict=True)}
    kept = [answer["choice"] == TRUTH[text] for text, answer in answers.items() if not answer["abstained"]]
    assert np.mean(kept) > 0.8
    assert len(kept) / len(rest) == pytest.approx(standing.share, abs=0.12)


def test_labels_that_say_nothing_show_no_progress_and_no_row_is_read_twice(start, monkeypatch):
    """A taught state gets its label back, so figures that rested on those answers would be perfect here."""
    choose = random.Random(0).choice
    noise = {text: choose(list(THINGS)) for text in list(TRUTH)[::4]}
    session = start(noise)
    backend, rows_read = session._engine.models.get("fast"), [len(session.learner.readings.findings)]
    run = backend.run
    monkeypatch.setattr(backend, "run", lambda jobs, *rest: rows_read.append(len(jobs)) or run(jobs, *rest))
    session.learner.step()
    while task := session.next_task():
        session.answer(task.question, task.key, task.question.shares_of(noise[state_of(session, task)]))
        session.learner.step()
    [standing] = session.learner.standings.values()
    assert (standing.labels, standing.share, standing.enough) == (len(noise), 0, True)
    assert standing.accuracy < 0.55
    assert sum(rows_read) <= len(noise) + 1  # the very first label comes before there is a fit to lend it to


def test_a_slip_is_the_first_to_get_a_second_look(start):
    session = start()
    slip = label_truly(session, 80)[5]
    wrong = next(team for team in THINGS if team != TRUTH[state_of(session, slip)])
    session.answer(slip.question, slip.key, slip.question.shares_of(wrong))
    session.learner.step()
    assert next(iter(session.learner.standings[slip.question].slips)) == slip.key


def test_a_repeated_text_is_asked_once_and_counts_as_often_as_it_was_drawn(start):
    texts = list(TRUTH)[:6]
    session = start([texts[0]] * 50 + [f" {texts[0]}  "] * 5 + texts[1:])
    tasks = label_truly(session, 100)
    assert sorted(state_of(session, task) for task in tasks) == sorted(texts)
    drawn = {key: row.repeats for key, row in stored(session).examples.items() if row.sampled}
    assert drawn == Counter(session.draw.order)
    session.answer(tasks[0].question, tasks[0].key, tasks[0].question.shares_of("beta"))  # as a second tab would
    assert {key: row.repeats for key, row in stored(session).examples.items() if row.sampled} == drawn


def test_skipping_the_hard_rows_teaches_nothing_and_does_not_open_the_gate(start, run_cli):
    session = start(target=0.9)
    for turn in range(90):
        task = session.upcoming(session.questions[0], 1)[-1]
        shares = task.question.shares_of(TRUTH[state_of(session, task)])
        session.answer(task.question, task.key, None if turn % 3 == 0 else shares)
    session.learner.step()
    lesson, [standing] = stored(session), session.learner.standings.values()
    assert (len(lesson.examples), len(lesson.skipped)) == (60, 30)
    assert "Skipped rows: 30" in run_cli("profile", "show", session.folder).stdout
    assert run_cli("profile", "show", session.folder, "--examples").stdout.count("  skipped  ") == 30
    assert standing.share == 0
    assert start().next_task().key not in lesson.skipped


def test_a_removed_random_row_is_asked_again(start):
    session = start()
    second = label_truly(session, 5)[1]
    session.restore(second.question, second.key, None)
    assert session.next_task() == second


def test_questions_take_turns_on_a_row_and_rules_are_not_labelled(start):
    questions = {
        "team": TEAM,
        "asks": {"type": "noul", "instructions": "Is it a question?"},
        "both": {"type": "rule", "expression": "answers.asks"},
    }
    session, tasks = start(questions=questions), []
    for _ in range(4):
        tasks.append(task := session.next_task())
        session.answer(task.question, task.key, task.question.from_keys({task.question.keys[0]: 1}))
    first, second = session.draw.order[:2]
    turns = [("team", first), ("asks", first), ("team", second), ("asks", second)]
    assert [(task.question.name, task.key) for task in tasks] == turns
    with pytest.raises(InputError, match="no question to label"):
        start(questions={"big": {"type": "rule", "expression": "state.id > 2"}})


def test_rows_that_get_no_answer_are_never_shown(start):
    texts = list(TRUTH)[:6]
    session = start(["", *texts, *(f"{number} " + "a b " * 20_000 for number in range(6))])
    tasks = []
    while session.learner.step() or (task := session.next_task()):
        if task := session.next_task():
            session.answer(task.question, task.key, None)
            tasks.append(task)
    assert sorted(state_of(session, task) for task in tasks) == sorted(texts)
    assert all("limit" in cause for cause in session.learner.readings.refused.values())
    with pytest.raises(InputError, match=r"none of the rows.*multilingual"):
        start(["ကျွန်ုပ်၏ ပါဆယ် မရောက်ပါ"])


def test_an_earlier_profile_is_kept(start, tmp_path, engine):
    pairs = list(TRUTH.items())
    engine.learn("team", TEAM, [("An old correction", "beta")])
    engine.calibrate("team", TEAM, pairs[:40], target_accuracy=0.7)
    engine.save(tmp_path / "profile")
    session = start(dict(pairs[40:]))
    label_truly(session, 3)
    lesson = stored(session)
    assert (len(lesson.examples), len(lesson.calibration), lesson.target_accuracy) == (4, 40, 0.7)
    assert not lesson.gated_by_examples
    assert stored(start(target=0.95)).target_accuracy == 0.95
    with pytest.raises(RewordedError):
        start(questions={"team": TEAM | {"instructions": "Which desk?"}})


def test_the_fallback_labels_until_there_is_enough_and_a_person_outranks_it(start):
    session = start(target=0.7)
    first, second = session.upcoming(session.questions[0], 2)
    session.answer(first.question, first.key, first.question.shares_of("gamma"))
    respond = answering(lambda state, _: TRUTH[state])
    with remote(lambda _: (401, {"detail": "wrong key"})) as server:
        delegate = Delegate(session, connect_fallback(server.url))
        delegate.start()
        wait_for(lambda: not delegate.is_running)
        assert "401" in delegate.failure
        assert len(stored(session).rows) == 1

        server.requests.clear()
        server.respond = lambda asked: (
            {"answers": {}} if asked["state"] == state_of(session, second) else respond(asked)
        )
        delegate.start()
        wait_for(lambda: not delegate.is_running)
    lesson, [standing] = stored(session), session.learner.standings.values()
    assert not delegate.failure
    assert standing.enough
    assert standing.share > 0.5
    assert list(lesson.skipped) == [second.key]
    assert Counter(row.source for row in lesson.rows) == {"person": 1, "fallback": len(server.requests)}
    session.answer(first.question, first.key, first.question.shares_of("alpha"), "fallback")
    assert stored(session).examples[first.key] == lesson.examples[first.key]


def test_answering_can_be_stopped_and_leaves_another_runs_progress_alone(tmp_path):
    def finish(question):
        settings = JobSettings({"team": question}, "fast", threads=1)
        finisher = Finisher(write_file(tmp_path, list(TRUTH)[:5]), None, settings, ["text"], None)
        finisher.start()
        return finisher

    stopped = finish(TEAM)
    stopped.stop()
    assert stopped.status == {"stage": "waiting"}
    for question, name in [(TEAM | {"instructions": "Which desk?"}, "answered-2"), (TEAM, "answered")]:
        assert (tmp_path / "tickets.answered.csv.progress").exists()
        finisher = finish(question)
        wait_for(lambda: finisher.status["stage"] != "running")  # noqa: B023
        assert finisher.status["path"] == str(tmp_path / f"tickets.{name}.csv")
        assert finisher.status["rows"] == 5


@given(st.lists(st.sampled_from("abcdef"), max_size=12), st.sets(st.sampled_from("abcdef")))
def test_the_sample_is_the_labelled_beginning_of_the_order(order, labelled):
    question = parse_question("team", TEAM)
    rows = {key: replace(make_example(question, key, "alpha"), key=key) for key in labelled}
    lesson = with_sample(Lesson(question, rows), order)
    end = next((turn for turn, key in enumerate(order) if key not in labelled), len(order))
    assert {key: row.repeats for key, row in lesson.examples.items() if row.sampled} == Counter(order[:end])
    assert with_sample(lesson, order).examples == lesson.examples


def test_picks_are_unsure_and_unlike_each_other():
    texts = ["my parcel is late, order 1", "my parcel is late, order 2", "please reset the password", "thank you"]
    probabilities = np.array([[[0.5, 0.5]], [[0.51, 0.49]], [[0.6, 0.4]], [[0.99, 0.01]]])
    assert unsure_and_varied(texts, probabilities, 2) == [0, 2]


def test_the_forecast_asks_for_labels_only_while_they_help():
    doubts = [np.linspace(0, 0.4, 500)]
    early = forecast(doubts, 100, 0.9, 5_000, 0)
    assert early[-1].more_labels > 100
    assert early[-1].share > early[0].share + 0.1
    assert len(forecast(doubts, 1_400, 0.9, 5_000, 0.45)) == 1
    assert len(forecast(doubts, 100, 0.9, 0, 0)) == 1
    assert len(forecast([np.full(500, 0.5)], 400, 0.9, 5_000, 0)) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target-accuracy=90"], "between 0 and 1"),
        (["--text=body"], "body"),
        (["--out=answers.txt"], "must end in"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_made(run_here, tmp_path, options, message):
    (tmp_path / "questions.json").write_text(json.dumps({"team": TEAM}))
    files = [write_file(tmp_path, TRUTH), "--questions", tmp_path / "questions.json", "--profile", tmp_path / "profile"]
    assert message in run_here("label", *files, *options, expect=2).err
    assert not (tmp_path / "profile").exists()
