"""Logits to probabilities: softmax, and the temperatures that calibrate it."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yeanay.questions import Question

Floats = NDArray[np.floating[Any]]
Temperatures = Mapping[str, float]  # keyed by type ("choice") or by bucket ("choice:3-5")
TEMPERATURE_RANGE = (0.05, 20.0)
SIZES = {"2": 2, "3-5": 5, "6-10": 10, "11+": math.inf}  # the most options in each size class


def softmax(logits: Floats) -> Floats:
    """Probabilities along the last axis, in float64."""
    weights = np.exp(logits.astype(np.float64) - logits.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def bucket(question: Question) -> str:
    """The question's type and size class, named as Laya names them."""
    size = next(name for name, most in SIZES.items() if len(question.keys) <= most)
    return f"{question.type}:{size}"


def temperature_for(question: Question, temperatures: Temperatures) -> float:
    """The bucket's temperature, or else the type's."""
    return temperatures.get(bucket(question)) or temperatures.get(question.type, 1.0)


def fit_temperature(logits: Sequence[Floats], labels: Sequence[int], start: float = 1.0, trust: float = 1.0) -> float:
    """The temperature with the least log loss, held near `start` with the weight of about `trust` examples."""
    padded = np.full((len(logits), max(map(len, logits))), -1e30)
    for row, values in zip(padded, logits, strict=True):
        row[: len(values)] = values
    right = padded[np.arange(len(labels)), labels]
    low, high = np.log(TEMPERATURE_RANGE)
    for _ in range(30):  # bisect on the slope of the loss in log temperature
        middle = (low + high) / 2
        scaled = padded / np.exp(middle)
        slope = (right / np.exp(middle) - (softmax(scaled) * scaled).sum(1)).sum() + trust * (middle - np.log(start))
        low, high = (middle, high) if slope < 0 else (low, middle)
    return float(np.exp((low + high) / 2))
