"""How well passages match a question's words (BM25)."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from yeanay.probability import Floats

_STEM = 6  # letters: a stemmer for any language
_WORD = re.compile(r"[ぁ-ヺ一-鿿]{1,2}|[^\W_]{2,}")
# Common in questions but rare in documents, where they would pass for telling words.
_ASKING = re.compile(
    r"\b(?:do|does|did|is|are|was|were|can|what|which|who|how|why|when|here|there|this|they|text|anything)\b",
    re.IGNORECASE,
)
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75


def word_matches(query: str, texts: Sequence[str]) -> Floats:
    """Each text's score. Words count for more the fewer of these texts hold them."""
    counts = list(map(_kept_stems, texts))
    lengths = np.array([count.total() + 1 for count in counts])
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths / lengths.mean())
    scores = np.zeros(len(texts))
    for stem in _stems(_ASKING.sub("", query)):
        found = np.array([count.get(stem, 0) for count in counts])
        holders = np.count_nonzero(found)
        rarity = math.log(1 + (len(texts) - holders + 0.5) / (holders + 0.5))
        scores += rarity * found * (_SATURATION + 1) / (found + damping)
    return scores


def _stems(text: str) -> Counter[str]:
    return Counter(word[:_STEM] for word in _WORD.findall(text.lower()))


_kept_stems = lru_cache(1_024)(_stems)  # every question asks about the same passages
