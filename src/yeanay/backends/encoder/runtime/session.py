"""ONNX Runtime's sessions, set up for this network."""

import ctypes
import os
from weakref import WeakSet

import onnxruntime

from yeanay.errors import InputError

# 1.23, the last release for Intel Macs, lacks the quickest way to quantise rows, and so gets a graph of its own.
IS_OLD_RUNTIME = onnxruntime.__version__.startswith("1.23.")
_open: WeakSet[onnxruntime.InferenceSession] = WeakSet()


def open_session(model: str | bytes, threads: int, device: str = "cpu") -> onnxruntime.InferenceSession:
    """Load a graph."""
    onnxruntime.disable_telemetry_events()  # in case the program imported it before Yeanay
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # shapes differ from call to call
    options.log_severity_level = 3
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.add_session_config_entry("session.force_spinning_stop", "1")  # burn no core between calls
    # Threads that spin for longer gain nothing, and starve each other where other programs share the cores.
    options.add_session_config_entry("session.intra_op.spin_duration_us", "40")
    provider = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}[device]
    if provider not in onnxruntime.get_available_providers():
        raise InputError(f"device {device!r} needs the onnxruntime-gpu package in place of onnxruntime")
    session = onnxruntime.InferenceSession(model, options, providers=[provider])
    _open.add(session)
    return session


def _never_close() -> None:
    """A forked child has none of a session's threads, so closing it would wait for them for ever."""
    for session in _open:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session._sess))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_never_close)
