"""A small softmax regression: logits are a weighted sum of a few signals, plus one offset an option."""

from typing import NamedTuple

import numpy as np

from yeanay.probability import Floats, softmax

_MOST_STEPS = 50
_CLOSE_ENOUGH = 1e-3  # what a further step would gain in log loss, over all the rows


class Blend(NamedTuple):
    """A strength for each signal, and an offset for each option."""

    strengths: Floats
    offsets: Floats

    def logits(self, signals: Floats) -> Floats:
        """Blend signals of the shape (signals, rows, options)."""
        return np.einsum("s,sro->ro", self.strengths, signals) + self.offsets


class Regression:
    """The most probable blend for some rows, where each of its numbers has a normal prior.

    `signals` has the shape (signals, rows, options), and `labels` holds probabilities by row and option.
    """

    def __init__(self, signals: Floats, labels: Floats, expected: Blend, spread: Blend) -> None:
        self._signals, self._labels = signals, labels
        self._expected, self._precision = np.concatenate(expected), np.concatenate(spread) ** -2.0
        numbers = self._expected
        cost = self._visit(numbers)
        for _ in range(_MOST_STEPS):  # Newton's method, with each step halved until it helps
            slope = self._slopes().sum(0) + self._precision * (numbers - self._expected)
            step = np.linalg.solve(self._curvature(), slope)
            if step @ slope < _CLOSE_ENOUGH:
                break
            while (new_cost := self._visit(numbers - step)) > cost:
                step /= 2
            numbers, cost = numbers - step, new_cost

    def covariance(self) -> Floats:
        """How unsure the strengths and then the offsets are, by Laplace's approximation."""
        return np.linalg.inv(self._curvature())

    def own_pulls(self) -> Floats:
        """How far each row has moved its own logits, by way of the blend. One Newton step estimates it."""
        steps = self._slopes() @ self.covariance()
        strengths, offsets = np.hsplit(steps, [len(self._signals)])
        return -np.einsum("rs,sro->ro", strengths, self._signals) - offsets

    def _visit(self, numbers: Floats) -> float:
        """Make these numbers the blend, and give their cost."""
        self.blend = Blend(*np.split(numbers, [len(self._signals)]))
        self.shares = softmax(self.blend.logits(self._signals))
        self.log_loss = -float(np.einsum("ro,ro->", self._labels, np.log(self.shares + 1e-300)))
        return self.log_loss + float(self._precision @ (numbers - self._expected) ** 2) / 2

    def _slopes(self) -> Floats:
        errors = self.shares - self._labels
        return np.hstack([np.einsum("sro,ro->rs", self._signals, errors), errors])

    def _curvature(self) -> Floats:
        centred = self._signals - np.einsum("sro,ro->sr", self._signals, self.shares)[:, :, None]
        weighted = centred * self.shares
        among_signals, across = np.einsum("sro,tro->st", weighted, centred), weighted.sum(1)
        among_options = np.diag(self.shares.sum(0)) - self.shares.T @ self.shares
        return np.block([[among_signals, across], [across.T, among_options]]) + np.diag(self._precision)


def prior(options: int) -> tuple[Blend, Blend]:
    """What to expect of a blend of the zero-shot logits, the vectors' ridge and the words' ridge, and its spread."""
    margin = 1.35 * options**0.3  # more rivals need a wider one
    expected = Blend(np.array([1, margin, 0.7 * margin]), np.zeros(options))
    return expected, Blend(np.array([0.5, 0.45 * margin, 0.45 * margin]), np.full(options, 0.5))
