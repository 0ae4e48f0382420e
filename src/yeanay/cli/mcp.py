"""`yeanay mcp`."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import yeanay
from yeanay.cli import options
from yeanay.errors import InputError, needs_extra


def command(
    model: options.Model = "auto",
    profile: options.Profile = None,
    fallback: options.Fallback = None,
    target_accuracy: options.TargetAccuracy = None,
    precision: options.Precision = "int8",
    threads: options.Threads = None,
) -> None:
    """Serve MCP on standard input and output. With --profile, there are tools to learn and forget too."""
    with needs_extra("mcp"):
        from yeanay.serve.mcp import serve

    options.check_handover(profile, target_accuracy)
    _check_now(model, precision, fallback, target_accuracy)
    if profile:
        profile.mkdir(parents=True, exist_ok=True)
    settings: dict[str, Any] = {
        "model": model,
        "profile": profile and str(profile),
        "threads": threads,
        "precision": precision,
        "fallback": fallback,
        "target_accuracy": target_accuracy,
    }
    serve(partial(yeanay.load, **settings), partial(_run_file, settings), profile, has_fallback=fallback is not None)


def _run_file(
    settings: dict[str, Any], source: Path, out: Path, questions: Any, text: Sequence[str], min_confidence: float | None
) -> dict[str, Any]:
    from yeanay.batch.answering import JobSettings
    from yeanay.batch.job import run_file

    return asdict(run_file(source, out, JobSettings(questions, min_confidence=min_confidence, **settings), text=text))


def _check_now(model: str, precision: str, fallback: str | None, target_accuracy: float | None) -> None:
    """Refuse a wrong option at the start, although the engine loads later."""
    from yeanay.profile.calibration import check_target
    from yeanay.routing.models import check_precision
    from yeanay.routing.names import sources

    sources(model)
    check_precision(precision)
    check_target(target_accuracy)
    if fallback is not None:
        from yeanay.fallback.calls import connect_fallback

        connect_fallback(fallback).close()  # this sends nothing
    elif target_accuracy is not None:
        raise InputError("--target-accuracy needs a --fallback to learn from")
