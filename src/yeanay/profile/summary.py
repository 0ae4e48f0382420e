"""What a lesson holds, in the terms that `yeanay profile` shows and takes."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from yeanay.errors import InputError, quote
from yeanay.profile.lesson import Example, Lesson
from yeanay.states import from_text, state_key

_ID_LENGTH = 12


def summarise(lesson: Lesson, with_rows: bool) -> dict[str, Any]:
    """The counts of a lesson and, if asked for, each of its rows."""
    question, examples = lesson.question, lesson.examples.values()
    counts = Counter(key for row in examples for key, share in question.by_key(row.shares).items() if share >= 0.5)
    gate_set_by = "random examples" if lesson.gated_by_examples else "calibration rows"
    summary = {
        "name": question.name,
        "question": question.to_dict(),
        "examples": len(examples),
        "sampled": sum(row.sampled for row in examples),
        "from_fallback": sum(row.source == "fallback" for row in examples),
        "labels": {name: counts[key] for key, name in zip(question.keys, question.option_names, strict=True)},
        "skipped": len(lesson.skipped),
        "calibration_rows": sum(row.repeats for row in lesson.calibration.values()),
        "target_accuracy": lesson.target_accuracy,
        "gate_set_by": gate_set_by if lesson.target_accuracy else None,
    }
    if with_rows:
        rows = [_row(lesson, row, "random" if row.sampled else "picked") for row in examples]
        rows += [_row(lesson, row, "calibration") for row in lesson.calibration.values()]
        summary["rows"] = rows + [_row(lesson, row, "skipped") | {"label": ""} for row in lesson.skipped.values()]
    return summary


def _row(lesson: Lesson, row: Example, role: str) -> dict[str, Any]:
    question = lesson.question
    label = question.label_of(row.shares)
    if question.ordered and isinstance(label, int):
        label = question.option_names[label]
    return {"id": row.key[:_ID_LENGTH], "role": role, "source": row.source, "label": label, "state": row.state}


def keys_of(lessons: Sequence[Lesson], ids: Sequence[str], states: Sequence[str]) -> set[str]:
    """The keys of the rows that have these ids or states. One that matches nothing is refused."""
    stored = {row.key for lesson in lessons for row in lesson.rows}
    by_id = {key[:_ID_LENGTH]: key for key in stored}
    wanted = {given: {by_id.get(given, "")} for given in ids}
    wanted |= {given: {state_key(given), state_key(from_text(given))} for given in states}
    for given, keys in wanted.items():
        if stored.isdisjoint(keys):
            raise InputError(f"no example is {quote(given)}; `yeanay profile show --examples` lists them")
    return stored.intersection(set().union(*wanted.values()))
