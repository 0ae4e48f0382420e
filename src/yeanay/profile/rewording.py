"""A question that has a stored one's name and other content: refusing it, and carrying the examples over."""

import json
import shlex
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from yeanay.errors import InputError, RewordedError, quote
from yeanay.profile.lesson import Example, Lesson, Lessons, lesson_key, no_label
from yeanay.questions import Question, Tags
from yeanay.states import as_text, plain_text

_LONGEST_QUOTED_QUESTION = 1_000
_CONTEXT = 30  # characters shown before the first that differs


def lesson_for(question: Question, lessons: Lessons, folder: Path | None = None) -> Lesson | None:
    """The question's lesson, if it has one. Answering a reworded question without its gate would be wrong in silence."""
    lesson = lessons.get(lesson_key(question))
    if lesson is None:
        for namesake in namesakes(question, lessons):
            raise reworded(namesake.question, question, folder)
    return lesson


def namesakes(question: Question, lessons: Lessons) -> list[Lesson]:
    """The lessons of other questions with the same name."""
    return [lesson for key, lesson in lessons.items() if key[0] == question.name and key != lesson_key(question)]


def reworded(stored: Question, asked: Question, folder: Path | None) -> RewordedError:
    """The error that shows the difference and the way out."""
    written = json.dumps(asked.to_dict(), ensure_ascii=False)
    if folder is None:
        command = f"model.carry_over({asked.name!r}, question)"
    elif len(written) <= _LONGEST_QUOTED_QUESTION:
        command = shlex.join(["yeanay", "profile", "carry", str(folder), f"--name={asked.name}", "--question", written])
    else:
        command = shlex.join(["yeanay", "profile", "carry", str(folder), "--questions", "FILE"])
    return RewordedError(
        f"question {quote(asked.name)} is not the one that was taught under that name: {_difference(stored, asked)}. "
        f"If it is another question, give it another name. If it means the same, carry the examples over: {command}",
        ("questions", asked.name),
    )


def _difference(stored: Question, asked: Question) -> str:
    if stored.type != asked.type:
        return f"it was a {stored.type}, and is now a {asked.type}"
    changes = [_change("the instructions", stored.instructions, asked.instructions)]
    changes.append(_change("about", ", ".join(stored.about), ", ".join(asked.about)))
    if stored.keys == asked.keys:
        for key, before, after in zip(stored.keys, stored.descriptions, asked.descriptions, strict=True):
            changes.append(_change(f"option {quote(key)}", before, after))
    else:
        lost = [name for name in stored.option_names if name not in asked.option_names]
        gained = [name for name in asked.option_names if name not in stored.option_names]
        changes.append(f"it lacks the options {quote(lost)}" if lost else "")
        changes.append(f"it adds the options {quote(gained)}" if gained else "")
    return "; ".join([change for change in changes if change][:5])


def _change(what: str, before: Any, after: Any) -> str:
    before, after = (plain_text("" if text is None else text) for text in (before, after))
    if before == after:
        return ""
    same = next((at for at, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]), None)
    start = max(0, (min(len(before), len(after)) if same is None else same) - _CONTEXT)
    shown = slice(start, start + 2 * _CONTEXT + 10)
    dots = "…" if start else ""
    return f"{what} changed from {quote(dots + before[shown])} to {quote(dots + after[shown])}"


def carry_over(lessons: Lessons, question: Question, rename: Mapping[Any, Any], drop: Collection[Any]) -> Lessons:
    """Give a question the lessons of its namesakes. `rename` and `drop` say what becomes of options that it lacks."""
    old_lessons = namesakes(question, lessons)
    if not old_lessons and lesson_key(question) not in lessons:
        raise InputError(f"nothing was taught under the name {quote(question.name)}", ("name",))
    result = dict(lessons)
    for old in old_lessons:
        new = _carried(result.pop(old.key), question, rename, drop)
        if new.key in result:  # what was taught under today's wording holds
            own = result[new.key]
            new = replace(own if own.target_accuracy else new, examples={**new.examples, **own.examples})
        result[new.key] = new
    return result


def _carried(lesson: Lesson, question: Question, rename: Mapping[Any, Any], drop: Collection[Any]) -> Lesson:
    old = lesson.question
    if isinstance(old, Tags) != isinstance(question, Tags) or not question.parts:
        raise InputError(f"question {quote(old.name)}: the labels of a {old.type} do not fit a {question.type}")
    new_keys = _new_keys(old, question, rename, drop)
    added = [
        name for key, name in zip(question.keys, question.option_names, strict=True) if key not in new_keys.values()
    ]
    if added and isinstance(question, Tags):
        raise InputError(
            f"question {quote(old.name)}: the examples do not say where {quote(added)} applies. Ask for new tags in a "
            "question of their own, or remove this one and teach it again"
        )

    def relabelled(rows: Mapping[str, Example]) -> dict[str, Example]:
        result = {}
        for key, row in rows.items():
            weights: dict[str, float] = {}
            for option, share in old.by_key(row.shares).items():
                if option in new_keys:
                    weights[new_keys[option]] = min(1.0, weights.get(new_keys[option], 0) + share)
            if weights or isinstance(question, Tags):
                result[key] = replace(row, shares=question.from_keys(weights))
        return result

    skipped = {key: replace(row, shares=no_label(question)) for key, row in lesson.skipped.items()}
    carried = replace(lesson, question=question, examples=relabelled(lesson.examples), skipped=skipped)
    calibration = relabelled(lesson.calibration)
    if isinstance(question, Tags) or (len(new_keys) == len(old.keys) and not added):
        return replace(carried, calibration=calibration)
    # With other options to choose from, these rows are no longer a fair sample: they teach, and the gate stays shut.
    examples = {key: replace(row, sampled=False) for key, row in {**calibration, **carried.examples}.items()}
    return replace(carried, examples=examples, calibration={}, skipped={}, gated_by_examples=True)


def _new_keys(old: Question, new: Question, rename: Mapping[Any, Any], drop: Collection[Any]) -> dict[str, str]:
    """For each option that is kept, its key in the new question."""
    renamed = {old.index_of(as_text(before)): new.index_of(as_text(after)) for before, after in rename.items()}
    dropped = {old.index_of(as_text(label)) for label in drop}
    new_keys = {}
    for index, (key, name) in enumerate(zip(old.keys, old.option_names, strict=True)):
        if index in renamed:
            new_keys[key] = new.keys[renamed[index]]
        elif name in new.option_names and index not in dropped:
            new_keys[key] = new.keys[new.option_names.index(name)]
        elif index not in dropped:
            raise InputError(
                f"question {quote(old.name)} no longer has the option {quote(name)}: say what it became with "
                "--rename OLD=NEW, or discard its examples with --drop OLD (in Python, `rename` and `drop`)"
            )
    return new_keys
