"""`yeanay calibrate`."""

from typing import Annotated

import typer

from yeanay.cli import display, options, teaching


def command(
    examples: teaching.Examples,
    profile: teaching.ProfileFolder,
    target_accuracy: Annotated[
        float | None,
        typer.Option(help="Abstain as needed to reach it, such as 0.95.", show_default="the question's own"),
    ] = None,
    questions: options.QuestionsFile = None,
    text: options.Text = None,
    sheet: options.Sheet = None,
    model: options.Model = "auto",
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Fit the probabilities to labelled examples that were not learned, and choose a safe threshold."""
    rows = teaching.read_examples(examples, questions, text, sheet, sampled=True)
    samples = {question: [row for row in given if row.sampled] for question, given in rows.items()}
    engine = teaching.open_engine(profile, model, threads)
    with display.spinner("Reading the examples"):
        reports = engine.profile.calibrate(samples, target_accuracy)
    engine.save(profile)
    teaching.print_reports(rows, reports, [report["message"] for report in reports], as_json)
