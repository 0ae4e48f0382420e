"""Cases as packed rows: which tokens there are, and the blocks in which they attend."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
import torch
from torch import Tensor

from yeanay.backends.encoder.layout import T5_REACH, Ints, QuestionLayout, t5_bucket
from yeanay.train.layers import Block

_BLOCK_ROWS = 96  # questions share a block up to this size: fewer calls, but more masked work


def joined(layouts: Sequence[QuestionLayout]) -> QuestionLayout:
    """The rows of several layouts, one after another."""
    return QuestionLayout(*map(np.concatenate, zip(*map(astuple, layouts), strict=True)))


class Blocks:
    """Builds one pass's blocks, in the order of its rows."""

    def __init__(self, relative_bias: Tensor | None, window: int, device: torch.device) -> None:
        self.blocks: list[Block] = []
        self._window, self._device = window, device
        buckets = t5_bucket(np.arange(-T5_REACH, T5_REACH + 1))
        self._by_offset = None if relative_bias is None else relative_bias[buckets].T.contiguous()

    def add_state(self, length: int) -> range:
        """Add a state's windows; return their numbers."""
        first = len(self.blocks)
        for start in range(0, length, self._window):
            position = np.arange(min(self._window, length - start))
            self.blocks.append(Block((), self._bias(position, position)))
        return range(first, len(self.blocks))

    def add_questions(self, layouts: Sequence[QuestionLayout], windows: Sequence[int] = ()) -> None:
        """Add questions that read the state in `windows`, as in the top layers, or else only themselves."""
        groups: list[list[QuestionLayout]] = []
        for layout in layouts:
            if not groups or sum(len(other.token) for other in [*groups[-1], layout]) > _BLOCK_ROWS:
                groups.append([])
            groups[-1].append(layout)
        length = sum(self.blocks[window].bias.shape[2] for window in windows)
        for group in groups:
            position = np.concatenate([layout.position for layout in group])
            rows = [np.arange(len(layout.token)) for layout in group]
            masks = [layout.may_read(own, own, bool(windows)) for layout, own in zip(group, rows, strict=True)]
            bias = self._bias(position, np.concatenate([np.arange(-length, 0), position]))
            hidden = ~torch.block_diag(*map(torch.from_numpy, masks)).to(self._device)
            bias[..., length:].masked_fill_(hidden, -torch.inf)
            self.blocks.append(Block(windows, bias))

    def _bias(self, readers: Ints, read: Ints) -> Tensor:
        if self._by_offset is None:
            return torch.zeros(1, 1, len(readers), len(read), device=self._device)
        offset = torch.from_numpy((read - readers[:, None]).clip(-T5_REACH, T5_REACH) + T5_REACH).to(self._device)
        return self._by_offset.gather(1, offset.view(1, -1).expand(len(self._by_offset), -1)).view(1, -1, *offset.shape)
