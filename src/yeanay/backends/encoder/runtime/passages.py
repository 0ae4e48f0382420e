"""Reading the passages of a long state, and keeping them, so that a later question costs only its own rows."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from yeanay.backends.encoder.layout import Ints
from yeanay.backends.encoder.runtime.network import Runtime, Segment
from yeanay.probability import Floats

_CACHE_BYTES = 384 * 2**20  # holds a state of the greatest length for `default`


class KeptPassage(NamedTuple):
    """A passage's keys and values, in eight bits. Every question reads these, so the cache changes no answer."""

    rows: NDArray[np.int8]  # (keys and values of each top layer, tokens, heads, size)
    scales: Floats
    window_sums: list[Floats]

    @classmethod
    def of(cls, rows: Floats, window_sums: list[Floats]) -> "KeptPassage":
        """Round each head's row to its own scale."""
        scales = np.maximum(np.abs(rows).max(-1, keepdims=True), 1e-30) / 127
        return cls(np.rint(rows / scales).astype(np.int8), scales, window_sums)


class PassageCache:
    """The passages that were read last, by their tokens."""

    def __init__(self) -> None:
        self._kept: LRUCache[bytes, KeptPassage] = LRUCache(
            _CACHE_BYTES, lambda kept: kept.rows.nbytes + kept.scales.nbytes
        )
        self._lock = threading.Lock()

    def read(self, passages: Sequence[Ints], runtime: Runtime) -> list[KeptPassage]:
        """Each passage as questions read it. Those that are not kept go through the network together."""
        keys = [tokens.tobytes() for tokens in passages]
        with self._lock:
            found = {key: self._kept[key] for key in keys if key in self._kept}
        new = {key: Segment(tokens, ()) for key, tokens in zip(keys, passages, strict=True) if key not in found}
        if new:
            outputs, start = runtime.run(list(new.values()), also=runtime.past_names), 0
            for key, segment in new.items():
                end = start + len(segment.tokens)
                rows = np.array([output[start:end] for output in outputs])
                by_head = rows.reshape(len(outputs), end - start, runtime.config.heads, -1)
                found[key], start = KeptPassage.of(by_head, segment.window_sums), end
            with self._lock:
                self._kept.update({key: found[key] for key in new})
        return [found[key] for key in keys]


class NearPassages:
    """Kept passages as a pass takes them: one for each of its segments."""

    def __init__(self, passages: Sequence[KeptPassage], names: Sequence[str]) -> None:
        self.near_rows = [passage.rows.shape[1] for passage in passages]
        _, _, heads, size = passages[0].rows.shape
        rows, start = np.empty((len(names), sum(self.near_rows), heads, size), np.float32), 0
        for passage, length in zip(passages, self.near_rows, strict=True):
            np.multiply(passage.rows, passage.scales, out=rows[:, start : start + length])
            start += length
        self._near = {f"near_{name}": near.reshape(-1, heads * size) for name, near in zip(names, rows, strict=True)}

    def feed(self, rows: int, kept_rows: int) -> dict[str, Any]:
        """The graph's inputs."""
        return {"has_past": np.array(True)} | self._near
