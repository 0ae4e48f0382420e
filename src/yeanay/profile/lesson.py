"""What the user has said about one question. Nothing here needs a model."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from yeanay import limits
from yeanay.errors import InputError, located_at, quote
from yeanay.questions import Question, Shares
from yeanay.states import as_content, check_list, check_state, state_key


@dataclass(frozen=True)
class Example:
    """A state with its label."""

    key: str  # its `state_key`
    state: Any
    shares: Shares
    sampled: bool = False  # drawn at random from the traffic, and not picked as a correction or an unsure row is
    source: Literal["person", "fallback"] = "person"
    repeats: int = 1  # how many rows of a sample had this state
    origin: str = field(default="", compare=False)  # where it came from, such as a file's row, for messages


Examples = Mapping[str, Example]  # by key


@dataclass(frozen=True, eq=False)
class Lesson:
    """A question's examples and gate. A change makes a new lesson."""

    question: Question
    examples: Examples = field(default_factory=dict)
    calibration: Examples = field(default_factory=dict)  # a random sample that teaches nothing
    target_accuracy: float | None = None
    gated_by_examples: bool = False  # the sampled examples set the gate, and not the calibration rows
    # Rows that nobody could label. They teach nothing, but a gate counts the sampled ones as wrong.
    skipped: Examples = field(default_factory=dict)

    @property
    def key(self) -> "LessonKey":
        """Its place in a profile."""
        return lesson_key(self.question)

    @property
    def rows(self) -> list[Example]:
        """Its examples, its calibration rows and its skipped rows."""
        return [*self.examples.values(), *self.calibration.values(), *self.skipped.values()]

    @property
    def is_empty(self) -> bool:
        """Whether nothing of it is left. A target alone is something: it keeps the gate shut."""
        return not (self.examples or self.calibration or self.skipped or self.target_accuracy)

    @property
    def has_own_labels(self) -> bool:
        """Whether a person has labelled any of its rows."""
        return any(row.source == "person" for row in self.rows)

    def settles(self, state: Any) -> bool:
        """Whether a person has given this very state a sure label, which no gate need hold back."""
        example = self.examples.get(state_key(state))
        return example is not None and example.source == "person" and all(1 in row for row in example.shares)

    def with_examples(self, rows: Iterable[Example], target_accuracy: float | None = None) -> "Lesson":
        """Add examples. A new label for a state replaces the old, but the fallback's never replaces a person's."""
        examples, skipped = dict(self.examples), dict(self.skipped)
        for key, new in distinct(rows).items():
            old = examples.pop(key, new)  # the newest stand last
            labelled = old if (old.source, new.source) == ("person", "fallback") else new
            # A correction does not change how a row was drawn, and nor does a late label for one that was skipped.
            earlier = skipped.pop(key, old)
            drawn = new if new.sampled else earlier
            examples[key] = replace(labelled, state=old.state, sampled=drawn.sampled, repeats=drawn.repeats)
        limits.check_count(f"question {quote(self.question.name)}: examples", len(examples), limits.EXAMPLES, ())
        lesson = replace(self, examples=examples, skipped=skipped)
        if target_accuracy is None:
            return lesson
        return replace(lesson, target_accuracy=target_accuracy, gated_by_examples=True)

    def without(self, keys: Collection[str]) -> "Lesson":
        """Drop these states, as examples, as calibration rows and as skipped rows."""
        examples = {key: row for key, row in self.examples.items() if key not in keys}
        calibration = {key: row for key, row in self.calibration.items() if key not in keys}
        skipped = {key: row for key, row in self.skipped.items() if key not in keys}
        return replace(self, examples=examples, calibration=calibration, skipped=skipped)


LessonKey = tuple[str, str]
Lessons = Mapping[LessonKey, Lesson]


def lesson_key(question: Question) -> LessonKey:
    """What is learned belongs to a question's name and content."""
    return question.name, question.fingerprint


def make_example(question: Question, state: Any, label: Any, sampled: bool = False, origin: str = "") -> Example:
    """Validate a state and its label."""
    state = as_content(state)
    check_state(state)
    state = json.loads(json.dumps(state))  # a copy, as it will be read back
    return Example(state_key(state), state, question.shares_of(as_content(label)), sampled, origin=origin)


def no_label(question: Question) -> Shares:
    """What a skipped row has for a label: every option is as likely as any other."""
    return tuple((1 / len(part.keys),) * len(part.keys) for part in question.parts)


def parse_examples(question: Question, pairs: Iterable[Any], sampled: bool) -> list[Example]:
    """Validate (state, label) pairs."""
    check_list(pairs, "examples", "(state, label) pairs")
    rows, keys = [], set()
    for number, pair in enumerate(pairs):
        origin = f"examples[{number}]"
        with located_at(origin, ("examples", number)):
            pair = pair if isinstance(pair, (list, tuple)) else as_content(pair)
            if not isinstance(pair, (list, tuple)) or len(pair) != 2:
                raise InputError(f"must be a (state, label) pair, not {quote(pair)}")
            rows.append(make_example(question, pair[0], pair[1], sampled, origin))
        keys.add(rows[-1].key)
        limits.check_count(f"question {quote(question.name)}: examples", len(keys), limits.EXAMPLES, ("examples",))
    return rows


def distinct(rows: Iterable[Example]) -> dict[str, Example]:
    """Each state once, with its last label. In a sample every row counts, so there a state's labels are averaged."""
    groups: dict[str, list[Example]] = {}
    for row in rows:
        groups.setdefault(row.key, []).append(row)
    return {key: group[0] if len(group) == 1 else _as_one(group) for key, group in groups.items()}


def _as_one(group: Sequence[Example]) -> Example:
    last, sample = group[-1], [row for row in group if row.sampled]
    if not sample:
        return last
    repeats = [row.repeats for row in sample]
    shares = last.shares
    if last.sampled and any(row.shares != shares for row in sample):
        mean = np.average([row.shares for row in sample], axis=0, weights=repeats)
        shares = tuple(map(tuple, mean.tolist()))
    return replace(last, shares=shares, sampled=True, repeats=sum(repeats))
