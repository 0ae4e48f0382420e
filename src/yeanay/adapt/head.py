"""Learning with no gradient steps: kernel ridge regression on state vectors, blended with the zero-shot logits.

Every option counts alike, however many examples it has. The strengths of the blend come from leave-one-out
predictions in closed form. One example of each option is left out at a time, which keeps the rest in balance.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from yeanay.probability import Floats, softmax

Labels = NDArray[np.int64]
_CENTRES = 1_536  # past this many examples all are fitted, but only these are kernel centres, so time grows linearly
_SHARPNESS = 1.5
_RIDGE = 0.1
# The strengths of the zero-shot logits, of the head, and of the correction for a lean toward some options.
_EXPECTED = np.array([1.0, 1.8, 0.5])
_SPREAD = np.array([0.35, 1.5, 0.3])
_MOST_BOOST = 6.0
_MOSTLY_WRONG, _CLEARLY_APART = 0.3, 0.8  # accuracies on two options
_NARROW_MARGIN = 1.5  # in logits


def rounds_of(labels: Labels) -> Labels:
    """Each example's number among those with its label."""
    order = labels.argsort(kind="stable")
    rounds = np.empty_like(labels)
    rounds[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return rounds


class Head:
    """Fitted on examples of two options or more, ordered by round. `logits` may cover only the first rounds."""

    held_out_accuracy: float | None

    def __init__(self, vectors: Floats, labels: Labels, logits: Floats, ordinal: bool) -> None:
        self.seen, among_seen, counts = np.unique(labels, return_inverse=True, return_counts=True)
        weights = (counts.mean() / counts)[among_seen]
        self._mean = np.nan_to_num(vectors).mean(0)
        spread = np.nan_to_num(vectors - self._mean).std(0)
        self._scale = 1 / (spread + 0.3 * np.median(spread, -1, keepdims=True) + 1e-6)
        features = self._features(vectors)
        self._centres = features[:_CENTRES]
        similarity = features @ self._centres.T
        distance = np.abs(labels[:, None] - self.seen)
        targets = 0.4**distance if ordinal else (distance == 0).astype(float)
        targets -= np.average(targets, 0, weights)

        rounds = rounds_of(labels)[: len(logits)]
        self._weights, held_out = _ridge(_kernel(similarity.astype(float)), targets, weights, rounds)
        checked = among_seen[: len(logits)]
        self._blend(logits[:, self.seen], held_out, checked, rounds, counts[checked] > 1)

        def held_out_by_state() -> Floats:
            own = features[:, : vectors.shape[-1]] * vectors.shape[-2] ** 0.5  # the first view alone
            return _ridge(_kernel((own @ own[:_CENTRES].T).astype(float)), targets, weights, rounds)[1]

        self.only_corrections = _are_corrections(logits[:, self.seen], checked, counts, held_out_by_state)
        if self.only_corrections:
            self.held_out_accuracy = None

        # An option with no examples would look no more familiar than another option's examples do.
        others = np.where(labels[:, None] != labels[:_CENTRES], similarity, -1).max(1)
        reliable = counts.min() >= 3 and np.mean(held_out.argmax(1) == checked) >= 0.9
        self._familiar = max(float(np.quantile(others, 0.95)) + 0.05, 0.2) if reliable else np.inf
        shortfall = logits.max(1) - logits[:, self.seen].max(1)  # how far the examples themselves lose to those options
        self._boost = min(2 * float(np.quantile(shortfall, 0.75)), _MOST_BOOST)

    def _features(self, vectors: Floats) -> Floats:
        """Views of equal weight, joined into one unit vector. A view that is missing (NaN) says nothing."""
        views = np.nan_to_num(vectors - self._mean) * self._scale
        views /= np.sqrt((views * views).sum(-1, keepdims=True) * views.shape[-2]) + 1e-9
        return views.reshape(*views.shape[:-2], -1)

    def _blend(self, logits: Floats, held_out: Floats, labels: Labels, rounds: Labels, fair: NDArray[np.bool_]) -> None:
        """Choose the strengths. An option's only example cannot be predicted without itself, so it is not `fair`."""
        counts = np.bincount(labels, minlength=len(self.seen))
        balance = 1 / counts[labels]
        lean, head_lean = np.average(logits, 0, balance), np.average(held_out, 0, balance)
        trust = counts.min() / (counts.min() + 2)
        # The lean that each example meets is measured on the other rounds.
        sums = np.zeros((rounds.max() + 1, len(self.seen) + 1))
        np.add.at(sums, rounds, np.column_stack([logits, np.ones(len(logits))]) * balance[:, None])
        rest = sums.sum(0) - sums[rounds]
        signals = np.stack([logits, held_out - head_lean, -trust * rest[:, :-1] / (rest[:, -1:] + 1e-9)], -1)
        weights = balance * counts[counts > 0].min()
        # Where the head alone is never wrong, nothing below would push useless zero-shot logits out. So judge them first.
        alone = _fit_strengths(signals * [1, 0, 1], labels, weights, _EXPECTED)[0]
        margin = trust * len(self.seen) ** 0.5  # more rivals need a wider one
        expected = _EXPECTED * [min(alone, 1), margin, min(alone, 1)]
        strengths = _fit_strengths(signals[fair], labels[fair], weights[fair], expected)
        self._zero_shot_strength = strengths[0]
        self._weights *= strengths[1]
        self._offset = -strengths[1] * head_lean - strengths[2] * trust * lean
        self.held_out_accuracy = float(np.mean((signals @ strengths).argmax(1) == labels)) if fair.all() else None

    def apply(self, logits: Floats, vectors: Floats) -> Floats:
        """The blended logits of one state."""
        # einsum sums in one order on one thread, which a BLAS call does not promise.
        similarity = np.einsum("cd,d->c", self._centres, self._features(vectors))
        blended = self._zero_shot_strength * logits[self.seen] + self._offset
        blended += np.einsum("c,co->o", _kernel(similarity.astype(float)), self._weights)
        if self.only_corrections:  # they hold for states much like them
            blended += (1 - _ramp(similarity.max(), 0.4, 0.3)) * (logits[self.seen] - blended)
        # Examples say which of their own options fits. Against the other options, the zero-shot verdict stands,
        # unless the state is much like the examples.
        familiarity = _ramp(similarity.max(), self._familiar, 0.2)
        result = logits.astype(float)
        result[self.seen] = blended - blended.max() + logits[self.seen].max() + self._boost * familiarity
        return result


def _are_corrections(logits: Floats, labels: Labels, counts: Labels, held_out_by_state: Callable[[], Floats]) -> bool:
    """Between two options, mistakes that were picked out would teach a head to say the opposite of the model."""
    if len(counts) != 2 or (right := _accuracy(logits, labels)) >= _MOSTLY_WRONG:
        return False
    # Or the labels mean something new: then the errors are not all narrow, and the states' own vectors differ.
    all_narrow = right == 0 and np.median(np.abs(np.diff(logits))) < _NARROW_MARGIN
    return bool(all_narrow or counts.min() < 2 or _accuracy(held_out_by_state(), labels) < _CLEARLY_APART)


def _ramp(value: float, start: float, width: float) -> float:
    """0 up to `start`, and 1 from `width` further on."""
    return min(max((float(value) - start) / width, 0.0), 1.0)


def _accuracy(scores: Floats, labels: Labels) -> float:
    """With every option counting alike."""
    return float(np.average(scores.argmax(1) == labels, weights=1 / np.bincount(labels)[labels]))


def _kernel(similarity: Floats) -> Floats:
    return np.exp(_SHARPNESS * (similarity - 1))


def _ridge(kernel: Floats, targets: Floats, weights: Floats, rounds: Labels) -> tuple[Floats, Floats]:
    """The centres' weights, and the first examples' predictions from a fit without their round."""
    centres = kernel.shape[1]
    rooted = kernel * np.sqrt(weights)[:, None]
    system = rooted.T @ rooted + _RIDGE * kernel[:centres] + 1e-6 * np.eye(centres)
    solved = np.linalg.solve(system, np.hstack([kernel.T @ (targets * weights[:, None]), kernel[: len(rounds)].T]))
    solution, influence = solved[:, : targets.shape[1]].copy(), solved[:, targets.shape[1] :]
    residuals = targets[: len(rounds)] - kernel[: len(rounds)] @ solution
    for number in range(rounds.max() + 1):
        rows = np.flatnonzero(rounds == number)
        leverage = kernel[rows] @ influence[:, rows] * weights[rows]
        residuals[rows] = np.linalg.solve(np.eye(len(rows)) - leverage, residuals[rows])
    return solution, targets[: len(rounds)] - residuals


def _fit_strengths(signals: Floats, labels: Labels, weights: Floats, expected: Floats) -> Floats:
    """The most probable non-negative strengths of (example, option, signal), by damped Newton steps."""
    strengths = expected.copy()
    right = signals[np.arange(len(labels)), labels]
    for _ in range(40 if len(labels) else 0):
        shares = softmax(signals @ strengths)
        centred = signals - (mean := np.einsum("no,nos->ns", shares, signals))[:, None]
        slope = weights @ (mean - right) + (strengths - expected) / _SPREAD**2
        flat = centred.reshape(-1, len(strengths))
        curvature = (flat.T * (shares * weights[:, None]).ravel()) @ flat + np.diag(_SPREAD**-2)
        free = (strengths > 0) | (slope < 0)
        step = np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
        strengths[free] -= step / max(1, np.abs(2 * step / _SPREAD[free]).max(initial=0))
        strengths = strengths.clip(0)
        if np.abs(step).max(initial=0) < 1e-4:
            break
    return strengths
