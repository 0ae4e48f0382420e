"""The gate for a sample that keeps growing, and is looked at again after every few rows.

Given enough looks, a test at a 5% risk passes by luck even if the accuracy is short. So this gate opens only on far
stronger evidence, and loosens at less than half the risk. The two risks were set by the simulation in
`benchmarks/handover.py`, so that the answers kept so far fall short, at any time, in at most 5% of streams.
"""

import math

import numpy as np
from numpy.typing import NDArray

from yeanay.probability import Floats
from yeanay.profile.gate import shows_target

_STEPS = 40  # thresholds, which keep 1/40, 2/40, … of the sample
_OPENING_STEPS = (40, 20, 10, 5)
_OPENING_RISK, _LOOSENING_RISK = 0.0005, 0.02


def watched_threshold(confidences: Floats, right: NDArray[np.bool_], target: float) -> float:
    """The lowest threshold that is shown to reach the target, or infinity."""
    ranked = np.sort(confidences)[::-1]

    def threshold_at(step: int) -> float:
        return 0.0 if step == _STEPS else float(ranked[max(0, len(ranked) * step // _STEPS - 1)])

    def passes(step: int, risk: float) -> bool:
        kept = confidences >= threshold_at(step)
        return shows_target(int(kept.sum()), int((~right[kept]).sum()), target, risk)

    step = next((step for step in _OPENING_STEPS if len(ranked) and passes(step, _OPENING_RISK)), None)
    if step is None:
        return math.inf
    while step < _STEPS and passes(step + 1, _LOOSENING_RISK):
        step += 1
    return threshold_at(step)
