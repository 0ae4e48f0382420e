"""Laya's case files, checked against what the real package makes of them."""

import json

import laya
import laya.train
import pytest
from serving import QUESTIONS, STATE, TEAM

import yeanay
from yeanay.cases import parse_case, read_cases
from yeanay.profile.storage import Store

STARS = {"type": "score", "instructions": "How many stars?", "criteria": ["1", "2", "3", "4", "5"]}
CODES = {"type": "choice", "instructions": "Which code?", "criteria": [10, 20]}
CRASH = "The app crashes with an error at every start."


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        *((STARS, level) for level in (0, 4, "4", 2.0, 2.25, "1.5")),
        *((QUESTIONS["refund"], word) for word in (True, False, 0, 1.0, " Yes", "false")),
        (QUESTIONS["anger"], 2),
        (TEAM, "billing"),
        (CODES, 20),
        (CODES, "10"),
    ],
)
def test_expected_means_what_it_means_to_laya(question, expected):
    case = parse_case({"state": STATE, "questions": {"q": question}, "expected": {"q": expected}})
    wanted = laya.train.target_from_expected(laya.train.to_internal("q", question), expected)
    if question is TEAM:  # we keep labels sorted
        wanted.reverse()
    assert list(case.targets[0]) == wanted


def test_gold_is_trained_on_and_expected_is_measured():
    gold = {"probabilities": {"1": 1, "2": 3}}
    record = {"state": STATE, "questions": {"q": STARS}, "gold": {"q": gold}}
    wanted = tuple(laya.train.target_from_gold(laya.train.to_internal("q", STARS), gold))
    alone, both = parse_case(record), parse_case(record | {"expected": {"q": 1}})
    assert (alone.labels, both.labels, alone.targets, both.targets) == ((2,), (1,), (wanted,), (wanted,))


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({"expected": {"q": 5}}, "counts the levels from 0 to 4"),
        ({"expected": {"q": "nan"}}, "counts the levels from 0 to 4"),
        ({"expected": {"q": True}}, "is not one of"),
        ({"expected": {"other": 1}}, "no question of that name"),
        ({"gold": {"q": 1}}, "an object with probabilities"),
        ({"gold": {}, "expected": [1]}, "expected must be an object"),
    ],
)
def test_a_faulty_case_is_refused(labels, cause):
    with pytest.raises(yeanay.InputError, match=cause):
        parse_case({"state": STATE, "questions": {"q": STARS}, **labels})


def test_a_case_file_with_comments_is_measured_and_learned(run_here, tmp_path):
    rows = [
        {
            "state": state,
            "questions": QUESTIONS,
            "expected": {"team": team, "anger": ""},
            "tags": ["t"],
            "language": "en",
        }
        for state, team in ((STATE, "billing"), (CRASH, "technical"))
    ]
    (path := tmp_path / "cases.jsonl").write_text("# a comment\n" + "\n".join(map(json.dumps, rows)))
    assert [case.id for case in read_cases(path)] == ["2", "3"]
    suite = json.loads(run_here("eval", path, "--model=fast", "--json").out)["suites"]["cases"]
    assert (suite["answers"], suite["accuracy"]) == (2, 1)
    run_here("learn", path, "--model=fast", "--profile", tmp_path / "profile")
    [lesson] = Store(tmp_path / "profile").read().values()
    assert len(lesson.examples) == 2
