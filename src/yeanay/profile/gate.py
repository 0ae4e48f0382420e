"""A confidence threshold with a guarantee: the answers kept reach a target accuracy, with 95% confidence.

Thresholds are tested from strict to loose, each by an exact binomial test, stopping at the first that fails. Their
order is fixed before any label is looked at, so together they run no more risk than one test does.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from yeanay.probability import Floats

RISK = 0.05


def fewest_examples(target: float, risk: float = RISK) -> int:
    """How many answers, all of them right, it takes to show the target."""
    return math.ceil(math.log(risk) / math.log(target))


def shows_target(kept: int, wrong: int, target: float, risk: float = RISK) -> bool:
    """Would so few mistakes be rarer than `risk` if the accuracy were only the target?"""
    counts = np.arange(wrong + 1)
    ways = np.concatenate([[0], np.log((kept - counts[:-1]) / counts[1:]).cumsum()])
    chance = np.logaddexp.reduce(ways + counts * math.log1p(-target) + (kept - counts) * math.log(target))
    return bool(chance <= math.log(risk))


def choose_threshold(confidences: Floats, right: NDArray[np.bool_], target: float) -> float:
    """The lowest threshold that is shown to reach the target, or infinity."""
    ranked, chosen = np.sort(confidences)[::-1], math.inf
    for count in _counts_to_test(len(ranked), target):
        kept = confidences >= ranked[count - 1]
        if not shows_target(int(kept.sum()), int((~right[kept]).sum()), target):
            break
        chosen = 0.0 if kept.all() else float(ranked[count - 1])
    return chosen


def _counts_to_test(total: int, target: float) -> Iterator[int]:
    """How many of the surest answers each test keeps. Each is the fewest that allow some number of mistakes."""
    # A first test on very few answers would fail at one mistake, and end the search.
    fewest = fewest_examples(target)
    first = max(1.5 * fewest, min(total / 4, 10 * fewest))
    wrong = 0
    while True:
        count = bisect_left(range(total), True, wrong + 1, key=partial(shows_target, wrong=wrong, target=target))
        if count >= total:
            break
        if count >= first:
            yield count
        wrong += 1 + wrong // 50
    if total:
        yield total
