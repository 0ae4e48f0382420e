"""`yeanay bench`."""

from typing import Annotated

import typer

import yeanay
from yeanay.cli import display, options


def command(
    model: options.Model = "auto",
    profile: options.Profile = None,
    precision: options.Precision = "int8",
    threads: options.Threads = None,
    seconds: Annotated[float, typer.Option(min=0, help="How long to time each row.")] = 2.0,
    as_json: options.Json = False,
) -> None:
    """Measure latency on this machine: a new 100-token ticket on every call, with 1, 10 and 50 questions."""
    from yeanay.evaluate.workload import latency_ms

    engine = yeanay.load(model, profile=profile, threads=threads, precision=precision)
    times = {count: round(latency_ms(engine.predict, count, seconds), 1) for count in (1, 10, 50)}
    if as_json:
        display.print_json({"model": model, "threads": engine.models.threads, "median_ms": times})
    else:
        display.print_table(("questions", f"median ms ({model}, {engine.models.threads} threads)"), times.items())
