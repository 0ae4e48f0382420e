"""What every kind of question has in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, ClassVar, Literal, Self

import numpy as np

from yeanay import limits
from yeanay.errors import InputError, quote
from yeanay.files import json_sha256
from yeanay.states import as_text, plain_text

DECIMALS = 4
QuestionType = Literal["choice", "score", "noul", "tags", "rule"]
Shares = tuple[tuple[float, ...], ...]  # a label: for each part of a question, a probability for each option


@dataclass(frozen=True, eq=False)
class Question(ABC):
    """One validated question. Its options are in canonical order, which is the order of every logit vector."""

    type: ClassVar[QuestionType]
    fields: ClassVar[tuple[str, ...]] = ("type", "instructions", "criteria", "about", "option_order")
    ordered: ClassVar[bool] = False  # whether the options are levels of a scale

    name: str
    instructions: Any
    keys: tuple[str, ...]  # what an answer's `probabilities` call the options
    descriptions: tuple[Any, ...]
    about: tuple[str, ...] = ()  # the paths of the parts of the state that it reads

    @classmethod
    @abstractmethod
    def parse(cls, name: str, given: Mapping[str, Any], about: tuple[str, ...]) -> Self:
        """Validate the fields that are particular to this kind."""

    @abstractmethod
    def answer_fields(self, shares: Sequence[Sequence[float]]) -> dict[str, Any]:
        """The fields of an answer that are particular to this kind."""

    @abstractmethod
    def cell_of(self, answer: Mapping[str, Any]) -> str | bool:
        """An answer as a table's cell."""

    def to_dict(self) -> dict[str, Any]:
        """The question as a request writes it."""
        written = {"type": self.type, "instructions": self.instructions, "criteria": self._criteria()}
        if self.about:
            written["about"] = list(self.about)
        return written

    def _criteria(self) -> Any:
        return dict(zip(self.keys, self.descriptions, strict=True))

    @cached_property
    def fingerprint(self) -> str:
        """The question's identity. Its name, its spacing, the order of its labels and 1 against "1" do not count."""
        texts = ["" if text is None else plain_text(text) for text in (self.instructions, *self.descriptions)]
        return json_sha256([self.type, self.keys, texts, self.about])

    @property
    def answer_type(self) -> QuestionType:
        """The `type` of its answer."""
        return self.type

    @property
    def parts(self) -> tuple["Question", ...]:
        """The questions that a model reads to answer this one."""
        return (self,)

    @property
    def option_names(self) -> tuple[str, ...]:
        """The options as people know them."""
        return self.keys

    def index_of(self, label: Any) -> int:
        """Find a label's option. Spacing and letter case are ignored where only one option fits."""
        text = as_text(label)
        for names in (self.option_names, self.keys):
            if text in names:
                return names.index(text)
        found = [index for index, name in enumerate(self.option_names) if _folded(name) == _folded(text)]
        if len(found) != 1:
            raise self.no_such_label(label)
        return found[0]

    def no_such_label(self, label: Any) -> InputError:
        """The error for a label that names no option."""
        known = quote(list(self.option_names))
        return InputError(f"question {quote(self.name)}: label {quote(label)} is not one of {known}")

    def label_at(self, index: int) -> Any:
        """The label that names an option."""
        return self.keys[index]

    def shares_of(self, label: Any) -> Shares:
        """Read a label, which names one option or gives each a probability."""
        if not isinstance(label, Mapping):
            return (one_hot(len(self.keys), self.index_of(label)),)
        if set(label) == set(self.keys):  # an answer's own `probabilities`
            return self.from_keys(label)
        by_key = {self.keys[self.index_of(option)]: weight for option, weight in label.items()}
        if len(by_key) < len(label):
            raise InputError(f"question {quote(self.name)}: {quote(label)} names an option twice")
        return self.from_keys(by_key)

    def label_of(self, shares: Shares) -> Any:
        """The label that `shares_of` reads as these shares."""
        [row] = shares
        return self.label_at(row.index(1)) if 1 in row else dict(zip(self.keys, row, strict=True))

    def label_in_case(self, label: Any) -> Any:
        """A case file's label, as `shares_of` takes it."""
        return label

    def label_in_cell(self, text: str) -> Any:
        """A table cell's label, as `shares_of` takes it."""
        whole = text.removesuffix(".0")  # a data frame writes whole numbers so in a column with gaps
        return whole if whole.lstrip("-").isdigit() and text not in self.option_names else text

    def by_key(self, shares: Shares) -> dict[str, float]:
        """The shares that are not zero, by option. This is how a profile stores a label."""
        return {key: share for key, share in zip(self.keys, shares[0], strict=True) if share}

    def from_keys(self, weights: Mapping[str, Any]) -> Shares:
        """The reverse of `by_key`. Weights need not add up to 1."""
        self._check_weights(weights, highest=math.inf)
        total = sum(weights.values())
        if not 0 < total < math.inf:
            raise InputError(f"question {quote(self.name)}: no option has a probability in {quote(weights)}")
        if len(weights) == 1:
            return (one_hot(len(self.keys), self.keys.index(next(iter(weights)))),)
        if math.isclose(total, 1):  # dividing again would change the last bits of a stored label
            total = 1
        return (tuple(weights.get(key, 0) / total for key in self.keys),)

    def _check_weights(self, weights: Mapping[str, Any], highest: float) -> None:
        for key, weight in weights.items():
            if key not in self.keys:
                raise self.no_such_label(key)
            if not isinstance(weight, (int, float)) or not 0 <= weight <= min(highest, 1e300):
                raise InputError(f"question {quote(self.name)}: {quote(weight)} is no probability for {quote(key)}")

    def shares_in(self, answer: Mapping[str, Any]) -> np.ndarray:
        """The probabilities in an answer of any dialect, by part and option."""
        return np.array([[answer["probabilities"].get(key, 0) for key in self.keys]], float)


@lru_cache(4_096)
def one_hot(options: int, index: int) -> tuple[float, ...]:
    """A sure label as a distribution. Rows share it, so that memory does not grow as rows times options."""
    return tuple(float(option == index) for option in range(options))


def rounded(keys: Sequence[str], shares: Sequence[float]) -> dict[str, float]:
    """An answer's `probabilities`."""
    return {key: round(share, DECIMALS) for key, share in zip(keys, shares, strict=True)}


def certainty(shares: Sequence[float]) -> float:
    """Laya's `confidence`: 1 less the normalised entropy."""
    if len(shares) == 1:
        return 1.0
    entropy = -sum(share * math.log(share) for share in shares if share)
    return round(max(0.0, 1 - entropy / math.log(len(shares))), DECIMALS)


def refusal(name: str, field: str, cause: str) -> InputError:
    """The error for a faulty field of a question."""
    return InputError(f"question {quote(name)}: {cause}", ("questions", name, field))


def check_option_count(name: str, count: int) -> None:
    """Refuse a question with no options, or too many."""
    if not count:
        raise refusal(name, "criteria", "criteria needs at least one option")
    limits.check_count(f"question {quote(name)}: options", count, limits.OPTIONS, ("questions", name, "criteria"))


def _folded(text: str) -> str:
    return " ".join(text.split()).casefold()
