"""What a change to a lesson replaced, so that it can be put back."""

from dataclasses import dataclass, replace
from typing import Any, Self

from yeanay.profile.lesson import Lesson

_KINDS_OF_ROW = ("examples", "calibration", "skipped")


@dataclass(frozen=True)
class Undo:
    """Only the rows that the change touched, so that undoing it leaves later changes to other rows alone."""

    keys: frozenset[str]
    earlier: Lesson  # with only the rows of those keys
    changed_gate: bool

    @classmethod
    def between(cls, before: Lesson, after: Lesson) -> Self:
        """The way back from `after` to `before`."""
        keys = set()
        for kind in _KINDS_OF_ROW:
            old, new = getattr(before, kind), getattr(after, kind)
            keys |= {key for key in old.keys() | new.keys() if old.get(key) != new.get(key)}
        untouched = {row.key for row in before.rows} - keys
        return cls(frozenset(keys), before.without(untouched), _gate(before) != _gate(after))

    def applied_to(self, lesson: Lesson) -> Lesson:
        """The lesson with the change reversed."""
        kept = lesson.without(self.keys)
        target_accuracy, gated_by_examples = _gate(self.earlier if self.changed_gate else lesson)
        rows: dict[str, Any] = {kind: {**getattr(kept, kind), **getattr(self.earlier, kind)} for kind in _KINDS_OF_ROW}
        return replace(kept, **rows, target_accuracy=target_accuracy, gated_by_examples=gated_by_examples)


def _gate(lesson: Lesson) -> tuple[float | None, bool]:
    return lesson.target_accuracy, lesson.gated_by_examples
