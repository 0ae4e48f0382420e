"""Users' text, made ready to be read on a page."""

import json
import unicodedata
from collections.abc import Iterator
from typing import Any


def direction(text: str) -> str:
    """The direction of most of the words, as HTML's `dir` names it.

    A browser would go by the first letter, and so scramble Arabic or Hebrew that opens with a name such as PayPal.
    """
    if text.isascii():
        return "ltr"
    words = [set(map(unicodedata.bidirectional, word)) for word in text.split()]
    right_to_left = sum("R" in word or "AL" in word for word in words)
    left_to_right = sum("L" in word for word in words)
    return "rtl" if right_to_left and right_to_left >= left_to_right else "ltr"


def fields(content: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Every value in some JSON content as text, with its path, such as `messages[0].body`. Plain text has no path."""
    if content and isinstance(content, dict):
        for key, value in content.items():
            yield from fields(value, f"{path}.{key}" if path else str(key))
    elif content and isinstance(content, (list, tuple)):
        for index, value in enumerate(content):
            yield from fields(value, f"{path}[{index}]")
    else:
        yield path, content if isinstance(content, str) else json.dumps(content)
