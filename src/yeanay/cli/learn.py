"""`yeanay learn`."""

from __future__ import annotations

from typing import Any

import typer

from yeanay.cli import display, options, teaching
from yeanay.errors import quote


def command(
    examples: teaching.Examples,
    profile: teaching.ProfileFolder,
    questions: options.QuestionsFile = None,
    text: options.Text = None,
    sheet: options.Sheet = None,
    model: options.Model = "auto",
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Learn from labelled examples, and add them to a profile."""
    from yeanay.engine import Engine

    reports = teaching.teach(Engine.learn, examples, profile, questions, text, sheet, model=model, threads=threads)
    if as_json:
        display.print_json(reports)
    else:
        for report in reports:
            typer.echo(display.printable(_summary(report)))


def _summary(report: dict[str, Any]) -> str:
    line = f"{report['question']}: {report['examples']:,} examples."
    if report["held_out_accuracy"] is not None:
        line += f" About {report['held_out_accuracy']:.0%} right when left out."
    if report["options_without_examples"]:
        line += f" No examples yet for {quote(report['options_without_examples'])}."
    if "calibration" in report:
        line += " " + (report["calibration"] or {"message": "No calibration rows are left: calibrate anew."})["message"]
    return line
