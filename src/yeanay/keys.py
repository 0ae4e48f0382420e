"""The one policy for keys that we do not know: they are refused, unless they start with `x_`."""

import difflib
import re
from collections.abc import Collection

from yeanay import limits
from yeanay.errors import InputError, Location, quote

_ALIKE = 0.8
_SHORTEST_ABBREVIATION = 6


def check_keys(
    given: Collection[object], known: Collection[str], what: str, location: Location, allow_unknown: bool = False
) -> None:
    """Refuse a key that would otherwise be ignored.

    Args:
        given: The keys that the user wrote.
        known: The keys that mean something here.
        what: What holds the keys, as the message should call it.
        location: The path to that holder.
        allow_unknown: Refuse only what looks misspelt. This is for protocols that let clients add fields.
    """
    limits.check_count(f"{what}: fields", len(given), limits.FIELDS, location)
    for key in given:
        if key in known or str(key).startswith("x_"):
            continue
        meant = closest(str(key), known)
        if meant:
            advice = f"did you mean {meant!r}?"
        elif allow_unknown:
            continue
        else:
            advice = f"the fields are {', '.join(known)}, and any that start with x_"
        raise InputError(f"{what}: unknown field {quote(key)}; {advice}", (*location, str(key)))


def closest(word: str, known: Collection[str]) -> str | None:
    """The known word of which this one seems to be a misspelling or an abbreviation."""
    letters = _letters(word)
    by_letters = {_letters(other): other for other in known}
    matches = difflib.get_close_matches(letters, by_letters, n=1, cutoff=_ALIKE)
    if len(letters) >= _SHORTEST_ABBREVIATION:
        matches += [other for other in by_letters if other.startswith(letters)]
    return by_letters[matches[0]] if matches else None


def _letters(word: str) -> str:
    return re.sub(r"[\W_]", "", word).casefold()
