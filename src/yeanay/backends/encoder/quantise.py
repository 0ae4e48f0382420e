"""Weights in eight bits, with activation outliers first moved into them (SmoothQuant, Xiao et al. 2023)."""

import numpy as np
from numpy.typing import NDArray

from yeanay.backends.encoder.checkpoint import Config, Weights
from yeanay.probability import Floats

PRODUCTS = ("qkv", "out", "up", "down")
_MIGRATION = 0.5
_LARGEST_PAIR = 127.4  # rounds to at most 128, and 128 times the largest activation, 255, fits in 16 bits


def to_int8(matrix: Floats) -> tuple[NDArray[np.int8], Floats]:
    """An (out, in) matrix as (in, out) integers, with one scale for each output.

    Without VNNI, x86 adds the products of two neighbouring weights in 16 bits. The scales keep that sum from
    overflowing, so the quick signed kernels are exact on every processor.
    """
    largest = np.abs(matrix).max(1) / 127
    largest_pair = np.abs(matrix[:, 0::2] + matrix[:, 1::2]).max(1) / _LARGEST_PAIR
    scales = np.maximum(np.maximum(largest, largest_pair), 1e-30).astype(np.float32)
    return np.ascontiguousarray(np.rint(matrix / scales[:, None]).astype(np.int8).T), scales


def smooth(weights: Weights, peaks: Weights, config: Config) -> None:
    """Even out the inputs of every product, in place, leaving the network's function as it is.

    `peaks` holds each product's largest input by channel. Where the step before is linear, it absorbs the change.
    """
    for layer in range(config.layers):
        at = f"layers.{layer}."
        for product in reversed(PRODUCTS):
            matrix, peak = weights[at + product], peaks[at + product]
            peak = np.maximum(peak, np.median(peak) / 4)  # a channel that was quiet in the samples may not stay so
            factor = peak**_MIGRATION / np.maximum(np.abs(matrix).max(0), 1e-5) ** (1 - _MIGRATION)
            matrix *= factor
            if product == "out" or (product == "down" and config.family == "t5"):
                source = at + ("qkv" if product == "out" else "up")
                weights[source][-len(factor) :] /= factor[:, None]
                if source + "_bias" in weights:
                    weights[source + "_bias"][-len(factor) :] /= factor
            elif config.family == "t5":
                weights[at + ("norm1" if product == "qkv" else "norm2")] /= factor
            else:
                weights[at + product + "_input_scale"] = 1 / factor
