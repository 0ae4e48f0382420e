"""`yeanay ask`."""

import csv
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import yeanay
from yeanay import limits
from yeanay.cli import display, options
from yeanay.errors import InputError


def command(
    text: Annotated[str, typer.Argument(help="The state; - reads it from standard input.")],
    ask: Annotated[str | None, typer.Option(help="One question; yes or no, unless it has --choice or --score.")] = None,
    choice: Annotated[str | None, typer.Option(help="Labels, separated by commas.")] = None,
    score: Annotated[str | None, typer.Option(help="Levels, lowest first, separated by commas.")] = None,
    questions: options.QuestionsFile = None,
    preset: options.Preset = None,
    min_confidence: options.MinConfidence = None,
    model: options.Model = "auto",
    profile: options.Profile = None,
    fallback: options.Fallback = None,
    target_accuracy: options.TargetAccuracy = None,
    specialist: options.Specialist = None,
    precision: options.Precision = "int8",
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Answer questions about one text, or one JSON object or list."""
    from yeanay.states import from_text

    asked = _questions(ask, choice, score, questions, preset)
    state = from_text(_standard_input() if text == "-" else text)
    options.check_handover(profile, target_accuracy)
    engine = yeanay.load(
        model, profile=profile, threads=threads, precision=precision, fallback=fallback, target_accuracy=target_accuracy
    )
    reply = engine.predict(state, asked, min_confidence, specialist)
    (display.print_json if as_json else display.print_reply)(reply)
    if not as_json:
        for cause in {answer["fallback_error"] for answer in reply["answers"].values() if "fallback_error" in answer}:
            typer.echo(f"yeanay: the fallback failed: {display.printable(cause)}", err=True)
    engine.close()


def _questions(ask: str | None, choice: str | None, score: str | None, file: Path | None, preset: str | None) -> Any:
    if choice is not None and score is not None:
        raise InputError("give --choice or --score, not both")
    listed = score if choice is None else choice
    if (ask is not None or listed is not None) + (file is not None) + (preset is not None) != 1:
        raise InputError('give one of --ask "QUESTION", --questions FILE and --preset NAME')
    if preset is not None:
        return yeanay.preset(preset)
    if file is not None:
        from yeanay.documents import read_questions

        return read_questions(file)
    if listed is None:
        return {"answer": {"type": "noul", "instructions": ask}}
    labels = [label.strip() for row in csv.reader(listed.splitlines(), skipinitialspace=True) for label in row]
    kind = "score" if choice is None else "choice"
    return {"answer": {"type": kind, "instructions": ask, "criteria": [label for label in labels if label]}}


def _standard_input() -> str:
    data = sys.stdin.buffer.read(limits.BODY_BYTES + 1)
    limits.check_length("bytes on standard input", len(data), limits.BODY_BYTES, ("state",))
    try:
        return data.decode("utf-8-sig").rstrip("\r\n")  # as `echo` ends it
    except UnicodeDecodeError as error:
        raise InputError(f"standard input is not UTF-8 text ({error})") from error
