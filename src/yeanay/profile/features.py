"""How alike two states are, by the model's vector and by their words.

What is usual in a task, its mean vector and its common words, is measured on the first few examples alone. They come in
the order of their hashes, so a further example seldom changes a likeness, and a fit can build on the one before it.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from yeanay.probability import Floats
from yeanay.states import plain_text, strings_in

REFERENCE = 64  # examples that show what is usual; more gained 0.1 points
_SHARPNESS = 1.5
_OPTIONS_LIKE_A_VECTOR = 30  # about so many logits say as much as the vector does
_GRID = 2**11  # products of vectors of this length in whole numbers are exact in float32, in any order of summing
_TOKEN = re.compile(r"\w+|[^\w\s]")
_PIECE = 4  # characters in a part of a word
_LETTERS = re.compile(r"[^\W\d_]+")
_LETTERS_OF_PROSE = 10


class Features(NamedTuple):
    """What the kernels know of a state."""

    vector: Floats
    logits: Floats  # zero-shot, less their mean
    terms: NDArray[np.uint32]  # hashes of its words and their parts, sorted, each once


def features_of(state: Any, vector: Floats, logits: Floats) -> Features:
    """Join the state's terms with what the model found: its vector, and its logits for the question's first part."""
    words = [f" {word} " for word in set(_TOKEN.findall(plain_text(state).casefold()))]
    pieces = [word[start : start + _PIECE] for word in words for start in range(len(word) - _PIECE + 1)]
    terms = np.array(sorted({crc32(term.encode()) for term in words + pieces}), np.uint32)
    logits = np.asarray(logits, np.float32)  # as a profile stores them
    return Features(vector, logits - logits.mean(), terms)


def near_copy_key(state: Any) -> str:
    """The same for near copies: states that differ in letter case or, if they hold prose, in numbers and punctuation."""
    text = plain_text(state).casefold()
    is_prose = any(" " in part and sum(map(str.isalpha, part)) >= _LETTERS_OF_PROSE for part in strings_in(state))
    return " ".join(_LETTERS.findall(text)) if is_prose else text


class VectorKernel:
    """Likeness to each of some examples, as the model sees it: 1 for the same state, and near 0 for an unrelated one.

    With many options, their zero-shot logits describe a state better than its vector does, so they count for more.
    """

    ridge = 0.2

    def __init__(self, examples: Sequence[Features]) -> None:
        reference = examples[:REFERENCE]
        # A few examples may share a topic, so their mean is only half taken as usual until there are more.
        count = len(reference) / (0.5 + 0.5 * len(reference) / REFERENCE)
        self._usual_vector = np.sum([example.vector for example in reference], 0) / count
        self._usual_logits = np.sum([example.logits for example in reference], 0) / count
        options = len(self._usual_logits)
        self._logits_share = max(options - 2, 0) / (options + _OPTIONS_LIKE_A_VECTOR)
        self._examples = self._directions(examples)

    def likeness(self, states: Sequence[Features]) -> Floats:
        """By state and example."""
        directions = self._directions(states)
        # For one state BLAS is not worth it: it would wake threads, which then compete with the model's.
        cosines = np.einsum("sd,ed->se", directions, self._examples, optimize=len(states) > 1)
        unrelated = np.exp(-_SHARPNESS)
        return (np.exp(_SHARPNESS * (cosines.astype(float) / _GRID**2 - 1)) - unrelated) / (1 - unrelated)

    def _directions(self, states: Sequence[Features]) -> Floats:
        vectors = _on_grid([state.vector for state in states], self._usual_vector, 1 - self._logits_share)
        logits = _on_grid([state.logits for state in states], self._usual_logits, self._logits_share)
        return np.hstack([vectors, logits])


def _on_grid(rows: Sequence[Floats], usual: Floats, share: float) -> Floats:
    """Each row's direction from the usual, in whole numbers, with this share of a unit vector's squared length."""
    values = np.array(rows, np.float32)
    values -= usual
    values *= _GRID * share**0.5 / (np.sqrt(np.einsum("sd,sd->s", values, values))[:, None] + 1e-9)
    return np.rint(values, out=values)


class WordKernel:
    """Likeness to each of some examples, as the cosine of their terms, in which rare terms count for more (TF-IDF)."""

    ridge = 0.5

    def __init__(self, examples: Sequence[Features]) -> None:
        reference = [example.terms for example in examples[:REFERENCE]]
        common, counts = np.unique(np.concatenate(reference), return_counts=True)
        # One more entry, above every hash, stands for the terms that the reference lacks.
        self._common = np.append(common, np.int64(2**32))
        self._weights = (np.log((1 + REFERENCE) / (1 + np.append(counts, 0))) + 1) ** 2
        # An index from terms to examples: every (term, example) pair, sorted as one number.
        rows = np.arange(len(examples), dtype=np.uint64).repeat([len(example.terms) for example in examples])
        pairs = np.sort(np.concatenate([example.terms for example in examples]).astype(np.uint64) << 32 | rows)
        self._terms, self._rows = (pairs >> 32).astype(np.uint32), pairs.astype(np.int32)
        self._lengths = np.sqrt(np.bincount(self._rows, self._weigh(self._terms), len(examples))) + 1e-9

    def likeness(self, states: Sequence[Features]) -> Floats:
        """By state and example."""
        return np.array([self._cosines(state.terms) for state in states])

    def _cosines(self, terms: NDArray[np.uint32]) -> Floats:
        weights = self._weigh(terms)
        starts = self._terms.searchsorted(terms)
        counts = self._terms.searchsorted(terms, "right") - starts
        places = np.arange(counts.sum()) + (starts - counts.cumsum() + counts).repeat(counts)
        shared = np.bincount(self._rows[places], weights.repeat(counts), len(self._lengths))
        return shared / (self._lengths * (np.sqrt(weights.sum()) + 1e-9))

    def _weigh(self, terms: NDArray[np.uint32]) -> Floats:
        places = self._common.searchsorted(terms)
        return self._weights[np.where(self._common[places] == terms, places, -1)]


Kernel = VectorKernel | WordKernel
