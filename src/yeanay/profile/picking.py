"""Learning from examples that are not like the traffic.

People pick rows by the label and by the model's answer: its mistakes, its unsure rows, one option. So whatever the
zero-shot logits alone can explain of such labels is put down to the picking, as in a case-control study. The rest
is what the states themselves show, and it holds for other rows too.
"""

import numpy as np
from numpy.typing import NDArray

from yeanay.probability import Floats
from yeanay.profile.blend import Blend, Regression, prior

_WIDE = 3.0  # the spread, in logits, of what picking may explain
_DOUBT = 2.0  # log loss that no head explains, so that a handful of rows earns little trust
# The ridges start at this share of their strength, and have all of it at this trust.
_LEAST_STRENGTH, _ENOUGH_TRUST = 0.5, 0.2
_SAMPLED_FOR_EACH_PICKED = 3  # with so many, they can undo what a picked example distorts
_NEAR, _VERY_NEAR = 0.35, 0.55  # between these likenesses, a correction goes from seldom to mostly right
_MOST_PULL = 0.8


def with_picking(signals: Floats, labels: Floats) -> Regression:
    """A blend in which the zero-shot logits, the offsets and one more signal, the model's answer, are almost free."""
    count, options = len(signals), labels.shape[1]
    expected, spread = prior(options)
    is_answer = signals[0].argmax(1)[:, None] == np.arange(options)
    return Regression(
        np.concatenate([signals, is_answer[None]]),
        labels,
        Blend(np.append(expected.strengths[:count], 0), expected.offsets),
        Blend(np.array([1, *spread.strengths[1:count], _WIDE]), np.full(options, _WIDE)),
    )


def trust_in(signals: Floats, labels: Floats) -> float:
    """The share of what picking leaves unexplained that the ridges explain. The more it is, the less picking matters."""
    before, after = with_picking(signals[:1], labels).log_loss, with_picking(signals, labels).log_loss
    return max(0.0, (before - after) / (before + _DOUBT))


def backing_of(sampled: NDArray[np.bool_]) -> float:
    """How far the sampled examples outweigh the picked ones, from 0 to 1."""
    return float(sampled.sum() / (sampled.sum() + _SAMPLED_FOR_EACH_PICKED * (~sampled).sum()))


def blend_of(signals: Floats, labels: Floats, trust: float, backing: float) -> Blend:
    """What picking could explain counts as far as `trust` goes. So do the ridges, unless a sample backs them."""
    # An option's only example cannot be predicted without itself, so it says nothing of the strengths.
    has_company = labels @ labels.sum(0) - (labels**2).sum(1) > 0.5
    strengths, offsets = with_picking(signals[:, has_company], labels[has_company]).blend
    strengths = strengths.clip(0)
    zero_shot = 1 + trust * (strengths[0] - 1)
    ridges = strengths[1:-1] * np.interp(max(trust, backing), [0, _ENOUGH_TRUST], [_LEAST_STRENGTH, 1])
    taught = has_examples(labels[has_company])
    offsets = taught * (offsets - offsets[taught].sum() / max(taught.sum(), 1))
    return Blend(np.array([zero_shot, *ridges]), trust * offsets)


def has_examples(labels: Floats) -> NDArray[np.bool_]:
    """Which options the labels teach."""
    return labels.sum(0) >= 0.5


def among_taught(learned: Floats, zero_shot: Floats, taught: NDArray[np.bool_]) -> Floats:
    """Picked examples decide among their own options. Every other option keeps its zero-shot probability."""
    if taught.all() or not taught.any():
        return learned
    old, new = (np.logaddexp.reduce(logits[:, taught], 1, keepdims=True) for logits in (zero_shot, learned))
    return np.where(taught, learned + old - new, zero_shot)


def pull_of_correction(likeness: Floats) -> Floats:
    """How far a correction holds for a state that is this much like it, and to which the model gives the same answer."""
    return np.interp(likeness, [_NEAR, _VERY_NEAR], [0, _MOST_PULL])
