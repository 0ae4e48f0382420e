"""The keys and values of a state that is read over several passes, kept for its questions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from yeanay.probability import Floats

LONG_STATE = 384
_FAR_READERS = 256  # rows that read the far part at a time: more gain no speed
_FAR_SCORES = 3 * 2**20  # readers × far keys, which bounds the memory


class KVCache:
    """A short state is all *near*: each question copies it in with its own rows.

    Of a long state only the end is near, as far back as a position bias can `reach`. The rest is *far*, and all
    questions read it in one product. It ends in a *sink* key, which stands for everything near (see `attention.py`).
    """

    def __init__(self, names: Sequence[str], length: int, heads: int, width: int, reach: int) -> None:
        near_rows = length if length <= LONG_STATE else reach
        self.near_rows, self._far_rows = [near_rows], length - near_rows
        self._near = {name: np.empty((near_rows, width), np.float32) for name in names}
        self._far = {name: np.zeros((1, heads, self._far_rows + 1, width // heads + 1), np.float32) for name in names}
        for far in self._far.values():
            far[0, :, -1, -1] = 1

    def add(self, start: int, outputs: Sequence[Floats]) -> None:
        """Keep the rows of the state from `start` on, one array for each name."""
        for near, far, rows in zip(self._near.values(), self._far.values(), outputs, strict=True):
            far_rows, near_rows = np.split(rows, [max(0, self._far_rows - start)])
            by_head = far_rows.reshape(len(far_rows), far.shape[1], far.shape[3] - 1).swapaxes(0, 1)
            far[0, :, start : start + len(far_rows), :-1] = by_head
            near[max(0, start - self._far_rows) :][: len(near_rows)] = near_rows

    def feed(self, rows: int, kept_rows: int) -> dict[str, Any]:
        """The graph's inputs, for a pass with so many rows in the top layers and in the last one."""
        feed: dict[str, Any] = {"has_past": np.array(True), "has_far": np.array(self._far_rows > 0)}
        at_once = min(_FAR_READERS, _FAR_SCORES // (self._far_rows + 1))
        for name, count in (("far_readers", rows), ("far_kept_readers", kept_rows)):
            feed[name] = np.array_split(np.arange(count), -(-count // at_once))
        return feed | {f"near_{n}": t for n, t in self._near.items()} | {f"far_{n}": t for n, t in self._far.items()}
