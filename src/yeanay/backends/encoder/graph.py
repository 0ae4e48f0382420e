"""The network as one ONNX graph, in int8 or float32, for the T5 and BERT families.

Rows stay packed for every matrix product. Attention runs over the blocks that `blocks.py` plans, each at its exact
size, so nothing is padded and no sum depends on a neighbour.
"""

from __future__ import annotations

import numpy as np
import onnx

from yeanay.backends.encoder.checkpoint import Config, Weights
from yeanay.backends.encoder.operators import BOOL, FLOAT, INT, Writer
from yeanay.backends.encoder.quantise import to_int8


def build_graph(weights: Weights, config: Config, int8: bool, report_peaks: bool = False) -> onnx.ModelProto:
    """Write the graph. With `report_peaks`, each product's largest inputs are outputs too, under its weight's name."""
    return _Network(weights, config, int8, report_peaks).write()


def build_probe() -> onnx.ModelProto:
    """A product of ones, in the largest integers that the network can meet."""
    writer = Writer()
    writer.output(
        "sums", *writer.int8_products(writer.input("rows", FLOAT), 64, [to_int8(np.ones((64, 64), np.float32))])
    )
    return writer.model()


class _Network(Writer):
    def __init__(self, weights: Weights, config: Config, int8: bool, report_peaks: bool) -> None:
        super().__init__()
        self.weights, self.config, self.int8, self.report_peaks = weights, config, int8, report_peaks
        self.width = weights["role"].shape[1]
        self.t5 = config.family == "t5"
        self.published: dict[str, str] = {}

    def write(self) -> onnx.ModelProto:
        for stage in ("lower", "top"):
            for part, kind in (("readers", INT), ("keys", INT), ("bias", FLOAT), ("pads", INT)):
                self.input(f"{stage}_{part}", kind, sequence=True)
            self.input(f"{stage}_first", INT)
            self.input(f"{stage}_first_bias", FLOAT)
            self.input(f"{stage}_places", INT)
        self.input("has_past", BOOL)
        self.input("kept", INT)
        first_top = self.config.layers - self.config.fused_layers

        rows = self.input("embedded", FLOAT)
        rows = self.specialise(rows if self.t5 else self.norm(rows, "embedding_norm"))
        for layer in range(first_top):
            rows = self.layer(rows, layer, "lower")
        self.published["lower"] = rows
        rows = self.op("Gather", self.op("Concat", rows, self.input("cached", FLOAT), axis=0), self.input("order", INT))
        for layer in range(first_top, self.config.layers):
            rows = self.layer(rows, layer, "top")
        self.published["hidden"] = rows = self.norm(rows, "final_norm") if self.t5 else rows
        self.published["scored"] = self.head(self.op("Gather", rows, self.input("readouts", INT)))
        for name, tensor in self.published.items():
            self.output(name, tensor)
        return self.model()

    def specialise(self, rows: str) -> str:
        """x + (W − I)x + b, with the map as an input: a swap copies nothing, and the identity is exact."""
        change = self.input("map", onnx.TensorProto.INT8 if self.int8 else FLOAT)
        scales, bias = self.input("map_scales", FLOAT), self.input("map_bias", FLOAT)

        def mapped() -> str:
            if self.int8:
                [step] = self.int8_products(rows, self.width, [(change, scales)])
            else:
                step = self.op("MatMul", rows, change)
            return self.op("Add", rows, self.op("Add", step, bias))

        return self.either(self.input("has_map", BOOL), mapped, lambda: self.op("Identity", rows))

    def layer(self, rows: str, layer: int, stage: str) -> str:
        at = f"layers.{layer}."
        query, key, value = self.products(self.norm(rows, at + "norm1") if self.t5 else rows, at + "qkv", 3)
        if stage == "top":
            # A state that is read over several passes hands its keys and values on to its questions.
            self.published |= {f"key{layer}": key, f"value{layer}": value}
            past = self.input(f"past_key{layer}", FLOAT), self.input(f"past_value{layer}", FLOAT)
            mixed = self.either(
                "has_past",
                lambda: self.attend(
                    query, self.op("Concat", key, past[0], axis=0), self.op("Concat", value, past[1], axis=0), stage
                ),
                lambda: self.attend(query, key, value, stage),
            )
        else:
            mixed = self.attend(query, key, value, stage)
        places = f"{stage}_places"
        if layer == self.config.layers - 1:  # nothing reads a question's own line after this
            rows, places = self.op("Gather", rows, "kept"), self.op("Gather", places, "kept")
        rows = self.op("Add", rows, *self.products(self.op("Gather", mixed, places), at + "out"))
        if self.t5:
            gate, content = self.products(self.norm(rows, at + "norm2"), at + "up", 2)
            active = self.op("Mul", self.op("Gelu", gate, approximate="tanh"), content)
            return self.op("Add", rows, *self.products(active, at + "down"))
        rows = self.norm(rows, at + "norm1")
        active = self.op("Gelu", *self.products(rows, at + "up"))
        return self.norm(self.op("Add", rows, *self.products(active, at + "down")), at + "norm2")

    def attend(self, query: str, key: str, value: str, stage: str) -> str:
        heads = self.config.heads
        scale = 1.0 if self.t5 else (self.width / heads) ** -0.5

        def group(readers: str, keys: str, bias: str) -> str:
            picked = self.op("Gather", query, readers), self.op("Gather", key, keys), self.op("Gather", value, keys)
            mixed = self.op("Attention", *picked, bias, q_num_heads=heads, kv_num_heads=heads, scale=scale)
            return self.op("Reshape", mixed, [-1, self.width])

        def later_group(step: str) -> str:
            parts = ("readers", "keys", "bias", "pads")
            readers, keys, bias, pads = (self.op("SequenceAt", f"{stage}_{part}", step) for part in parts)
            return group(readers, keys, self.op("Pad", bias, pads))

        # The first group is always state windows. Outside the loop, their large bias is never copied.
        first = group(f"{stage}_first", f"{stage}_first", f"{stage}_first_bias")
        return self.append_each(self.op("SequenceLength", f"{stage}_readers"), first, later_group)

    def products(self, rows: str, name: str, parts: int = 1) -> list[str]:
        """Rows times a weight matrix, plus its bias; one product for each part of a fused matrix."""
        if self.report_peaks:
            self.published[name] = self.op("ReduceMax", self.op("Abs", rows), [0], keepdims=0)
        if name + "_input_scale" in self.weights:
            rows = self.op("Mul", rows, self.weights[name + "_input_scale"])
        matrices = np.split(self.weights[name], parts)
        if self.int8:
            results = self.int8_products(rows, matrices[0].shape[1], [to_int8(matrix) for matrix in matrices])
        else:
            results = [self.op("MatMul", rows, matrix.T) for matrix in matrices]
        if self.t5:
            return results
        biases = np.split(self.weights[name + "_bias"], parts)
        return [self.op("Add", result, bias) for result, bias in zip(results, biases, strict=True)]

    def norm(self, rows: str, name: str) -> str:
        if self.t5:
            return self.op("RMSNormalization", rows, self.weights[name], epsilon=1e-6)
        return self.op("LayerNormalization", rows, self.weights[name], self.weights[name + "_bias"], epsilon=1e-12)

    def head(self, readouts: str) -> str:
        """Each readout's score, as terms that the caller sums in a fixed order."""
        normal = self.op("LayerNormalization", readouts, np.ones(self.width, np.float32), epsilon=1e-5)
        hidden = self.op(
            "Add", self.op("MatMul", normal, self.weights["head.hidden"].T), self.weights["head.hidden_bias"]
        )
        return self.op("Mul", self.op("Gelu", hidden), self.weights["head.out"])
