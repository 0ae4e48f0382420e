"""What `learn` and `calibrate` share: labelled examples in, a saved profile out."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import yeanay
from yeanay.cli import display
from yeanay.errors import InputError

if TYPE_CHECKING:
    from yeanay.engine import Engine

Examples = Annotated[Path, typer.Argument(help="Cases, or a table with --questions and a column for each question.")]
ProfileFolder = Annotated[Path, typer.Option("--profile", help="The profile's folder; it is made if need be.")]


def teach(
    step: Callable[[Engine, str, Any, list[Any]], Any],
    examples: Path,
    profile: Path,
    questions: Path | None,
    text: list[str] | None,
    sheet: str | None,
    **settings: Any,
) -> list[dict[str, Any]]:
    """Run `step` for each question in the file, save the profile once all have passed, and return the reports."""
    from yeanay.adapt.profile import lesson_key
    from yeanay.question_files import read_questions
    from yeanay.tables.labelled import labelled_cases

    found: dict[Any, tuple[Any, list[Any]]] = {}
    for case in labelled_cases(examples, read_questions(questions) if questions else None, text or [], sheet):
        for question, label in zip(case.questions, case.labels, strict=True):
            found.setdefault(lesson_key(question), (question, []))[1].append((case.state, question.label_at(label)))
    if not found:
        raise InputError(f"{examples} holds no labelled examples")
    engine = yeanay.load(profile=profile if profile.exists() else None, **settings)
    with display.progress() as bar:
        reports = [
            {"question": question.name, **step(engine, question.name, question.to_dict(), pairs)}
            for question, pairs in bar.track(found.values(), description="Reading the examples")
        ]
    engine.save(profile)
    return reports
