"""A choice: one of several labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from yeanay.errors import quote
from yeanay.questions.base import Question, certainty, check_option_count, refusal, rounded
from yeanay.states import as_text


@dataclass(frozen=True, eq=False)
class WithLabels(Question):
    """A question whose options are labels. They are kept sorted, so that their order cannot change an answer."""

    given_labels: tuple[Any, ...] = ()  # as the caller typed and ordered them

    @classmethod
    def parse(cls, name: str, given: Mapping[str, Any], about: tuple[str, ...]) -> Self:
        """Validate a list of labels, or an object of label → description."""
        criteria = given.get("criteria")
        if not isinstance(criteria, (dict, list)):
            cause = f"criteria must be a list of labels or label → description, not {quote(criteria)}"
            raise refusal(name, "criteria", cause)
        check_option_count(name, len(criteria))
        described = {}
        for label in criteria:
            if not isinstance(label, (str, int, float)):
                raise refusal(name, "criteria", f"a label must be text, a number or a boolean, not {quote(label)}")
            described[as_text(label)] = criteria[label] if isinstance(criteria, dict) else None
        if len(described) < len(criteria):
            [(repeated, _)] = Counter(map(as_text, criteria)).most_common(1)
            raise refusal(name, "criteria", f"duplicate label {quote(repeated)}")
        keys = tuple(sorted(described))
        descriptions = tuple(described[key] for key in keys)
        return cls(name, given.get("instructions"), keys, descriptions, about, tuple(criteria))

    @cached_property
    def labels(self) -> dict[str, Any]:
        """Each key's label as the caller typed it, in the caller's order."""
        return {as_text(label): label for label in self.given_labels}

    def _listed(self, shares: Sequence[float]) -> dict[str, float]:
        by_key = rounded(self.keys, shares)
        return {key: by_key[key] for key in self.labels}


class Choice(WithLabels):
    """Exactly one label is right."""

    type = "choice"

    def answer_fields(self, shares: Sequence[Sequence[float]]) -> dict[str, Any]:
        """The most probable label."""
        [row] = shares
        best = self.keys[row.index(max(row))]
        return {"choice": self.labels[best], "probabilities": self._listed(row), "confidence": certainty(row)}

    def cell_of(self, answer: Mapping[str, Any]) -> str:
        """The label chosen."""
        return as_text(answer["choice"])
