"""What more labels would bring. It rests on confidences, which move far less from label to label than a gate does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yeanay.probability import Floats
from yeanay.profile.choosing import picks_for

_FEWEST_TO_STOP = 100
_MOST_SAMPLED = 1_500
_STEP = 20
_WORTH_A_LABEL = 0.0003  # of the file: three points for a hundred labels
_LAG = 0.15  # how far the gate may be behind the forecast when labelling stops
# These two fit what the gate did later, on the tasks of benchmarks/labelling.py.
_LEARNING_RATE = 0.1  # mistakes fall as this power of the number of labels
_STANDARD_ERRORS = 1.4  # how far over its target the sample must be for the gate to open


@dataclass(frozen=True)
class Forecast:
    """The share of the file that is expected to be automated after some more labels."""

    more_labels: int
    share: float


def forecast(doubts: Sequence[Floats], sampled: int, target: float, rows_left: int, share: float) -> list[Forecast]:
    """The expected share from now on, up to the last label that is worth its time.

    `doubts` has, for each model, the chances of a mistake on random rows that it answers. `rows_left` could
    still join the sample, and `share` is what the gate lets through now.
    """
    most = max(sampled, min(_MOST_SAMPLED, sampled + rows_left))
    curve = []
    for later in range(sampled, most + 1, _STEP):
        more_labels = later - sampled + picks_for(later) - picks_for(sampled)
        improved = [chances * (later / sampled) ** -_LEARNING_RATE for chances in doubts]
        curve.append(Forecast(more_labels, _share_shown(improved, later, target)))
    fewest_steps = max(math.ceil((_FEWEST_TO_STOP - sampled) / _STEP), 1 if share < curve[0].share - _LAG else 0)
    best = max(curve[fewest_steps:] or curve[-1:], key=lambda point: point.share - _WORTH_A_LABEL * point.more_labels)
    return curve[: curve.index(best) + 1]


def _share_shown(doubts: Sequence[Floats], sampled: int, target: float) -> float:
    """The share of rows that the gates would keep, if they were set on so many random ones. Each model has its own."""
    rows, kept = sum(map(len, doubts)), 0
    for chances in doubts:
        counts = np.arange(1, len(chances) + 1)
        mistakes = np.sort(chances).cumsum() / counts
        margins = _STANDARD_ERRORS * np.sqrt(target * (1 - target) / (sampled * counts / rows))
        kept += counts[mistakes + margins <= 1 - target].max(initial=0)
    return float(kept / rows)
