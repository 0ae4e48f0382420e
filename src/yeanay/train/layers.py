"""The encoder's layers in torch, as pure functions of packed rows (tokens, width) and one layer's tensors."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

Precision = Literal["float32", "bfloat16", "int8"]
Tensors = dict[str, Tensor]
MATRICES = ("qkv", "out", "up", "down")


class Block(NamedTuple):
    """A run of rows that attend together: to the rows of the blocks in `context`, then to their own."""

    context: Sequence[int]
    bias: Tensor  # (1, heads or 1, own rows, rows read), with -inf where a row may not read


def prepare(name: str, matrix: Tensor, precision: Precision) -> Tensors:
    """A frozen matrix (out, in), stored as its products want it."""
    if precision != "int8":
        return {name: matrix.T.to(getattr(torch, precision)).contiguous()}
    rounded, scale = _quantise(matrix)
    return {name: rounded.T.contiguous(), f"{name}.back": rounded, f"{name}.scale": scale[:, 0].clone()}


def _quantise(rows: Tensor) -> tuple[Tensor, Tensor]:
    scale = rows.abs().amax(1, keepdim=True).clamp_min(1e-30) / 127
    return (rows * scale.reciprocal()).round().to(torch.int8), scale


class _Int8Product(torch.autograd.Function):
    """Rows times a frozen matrix, rounded row by row in both directions. The gradient ignores the rounding."""

    @staticmethod
    def forward(context: Any, rows: Tensor, matrix: Tensor, back: Tensor, scale: Tensor) -> Tensor:
        context.save_for_backward(back, scale)
        rounded, row_scale = _quantise(rows)
        return torch._int_mm(rounded, matrix) * row_scale * scale

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        back, scale = context.saved_tensors
        rounded, row_scale = _quantise(gradient * scale)
        return torch._int_mm(rounded, back) * row_scale, None, None, None


def _project(x: Tensor, w: Tensors, name: str) -> Tensor:
    """The low-rank factors stay unmerged, so that no gradient of a whole matrix is ever formed."""
    if w[name].dtype == torch.int8:
        y, x = _Int8Product.apply(x, w[name], w[f"{name}.back"], w[f"{name}.scale"]), x.bfloat16()
    else:
        x = x.to(w[name].dtype)
        y = (x @ w[name]).float()
    if f"{name}.lora_a" in w:
        y = y + x @ w[f"{name}.lora_a"].T.to(x.dtype) @ w[f"{name}.lora_b"].T.to(x.dtype)
    return y + w[f"{name}_bias"] if f"{name}_bias" in w else y


def norm(x: Tensor, w: Tensors, name: str) -> Tensor:
    """BERT's layer norm, or T5's, which has no bias and does not centre."""
    if f"{name}_bias" in w:
        return functional.layer_norm(x, x.shape[-1:], w[name], w[f"{name}_bias"], 1e-12)
    return functional.rms_norm(x, x.shape[-1:], w[name], 1e-6)


def before_attention(x: Tensor, w: Tensors, t5: bool) -> Tensor:
    """Each row's query, key and value."""
    return _project(norm(x, w, "norm1") if t5 else x, w, "qkv")


def attend(qkv: Tensor, blocks: Sequence[Block], heads: int, scale: float | None) -> Tensor:
    """Attention, block by block, so that nothing is padded. Rows after the last block get zeros."""
    sizes = [block.bias.shape[2] for block in blocks]
    *parts, spare = qkv.split([*sizes, len(qkv) - sum(sizes)])
    queries, keys, values = zip(
        *(p.view(1, len(p), 3, heads, -1).transpose(1, 3).unbind(2) for p in parts), strict=True
    )
    mixed = []
    for own, (context, bias) in enumerate(blocks):
        key, value = (torch.cat([of[i] for i in (*context, own)], 2) if context else of[own] for of in (keys, values))
        result = functional.scaled_dot_product_attention(queries[own], key, value, bias, scale=scale)
        mixed.append(result.transpose(1, 2).reshape(sizes[own], -1))
    return torch.cat([*mixed, qkv.new_zeros(len(spare), qkv.shape[1] // 3)])


def after_attention(x: Tensor, mixed: Tensor, w: Tensors, t5: bool, dropout: float) -> Tensor:
    """The rest of a layer."""
    x = x + functional.dropout(_project(mixed, w, "out"), dropout, dropout > 0)
    if t5:
        gate, value = _project(norm(x, w, "norm2"), w, "up").chunk(2, -1)
        # GELU's tanh form, written with a sigmoid, which is the cheaper function.
        hidden = gate * torch.sigmoid(1.5957691216 * gate * (1 + 0.044715 * gate * gate)) * value
    else:
        x = norm(x, w, "norm1")
        hidden = functional.gelu(_project(x, w, "up"))
    x = x + functional.dropout(_project(hidden, w, "down"), dropout, dropout > 0)
    return x if t5 else norm(x, w, "norm2")
