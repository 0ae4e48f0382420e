"""What the charts and their tables show of one question's answers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from yeanay.evaluate.metrics import confidence_bin
from yeanay.evaluate.outcomes import Outcome, answered, grouped

_THRESHOLDS = 10


class Cut(NamedTuple):
    """What one threshold would keep."""

    threshold: float
    answers: int
    share: float  # of all answers, failed ones too
    accuracy: float


class Band(NamedTuple):
    """Answers of about the same confidence."""

    confidence: float
    answers: int
    accuracy: float


def coverage(outcomes: Sequence[Outcome]) -> list[Cut]:
    """Thresholds that keep about a tenth more each, from strict to loose. Equal confidences are kept together."""
    given = answered(outcomes)
    if not given:
        return []
    confidence = np.array([outcome.confidence for outcome in given])
    right = np.array([outcome.right for outcome in given])
    thresholds = np.quantile(confidence, np.arange(_THRESHOLDS) / _THRESHOLDS, method="higher")
    cuts = []
    for threshold in np.unique(thresholds)[::-1]:
        kept = right[confidence >= threshold]
        cuts.append(Cut(float(threshold), len(kept), len(kept) / len(outcomes), float(kept.mean())))
    return cuts


def reliability(outcomes: Sequence[Outcome]) -> list[Band]:
    """The bins of the ECE that hold an answer, from unsure to sure."""
    bands = []
    for _, group in sorted(grouped(answered(outcomes), confidence_bin).items()):
        confidence, accuracy = np.mean([(outcome.confidence, outcome.right) for outcome in group], 0)
        bands.append(Band(float(confidence), len(group), float(accuracy)))
    return bands
