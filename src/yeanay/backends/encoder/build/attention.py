"""The graph's attention. Each block that `blocks.py` plans runs at its exact size, so no sum depends on a neighbour."""

import numpy as np

from yeanay.backends.encoder.build.operators import BOOL, FLOAT, INT, Writer
from yeanay.backends.encoder.checkpoint import Config

_PARTS = {"readers": (INT, 2), "keys": (INT, 2), "bias": (FLOAT, 4), "pads": (INT, 1)}  # type and rank


class AttentionWriter:
    """Declares the inputs that `Stage.feed` and `KVCache.feed` fill, and writes the steps that use them."""

    def __init__(self, graph: Writer, config: Config, width: int) -> None:
        self.graph, self.op = graph, graph.op
        self.heads, self.size = config.heads, width // config.heads
        self.scale = 1.0 if config.family == "t5" else self.size**-0.5
        for stage in ("lower", "top"):
            for part, (kind, rank) in _PARTS.items():
                graph.input(f"{stage}_{part}", kind, sequence=True, rank=rank)
            for part, kind, rank in (("first", INT, 2), ("first_bias", FLOAT, 4), ("places", INT, 1)):
                graph.input(f"{stage}_{part}", kind, rank=rank)
        for name, kind in (("has_past", BOOL), ("has_far", BOOL), ("kept", INT)):
            graph.input(name, kind)
        for name in ("far_readers", "far_kept_readers"):
            graph.input(name, INT, sequence=True)

    def lower(self, query: str, key: str, value: str) -> str:
        """Attention in a lower layer."""
        return self.op("Gather", self._blocks(query, key, value, "lower"), "lower_places")

    def top(self, query: str, key: str, value: str, layer: int, last: bool) -> str:
        """Attention in a top layer, over states of this pass or over a past one. The last gives only the kept rows."""
        near, far = (
            [self.graph.input(f"{at}_{part}{layer}", FLOAT) for part in ("key", "value")] for at in ("near", "far")
        )
        places = self.op("Gather", "top_places", "kept") if last else "top_places"

        def with_near(weighed: bool = False) -> str:
            keys, values = self.op("Concat", key, near[0], axis=0), self.op("Concat", value, near[1], axis=0)
            return self.op("Gather", self._blocks(query, keys, values, "top", weighed), places)

        def with_far() -> str:
            readers = self.op("Gather", query, "kept") if last else query
            return self._add_far(readers, with_near(weighed=True), far, "far_kept_readers" if last else "far_readers")

        return self.graph.either(
            "has_past",
            lambda: self.graph.either("has_far", with_far, with_near),
            lambda: self.op("Gather", self._blocks(query, key, value, "top"), places),
        )

    def _blocks(self, query: str, key: str, value: str, stage: str, weighed: bool = False) -> str:
        """Rows in the order of their groups. If `weighed`, (rows, heads, size + 1), ending in the scores' log-sum-exp."""
        settings = {"q_num_heads": self.heads, "kv_num_heads": self.heads, "scale": self.scale}
        if weighed:  # changes nothing, but tells the loader the rank that it needs for the scores
            query, key, value = (self.op("Reshape", rows, [-1, self.heads * self.size]) for rows in (query, key, value))

        def group(readers: str, keys: str, bias: str) -> str:
            picked = self.op("Gather", query, readers), self.op("Gather", key, keys), self.op("Gather", value, keys)
            if not weighed:
                return self.op("Reshape", self.op("Attention", *picked, bias, **settings), [-1, self.heads * self.size])
            wanted = [True, False, False, True]
            mixed, scores = self.graph.ops("Attention", wanted, *picked, bias, qk_matmul_output_mode=2, **settings)
            # The largest score less its log-softmax: unlike ReduceLogSumExp, this sums each row in one fixed order.
            top, share = (self.op("ReduceMax", t, [3]) for t in (scores, self.op("LogSoftmax", scores)))
            weight = self.op("Transpose", self.op("Sub", top, share), perm=[0, 2, 1, 3])
            parts = (
                self.op("Reshape", mixed, [-1, self.heads, self.size]),
                self.op("Reshape", weight, [-1, self.heads, 1]),
            )
            return self.op("Concat", *parts, axis=2)

        def later_group(step: str) -> str:
            readers, keys, bias, pads = (self.op("SequenceAt", f"{stage}_{part}", step) for part in _PARTS)
            return group(readers, keys, self.op("Pad", bias, pads))

        # The first group is always state windows. Outside the loop, their large bias is never copied.
        first = group(f"{stage}_first", f"{stage}_first", f"{stage}_first_bias")
        return self.graph.append_each(self.op("SequenceLength", f"{stage}_readers"), first, later_group)

    def _add_far(self, query: str, weighed: str, far: list[str], chunks: str) -> str:
        """Complete the softmax over the far keys.

        Each query gains its log-sum-exp so far as one more number, which only the sink key reads. The sink then gets
        just the share of attention that the near keys should have, and its value, a lone 1, reports that share.
        """
        near, weight = self.graph.ops("Split", [True, True], weighed, [self.size, 1], axis=2)
        by_head = self.op("Reshape", query, [-1, self.heads, self.size])
        longer = self.op("Concat", by_head, self.op("Div", weight, np.float32(self.scale)), axis=2)

        def chunk(step: str) -> str:
            readers = self.op("Gather", longer, self.op("SequenceAt", chunks, step))
            heads_first = self.op("Unsqueeze", self.op("Transpose", readers, perm=[1, 0, 2]), [0])
            mixed = self.op("Attention", heads_first, *far, scale=self.scale)
            return self.op("Transpose", self.op("Squeeze", mixed, [0]), perm=[1, 0, 2])

        nothing = self.op("Slice", longer, [0], [0], [0])
        mixed = self.graph.append_each(self.op("SequenceLength", chunks), nothing, chunk)
        from_far, share = self.graph.ops("Split", [True, True], mixed, [self.size, 1], axis=2)
        return self.op("Reshape", self.op("Add", from_far, self.op("Mul", near, share)), [-1, self.heads * self.size])
