"""How much each passage counts in an answer, once a model has read every one.

The weights were fitted on the tuning half of `benchmarks/focus.py`. No option is special, so a rare "no" stands out
just as a rare "yes" does.
"""

from collections.abc import Sequence

import numpy as np

from yeanay.probability import Floats, softmax

_CLEAR = 4.5  # how far above the median a passage must score to be read without the others
_NEARLY_AS_GOOD = 1.0
_MOST_PASSAGES = 3
# To decide an answer, a foreign sentence must raise an option's probability by the first, to at least the second.
_DECISIVE_RISE, _DECISIVE_SHARE = 0.55, 0.75


def strangeness(summaries: Floats) -> Floats:
    """From 0 to 2: how much less each passage resembles its closest fellow than is usual in this state."""
    likeness = np.einsum("aw,bw->ab", summaries, summaries)
    np.fill_diagonal(likeness, -1)
    closest = likeness.max(1)
    return np.clip((closest.mean() - closest) / (closest.std() + 1e-6) - 2, 0, 2)


def weigh(logits: Floats, bearings: Sequence[float], matches: Floats, strange: Floats) -> tuple[Floats, bool]:
    """Each passage's share in one question's answer, and whether a few passages clearly bear on it.

    Args:
        logits: By passage and option.
        bearings: What the checkpoint's probe says of each passage.
        matches: How well each passage matches the question's words.
        strange: The passages' `strangeness`.
    """
    centred = logits - logits.mean(1, keepdims=True)
    distance = np.linalg.norm(centred - np.median(centred, 0), axis=1)
    stands_out = np.maximum(distance - 2 * np.median(distance), 0)
    rare_words = np.maximum(matches - 4, 0)  # a lesser match happens by chance
    shares = softmax(logits)
    scores = 1.25 * np.array(bearings) + 0.75 * stands_out + 4 * _dissent(shares) + 6 * shares.max(1)
    scores += 0.85 * rare_words + 1.75 * strange
    if scores.max() - np.median(scores) < _CLEAR:
        return softmax(np.array(bearings) / 2), False
    least = max(scores.max() - _NEARLY_AS_GOOD, np.sort(scores)[-_MOST_PASSAGES:][0])
    return softmax(np.where(scores >= least, scores, -np.inf)), True


def _dissent(shares: Floats) -> Floats:
    """For the few passages that pick an option that nearly no other picks, how much likelier they make it."""
    picks = shares.argmax(1)
    is_rare = np.bincount(picks)[picks] <= max(1, len(picks) / 10)
    return is_rare * (shares - np.percentile(shares, 75, axis=0, method="lower")).max(1)


def deciding_sentence(english: Floats, sentences: Floats, nothing: Floats) -> int | None:
    """The foreign sentence that says more on a question than the English around it does, if one does.

    The arguments are logits. What a text says is measured from the answer on no text at all, which is about what a
    name or a footer gets.
    """
    shares = softmax(np.vstack([english, sentences]))
    sureness = shares.max(1)
    rises = sureness - softmax(nothing)[shares.argmax(1)]
    decisive = np.flatnonzero((rises > max(rises[0], _DECISIVE_RISE)) & (sureness >= _DECISIVE_SHARE))
    return int(decisive[rises[decisive].argmax()]) - 1 if len(decisive) else None
