"""What `learn` and `calibrate` share: labelled examples in, a saved profile out."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import yeanay
from yeanay.cli import display
from yeanay.errors import InputError, quote

if TYPE_CHECKING:
    from yeanay.engine import Engine
    from yeanay.profile.lesson import Example
    from yeanay.questions import Question

Examples = Annotated[Path, typer.Argument(help="Cases, or a table with --questions and a column for each question.")]
ProfileFolder = Annotated[Path, typer.Option("--profile", help="The profile's folder; it is made if need be.")]


def read_examples(
    path: Path, questions: Path | None, text: list[str] | None, sheet: str | None, sampled: bool
) -> dict[Question, list[Example]]:
    """The file's labels by question. A corrected prediction is never a part of a sample."""
    from yeanay.documents import read_questions
    from yeanay.profile.lesson import Example, lesson_key
    from yeanay.states import state_key
    from yeanay.tables.labelled import all_labelled

    first_seen: dict[tuple[str, str], Question] = {}
    rows: dict[Question, list[Example]] = {}
    for case in all_labelled(path, read_questions(questions) if questions else None, text or [], sheet):
        key, origin = state_key(case.state), f"{path}, row {case.id}"
        for question, shares in case.truths.items():
            if question.parts:  # a rule is computed, so its labels teach nothing
                is_sampled = sampled and question.name not in case.picked
                example = Example(key, case.state, shares, is_sampled, origin=origin)
                rows.setdefault(first_seen.setdefault(lesson_key(question), question), []).append(example)
    if not rows:
        raise InputError(f"{path} has labels only for rules, which are computed and cannot be taught")
    for question, examples in rows.items():
        if sampled and not any(example.sampled for example in examples):
            raise InputError(
                f"question {quote(question.name)}: {path} holds only corrected predictions, which are no random sample. "
                "Check every row of a random sample, or teach these with a plain `yeanay learn`"
            )
        _note_clashes(question, examples)
    return rows


def _note_clashes(question: Question, examples: list[Example]) -> None:
    first: dict[str, Example] = {}
    clashes = [row for row in examples if first.setdefault(row.key, row).shares != row.shares]
    if clashes:
        outcome = "Every label counts" if clashes[0].sampled else "Learning keeps the last"
        pair = f"{first[clashes[0].key].origin} and {clashes[0].origin.rpartition(', ')[2]}"
        note = f"{question.name}: repeated texts with another label: {len(clashes):,}; the first is {pair}. {outcome}."
        typer.echo(display.printable(note), err=True)


def open_engine(profile: Path, model: str, threads: int | None) -> Engine:
    """An engine with the profile, if there is one yet."""
    return yeanay.load(model, profile=profile if profile.exists() else None, threads=threads)


def print_reports(questions: Iterable[Question], reports: Iterable[Any], lines: Iterable[str], as_json: bool) -> None:
    """Each question's report, as JSON or as its line."""
    if as_json:
        pairs = zip(questions, reports, strict=True)
        display.print_json([{"question": question.name, **report} for question, report in pairs])
        return
    for question, line in zip(questions, lines, strict=True):
        typer.echo(display.printable(f"{question.name}: {line}"))
