"""Recipes: a few lines of YAML that say how a labelled table becomes cases."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from yeanay.configs import Strict, read_fields
from yeanay.errors import InputError, quote
from yeanay.tables.rows import as_text, is_empty

Row = dict[str, Any]
Share = Annotated[float, Field(ge=0, le=1)]

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_LABEL_WORDS = {"label", "description"}


class Scale(Strict):
    """One way to ask for a rating. The task's range is cut into as many equal parts as there are levels."""

    ask: str
    levels: list[str] = Field(min_length=2)
    reverse: bool = False


class Task(Strict):
    """How the rows of one table become cases. docs/data.md explains each key."""

    table: str
    state: list[str] = Field(min_length=1)
    label: str
    where: dict[str, list[str]] = Field(default_factory=dict)
    max_characters: int | None = Field(None, ge=1)
    labels: dict[str, str] = Field(default_factory=dict)
    descriptions: dict[str, str] = Field(default_factory=dict)
    group: str | None = None
    positive: str | None = None
    range: tuple[float, float] | None = None
    choice: list[str] = Field(default_factory=list)
    score: list[Scale] = Field(default_factory=list)
    noul: list[str] = Field(default_factory=list)
    negated: list[str] = Field(default_factory=list)
    options: int = Field(12, ge=2)
    described: Share = 0.6
    opaque: Share = 0.1
    none: Share = 0.1
    questions: int = Field(1, ge=1, le=3)
    balance: bool = True
    cap: int | None = Field(None, ge=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.choice or self.score or self.noul or self.negated):
            raise ValueError("give at least one wording under choice, score, noul or negated")
        if self.score and not (self.range and self.range[0] < self.range[1]):
            raise ValueError("score needs range: [lowest, highest]")
        if self.positive is None and not all(map(names_a_label, self.noul + self.negated)):
            raise ValueError("a noul needs {label} or {description} in its wording, or positive: LABEL")
        if any(map(names_a_label, self.choice + [scale.ask for scale in self.score])):
            raise ValueError("{label} and {description} belong only in noul and negated")
        return self

    def quoted_columns(self) -> list[str]:
        """The columns that wordings take text from."""
        wordings = [*self.choice, *self.noul, *self.negated, *(scale.ask for scale in self.score)]
        return sorted({name for wording in wordings for name in _PLACEHOLDER.findall(wording)} - _LABEL_WORDS)

    def label_of(self, row: Row) -> str:
        """A row's label under its new name; empty if it has none, or one that `labels` leaves out."""
        value = plain(row[self.label])
        return self.labels.get(value, "") if self.labels else value

    def level_of(self, row: Row, scale: Scale) -> int:
        """The level that a row's rating falls in."""
        low, high = self.range or (0, 1)
        value = plain(row[self.label])
        try:
            position = (float(value) - low) / (high - low)
        except ValueError:
            position = -1
        if not 0 <= position <= 1:
            raise InputError(f"rating {quote(value)} is not a number from {low:g} to {high:g}")
        level = min(int(position * len(scale.levels)), len(scale.levels) - 1)
        return len(scale.levels) - 1 - level if scale.reverse else level


class Recipe(Strict):
    """The tasks made from one source, with its credit."""

    name: str
    source: str | None = None
    authors: str | None = None
    licence: str | None = None
    preparation: str | None = None
    seed: int = 0
    tasks: dict[str, Task] = Field(min_length=1)


def read_recipe(path: Path) -> Recipe:
    """Read and validate a recipe."""
    return Recipe.from_fields(read_fields(path, nulls=False), path)  # null may be a label


def plain(value: Any) -> str:
    """A cell as plain text."""
    return "" if is_empty(value) else as_text(value).strip()


def names_a_label(wording: str) -> bool:
    """Whether a wording has a place for an option."""
    return not _LABEL_WORDS.isdisjoint(_PLACEHOLDER.findall(wording))


def fill(wording: str, values: Row) -> str:
    """A wording with its placeholders filled in."""
    return _PLACEHOLDER.sub(lambda match: plain(values[match[1]]), wording)
