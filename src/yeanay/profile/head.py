"""Learning with no gradient steps.

Two kernel ridge regressions, on the model's vectors and on the words, predict what the zero-shot answer misses. A
small softmax regression then blends their held-out predictions with the zero-shot logits. Picked examples suggest that
blend, and sampled ones have the last word.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from yeanay.probability import Floats, softmax
from yeanay.profile import picking
from yeanay.profile.blend import Blend, Regression, prior
from yeanay.profile.features import Features
from yeanay.profile.space import Space

_LEFT_TO_MODEL = 0.5  # of the zero-shot answer, which the blend has anyway and the ridges need not learn again
_BLEND_ROWS = 4_000  # more would not change its few numbers


class Head:
    """Turns zero-shot logits into ones that follow the examples.

    `logits` and `labels`, which are probabilities, have the shape (examples, parts, options). `sampled` marks the
    examples that were drawn at random. `held_out` has each example's logits from a fit that did not see it.
    """

    def __init__(self, space: Space, logits: Floats, labels: Floats, sampled: NDArray[np.bool_]) -> None:
        self.space, self._has_sample = space, bool(sampled.any())
        picked_rows = space.first_copies(~sampled)[:_BLEND_ROWS]
        sampled_rows = space.first_copies(sampled)[:_BLEND_ROWS]
        self._trusts, targets = _targets(space, logits, labels, sampled)
        self._weights, ridges = space.solve(targets)
        signals = np.concatenate([logits[None], ridges])
        self._taught = picking.has_examples(labels) | self._has_sample
        backing = picking.backing_of(sampled)
        self._blends: list[Blend] = []
        self.held_out = np.empty_like(logits)
        for part, trust in enumerate(self._trusts):
            expected, spread = prior(labels.shape[2])
            if len(picked_rows):
                expected = picking.blend_of(signals[:, picked_rows, part], labels[picked_rows, part], trust, backing)
            sample = Regression(signals[:, sampled_rows, part], labels[sampled_rows, part], expected, spread)
            self._blends.append(sample.blend)
            pulls = np.zeros_like(logits[:, part])
            pulls[space.point_of[sampled_rows]] = sample.own_pulls()
            self.held_out[:, part] = self._blend(part, signals[:, :, part]) - pulls[space.point_of]
        self._answers, self._labels = logits[space.centres].argmax(2), labels[space.centres]

    def apply(self, states: Sequence[Features], logits: Floats) -> Floats:
        """Some states' logits, from their zero-shot logits by state, part and option."""
        likeness = self.space.likeness(states)
        # einsum sums in one order on one thread, which a BLAS call does not promise.
        signals = np.concatenate([logits[None], np.einsum("ksc,kcpo->kspo", likeness, self._weights)])
        learned = np.stack([self._blend(part, signals[:, :, part]) for part in range(len(self._blends))], 1)
        return learned if self._has_sample else self._corrected(learned, logits.argmax(2), likeness.mean(0))

    def _blend(self, part: int, signals: Floats) -> Floats:
        return picking.among_taught(self._blends[part].logits(signals), signals[0], self._taught[part])

    def _corrected(self, learned: Floats, answers: NDArray[np.int64], likeness: Floats) -> Floats:
        """Corrections may be all put down to picking, and yet each holds where the model repeats that very mistake."""
        nearness = np.where(answers[:, None] == self._answers, likeness[:, :, None], 0)  # by state, centre and part
        nearest = nearness.argmax(1), np.arange(answers.shape[1])
        was_wrong = self._labels[nearest].argmax(2) != self._answers[nearest]
        pull = (was_wrong * (1 - self._trusts) * picking.pull_of_correction(nearness.max(1)))[:, :, None]
        return np.log((1 - pull) * softmax(learned) + pull * self._labels[nearest] + 1e-300)


def _targets(space: Space, logits: Floats, labels: Floats, sampled: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Each part's trust in the picked examples, and what the ridges learn: the labels, less what the logits explain."""
    explained, parts = softmax(logits), range(labels.shape[1])
    if sampled.all():
        return np.ones(len(parts)), labels - _LEFT_TO_MODEL * explained
    for part in parts:
        explained[~sampled, part] = picking.with_picking(logits[None, ~sampled, part], labels[~sampled, part]).shares
    signals = np.concatenate([logits[None], space.solve(labels - explained)[1]])
    rows = space.first_copies(~sampled)[:_BLEND_ROWS]
    trusts = np.array([picking.trust_in(signals[:, rows, part], labels[rows, part]) for part in parts])
    taken_out = np.where(sampled[:, None], 0, 1 - np.maximum(trusts, picking.backing_of(sampled))).clip(_LEFT_TO_MODEL)
    return trusts, labels - taken_out[:, :, None] * explained
