"""The hand-over's statistics between refits: how many answers to check, and when the traffic has drifted.

The gate itself is the profile's, and only a random sample sets it. While it is closed, that is every state. Once it is
open, each state is drawn by a lot that ignores its confidence, so the sample stays unbiased. Unsure states that were not
drawn teach, but are no evidence for the gate.
"""

import math

FIRST_SHARE, LATER_SHARE = 0.2, 0.03  # of states that are drawn, until and after the sample is full
DRIFT = 12.0  # the suspicion at which the sample no longer stands for the traffic
_USUAL_SUSPICION = 0.5
_MISTAKES_IN_SAMPLE = 35  # in a full sample, an agreement of just the target would show this many disagreements
_SPOILED = 0.2  # drift is taken to spoil about this share of answers, however confident they are


def full_sample(target: float) -> int:
    """The size of sample beyond which more checks would cost more calls than a looser gate saves."""
    return round(_MISTAKES_IN_SAMPLE / (1 - target))


def share_to_check(sample_size: int, target: float, suspicion: float) -> float:
    """The chance that a state is drawn. It rises with the odds of drift, which is then soon confirmed or ruled out."""
    least = FIRST_SHARE if sample_size < full_sample(target) else LATER_SHARE
    return min(1.0, max(least, LATER_SHARE * math.exp(suspicion - _USUAL_SUSPICION)))


def suspicion_after(suspicion: float, confidence: float, agreed: bool, target: float) -> float:
    """Page's CUSUM: the log of how much better drift explains the latest comparisons than our own confidence does.

    It takes every comparison, however the state came to be sent, as each is judged only against its own confidence.
    """
    doubt = max(1 - confidence, (1 - target) / 4)  # a few confident mistakes are no surprise
    likelihood_ratio = 1 - _SPOILED if agreed else 1 - _SPOILED + _SPOILED / doubt
    return max(0.0, suspicion + math.log(likelihood_ratio))
