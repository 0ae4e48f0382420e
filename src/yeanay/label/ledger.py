"""Labels on their way to the disk. This needs no model, so it never waits for one."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from yeanay import limits
from yeanay.errors import InputError, YeanayError
from yeanay.profile import rewording
from yeanay.profile.calibration import check_target
from yeanay.profile.choosing import with_sample
from yeanay.profile.lesson import Example, Lesson, LessonKey, Lessons, make_example, no_label
from yeanay.profile.storage import Store
from yeanay.questions import Question

USUAL_TARGET = 0.9


class Entry(NamedTuple):
    """What a profile holds about one row."""

    row: Example
    skipped: bool = False

    def to_text(self, question: Question) -> str:
        """The entry as text, which a page keeps in order to undo a change."""
        facts = {name: getattr(self.row, name) for name in ("sampled", "source", "repeats")}
        return json.dumps([self.row.state, question.by_key(self.row.shares), self.skipped, facts])

    @classmethod
    def from_text(cls, question: Question, text: str) -> "Entry":
        """The reverse of `to_text`."""
        try:
            state, weights, skipped, facts = json.loads(text)
            row = make_example(question, state, weights)
            row = replace(row, sampled=bool(facts["sampled"]), repeats=max(1, int(facts["repeats"])))
            row = replace(row, source="fallback" if facts["source"] == "fallback" else "person")
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
            raise InputError(f"this is no change that can be undone: {error}") from error
        return cls(row, bool(skipped))


def entry_in(lesson: Lesson, key: str) -> Entry | None:
    """What a lesson holds about a state."""
    if key in lesson.examples:
        return Entry(lesson.examples[key])
    return Entry(lesson.skipped[key], skipped=True) if key in lesson.skipped else None


class Ledger:
    """Edits a profile on disk. `order` gives the keys of the file's rows in their random order."""

    def __init__(self, folder: Path, order: Callable[[], Iterable[str]], target_accuracy: float | None) -> None:
        check_target(target_accuracy)
        self._store, self._order, self._first_target = Store(folder), order, target_accuracy or USUAL_TARGET

    def lesson(self, question: Question) -> Lesson:
        """The question's lesson as the disk has it now, or an empty one, with the target that it has or will get."""
        return self._lesson_in(self._store.read(), question)

    def record(self, question: Question, entry: Entry) -> Entry | None:
        """Label or skip a row, and give what the profile held about it before. How it was drawn does not change."""
        with self._editing() as lessons:
            lesson = self._lesson_in(lessons, question)
            earlier = entry_in(lesson, entry.row.key)
            if earlier and entry.row.source == "fallback":  # a person was quicker
                return earlier
            if earlier:
                entry = entry._replace(row=replace(entry.row, sampled=earlier.row.sampled, repeats=earlier.row.repeats))
            lessons[lesson.key] = self._with(lesson, entry.row.key, entry)
        return earlier

    def put(self, question: Question, key: str, entry: Entry | None) -> Entry | None:
        """Make the profile hold just this about a state, or nothing, and give what it held before."""
        with self._editing() as lessons:
            lesson = self._lesson_in(lessons, question)
            lessons[lesson.key] = self._with(lesson, key, entry)
        return entry_in(lesson, key)

    def set_target(self, questions: Sequence[Question], target_accuracy: float | None = None) -> None:
        """Give each question a gate, at this target or else at the one that it has."""
        check_target(target_accuracy)
        with self._editing() as lessons:
            for question in questions:
                lesson = self._gated(self._lesson_in(lessons, question))
                lessons[lesson.key] = replace(lesson, target_accuracy=target_accuracy or lesson.target_accuracy)

    @contextmanager
    def _editing(self) -> Iterator[dict[LessonKey, Lesson]]:
        try:
            with self._store.editing() as lessons:
                yield lessons
        except OSError as error:
            raise YeanayError(f"nothing was saved: cannot write to {self._store.folder}: {error.strerror}") from error

    def _lesson_in(self, lessons: Lessons, question: Question) -> Lesson:
        lesson = rewording.lesson_for(question, lessons, self._store.folder) or Lesson(question)
        return lesson if lesson.target_accuracy else replace(lesson, target_accuracy=self._first_target)

    def _with(self, lesson: Lesson, key: str, entry: Entry | None) -> Lesson:
        examples = {other: row for other, row in lesson.examples.items() if other != key}
        skipped = {other: row for other, row in lesson.skipped.items() if other != key}
        if entry and entry.skipped:
            skipped[key] = replace(entry.row, shares=no_label(lesson.question))
        elif entry:
            examples[key] = entry.row
        limits.check_count("examples", len(examples), limits.EXAMPLES, ())
        return self._gated(replace(lesson, examples=examples, skipped=skipped))

    def _gated(self, lesson: Lesson) -> Lesson:
        """A gate that `calibrate` set stays in force until the sample here is as large as its own."""
        lesson = with_sample(lesson, self._order())
        outgrown = sum(row.sampled for row in lesson.examples.values()) >= len(lesson.calibration)
        return replace(lesson, gated_by_examples=lesson.gated_by_examples or outgrown)
