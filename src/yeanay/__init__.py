"""Typed decisions about text or JSON, with calibrated probabilities, in one pass on a CPU."""

from __future__ import annotations

import importlib
import os
from typing import TYPE_CHECKING, Any

from yeanay.errors import AbstainedError, InputError, LimitError, ModelError, RewordedError, YeanayError

if TYPE_CHECKING:
    from yeanay.answers import Answer, Reply
    from yeanay.engine import Engine, load
    from yeanay.presets import preset

# ONNX Runtime reports to its maker unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = [
    "AbstainedError",
    "Answer",
    "Engine",
    "InputError",
    "LimitError",
    "ModelError",
    "Reply",
    "RewordedError",
    "YeanayError",
    "load",
    "preset",
]
_LAZY = {"Answer": "answers", "Reply": "answers", "Engine": "engine", "load": "engine", "preset": "presets"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise importlib.import_module("yeanay.laya_names").missing_import(__name__, name)
    return getattr(importlib.import_module(f"yeanay.{_LAZY[name]}"), name)
