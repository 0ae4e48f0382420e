import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from yeanay import InputError
from yeanay.cases import parse_case, read_cases, write_cases
from yeanay.probability import softmax
from yeanay.questions import parse_question
from yeanay.train.data import DataSettings, gather
from yeanay.train.suite_text import SuiteText
from yeanay.train.validation import fit_temperatures

LONG = "The quarterly figures were revised after the auditors found two invoices that had been booked in the wrong year"


def record(state, task="", instructions="Is it so?"):
    question = {"type": "noul", "instructions": instructions}
    return {"task": task, "state": state, "questions": {"q": question}, "labels": {"q": True}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    write_cases(folder / "a.jsonl", [record(f"a {i}", f"task {i % 10}") for i in range(100)])
    write_cases(folder / "b.jsonl.gz", [record(f"b {i}") for i in range(20)])
    write_cases(folder / "held.jsonl", [record("h", "task 3"), record("A 0!", "other")])
    write_cases(folder / "[1].jsonl", [record("c", "one"), record("d", "one")])
    write_cases(folder / "dev/b.jsonl", [record("e")])
    write_cases(folder / "suites/one.jsonl.xz", [record("a 0")])
    return folder


@given(seed=st.integers(0, 1000), share=st.floats(0.01, 0.99))
def test_no_task_is_on_both_sides(folder, seed, share):
    corpus = gather(DataSettings(data=[{"files": "a.jsonl", "weight": 2}], hold_out=share), folder, seed)
    trained, held = ({case.task for case in cases} for cases in (corpus.training, corpus.validation["hold_out"]))
    assert trained and held and not trained & held
    assert len(corpus.training) / 2 + len(corpus.validation["hold_out"]) == 100


@given(seed=st.integers(0, 1000), files=st.sampled_from([["b.*"], ["a.*", "b.*"]]))
def test_cases_with_no_task_are_held_out_by_state(folder, seed, files):
    corpus = gather(DataSettings(data=[{"files": name, "weight": 2} for name in files], hold_out=0.25), folder, seed)
    trained, held = (
        {c.state for c in own if "b" in c.state} for own in (corpus.training, corpus.validation["hold_out"])
    )
    assert (len(trained), len(held), len(trained | held)) == (15, 5, 20)


@pytest.mark.parametrize(("validation", "left"), [("dev", 20), ("dev/../b.*", 0)])
def test_only_the_same_file_is_the_same_unnamed_task(folder, validation, left):
    assert (
        len(gather(DataSettings(data=[{"files": "b.*"}], validation=[{"files": validation}]), folder, 0).training)
        == left
    )


def test_weights_and_caps_set_the_mix(folder):
    sources = [{"files": "a.*", "per_task": 4, "weight": 0.5}, {"files": "b.*", "weight": 2.25}]
    states = Counter(case.state for case in gather(DataSettings(data=sources), folder, 0).training)
    assert Counter(state[0] for state in states.elements()) == {"a": 20, "b": 45}
    assert {count for state, count in states.items() if state[0] == "b"} == {2, 3}


def test_validation_tasks_and_suite_text_leave_the_mix(folder):
    settings = DataSettings(data=[{"files": "a.jsonl"}], validation=[{"files": "held.jsonl"}], exclude=["suites"])
    corpus = gather(settings, folder, 0)
    assert {case.state for case in corpus.training} == {f"a {i}" for i in range(1, 100) if i % 10 != 3}
    assert [case.state for case in corpus.validation["held.jsonl"]] == ["h"]
    assert len(corpus.record["sha256"]) == 3


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"exclude": ["sweets"]}, "no case file"),
        ({"data": [{"files": "[1].jsonl"}], "hold_out": 0.5}, "splits by task"),
    ],
)
def test_a_split_or_exclusion_that_cannot_work_is_refused(folder, fields, cause):
    with pytest.raises(InputError, match=cause):
        gather(DataSettings(**fields), folder, 0)


@pytest.mark.parametrize(
    ("case", "found"),
    [
        (record({"mail": [f"Hello. {LONG.upper()}. Bye"]}), True),
        (record("So " + LONG[14:]), True),
        (record("Unrelated", instructions=f"Does it follow that {LONG}?"), True),
        (record({"note": "A longer text than the other one", "said": "Wake me up!"}), True),
        (record("Well, please book me a table for two, thanks"), True),
        (record("Yes."), True),
        (record({"note": "A longer text", "paid": "yes", "status": "open"}), False),
        (record("The quarterly figures were revised after the board met"), False),
    ],
)
def test_suite_text_is_found_in_any_wrapping(case, found):
    states = [{"body": LONG, "status": "open"}, "wake me up", "please book me a table for two", "yes"]
    assert (parse_case(case) in SuiteText(parse_case(record(state)) for state in states)) == found


def test_each_question_is_trained_on_the_part_that_it_is_about(tmp_path):
    questions = {part: {"type": "noul", "instructions": "Is it rude?", "about": part} for part in ("asked", "replied")}
    case = {"state": {"asked": "Hello", "replied": "Go away"}, "questions": questions}
    write_cases(tmp_path / "a.jsonl", [case | {"labels": {"asked": False, "replied": True}}])
    settings = DataSettings(data=[{"files": "a.jsonl"}])
    found = [(case.state, case.labels) for case in gather(settings, tmp_path, 0).training]
    assert found == [("Hello", (0,)), ("Go away", (1,))]
    write_cases(tmp_path / "a.jsonl", [case | {"id": "bare", "state": {"asked": "Hi"}, "labels": {"replied": True}}])
    with pytest.raises(InputError, match=r"case 'bare'.*replied"):
        gather(settings, tmp_path, 0)


def test_temperatures_are_recovered_for_each_bucket():
    chance, answers = np.random.default_rng(0), []
    for count, temperature in ((2, 1.5), (7, 3.0)):
        question = parse_question("q", {"type": "choice", "criteria": list(range(count))})
        for logits in chance.normal(0, 2, (2000, count)):
            answers.append((question, logits * temperature, chance.choice(count, p=softmax(logits))))
    fitted = fit_temperatures(answers)
    assert (fitted["choice:2"], fitted["choice:6-10"]) == pytest.approx((1.5, 3.0), rel=0.12)
    assert fitted["choice:2"] < fitted["choice"] < fitted["choice:6-10"]


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[1].glob("training/cases/*")), ids=lambda path: path.name)
def test_our_own_cases_can_be_read(path):
    assert all(case.task and case.questions for case in read_cases(path))


def test_generated_twins_share_their_questions_and_differ_in_a_label(tmp_path):
    script = Path(__file__).parents[1] / "training/generate_rules.py"
    for name in ("one.jsonl", "two.jsonl"):
        subprocess.run([sys.executable, script, tmp_path / name, "--cases", "2000"], check=True)
    assert (tmp_path / "one.jsonl").read_bytes() == (tmp_path / "two.jsonl").read_bytes()
    cases = list(read_cases(tmp_path / "one.jsonl"))
    assert len(cases) == 2000
    for first, second in zip(cases[::2], cases[1::2], strict=True):
        assert first.record["questions"] == second.record["questions"]
        assert first.state != second.state and first.labels != second.labels
