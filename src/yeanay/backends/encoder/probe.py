"""A small network that tells from an encoder's vectors whether a question was meant for a text.

`training/probe.py` trains it. It fits one checkpoint only, so it is filed under that checkpoint's fingerprint.
"""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from yeanay.probability import Floats


def probe_file(fingerprint: str) -> Path:
    """Where a checkpoint's probe is, if it has one."""
    return Path(__file__).with_name("probes") / f"{fingerprint[:16]}.safetensors"


def probe_input(state: Floats, readout: Floats) -> Floats:
    """What the probe reads of the two vectors that an encoder gives for a question about a state."""
    return np.concatenate([readout, readout * state], -1)


class Probe:
    """One hidden layer."""

    def __init__(self, file: Path) -> None:
        self._weights = {name: tensor.astype(np.float32) for name, tensor in load_file(file).items()}

    def __call__(self, state: Floats, readout: Floats) -> float:
        """A logit. It compares texts for one question, and means little alone."""
        # Unlike a BLAS product, einsum adds in the same order whatever the count of threads.
        hidden = np.einsum("hw,w->h", self._weights["hidden"], probe_input(state, readout)) + self._weights["bias"]
        return float((np.maximum(hidden, 0) * self._weights["out"]).sum())
