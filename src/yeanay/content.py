"""Checks on JSON content: states, instructions and descriptions."""

from __future__ import annotations

import math
from typing import Any

from yeanay import limits
from yeanay.errors import InputError, LimitError, Location, TooLongError, quote

_LARGEST_INTEGER_BITS = 4_096


def check_content(value: Any, what: str, location: Location, limit: int) -> int:
    """Refuse what JSON cannot hold or is over `limit` characters; return about how many it has."""
    size = 0
    pending = [(value, 0)]
    while pending:
        item, depth = pending.pop()
        if isinstance(item, (dict, list, tuple)):
            if depth == limits.NESTING:
                raise LimitError(f"{what} is nested deeper than the limit of {limits.NESTING} levels", location)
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
        return None if math.isfinite(scalar) else f"{scalar}, which is not a JSON number (NaN or Infinity)"
    elif isinstance(scalar, int):
        return (
            f"an integer of over {_LARGEST_INTEGER_BITS} bits" if scalar.bit_length() > _LARGEST_INTEGER_BITS else None
        )
    elif scalar is not None:
        return f"{quote(scalar)}, a {type(scalar).__name__}, which is not JSON"
    return None
