"""Attention as small dense blocks. A block's shape depends on its own question and state alone."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from yeanay.backends.encoder.layout import OPTION, QUESTION, READOUT, T5_REACH, Ints, QuestionLayout, t5_bucket
from yeanay.probability import Floats

_WHOLE_QUESTION_ROWS = 128  # up to here one dense block is quickest
_TILE_ROWS = 64
_GROUP_KEYS = 1_024  # keeps a group's gathered keys and values in the processor's cache
_MASKED = -1e9
_NO_ROWS = np.zeros(0, np.int64)


class Block(NamedTuple):
    """Rows of a question that read the same keys. The bias is (heads, readers, nearest state tokens + keys)."""

    readers: Ints
    keys: Ints
    bias: Floats


class Biases:
    """Position biases and masks. BERT has no such bias, which is a table of zeros with one head."""

    def __init__(self, relative_bias: Floats | None, window: int) -> None:
        self.reach = 0 if relative_bias is None else T5_REACH
        offsets = np.arange(-self.reach, self.reach + 1)
        table = np.zeros((1, 1), np.float32) if relative_bias is None else relative_bias[t5_bucket(offsets)].T
        # Softmax ignores a shift. With this one, all state tokens out of reach have a bias of zero.
        table = table - table[:, :1]
        self._table = np.pad(table, ((0, 0), (0, 1)), constant_values=_MASKED)
        places = np.arange(window)
        self._window = self._table.take(self._column(places - places[:, None]), 1)

    def _column(self, offset: Ints) -> Ints:
        return np.minimum(np.maximum(offset, -self.reach), self.reach) + self.reach

    def window(self, length: int) -> Floats:
        """The bias of a state window."""
        return self._window[:, :length, :length]

    def blocks(self, layout: QuestionLayout, top: bool) -> list[Block]:
        """A question's blocks in the lower or the top layers."""
        near = np.arange(-self.reach if top else 0, 0)
        blocks = []
        for readers, keys in _tiles(layout, top):
            column = self._column(np.concatenate([near, layout.position[keys]]) - layout.position[readers, None])
            column[:, len(near) :][~layout.may_read(readers, keys, top)] = self._table.shape[1] - 1
            blocks.append(Block(readers, keys, self._table.take(column, 1)))
        return blocks


def _tiles(layout: QuestionLayout, top: bool) -> list[tuple[Ints, Ints]]:
    rows = np.arange(len(layout.token))
    if len(rows) <= _WHOLE_QUESTION_ROWS:
        return [(rows, rows)]
    tiles = []
    for role in (QUESTION, OPTION, READOUT):
        shared = (layout.role == QUESTION) | ((layout.role == READOUT) & (top and role != OPTION))
        members = rows[layout.role == role]
        size = _TILE_ROWS // 2 if role == READOUT else _TILE_ROWS
        for readers in np.array_split(members, -(-len(members) // size)) if len(members) else []:
            own = (layout.option >= layout.option[readers[0]]) & (layout.option <= layout.option[readers[-1]])
            tiles.append((readers, rows[shared | own]))
    return tiles


class Stage:
    """Gathers the blocks of the lower or the top layers into groups of one shape: the graph's inputs."""

    def __init__(self, name: str, biases: Biases) -> None:
        self._name, self._biases = name, biases
        self._windows: dict[int, list[int]] = defaultdict(list)
        self._blocks: dict[tuple[int, int, int], list[tuple[Ints, Ints, Floats]]] = defaultdict(list)

    def add_window(self, start: int, length: int) -> None:
        """Rows that read only each other."""
        self._windows[length].append(start)

    def add_question(self, start: int, blocks: list[Block], state_rows: Ints = _NO_ROWS) -> None:
        """A question whose rows begin at `start`, and read `state_rows` as well."""
        for readers, keys, bias in blocks:
            placed = readers + start, np.concatenate([state_rows, keys + start]), bias
            self._blocks[len(readers), len(keys), len(state_rows)].append(placed)

    def feed(self) -> dict[str, Any]:
        """The inputs of the graph's attention."""
        groups = []
        for length in sorted(self._windows, reverse=True):
            rows = np.array(self._windows[length])[:, None] + np.arange(length)
            groups.append((rows, rows, np.ascontiguousarray(self._biases.window(length))[None]))
        for (_, own, shared), blocks in self._blocks.items():
            step = max(1, _GROUP_KEYS // (own + shared))
            for start in range(0, len(blocks), step):
                readers, keys, biases = zip(*blocks[start : start + step], strict=True)
                alike = all(bias is biases[0] for bias in biases)
                groups.append((np.array(readers), np.array(keys), biases[0][None] if alike else np.array(biases)))
        (first, _, first_bias), *later = groups
        inputs = {
            "first": first,
            "first_bias": first_bias,
            "readers": [readers for readers, _, _ in later],
            "keys": [keys for _, keys, _ in later],
            "bias": [bias for _, _, bias in later],
            # Zeros on the left stand for the far state tokens; a negative pad crops the bias to a short state.
            "pads": [np.array([0, 0, 0, keys.shape[1] - bias.shape[3], 0, 0, 0, 0]) for _, keys, bias in later],
            "places": np.concatenate([readers.ravel() for readers, _, _ in groups]).argsort(),
        }
        return {f"{self._name}_{part}": value for part, value in inputs.items()}
