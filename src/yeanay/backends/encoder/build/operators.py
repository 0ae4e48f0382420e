"""A small writer of ONNX graphs, and the per-row int8 matrix product."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from yeanay.backends.encoder.runtime.session import IS_OLD_RUNTIME

FLOAT, INT, BOOL = TensorProto.FLOAT, TensorProto.INT64, TensorProto.BOOL
_OPSETS = [helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1)]
# Activations are unsigned, which takes the fast kernels on every processor. These are the bytes that stand for zero.
CENTRED = 128
SKEWED = 40  # after a GELU little lies below zero, so the rest gets nearly twice the steps


class Writer:
    """Collects nodes. Tensors are known by name; an array or a list among a node's inputs becomes a constant."""

    def __init__(self) -> None:
        self._numbers = itertools.count()
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []

    def name(self) -> str:
        """A new tensor name."""
        return f"t{next(self._numbers)}"

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node with one output."""
        return self.ops(kind, [True], *inputs, **attributes)[0]

    def ops(self, kind: str, wanted: Sequence[bool], *inputs: Any, **attributes: Any) -> list[str]:
        """Add a node, and return those of its outputs that are wanted."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [self.name() if want else "" for want in wanted]
        self._nodes.append(helper.make_node(kind, names, outputs, name=outputs[0], **attributes))
        return [output for output in outputs if output]

    def _constant(self, value: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), self.name()))
        return self._constants[-1].name

    def input(self, name: str, kind: int, sequence: bool = False, rank: int | None = None) -> str:
        """Declare an input: a tensor, or a list of tensors."""
        describe = helper.make_tensor_sequence_value_info if sequence else helper.make_tensor_value_info
        self._inputs.append(describe(name, kind, [None] * rank if rank else None))
        return name

    def output(self, name: str, tensor: str) -> None:
        """Publish a float tensor by renaming it."""
        for node in self._nodes:
            _rename(node, tensor, name)
        self._outputs.append(helper.make_tensor_value_info(name, FLOAT, None))

    @contextmanager
    def _nested(self) -> Iterator[list[onnx.NodeProto]]:
        outer, self._nodes = self._nodes, []
        yield self._nodes
        self._nodes = outer

    def either(self, condition: str, then: Callable[[], str], otherwise: Callable[[], str]) -> str:
        """Run one of two branches."""
        branches = {}
        for key, write in (("then_branch", then), ("else_branch", otherwise)):
            with self._nested() as nodes:
                result = helper.make_tensor_value_info(write(), FLOAT, None)
            branches[key] = helper.make_graph(nodes, self.name(), [], [result])
        return self.op("If", condition, **branches)

    def append_each(self, count: str, first: str, write: Callable[[str], str]) -> str:
        """Concatenate `first` and `write(step)` for `count` steps."""
        step, go_on, so_far = self.name(), self.name(), self.name()
        with self._nested() as nodes:
            results = self.op("Identity", go_on), self.op("SequenceInsert", so_far, write(step))
        tensor, sequence = helper.make_tensor_value_info, helper.make_tensor_sequence_value_info
        inputs = [tensor(step, INT, []), tensor(go_on, BOOL, []), sequence(so_far, FLOAT, None)]
        outputs = [tensor(results[0], BOOL, []), sequence(results[1], FLOAT, None)]
        body = helper.make_graph(nodes, self.name(), inputs, outputs)
        parts = self.op("Loop", count, "", self.op("SequenceConstruct", first), body=body)
        return self.op("ConcatFromSequence", parts, axis=0)

    def zero_points(self, rows: str, zero: int = CENTRED) -> str:
        """What `quantised` needs for any tensor with as many rows."""
        return self.op("Expand", np.uint8(zero), self.op("Concat", self.op("Shape", rows, end=1), [1], axis=0))

    def quantised(self, rows: str, width: int, zero_points: str, zero: int = CENTRED) -> tuple[str, str]:
        """Rows in eight bits, and each row's scale.

        Every row has its own scale and integer sums are exact, so no row's result depends on any other row.
        """
        above = self.op("Mul", self.op("ReduceMax", rows, [1]), np.float32(1 / (255 - zero)))
        scale = self.op("Max", above, self.op("Mul", self.op("ReduceMin", rows, [1]), np.float32(-1 / zero)))
        if IS_OLD_RUNTIME:
            per_row = self.op("Reshape", scale, [-1]), self.op("Reshape", zero_points, [-1])
            return self.op("QuantizeLinear", rows, *per_row, axis=0, domain="com.microsoft"), scale
        return self.op("QuantizeLinear", rows, scale, zero_points, axis=1, block_size=width), scale

    def int8_product(self, small: str, matrix: Any, scales: Any, zero: int = CENTRED) -> str:
        """Quantised rows times an int8 matrix with its columns' scales. The rows' scales are left to the caller."""
        inputs = small, matrix, np.float32(1), scales, np.uint8(zero)
        return self.op("MatMulIntegerToFloat", *inputs, domain="com.microsoft")

    def int8_linear(self, rows: str, width: int, matrix: Any, scales: Any) -> str:
        """One whole product."""
        small, scale = self.quantised(rows, width, self.zero_points(rows))
        return self.op("Mul", self.int8_product(small, matrix, scales), scale)

    def model(self) -> onnx.ModelProto:
        """The finished model."""
        graph = helper.make_graph(self._nodes, "yeanay", self._inputs, self._outputs, self._constants)
        return helper.make_model(graph, opset_imports=_OPSETS, ir_version=11)


def _rename(node: onnx.NodeProto, old: str, new: str) -> None:
    for names in (node.input, node.output):
        if old in names:
            names[:] = [new if name == old else name for name in names]
    for attribute in node.attribute:
        for inner in attribute.g.node:
            _rename(inner, old, new)
