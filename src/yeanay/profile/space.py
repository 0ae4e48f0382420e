"""A question's examples as the kernels see them. This owes nothing to their labels, so all of its parts share one."""

import threading
from collections.abc import Mapping, Sequence

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from yeanay.probability import Floats
from yeanay.profile.features import Features, Kernel, VectorKernel, WordKernel
from yeanay.profile.ridge import CENTRES, ExactRidge, LargeRidge, Ridge

# The ridges of the latest fits take 64 MB at 2,000 examples, which is too much to keep for every question.
_RECENT: LRUCache[object, list[ExactRidge]] = LRUCache(256 * 2**20, lambda ridges: sum(r.size for r in ridges))
_LOCK = threading.Lock()


class Space:
    """Fits any targets to the examples, which come by `state_key` in sorted order, with their `near_copy_key`s.

    Near copies are one point, with the mean of their targets, so none of them can vouch for another.
    """

    def __init__(self, examples: Mapping[str, Features], copy_keys: Sequence[str], earlier: "Space | None") -> None:
        numbers: dict[str, int] = {}
        self.point_of = np.array([numbers.setdefault(key, len(numbers)) for key in copy_keys])
        firsts = self.first_copies(np.ones(len(examples), bool))
        self.centres = firsts[:CENTRES]  # the examples that states are compared with
        all_keys = list(examples)
        keys = [all_keys[row] for row in firsts]
        points = [examples[key] for key in keys]
        self._kernels: list[Kernel] = [VectorKernel(points[:CENTRES]), WordKernel(points[:CENTRES])]
        self._ticket = object()
        with _LOCK:
            kept = _RECENT.pop(earlier._ticket, None) if earlier else None
        before: Sequence[ExactRidge | None] = kept or [None, None]
        self._ridges: list[Ridge] = [
            ExactRidge(kernel, keys, points, ridge) if len(keys) <= CENTRES else LargeRidge(kernel, points)
            for kernel, ridge in zip(self._kernels, before, strict=True)
        ]

    def first_copies(self, among: NDArray[np.bool_]) -> NDArray[np.int64]:
        """The rows of these examples, with only the first of any near copies."""
        rows = np.flatnonzero(among)
        return rows[np.sort(np.unique(self.point_of[rows], return_index=True)[1])]

    def likeness(self, states: Sequence[Features]) -> Floats:
        """By kernel, state and centre."""
        return np.array([kernel.likeness(states) for kernel in self._kernels])

    def solve(self, targets: Floats) -> tuple[Floats, Floats]:
        """For each kernel, the centres' weights and the examples' held-out predictions, apart from the targets' mean."""
        copies = np.bincount(self.point_of)
        columns = np.zeros((len(copies), targets[0].size))
        np.add.at(columns, self.point_of, targets.reshape(len(targets), -1))
        columns /= copies[:, None]
        columns -= columns.mean(0)
        solved = [ridge.solve(np.column_stack([columns, np.ones(len(columns))])) for ridge in self._ridges]
        weights, held_out = (np.array(arrays) for arrays in zip(*solved, strict=True))
        # Without an example the mean is another, and the column of ones shows what that changes.
        held_out = held_out[..., :-1] + held_out[..., -1:] * columns / max(len(columns) - 1, 1)
        shape = len(solved), -1, *targets.shape[1:]
        return weights[..., :-1].reshape(shape).copy(), held_out[:, self.point_of].reshape(shape)

    def finish(self) -> None:
        """Give up what only fitting needs. The next fit can build on it, as long as there is room to keep it."""
        exact = [ridge for ridge in self._ridges if isinstance(ridge, ExactRidge)]
        self._ridges = []
        if exact:
            with _LOCK:
                _RECENT[self._ticket] = exact
