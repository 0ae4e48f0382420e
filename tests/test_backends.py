"""What must hold for every back end."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from serving import DESK, DESK_EXAMPLES, QUESTIONS, STATE, serving

import yeanay
from yeanay.backends.base import Job, read_jobs
from yeanay.cases import write_cases
from yeanay.errors import TooLongError
from yeanay.questions import parse_questions


@pytest.fixture(scope="module", params=["encoder", "laya", "decoder"])
def model(request):
    if request.param == "laya":
        return f"laya:{request.getfixturevalue('laya_folder')}"
    return "fast" if request.param == "encoder" else f"decoder:{Path(__file__).parent / 'fixtures/decoder-1/trained'}"


@pytest.fixture(scope="module")
def engine(model):
    return yeanay.load(model, threads=1)


@pytest.fixture(scope="module")
def backend(engine):
    return engine.models.get(engine.models.names[0])


def test_learn_calibrate_eval_run_and_serve(model, engine, tmp_path, run_here):
    def cases(name, endings):
        pairs = [(example["state"] + ending, example["label"]) for example in DESK_EXAMPLES for ending in endings]
        records = [{"state": state, "questions": {"desk": DESK}, "labels": {"desk": label}} for state, label in pairs]
        write_cases(tmp_path / name, records)
        return tmp_path / name

    def scores(*arguments):
        return json.loads(run_here("eval", unseen, "--model", model, "--json", *arguments).out)["suites"]["unseen"]

    profile, unseen = tmp_path / "profile", cases("unseen.jsonl", ["!!", " ?"])
    settings = ["--model", model, "--profile", profile]
    before = scores()
    run_here("learn", cases("examples.jsonl", ["", ".", "!", "?"]), *settings)
    learned = scores("--profile", profile)
    assert learned["accuracy"] >= 0.9 > before["accuracy"]

    printed = run_here("calibrate", cases("more.jsonl", ["..", " !", "?!", " ."]), *settings, "--json").out
    assert json.loads(printed)[0]["examples"] == 32
    assert scores("--profile", profile)["log_loss"] < learned["log_loss"]

    state = "My parcel is late!!"
    expected = yeanay.load(model, profile=profile, threads=1).predict(state, {"desk": DESK})["answers"]
    assert expected["desk"]["choice"] == "desk 1"
    (tmp_path / "rows.csv").write_text(f"text\n{state}\nReset my password!!\n")
    (tmp_path / "questions.json").write_text(json.dumps({"desk": DESK}))
    files = [tmp_path / "rows.csv", "--questions", tmp_path / "questions.json", "--out", tmp_path / "out.csv"]
    run_here("run", *files, *settings)
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [row["desk"] for row in rows] == ["desk 1", "desk 2"]

    with serving("--profile", profile, model=model) as server:
        served = server.ask(state, {"desk": DESK}).json()["answers"]["desk"]
        assert served["probabilities"] == expected["desk"]["probabilities"]


def test_no_order_neighbour_or_thread_changes_a_bit(backend):
    def bits(jobs, index):
        reading = read_jobs(backend, jobs, vectors=True)[index]
        parts = zip(jobs[index].questions, reading.logits, reading.vectors, strict=True)
        return {question.name: logits.tobytes() + vectors.tobytes() for question, logits, vectors in parts}

    asked, team = parse_questions(QUESTIONS), QUESTIONS["team"]
    expected = bits([Job(STATE, asked)], 0)
    turned = dict(reversed(QUESTIONS.items())) | {"team": team | {"criteria": dict(reversed(team["criteria"].items()))}}
    crowd = [Job("hi", asked), Job(STATE, parse_questions(turned)), Job(STATE * 3, asked[:1])]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(bits, [crowd] * 6, [1] * 6)) == [expected] * 6
    for question in asked:
        assert bits([Job(STATE, [question])], 0) == {question.name: expected[question.name]}


def test_a_reading_has_logits_by_option_and_unit_vectors_when_asked(backend):
    job = Job(STATE, parse_questions(QUESTIONS))
    plain, full = read_jobs(backend, [job, Job("", ())])[0], read_jobs(backend, [job], vectors=True)[0]
    assert ([row.shape for row in plain.logits], plain.vectors) == ([(2,), (3,), (2,)], [])
    assert 0 < plain.state_tokens < plain.input_tokens
    assert np.linalg.norm(full.vectors, axis=2) == pytest.approx(np.ones((3, len(full.vectors[0]))), abs=1e-5)


def test_a_state_that_does_not_fit_is_blamed_before_any_pass(engine, backend):
    states, pauses = [STATE * 3] * 20 + ["a b " * 20_000], []
    with pytest.raises(TooLongError, match=r"states\[20\]"):
        engine.predict_batch(states, QUESTIONS)
    jobs = [Job(state, parse_questions(QUESTIONS)) for state in states]
    with pytest.raises(TooLongError):
        read_jobs(backend, jobs, pause=lambda: pauses.append(1))
    assert not pauses


def test_a_pause_may_answer_another_call(engine):
    jobs, inner = [Job(STATE * 4, parse_questions(QUESTIONS))] * 6, []
    drafts = engine.run(list(map(engine.prepare, jobs)), lambda: inner.append(engine.predict("hi", QUESTIONS)))
    replies = list(map(engine.reply, drafts))
    assert replies == [engine.predict(STATE * 4, QUESTIONS)] * 6
    assert inner[0] == inner[-1] == engine.predict("hi", QUESTIONS)
