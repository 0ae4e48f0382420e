"""What `learn` and `calibrate` share: labelled examples in, a saved profile out."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import yeanay
from yeanay.cli import display
from yeanay.errors import InputError

Examples = Annotated[Path, typer.Argument(help="Cases, or a table with --questions and a column for each question.")]
ProfileFolder = Annotated[Path, typer.Option("--profile", help="The profile's folder; it is made if need be.")]


def teach(
    step: Callable[..., Any],
    describe: Callable[..., str] | None,
    examples: Path,
    profile: Path,
    questions: Path | None,
    text: list[str] | None,
    sheet: str | None,
    **settings: Any,
) -> None:
    """Run `step` for each question, save the profile once all have passed, and `describe` the reports or print JSON."""
    from yeanay.adapt.profile import lesson_key, state_key
    from yeanay.documents import read_questions
    from yeanay.tables.labelled import all_labelled

    found: dict[Any, tuple[Any, list[Any]]] = {}
    seen: dict[Any, tuple[str, int]] = {}
    clashes = []
    for case in all_labelled(examples, read_questions(questions) if questions else None, text or [], sheet):
        for question, label in zip(case.questions, case.labels, strict=True):
            found.setdefault(lesson_key(question), (question, []))[1].append((case.state, question.label_at(label)))
            row, first = seen.setdefault((lesson_key(question), state_key(case.state)), (case.id, label))
            clashes += [f"{question.name} in rows {row} and {case.id}"] if first != label else []
    if clashes:
        note = (
            f"Repeated texts with another label: {len(clashes):,}; the first is {clashes[0]}. Learning keeps the last."
        )
        typer.echo(display.printable(note), err=True)
    engine = yeanay.load(profile=profile if profile.exists() else None, **settings)
    reports = []
    with display.progress() as bar:
        for key, (question, pairs) in bar.track(found.items(), description="Reading the examples"):
            try:
                reports.append({"question": question.name, **step(engine, question.name, question.to_dict(), pairs)})
            except InputError as error:
                if not hasattr(error, "state"):
                    raise
                raise InputError(f"{examples}, row {seen[key, state_key(error.state)][0]}: {error}") from error
    engine.save(profile)
    if describe is None:
        return display.print_json(reports)
    for (question, _), report in zip(found.values(), reports, strict=True):
        typer.echo(display.printable(f"{question.name}: {describe(question, report)}"))
