"""Laya's case files, which have `expected` or `gold` where ours have `labels` and `soft`."""

import math
from collections.abc import Sequence
from typing import Any

from yeanay.errors import InputError, quote
from yeanay.questions import Question


def from_laya_case(record: dict[str, Any], asked: Sequence[Question]) -> dict[str, Any]:
    """The case in our format. As in Laya, `expected` is what is measured, and `gold` is what training aims at."""
    soft = {name: _probabilities(name, gold) for name, gold in _given(record, "gold").items()}
    expected = _given(record, "expected")
    for question in asked:
        if question.ordered and question.name in expected:
            expected[question.name] = _level(question, expected[question.name])
        if question.ordered and question.name in soft:  # with every key there, none is taken for a level's own number
            soft[question.name] = dict.fromkeys(question.keys, 0) | soft[question.name]
    return record | {"labels": soft | expected, "soft": soft}


def _given(record: dict[str, Any], key: str) -> dict[str, Any]:
    labels = record.get(key) or {}
    if not isinstance(labels, dict):
        raise InputError(f"{key} must be an object of question → answer, not {quote(labels)}")
    return {name: label for name, label in labels.items() if label not in (None, "")}


def _probabilities(name: str, gold: Any) -> dict[str, Any]:
    if not isinstance(gold, dict) or not isinstance(gold.get("probabilities"), dict):
        raise InputError(f"question {quote(name)}: gold must be an object with probabilities, not {quote(gold)}")
    return gold["probabilities"]


def _level(question: Question, expected: Any) -> Any:
    """A number, even as text, is always an index from 0. One between two levels is shared between them."""
    try:
        position = float(str(expected))
    except ValueError:
        return expected
    last = len(question.keys) - 1
    if not 0 <= position <= last:
        cause = f"expected counts the levels from 0 to {last}, so it cannot be {quote(expected)}"
        raise InputError(f"question {quote(question.name)}: {cause}")
    below, beyond = math.floor(position), position % 1
    shares = {below: 1 - beyond, below + 1: beyond}
    return {key: shares.get(index, 0) for index, key in enumerate(question.keys)}
