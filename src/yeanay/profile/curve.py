"""Accuracy as a smooth curve of confidence, so that every row of a sample helps to judge every threshold.

With a few hundred rows this opens a gate far wider than exact tests do, as those count only the rows that are kept. Its
bound is approximate, and `benchmarks/gate.py` measures how often it fails.
"""

import math

import numpy as np
from numpy.typing import NDArray

from yeanay.probability import Floats
from yeanay.profile.blend import Blend, Regression
from yeanay.profile.gate import fewest_examples

# In log-odds the curve is a line, with a bend at each of these. The prior is that confidences are true as they stand.
# A stiffer curve keeps more answers, but is slow to see that noisy labels put a ceiling on accuracy.
_BENDS = np.array([1.0, 2.0, 3.0, 4.0])
_EXPECTED = Blend(np.array([1.0, 0, 0, 0, 0]), np.zeros(2))
_SPREAD = Blend(np.array([0.3, 0.4, 0.4, 0.4, 0.4]), np.full(2, 0.35))
_STANDARD_ERRORS = 1.7  # 1.65 would be a 5% risk if the curve had just the right shape
_ALLOWANCE = 2  # the threshold that looks the most promising has usually been lucky
_LEAST_GROWTH, _MOST_GROWTH = (
    1.2,
    100,
)  # times the sample; outside these, an estimate of the examples needed means nothing


class AccuracyCurve:
    """The error rate of the surest 1, 2, 3, … answers of a sample, and how well the sample pins it down."""

    def __init__(self, confidences: Floats, right: NDArray[np.bool_]) -> None:
        order = np.argsort(-confidences, kind="stable")
        self._ranked, right = confidences[order], right[order]
        self._kept = np.arange(1, len(order) + 1)
        self._counted_errors = np.cumsum(~right) / self._kept
        bounded = self._ranked.clip(0.01, 0.9999)
        odds = np.log(bounded / (1 - bounded))
        shapes = np.vstack([odds, (odds - _BENDS[:, None]).clip(0)])
        signals = np.stack([np.zeros_like(shapes), shapes], 2)  # the two options are "wrong" and "right"
        regression = Regression(signals, np.column_stack([~right, right]).astype(float), _EXPECTED, _SPREAD)
        errors = regression.shares[:, 0]
        self._errors = np.cumsum(errors) / self._kept
        # Doubt has two sources: the curve's numbers, and which confidences the sample happened to have.
        by_number = np.column_stack([*shapes, -np.ones(len(odds)), np.ones(len(odds))])
        slopes = np.cumsum(by_number * (errors * (1 - errors))[:, None], 0) / self._kept[:, None]
        variances = np.einsum("rn,nm,rm->r", slopes, regression.covariance(), slopes)
        variances += (np.cumsum(errors**2) / self._kept - self._errors**2).clip(0) / self._kept
        self._margins = _STANDARD_ERRORS * np.sqrt(variances) / self._errors  # on the log of the error rate

    def threshold(self, target: float) -> float:
        """The lowest threshold that reaches the target, both by the curve's bound and by plain counting; or infinity."""
        ends_ties = np.append(np.diff(self._ranked) < 0, True)
        bounds = np.maximum(self._errors * np.exp(self._margins), self._counted_errors)
        passing = np.flatnonzero(ends_ties & (bounds <= 1 - target) & (self._kept >= fewest_examples(target)))
        if not len(passing):
            return math.inf
        return 0.0 if passing[-1] == len(self._ranked) - 1 else float(self._ranked[passing[-1]])

    def examples_needed(self, target: float, exact: bool) -> int | None:
        """About how large a sample would open the gate, which may be one of `exact` tests; None if none would."""
        # The confidences' own claim stands as far as the sample allows, or each new mistake would swing the estimate.
        claimed = np.cumsum(1 - self._ranked) / self._kept
        leeway = np.exp(self._margins / _STANDARD_ERRORS)
        room = np.log((1 - target) / claimed.clip(self._errors / leeway, self._errors * leeway)).clip(1e-9)
        margins = _STANDARD_ERRORS * np.sqrt(target / ((1 - target) * self._kept)) if exact else self._margins
        growth = np.maximum((margins / room) ** 2, fewest_examples(target) / self._kept)
        growth = growth[len(growth) // 10 :].min()  # a gate that keeps under a tenth is not worth waiting for
        return (
            10 * math.ceil(max(_ALLOWANCE * growth, _LEAST_GROWTH) * len(self._kept) / 10)
            if growth <= _MOST_GROWTH
            else None
        )
