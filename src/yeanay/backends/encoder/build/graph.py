"""The network as one ONNX graph, in int8 or float32, for the T5 and BERT families.

Rows stay packed for every matrix product, so that each weight is read once a pass.
"""

import numpy as np
import onnx

from yeanay.backends.encoder.build.attention import AttentionWriter
from yeanay.backends.encoder.build.operators import BOOL, CENTRED, FLOAT, INT, SKEWED, Writer
from yeanay.backends.encoder.checkpoint import Config, Weights
from yeanay.backends.encoder.quantise import to_int8


def build_graph(weights: Weights, config: Config, int8: bool, report_peaks: bool = False) -> onnx.ModelProto:
    """Write the graph. With `report_peaks`, each product's largest inputs are outputs too, under its weight's name."""
    return _Network(weights, config, int8, report_peaks).write()


class _Network(Writer):
    def __init__(self, weights: Weights, config: Config, int8: bool, report_peaks: bool) -> None:
        super().__init__()
        self.weights, self.config, self.int8, self.report_peaks = weights, config, int8, report_peaks
        self.width = weights["role"].shape[1]
        self.t5 = config.family == "t5"
        self.attention = AttentionWriter(self, config, self.width)
        self.zeros: dict[int, str] = {}  # the zero points for the present count of rows
        self.published: dict[str, str] = {}

    def write(self) -> onnx.ModelProto:
        first_top = self.config.layers - self.config.fused_layers

        rows = self.input("embedded", FLOAT)
        rows = self.specialise(rows if self.t5 else self.norm(rows, "embedding_norm"))
        self.count_rows(rows)
        for layer in range(first_top):
            rows = self.layer(rows, layer, "lower")
        self.published["lower"] = rows
        rows = self.op("Gather", self.op("Concat", rows, self.input("cached", FLOAT), axis=0), self.input("order", INT))
        self.count_rows(rows)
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
            step = self.int8_linear(rows, self.width, change, scales) if self.int8 else self.op("MatMul", rows, change)
            return self.op("Add", rows, self.op("Add", step, bias))

        return self.either(self.input("has_map", BOOL), mapped, lambda: self.op("Identity", rows))

    def layer(self, rows: str, layer: int, stage: str) -> str:
        at = f"layers.{layer}."
        query, key, value = self.products(self.norm(rows, at + "norm1") if self.t5 else rows, at + "qkv", 3)
        last = layer == self.config.layers - 1
        if stage == "top":
            self.published |= {f"key{layer}": key, f"value{layer}": value}
            mixed = self.attention.top(query, key, value, layer, last)
        else:
            mixed = self.attention.lower(query, key, value)
        if last:  # nothing reads a question's own line after this
            rows = self.op("Gather", rows, "kept")
            self.count_rows(rows)
        rows = self.op("Add", rows, *self.products(mixed, at + "out"))
        if self.t5:
            return self.op("Add", rows, self.gated_feed_forward(self.norm(rows, at + "norm2"), at))
        rows = self.norm(rows, at + "norm1")
        active = self.op("Gelu", *self.products(rows, at + "up"))
        return self.norm(self.op("Add", rows, *self.products(active, at + "down")), at + "norm2")

    def gated_feed_forward(self, rows: str, at: str) -> str:
        (gate, content), scale = self.unscaled_products(rows, at + "up", 2)
        active = self.op("Mul", self.op("Gelu", self.scaled(gate, scale), approximate="tanh"), content)
        # The rest is linear in the content, so its rows' scales can wait for the narrow result.
        [result], last_scale = self.unscaled_products(active, at + "down", 1)
        return self.scaled(result, scale and self.op("Mul", scale, last_scale))

    def products(self, rows: str, name: str, parts: int = 1) -> list[str]:
        """Rows times a weight matrix, plus its bias; one product for each part of a fused matrix."""
        results, scale = self.unscaled_products(rows, name, parts)
        results = [self.scaled(result, scale) for result in results]
        if self.t5:
            return results
        biases = np.split(self.weights[name + "_bias"], parts)
        return [self.op("Add", result, b) if b.any() else result for result, b in zip(results, biases, strict=True)]

    def unscaled_products(self, rows: str, name: str, parts: int) -> tuple[list[str], str]:
        """The products, and the scales that their rows still need (none in float32)."""
        if self.report_peaks:
            self.published[name] = self.op("ReduceMax", self.op("Abs", rows), [0], keepdims=0)
        if name + "_input_scale" in self.weights:
            rows = self.op("Mul", rows, self.weights[name + "_input_scale"])
        matrices = np.split(self.weights[name], parts)
        if not self.int8:
            return [self.op("MatMul", rows, matrix.T) for matrix in matrices], ""
        zero = SKEWED if name.endswith("down") and not self.t5 else CENTRED
        small, scale = self.quantised(rows, matrices[0].shape[1], self.zeros[zero], zero)
        return [self.int8_product(small, *to_int8(matrix), zero) for matrix in matrices], scale

    def count_rows(self, rows: str) -> None:
        self.zeros = {zero: self.zero_points(rows, zero) for zero in (CENTRED, SKEWED)}

    def scaled(self, rows: str, scale: str) -> str:
        return self.op("Mul", rows, scale) if scale else rows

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
