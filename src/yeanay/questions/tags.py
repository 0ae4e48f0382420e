"""Tags: any number of the labels. A model reads one noul for each."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from yeanay import limits
from yeanay.errors import InputError, quote
from yeanay.questions.base import DECIMALS, Question, Shares, refusal
from yeanay.questions.choice import WithLabels
from yeanay.questions.noul import NOUL_KEYS, Noul
from yeanay.states import as_text, plain_text

NO_TAGS = "(none)"  # in a table, where an empty cell means that the row has no label


class Tags(WithLabels):
    """Its shares have a row of (no, yes) for each tag."""

    type = "tags"

    @classmethod
    def parse(cls, name: str, given: Mapping[str, Any], about: tuple[str, ...]) -> Self:
        """Validate the labels. Each is asked with the whole of the instructions, so those count once a tag."""
        tags = super().parse(name, given, about)
        for key in tags.keys:
            if ";" in key or key.strip().casefold() in ("", NO_TAGS):
                cause = f"a table could not hold the tag {quote(key)}: a tag is not blank or {NO_TAGS}, and has no semicolon"
                raise refusal(name, "criteria", cause)
        what = f"question {quote(name)}: characters in the instructions × tags"
        size = len(as_text(tags.instructions)) * len(tags.keys)
        limits.check_length(what, size, limits.ALL_QUESTION_CHARACTERS, ("questions", name))
        return tags

    @cached_property
    def parts(self) -> tuple[Question, ...]:
        """One noul a tag."""
        return tuple(map(self._noul, self.keys, self.descriptions))

    def _noul(self, key: str, description: Any) -> Noul:
        meaning = key if description is None else f"{key} ({plain_text(description)})"
        opening = "" if self.instructions is None else plain_text(self.instructions)
        instructions = f"{opening} Does this apply: {meaning}?".strip()
        return Noul(f"{self.name}: {key}", instructions, NOUL_KEYS, (None, None), self.about)

    def shares_of(self, label: Any) -> Shares:
        """Read a list of the tags that apply, or an object of tag → probability."""
        if isinstance(label, (list, tuple)):
            return self.from_keys({self.keys[self.index_of(tag)]: 1.0 for tag in label})
        if isinstance(label, Mapping):
            return self.from_keys({self.keys[self.index_of(tag)]: share for tag, share in label.items()})
        raise InputError(f"question {quote(self.name)}: the label must be a list of tags, not {quote(label)}")

    def label_of(self, shares: Shares) -> Any:
        """A list of tags, or their probabilities if any is in doubt."""
        by_key = self.by_key(shares)
        return list(by_key) if set(by_key.values()) <= {1} else by_key

    def label_in_cell(self, text: str) -> list[str]:
        """Split a cell at its semicolons, or at its commas if no tag has one."""
        if text.strip().casefold() == NO_TAGS:
            return []
        has_commas = any("," in key for key in self.keys)
        return [tag.strip() for tag in re.split(";" if has_commas else "[;,]", text) if tag.strip()]

    def by_key(self, shares: Shares) -> dict[str, float]:
        """The probability of each tag that has any."""
        return {key: yes for key, (_, yes) in zip(self.keys, shares, strict=True) if yes}

    def from_keys(self, weights: Mapping[str, Any]) -> Shares:
        """The reverse of `by_key`."""
        self._check_weights(weights, highest=1)
        chances = [float(weights.get(key, 0)) for key in self.keys]
        return tuple((1 - yes, yes) for yes in chances)

    def answer_fields(self, shares: Sequence[Sequence[float]]) -> dict[str, Any]:
        """The tags that are likelier than not."""
        probabilities = self._listed([yes for _, yes in shares])
        return {
            "tags": [label for key, label in self.labels.items() if probabilities[key] > 0.5],
            "probabilities": probabilities,
            "confidence": round(math.prod(map(max, shares)), DECIMALS),
        }

    def shares_in(self, answer: Mapping[str, Any]) -> np.ndarray:
        """An answer lists only each tag's probability of yes."""
        [yes] = super().shares_in(answer)
        return np.column_stack([1 - yes, yes])

    def cell_of(self, answer: Mapping[str, Any]) -> str:
        """The tags, separated by semicolons."""
        return "; ".join(map(as_text, answer["tags"])) or NO_TAGS
