"""`yeanay learn`."""

from typing import Any

from yeanay.cli import options, teaching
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

    describe = None if as_json else _summary
    teaching.teach(Engine.learn, describe, examples, profile, questions, text, sheet, model=model, threads=threads)


def _summary(question: Any, report: dict[str, Any]) -> str:
    from yeanay.cases import option_name

    line = f"{report['examples']:,} examples."
    if report["held_out_accuracy"] is not None:
        line += f" About {report['held_out_accuracy']:.0%} right when left out."
    if untaught := [option_name(question, key) for key in report["options_without_examples"]]:
        line += f" No examples yet for {quote(untaught)}."
    if "advice" in report:
        line += f" {report['advice']}"
    if "calibration" in report:
        redone = report["calibration"] or {"message": "No calibration rows are left: calibrate on a fresh sample."}
        line += f" {redone['message']}"
    return line
