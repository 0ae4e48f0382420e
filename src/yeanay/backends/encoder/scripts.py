"""Counting the letters that a Latin vocabulary can and cannot read."""

import re

_LATIN = r"a-zA-Zªµº\u00c0-\u02ff\u1e00-\u1eff"
FOREIGN_LETTER = re.compile(rf"[^\W\d_{_LATIN}]")
_WEIGHTY = re.compile(r"[^\W_]|[\u2600-\u27bf\U0001f300-\U0001faff]")  # letters, digits and pictures


def foreign_letters(text: str) -> int:
    """The count of letters outside the Latin script."""
    return len(FOREIGN_LETTER.findall(text))


def weight_of(text: str) -> int:
    """The count of characters that carry meaning."""
    return len(_WEIGHTY.findall(text))
