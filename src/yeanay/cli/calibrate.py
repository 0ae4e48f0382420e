"""`yeanay calibrate`."""

from functools import partial
from typing import Annotated

import typer

from yeanay.cli import options, teaching


def command(
    examples: teaching.Examples,
    profile: teaching.ProfileFolder,
    target_accuracy: Annotated[float | None, typer.Option(help="Abstain as needed to reach it, such as 0.95.")] = None,
    questions: options.QuestionsFile = None,
    text: options.Text = None,
    sheet: options.Sheet = None,
    model: options.Model = "auto",
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Fit the probabilities to labelled examples that were not learned, and choose a safe threshold."""
    from yeanay.engine import Engine

    step = partial(Engine.calibrate, target_accuracy=target_accuracy)
    describe = None if as_json else lambda _, report: report["message"]
    teaching.teach(step, describe, examples, profile, questions, text, sheet, model=model, threads=threads)
