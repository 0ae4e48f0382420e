"""A table's rows and columns, whatever its format."""

import datetime
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from yeanay.errors import InputError, quote

Key = int | str  # a column's position, or in JSON Lines its name
SHEET_COLUMNS = 16_384
# What a column of text is commonly called.
TEXT_NAMES = {"text", "body", "message", "subject", "title", "description", "content", "summary", "comment", "comments"}
TEXT_NAMES |= {"review", "note", "notes", "feedback", "prompt", "question", "query", "sentence", "tweet", "input"}
_NAMES_SHOWN = 100
_WORD = re.compile(r"(?<!\S)[^\W\d]+(?![^\s.,!?]|[.,!?]\S)|[^\W\x00-\u0dff]")


@dataclass(slots=True)
class Row:
    """One row, with its values as they were typed."""

    number: int  # as an editor or a spreadsheet shows it
    cells: dict[Key, Any]
    fault: str = ""  # why the cells cannot be trusted
    line: str = ""  # JSON Lines: the object's own text
    formats: dict[Key, str] = field(default_factory=dict)  # xlsx: number formats

    @property
    def filled(self) -> int:
        """How many cells are not empty."""
        return sum(not is_empty(value) for value in self.cells.values())

    @property
    def is_blank(self) -> bool:
        """Whether every cell is empty."""
        return all(map(is_empty, self.cells.values()))


Rows = Callable[[], Iterator[Row]]
Added = dict[str, type]  # the new columns, with the type of their values
Joined = Iterator[tuple[Row, list[Any]]]  # each row with its new values


@dataclass(frozen=True)
class Dialect:
    """How a CSV or TSV file is written."""

    encoding: str = "utf-8"
    separator: str = ","
    spaced: bool = False  # a space follows each separator


@dataclass(frozen=True)
class Table:
    """An open table. Each call of `rows` streams it again; given some columns' keys, it may skip the other cells."""

    path: Path
    files: list[Path]  # the file itself, or a folder's parts
    columns: dict[Key, str]  # names as typed: they may repeat or be empty
    length: int
    rows: Callable[..., Iterator[Row]]
    left_out: list[str] = field(default_factory=list)  # in words, the parts of the file that are not this table
    dialect: Dialect = Dialect()

    def find(self, name: str) -> Key | None:
        """The column of that name, if any. Letter case, spaces, underscores and a last ? or : count only between rivals."""
        found = [key for key, column in self.columns.items() if column == name]
        found = found or [key for key, column in self.columns.items() if fold(column) == fold(name)]
        if len(found) > 1:
            raise InputError(f"{self.path} has {len(found)} columns named {quote(name)}: rename all but one")
        return found[0] if found else None

    def require(self, name: str) -> Key:
        """Like `find`, for a column that must be there."""
        if (key := self.find(name)) is None:
            raise InputError(f"{self.path} has no column {quote(name)}; it has {listed(self.columns.values())}")
        return key


def fold(name: str) -> str:
    """A column's name as it is matched."""
    return "".join(name.casefold().replace("_", " ").rstrip("?: ").split())


def listed(names: Iterable[Any]) -> str:
    """Names to choose from, for a message."""
    shown = [quote(as_text(name)) for name in names]
    return ", ".join(shown[:_NAMES_SHOWN]) + ", …" * (len(shown) > _NAMES_SHOWN)


def is_empty(value: Any) -> bool:
    """Whether a cell shows nothing. Data frames write NaN for that."""
    return not value.strip() if isinstance(value, str) else value is None or value != value


def count_words(text: str) -> int:
    """How much prose a text holds: its words, or letters of a script with no spaces. Codes and addresses hold none."""
    return len(_WORD.findall(text))


def as_text(value: Any) -> str:
    """A cell of any type as text."""
    if value is None:
        return ""
    if isinstance(value, (bool, dict, list, tuple)):
        return as_json(value)
    if isinstance(value, datetime.datetime) and not value.tzinfo and value.time() == datetime.time():
        return str(value.date())  # spreadsheets hold a date as its midnight
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def as_unicode(value: Any) -> str:
    """Like `as_text`, with half of a surrogate pair, which JSON can hold, spelled out."""
    return as_text(value).encode(errors="backslashreplace").decode()


def as_json(value: Any) -> str:
    """A cell or a row as JSON; what JSON has no type for becomes text."""
    return json.dumps(
        value, ensure_ascii=False, default=lambda odd: float(odd) if kind_of(odd) is float else as_text(odd)
    )


def kind_of(value: Any) -> type:
    """A value's type. A decimal counts as a float, and any number as text, by whether a float holds it exactly."""
    if isinstance(value, Decimal):
        return float if Decimal(str(float(value))) == value else str
    return str if type(value) is int and abs(value) > 2**53 else type(value)


def unique_names(columns: Mapping[Key, str]) -> dict[Key, str]:
    """Names fit to be an object's keys: empty ones are numbered by position, and repeats from 2."""
    names: dict[Key, str] = {}
    taken, repeats = set(columns.values()), dict.fromkeys(columns.values(), 0)
    for position, (key, typed) in enumerate(columns.items(), 1):
        repeats[typed] += 1
        name = typed
        if not typed or repeats[typed] > 1:
            name = f"{typed}_{repeats[typed]}" if typed else f"column_{position}"
            while name in taken:
                name += "_"
            taken.add(name)
        names[key] = name
    return names
