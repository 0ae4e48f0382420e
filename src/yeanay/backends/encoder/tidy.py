"""Text in the form that the encoders read best. Their vocabularies split words in capitals into meaningless pieces."""

import re
import unicodedata
from collections.abc import Sequence

_STYLED_LETTERS = (*range(0x1D400, 0x1D800), *range(0xFF01, 0xFF5F))  # bold, italic and the like; full-width
_PLAIN = {code: unicodedata.normalize("NFKC", chr(code)) for code in _STYLED_LETTERS}
# The space keeps 1½ from becoming 11/2.
_PLAIN |= {ord(part): " " + unicodedata.normalize("NFKC", part).replace("⁄", "/") for part in "¼½¾⅓⅔⅛⅜⅝⅞"}
_PLAIN |= dict.fromkeys(map(ord, "‐‑‒−"), "-") | {ord("≠"): " (not equal to) "}  # stripping accents would leave =
_RATING = re.compile("(?<![★☆])[★☆]{5}(?![★☆])")
_LONG_CAPITALS = re.compile("[A-Z]{5}")  # shorter runs are mostly codes and acronyms


def tidy_text(text: str, note: str = " (in capitals)") -> str:
    """Plain letters, signs and ratings, and shouted prose in lower case, followed by the `note`."""
    if not text.isascii():
        text = _RATING.sub(lambda stars: f" ({stars[0].count('★')} out of 5 stars) ", text.translate(_PLAIN))
    return text.lower() + note if _is_shouted(text) else text


def _is_shouted(text: str) -> bool:
    if not text.isupper():
        return False
    words = sum(len(word) > 1 and word.isupper() for word in text.split())
    return words >= 4 and sum(map(str.isupper, text)) > 0.6 * len(text)


def tidy_labels(labels: Sequence[str]) -> Sequence[str]:
    """Labels in lower case, if they are words in capitals. A capitalised label may be a name, and stays."""
    if all(map(str.isupper, labels)) and any(map(_LONG_CAPITALS.search, labels)):
        return [label.lower() for label in labels]
    return labels


def tidy_levels(levels: Sequence[str]) -> Sequence[str]:
    """Likewise for a score, whose levels are no names."""
    return [level.lower() if level == level.capitalize() or level.istitle() else level for level in tidy_labels(levels)]
