"""A score: one level of a scale."""

import re
from collections.abc import Mapping, Sequence
from enum import Enum
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

from yeanay.errors import InputError, quote
from yeanay.questions.base import DECIMALS, Question, certainty, check_option_count, refusal, rounded
from yeanay.states import as_text

_NUMBER = re.compile(r"(?:(?<!\w)[-+])?\d+(?:\.\d+)?")


class Score(Question):
    """Its options are the levels, lowest first, and their keys are their indices from 0."""

    type = "score"
    ordered = True

    @classmethod
    def parse(cls, name: str, given: Mapping[str, Any], about: tuple[str, ...]) -> Self:
        """Validate the list of levels."""
        levels = given.get("criteria")
        if not isinstance(levels, list):
            raise refusal(name, "criteria", f"criteria must be a list of levels, lowest first, not {quote(levels)}")
        check_option_count(name, len(levels))
        if None in levels:
            raise refusal(name, "criteria", f"level {levels.index(None)} is null; describe every level")
        keys = tuple(map(str, range(len(levels))))
        return cls(name, given.get("instructions"), keys, tuple(levels), about)

    def _criteria(self) -> Any:
        return list(self.descriptions)

    @cached_property
    def option_names(self) -> tuple[str, ...]:
        """Each level's text. A level that is an object or a list goes by its number, or else by its index."""
        numbers = [f"{number:g}" for number in self.numbers] or self.keys
        levels = zip(numbers, self.descriptions, strict=True)
        return tuple(number if isinstance(level, (dict, list)) else as_text(level) for number, level in levels)

    @cached_property
    def numbers(self) -> tuple[float, ...]:
        """The levels' own numbers, if they are numbers or are numbered in steps of one, as in "2 stars" or "P2"."""
        found = [_NUMBER.search(as_text(level)) for level in self.descriptions]
        numbers = tuple(float(match[0]) for match in found if match)
        steps = {after - before for before, after in pairwise(numbers)}
        if len(numbers) == len(found) and (steps in ({1}, {-1}) or self._is_bare):
            return numbers
        return ()

    @cached_property
    def _is_bare(self) -> bool:
        return all(_NUMBER.fullmatch(as_text(level)) for level in self.descriptions)

    @cached_property
    def _numbers_clash(self) -> bool:
        """Whether some number is one level's index and another level's number, as 4 is on a scale of 1 to 5."""
        indices = range(len(self.keys))
        return any(number != index and number in indices for index, number in enumerate(self.numbers))

    def index_of(self, label: Any) -> int:
        """Find a level by its text, by its own number or, where that cannot mislead, by its index."""
        if isinstance(label, Enum) and label.name in self.option_names:  # the levels were given as its class
            return self.option_names.index(label.name)
        text = as_text(label).strip()
        if not _NUMBER.fullmatch(text):
            return super().index_of(label)
        number, is_text = float(text), isinstance(label, str)
        if self._numbers_clash and not (is_text or self._is_bare):
            raise self._unclear(label)
        if number in self.numbers:
            return self.numbers.index(number)
        if text in self.option_names:
            return self.option_names.index(text)
        may_be_index = not self._numbers_clash and not (is_text and self.numbers)
        if may_be_index and number in range(len(self.keys)):
            return int(number)
        raise self.no_such_label(label)

    def label_at(self, index: int) -> str | int:
        """A level's index or, where a number could name another level, its text."""
        could_mislead = (
            self._numbers_clash or self.keys[index] in self.option_names[:index] + self.option_names[index + 1 :]
        )
        return self.option_names[index] if could_mislead else index

    def label_in_case(self, label: Any) -> Any:
        """In a case file a whole number is an index, which a scale of bare numbers would make too easy to misread."""
        if type(label) is not int:
            return label
        if self._numbers_clash and self._is_bare:
            raise self._unclear(label)
        return self.label_at(label) if label in range(len(self.keys)) else label

    def _unclear(self, label: Any) -> InputError:
        return InputError(
            f"question {quote(self.name)}: the label {quote(label)} could be an index or a level's own number; "
            f"give the level as text, one of {quote(list(self.option_names))}"
        )

    def answer_fields(self, shares: Sequence[Sequence[float]]) -> dict[str, Any]:
        """The expected level, counted from 0."""
        [row] = shares
        return {
            "score": round(sum(level * share for level, share in enumerate(row)), DECIMALS),
            "legend": dict(zip(self.keys, self.descriptions, strict=True)),
            "probabilities": rounded(self.keys, row),
            "confidence": certainty(row),
        }

    def cell_of(self, answer: Mapping[str, Any]) -> str:
        """The most probable level."""
        return self.option_names[self.shares_in(answer).argmax()]
