"""A confidence threshold with a guarantee: the answers kept reach a target accuracy, with 95% confidence.

Up to ten thresholds are tried, fixed by rank before any label is looked at. Each gets an exact binomial test at an
equal share of the 5% risk (Bonferroni), so the guarantee holds for whichever one is picked.
"""

import math

import numpy as np
from numpy.typing import NDArray

from yeanay.probability import Floats

RISK = 0.05
NEVER = 1.0001  # above every confidence: abstain on all
_MOST_CANDIDATES = 10


def fewest_examples(target: float, risk: float = RISK) -> int:
    """How many answers, all of them right, it takes to show the target."""
    return math.ceil(math.log(risk) / math.log(target))


def shows_target(kept: int, wrong: int, target: float, risk: float) -> bool:
    """Would so few mistakes be rarer than `risk` if the accuracy were only the target?"""
    counts = np.arange(wrong + 1)
    ways = np.concatenate([[0], np.log((kept - counts[:-1]) / counts[1:]).cumsum()])
    chance = np.logaddexp.reduce(ways + counts * math.log1p(-target) + (kept - counts) * math.log(target))
    return bool(chance <= math.log(risk))


def choose_threshold(confidences: Floats, right: NDArray[np.bool_], target: float) -> float:
    """The lowest threshold that is shown to reach the target, or `NEVER`. Confidences have four decimals."""
    total = len(confidences)
    candidates = max(1, min(_MOST_CANDIDATES, total // fewest_examples(target)))
    least = min(total, max(fewest_examples(target, RISK / candidates), total // 10))
    ranked = np.sort(confidences)[::-1]
    for count in np.linspace(total, least, candidates).round().astype(int):
        threshold = 0.0 if count == total else round(float(ranked[count]) + 1e-4, 4)
        kept = confidences >= threshold
        if shows_target(int(kept.sum()), int((~right[kept]).sum()), target, RISK / candidates):
            return threshold
    return NEVER


def examples_needed(confidences: Floats, right: NDArray[np.bool_], target: float) -> int | None:
    """About how many examples like these would show the target; None if 100 times as many would not."""
    for times in (2, 3, 5, 10, 20, 50, 100):
        if choose_threshold(np.tile(confidences, times), np.tile(right, times), target) < NEVER:
            return times * len(confidences)
    return None
