"""A profile on disk: the user's examples, in one JSON file that is replaced whole, under a lock."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from yeanay import limits
from yeanay.content import as_content, check_list, check_state
from yeanay.errors import InputError, quote
from yeanay.files import json_sha256, replacing
from yeanay.questions import Question, parse_question

FORMAT = 1
FILE = "profile.json"
LessonKey = tuple[str, str]


class Example(NamedTuple):
    """A state and the index of its right option."""

    key: str  # its `state_key`
    state: Any
    label: int


Examples = Mapping[str, Example]  # by key
Sample = tuple[Example, ...]  # rows as they were given, repeats and all


@dataclass(frozen=True, eq=False)
class Lesson:
    """All that the user has said about one question. A change makes a new lesson."""

    question: Question
    examples: Examples = field(default_factory=dict)
    calibration: Sample = ()
    target_accuracy: float | None = None


Lessons = Mapping[LessonKey, Lesson]


def lesson_key(question: Question) -> LessonKey:
    """What is learned belongs to a question's name and content."""
    return question.name, question.fingerprint


def lesson_for(question: Question, lessons: Lessons) -> Lesson | None:
    """The question's own lesson, or else one for the same question typed another way."""
    alike = (lesson for (name, _), lesson in lessons.items() if name == question.name)
    return lessons.get(lesson_key(question)) or next((one for one in alike if one.question.gist == question.gist), None)


def state_key(state: Any) -> str:
    """A state's identity. Specialists record it, so its recipe must never change."""
    return json_sha256(state)[:32]


def distinct(rows: Iterable[Example]) -> Examples:
    """Each state once. Of two labels for one state, the later holds."""
    return {row.key: row for row in rows}


def parse_examples(question: Question, pairs: Iterable[Any]) -> Sample:
    """Validate (state, label) pairs."""
    check_list(pairs, "examples", "(state, label) pairs")
    rows, keys = [], set()
    for number, pair in enumerate(pairs):
        try:
            pair = pair if isinstance(pair, (list, tuple)) else as_content(pair)
            if not isinstance(pair, (list, tuple)) or len(pair) != 2:
                raise InputError(f"must be a (state, label) pair, not {quote(pair)}")
            state, label = map(as_content, pair)
            check_state(state)
            state = json.loads(json.dumps(state))  # a copy, as it will be read back
            rows.append(Example(state_key(state), state, question.index_of(label)))
        except InputError as error:
            raise type(error)(f"examples[{number}]: {error}", ("examples", number)) from None
        keys.add(rows[-1].key)
        limits.check_count(f"question {quote(question.name)}: examples", len(keys), limits.EXAMPLES, ("examples",))
    return tuple(rows)


def read_lessons(folder: Path) -> Lessons:
    """Open a profile. A folder with no profile in it yet holds no lessons."""
    try:
        stored = json.loads((folder / FILE).read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"it has format {stored['format']}, which needs a newer Yeanay")
        lessons = []
        for entry in stored["lessons"]:
            question = parse_question(entry["name"], entry["question"])
            examples, calibration = (parse_examples(question, entry[part]) for part in ("examples", "calibration"))
            lessons.append(Lesson(question, distinct(examples), calibration, entry["target_accuracy"]))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"cannot read the profile {folder / FILE}: {error}", ("profile",)) from error
    return {lesson_key(lesson.question): lesson for lesson in lessons}


def write_lessons(folder: Path, lessons: Lessons) -> None:
    """Replace the profile in one step."""

    def pairs(lesson: Lesson, rows: Iterable[Example]) -> list[Any]:
        return [[row.state, lesson.question.label_at(row.label)] for row in rows]

    entries = [
        {
            "name": lesson.question.name,
            "question": lesson.question.to_dict(),
            "examples": pairs(lesson, lesson.examples.values()),
            "calibration": pairs(lesson, lesson.calibration),
            "target_accuracy": lesson.target_accuracy,
        }
        for lesson in lessons.values()
    ]
    with replacing(folder / FILE) as draft:
        draft.write_text(json.dumps({"format": FORMAT, "lessons": entries}, ensure_ascii=False), "utf-8")


def merge(before: Lessons, mine: Lessons, theirs: Lessons) -> Lessons:
    """Apply what changed from `before` to `mine` on top of `theirs`, so that no other writer's work is lost.

    Changes are told by identity: a label taught again must overrule one that another writer has saved meanwhile.
    """
    merged = {key: lesson for key, lesson in theirs.items() if key in mine or key not in before}
    for key, lesson in mine.items():
        empty = Lesson(lesson.question)
        old, other = before.get(key, empty), theirs.get(key, empty)
        examples = {k: e for k, e in other.examples.items() if k in lesson.examples or k not in old.examples}
        examples |= {k: e for k, e in lesson.examples.items() if old.examples.get(k) is not e or examples.get(k) == e}
        recalibrated = lesson.calibration is not old.calibration and (lesson.calibration or old.calibration)
        result = replace(lesson if recalibrated else other, examples=examples)
        unchanged = examples == lesson.examples and _calibration(result) == _calibration(lesson)
        merged[key] = lesson if unchanged else result  # the same object keeps its fit
    return {key: lesson for key, lesson in merged.items() if lesson.examples or lesson.calibration}


def _calibration(lesson: Lesson) -> tuple[Sample, float | None]:
    return lesson.calibration, lesson.target_accuracy
