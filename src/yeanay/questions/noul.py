"""A noul: yes or no."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from yeanay.errors import quote
from yeanay.questions.base import DECIMALS, Question, QuestionType, Shares, refusal, rounded
from yeanay.states import as_text

NOUL_KEYS = ("false", "true")
_WORDS = {"false": 0, "no": 0, "n": 0, "0": 0, "true": 1, "yes": 1, "y": 1, "1": 1}


@dataclass(frozen=True, eq=False)
class Noul(Question):
    """Its options are false, then true."""

    type: ClassVar[QuestionType] = "noul"
    fields: ClassVar[tuple[str, ...]] = (*Question.fields, "labels")

    words: tuple[str, str] | None = None  # Laya's `labels`, which only its checkpoints read

    @classmethod
    def parse(cls, name: str, given: Mapping[str, Any], about: tuple[str, ...]) -> Self:
        """Validate the optional descriptions of the two sides."""
        descriptions = _sides(name, "criteria", given.get("criteria"))
        words = None
        if given.get("labels") is not None:
            words = _sides(name, "labels", given["labels"])
            if not all(isinstance(word, str) and word.strip() for word in words) or words[0] == words[1]:
                raise refusal(name, "labels", "labels needs two different words, for 'true' and 'false'")
        return cls(name, given.get("instructions"), NOUL_KEYS, descriptions, about, words)

    def to_dict(self) -> dict[str, Any]:
        """The question as a request writes it."""
        written = super().to_dict()
        if self.words:
            written["labels"] = dict(zip(NOUL_KEYS, self.words, strict=True))
        return written

    @property
    def option_names(self) -> tuple[str, ...]:
        """No and yes."""
        return "no", "yes"

    def index_of(self, label: Any) -> int:
        """Read a boolean, or a word such as yes or N."""
        word = as_text(label).strip().casefold()
        if word not in _WORDS:
            raise self.no_such_label(label)
        return _WORDS[word]

    def label_at(self, index: int) -> bool:
        """False or true."""
        return bool(index)

    def shares_of(self, label: Any) -> Shares:
        """A label may also be the probability of yes."""
        if isinstance(label, float) and 0 <= label <= 1:
            return ((1 - label, label),)
        return super().shares_of(label)

    def answer_fields(self, shares: Sequence[Sequence[float]]) -> dict[str, Any]:
        """The probability of yes."""
        [row] = shares
        probabilities = rounded(NOUL_KEYS, row)
        return {"noul": probabilities["true"], "probabilities": probabilities, "confidence": round(max(row), DECIMALS)}

    def shares_in(self, answer: Mapping[str, Any]) -> np.ndarray:
        """Jev gives only the probability of yes."""
        return np.array([[1 - answer["noul"], answer["noul"]]], float)

    def cell_of(self, answer: Mapping[str, Any]) -> bool:
        """Whether yes is the likelier."""
        return bool(answer["noul"] > 0.5)


def _sides(name: str, field: str, given: Any) -> tuple[Any, Any]:
    if given is None:
        return None, None
    if isinstance(given, dict):
        sides = {as_text(key).lower(): value for key, value in given.items()}
        if len(sides) == len(given) and sides.keys() <= set(NOUL_KEYS):
            return sides.get("false"), sides.get("true")
    raise refusal(name, field, f"a noul's {field} takes only 'true' and 'false', once each, not {quote(given)}")
