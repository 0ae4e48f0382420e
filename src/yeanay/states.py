"""States, and the JSON content of questions: made from Python's values, checked, and given an identity."""

import dataclasses
import datetime
import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, KeysView, Mapping
from contextlib import suppress
from decimal import Decimal
from enum import Enum, EnumType
from pathlib import PurePath
from typing import Any
from uuid import UUID

import numpy as np

from yeanay import limits
from yeanay.errors import InputError, LimitError, Location, TooLongError, quote
from yeanay.files import json_sha256

_INTEGER_BITS = 4_096
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")


def state_key(state: Any) -> str:
    """A state's identity. Specialists record it, so its recipe must never change."""
    return json_sha256(plain_text(state))[:32]


def plain_text(content: Any) -> str:
    """Content on one line, the same whatever its spacing, its Unicode form and the order of its keys."""
    if isinstance(content, dict):
        fields = sorted(f"{plain_text(key)}: {plain_text(value)}" for key, value in content.items())
        return "{ " + " | ".join(fields) + " }"
    if isinstance(content, (list, tuple)):
        return "[ " + " ; ".join(map(plain_text, content)) + " ]"
    text = as_text(content)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def as_text(value: Any) -> str:
    """Text as it is, and any other value as its JSON. This is also how a label becomes an object's key."""
    return value if isinstance(value, str) else json.dumps(value, default=str)


def as_content(value: Any) -> Any:
    """Python's everyday values as JSON content. What has no one clear reading is left for `check_content` to refuse."""
    try:
        # Shared or lazy parts can unfold without end. With this many items, the result is over every limit anyway.
        return _as_content(value, iter(range(limits.ALL_QUESTION_CHARACTERS + 1)))
    except (RecursionError, TypeError, ValueError):
        return value


def _as_content(value: Any, room: Iterator[int]) -> Any:
    if value is None or isinstance(value, (str, int, float)):  # an IntEnum too: profiles hold its number
        return value
    if isinstance(value, Enum):
        return _member_text(value)
    # A pandas Series is a row if its index holds names, and else a column.
    is_row = hasattr(value, "iloc") and value.ndim == 1 and any(isinstance(key, str) for key in value.index)
    if is_row or isinstance(value, Mapping):
        pairs = zip(value.items(), room, strict=False)
        return unique_keys((_as_content(key, room), _as_content(item, room)) for (key, item), _ in pairs)
    if isinstance(value, np.generic):
        kind = value.dtype.kind  # `item` would lengthen a float32, and make a time a count of nanoseconds
        return float(str(value)) if kind == "f" else str(value) if kind in "mM" else value.item()
    if isinstance(value, EnumType):
        return list(map(_member_text, value))
    if isinstance(value, (list, tuple, range, KeysView)) or hasattr(value, "tolist"):
        return [_as_content(item, room) for item, _ in zip(value, room, strict=False)]
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return _as_content({field.name: getattr(value, field.name) for field in dataclasses.fields(value)}, room)
    if isinstance(value, (datetime.date, datetime.time)) and value == value:  # pandas' NaT is a datetime too
        return value.isoformat()
    return str(value) if isinstance(value, (Decimal, UUID, PurePath, datetime.timedelta)) else value


def _member_text(member: Any) -> str:
    """A member's number tells the model nothing."""
    return member if isinstance(member, str) else member.value if isinstance(member.value, str) else member.name


def unique_keys(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    """A JSON object from its pairs. A repeated key would drop a question or an option, so it is refused."""
    pairs = list(pairs)
    if len(result := dict(pairs)) < len(pairs):
        raise InputError(f"the key {quote(Counter(key for key, _ in pairs).most_common(1)[0][0])} appears twice")
    return result


def from_text(state: Any) -> Any:
    """The text of a JSON object or list as that value, for callers that can send only text."""
    with suppress(TypeError, ValueError, RecursionError):
        if isinstance(parsed := json.loads(state, object_pairs_hook=unique_keys), (dict, list)):
            return parsed
    return state


def check_content(value: Any, what: str, location: Location, limit: int) -> int:
    """Refuse what JSON cannot hold or is over `limit` characters; return about how many it has."""
    size = 0
    pending = [(value, 0)]
    while pending:
        item, depth = pending.pop()
        if isinstance(item, (dict, list, tuple)):
            if depth == limits.NESTING:
                raise LimitError(f"{what} is nested deeper than the limit of {limits.NESTING} levels", location)
            if isinstance(item, dict) and any(isinstance(key, tuple) for key in item):
                raise InputError(f"{what} has a tuple as a key, which is not JSON", location)
            size += len(item)
            children = [*item, *item.values()] if isinstance(item, dict) else item
            pending += [(child, depth + 1) for child in children]
        elif fault := _fault(item):
            raise InputError(f"{what} holds {fault}", location)
        elif isinstance(item, str):
            size += len(item)
        elif isinstance(item, int):
            size += item.bit_length() // 4
        if size > limit:
            raise TooLongError(f"{what} is longer than the limit of {limit:,} characters", location)
    return size


def check_list(given: Any, field: str, items: str) -> None:
    """Refuse what yields something other than its items, such as text its letters or a data frame its column names."""
    if hasattr(given, "columns"):
        raise InputError(f"{field} must be a list of {items}, not a table: pass a column, or its rows", (field,))
    if isinstance(given, (str, bytes, Mapping)) or not isinstance(given, Iterable):
        raise InputError(f"{field} must be a list of {items}, not {quote(given)}", (field,))


def check_state(state: Any) -> None:
    """Refuse a state that is not JSON content within the limits."""
    if state is None:
        raise InputError("state is missing: give text, an object or a list", ("state",))
    check_content(state, "state", ("state",), limits.STATE_CHARACTERS)


def _fault(scalar: Any) -> str | None:
    if isinstance(scalar, str):
        try:
            scalar.encode()
        except UnicodeEncodeError as error:
            return f"a lone surrogate ({scalar[error.start]!a}), which is not valid Unicode"
    elif isinstance(scalar, float):
        return (
            None if math.isfinite(scalar) else f"{scalar}, but JSON has no NaN or Infinity: make a missing value null"
        )
    elif isinstance(scalar, int):
        return f"an integer of over {_INTEGER_BITS} bits" if scalar.bit_length() > _INTEGER_BITS else None
    elif scalar is not None:
        return f"{quote(scalar)}, a {type(scalar).__name__}, which is not JSON"
    return None


def strings_in(content: Any) -> Iterator[str]:
    """Every text value."""
    if isinstance(content, str):
        yield content
    elif isinstance(content, (dict, list, tuple)):
        for item in content.values() if isinstance(content, dict) else content:
            yield from strings_in(item)
