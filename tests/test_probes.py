"""Invented, model-labelled probes of the faults that users report in other systems. Never train on them.

The file holds those that `default` gets clearly right, so that a new checkpoint cannot lose one unnoticed.
"""

from pathlib import Path

import pytest

import yeanay
from yeanay.answers import best_key
from yeanay.cases import read_cases

PROBES = list(read_cases(Path(__file__).parent / "fixtures" / "probes.jsonl"))


@pytest.fixture(scope="module")
def default():
    return yeanay.load("default", threads=1)


@pytest.mark.parametrize("case", PROBES, ids=lambda case: case.id)
def test_the_answer_stays_right(default, case):
    answers = default.predict(case.state, case.record["questions"])["answers"]
    expected = {
        question.name: question.keys[label] for question, label in zip(case.questions, case.labels, strict=True)
    }
    assert {name: best_key(answer) for name, answer in answers.items()} == expected
