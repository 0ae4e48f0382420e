"""`yeanay learn`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from yeanay.cli import display, options, teaching
from yeanay.errors import quote

if TYPE_CHECKING:
    from yeanay.profile.reports import Learned
    from yeanay.questions import Question


def command(
    examples: teaching.Examples,
    profile: teaching.ProfileFolder,
    target_accuracy: Annotated[
        float | None, typer.Option(help="Abstain as needed to reach it, such as 0.9. The rows must be a random sample.")
    ] = None,
    sampled: Annotated[bool, typer.Option("--sampled", help="The rows are a random sample, but set no gate.")] = False,
    questions: options.QuestionsFile = None,
    text: options.Text = None,
    sheet: options.Sheet = None,
    model: options.Model = "auto",
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Learn from labelled examples, and add them to a profile."""
    rows = teaching.read_examples(examples, questions, text, sheet, sampled or target_accuracy is not None)
    engine = teaching.open_engine(profile, model, threads)
    with display.spinner("Reading the examples"):
        reports = engine.profile.learn(rows, target_accuracy)
    engine.save(profile)
    teaching.print_reports(rows, reports, map(_summary, rows, reports), as_json)


def _summary(question: Question, report: Learned) -> str:
    sentences = [f"{report['examples']:,} examples."]
    before, after = report["zero_shot_accuracy"], report["held_out_accuracy"]
    if before is not None and after is not None:
        sentences.append(f"About {after:.0%} right when left out, against {before:.0%} with no examples.")
    untaught = [question.option_names[question.keys.index(key)] for key in report["options_without_examples"]]
    if untaught:
        sentences.append(f"No examples yet for {quote(untaught)}.")
    if "advice" in report:
        sentences.append(report["advice"])
    if "calibration" in report:
        gate = report["calibration"]
        sentences.append(gate["message"] if gate else "No random rows are left to set the gate: give a fresh sample.")
    return " ".join(sentences)
