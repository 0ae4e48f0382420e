"""Kernel ridge regression, with each example's prediction from a fit that leaves it out, in closed form."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from yeanay.probability import Floats
from yeanay.profile.features import REFERENCE, Features, Kernel

CENTRES = 2_500  # states are compared with no more examples than these, so that answers stay quick
_BLOCK = 512  # rows worked on at once


class ExactRidge:
    """Every example is a centre. The inverse of the kernel matrix is carried over from an `earlier` fit."""

    def __init__(
        self, kernel: Kernel, keys: list[str], examples: Sequence[Features], earlier: "ExactRidge | None" = None
    ) -> None:
        self._reference = keys[:REFERENCE]
        self._keys: list[str] = []  # in the order of the inverse's rows
        self._inverse = np.zeros((0, 0))
        if earlier and earlier._reference == self._reference:
            self._keys, self._inverse = earlier._keys, earlier._inverse
        rows = {key: row for row, key in enumerate(keys)}
        self._drop(np.array([key not in rows for key in self._keys], bool))
        self._keys = self._keys + sorted(rows.keys() - set(self._keys))
        self._order = np.array([rows[key] for key in self._keys])
        while (known := len(self._inverse)) < len(keys):
            new = self._order[known : known + _BLOCK]
            likeness = kernel.likeness([examples[row] for row in new])
            self._extend(likeness[:, self._order[:known]], likeness[:, new] + kernel.ridge * np.eye(len(new)))

    @property
    def size(self) -> int:
        """About how many bytes it takes."""
        return self._inverse.nbytes + 1_000

    def solve(self, targets: Floats) -> tuple[Floats, Floats]:
        """The centres' weights, and each example's prediction from all the others."""
        weights, diagonal = np.empty_like(targets), np.empty(len(targets))
        weights[self._order], diagonal[self._order] = self._inverse @ targets[self._order], self._inverse.diagonal()
        return weights, targets - weights / diagonal[:, None]

    def _extend(self, to_known: Floats, among_new: Floats) -> None:
        """Add rows and columns, by the formula for the inverse of a block matrix."""
        known, size = len(self._inverse), len(self._inverse) + len(among_new)
        explained = to_known @ self._inverse
        factor = np.hstack([explained, -np.eye(len(among_new))])
        inverse = np.dot(factor.T, np.linalg.inv(among_new - explained @ to_known.T) @ factor, np.empty((size, size)))
        inverse[:known, :known] += self._inverse
        self._inverse = inverse

    def _drop(self, gone: NDArray[np.bool_]) -> None:
        """The reverse of `_extend`."""
        if gone.any():
            between, among_gone = self._inverse[gone][:, ~gone], self._inverse[gone][:, gone]
            self._inverse = self._inverse[~gone].compress(~gone, 1) - between.T @ np.linalg.solve(among_gone, between)
            self._keys = [key for key, is_gone in zip(self._keys, gone, strict=True) if not is_gone]


class LargeRidge:
    """Every example is fitted, but only the first are centres (Nyström's method), so time grows in step with them."""

    def __init__(self, kernel: Kernel, examples: Sequence[Features]) -> None:
        blocks = [examples[start : start + _BLOCK] for start in range(0, len(examples), _BLOCK)]
        self._blocks = [kernel.likeness(block).astype(np.float32) for block in blocks]
        centres = self._blocks[0].shape[1]
        system = kernel.ridge * kernel.likeness(examples[:centres]) + 1e-6 * np.eye(centres)
        for block in self._blocks:
            exact = block.astype(float)
            system += exact.T @ exact
        self._inverse = np.linalg.inv(system)
        self._leverage = np.concatenate([(block @ self._inverse * block).sum(1) for block in self._blocks])

    def solve(self, targets: Floats) -> tuple[Floats, Floats]:
        """The centres' weights, and each example's prediction from all the others."""
        parts = np.split(targets, range(_BLOCK, len(targets), _BLOCK))
        weights = self._inverse @ sum(block.T @ part for block, part in zip(self._blocks, parts, strict=True))
        fitted = np.concatenate([block @ weights for block in self._blocks])
        return weights, targets - (targets - fitted) / (1 - self._leverage[:, None])


Ridge = ExactRidge | LargeRidge
