"""JSON and answers as CEL's values. JSON holds dates as text and a table holds everything so, so text may spell a value."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cache
from typing import Any

from celpy import celtypes

from yeanay.errors import quote
from yeanay.keys import closest
from yeanay.rules.budget import spend

NUMBER, DATE, DURATION = "a number such as 1250.50", "a date such as 2025-01-31", "a duration such as 30d"
BOOLEAN, TEXT, LIST, OBJECT = "true or false", "text", "a list", "an object"
_KINDS: dict[Any, str] = {
    celtypes.BoolType: BOOLEAN,  # first, as it is a kind of int
    str: TEXT,
    (int, float, Decimal): NUMBER,
    datetime: DATE,
    timedelta: DURATION,
    list: LIST,
    dict: OBJECT,
}
_WORDS = {"true": True, "yes": True, "false": False, "no": False}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ].+)?")
_DURATION = re.compile(r"-?(\d+(\.\d+)?(ns|us|ms|s|m|h|d))+")


class WrongValueError(Exception):
    """An operation does not fit its values."""


class Field(celtypes.StringType):
    """Text from the state, as opposed to text that the rule quotes."""


class Label(Field):
    """The answer to a choice, or one tag."""


class Level(Label):
    """The answer to a score: the level's text, with its scale and, on a scale such as 1 to 5, its own number."""

    scale: tuple[str, ...]
    number: float | None


class Tags(celtypes.ListType):
    """The answer to a tags question: a list whose order means nothing."""


class Fields(celtypes.MapType):
    """An object of the state. At the top its fields may be a table's columns, so `order_date` finds "Order Date"."""

    is_top = False

    def __missing__(self, name: Any) -> Any:
        spend(len(self))
        alike = [key for key in self if self.is_top and _letters(key) == _letters(name)]
        if len(alike) == 1:
            return self[alike[0]]
        raise MissingFieldError(name, self)


class MissingFieldError(WrongValueError):
    """Its advice is worked out only if it is shown, which after has() it is not."""

    def __str__(self) -> str:
        name, fields = self.args
        meant = closest(str(name)[:80], [str(key)[:80] for key in list(fields)[:1_000]])
        advice = f"did you mean {meant!r}?" if meant else "test with has() for a field that may be missing"
        return f"the field {quote(str(name))} is missing or empty; {advice}"


def _letters(name: Any) -> str:
    return re.sub(r"[\s_-]", "", str(name)[:200]).casefold()


def as_cel(value: Any, is_top: bool = False) -> Any:
    """JSON content, or a computed number, as a CEL value."""
    if isinstance(value, str):
        return Field(value)
    if isinstance(value, Mapping):
        fields = Fields({key: as_cel(item) for key, item in value.items()})
        fields.is_top = is_top
        return fields
    if isinstance(value, (list, tuple)):
        return celtypes.ListType(map(as_cel, value))
    if isinstance(value, bool):
        return celtypes.BoolType(value)
    if isinstance(value, (float, Decimal)):
        return celtypes.DoubleType(float(value))
    return celtypes.IntType(int(value)) if isinstance(value, int) and abs(value) < 2**63 else value


def kind_of(value: Any) -> str:
    """A value's type, as messages call it."""
    return _kind_of_type(value.__class__)


@cache
def _kind_of_type(given: type) -> str:
    return next((kind for types, kind in _KINDS.items() if issubclass(given, types)), "null")


def meaning(value: Any) -> Any:
    """What a value stands for in a comparison or a sum. A number is a decimal, in which 0.1 + 0.2 is 0.3."""
    if isinstance(value, Level):
        if value.number is None:
            raise WrongValueError(f"the levels are words, so compare with one of {quote(list(value.scale))}")
        value = value.number
    if isinstance(value, str):
        return spelt(value)
    if isinstance(value, float):
        return Decimal(float.__repr__(value))
    return Decimal(value) if kind_of(value) == NUMBER else value


def spelt(text: str) -> Any:
    """The number, date, duration or boolean that a text spells beyond doubt, or else the text itself."""
    word = text.strip() if len(text) < 100 else ""
    if word.lower() in _WORDS:
        return celtypes.BoolType(_WORDS[word.lower()])
    if _NUMBER.fullmatch(word):
        return Decimal(word)
    with suppress(ValueError, OverflowError):  # such as the 30th of February
        if _DATE.fullmatch(word):
            moment = datetime.fromisoformat(word)
            return celtypes.TimestampType(moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC))
        if _DURATION.fullmatch(word):
            return celtypes.DurationType(word)
    return text


def read_as(kinds: tuple[str, ...], value: Any) -> Any:
    """A value that must be of one of these kinds, or be text that spells one."""
    found = value if TEXT in kinds else meaning(value)
    if kind_of(found) not in kinds:
        raise WrongValueError(f"it needs {' or '.join(kinds)}, not {show(value)}")
    return found


def show(value: Any) -> str:
    """A value in a message."""
    return f"the text {quote(str(value))}" if isinstance(value, str) else kind_of(value).partition(" such")[0]
