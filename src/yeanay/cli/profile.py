"""`yeanay profile`: look into a profile and change it. None of this loads a model."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import yeanay
from yeanay.cli import display, options
from yeanay.errors import InputError, quote

if TYPE_CHECKING:
    from yeanay.fallback.tally import Statistics
    from yeanay.profile.lesson import Lesson, Lessons
    from yeanay.profile.storage import Store

HELP = "Show what a profile holds, remove examples, or carry them over to a reworded question."
Folder = Annotated[Path, typer.Argument(metavar="PROFILE", help="The profile's folder.")]
Name = Annotated[str | None, typer.Option(help="The question's name.", show_default="every question")]


def show(
    folder: Folder,
    name: Name = None,
    examples: Annotated[bool, typer.Option("--examples", help="List every example, with its id.")] = False,
    as_json: options.Json = False,
) -> None:
    """Show each question with its examples and its gate."""
    from yeanay.fallback.record import read_tallies
    from yeanay.profile.summary import summarise

    lessons = _open(folder).read()
    handovers = {key: tally.statistics() for key, tally in read_tallies(folder, lessons).items()}
    summaries = [
        summarise(lesson, examples) | {"handover": handovers.get(lesson.key)} for lesson in _named(lessons, name)
    ]
    if as_json:
        display.print_json({"questions": summaries})
        return
    for summary in summaries:
        _print_summary(summary)
    if not summaries:
        typer.echo("Nothing has been taught yet.")


def remove(
    folder: Folder,
    name: Name = None,
    ids: Annotated[list[str] | None, typer.Option("--id", help="An example's id, from show --examples.")] = None,
    states: Annotated[list[str] | None, typer.Option("--state", help="An example's whole text or JSON.")] = None,
    gate: Annotated[bool, typer.Option("--gate", help="Remove the gate, and keep the examples.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Remove the question named, with all it holds.")] = False,
) -> None:
    """Remove examples, a gate or a whole question."""
    from yeanay.profile.summary import keys_of

    if not (ids or states or gate or everything):
        raise InputError("say what to remove: --id, --state, --gate or --all")
    if (gate or everything) and name is None:
        raise InputError("--gate and --all need the question's --name")
    with _open(folder).editing() as lessons:
        chosen = _named(lessons, name)
        keys = keys_of(chosen, ids or [], states or [])
        removed = 0
        for lesson in chosen:
            kept = lesson.without({row.key for row in lesson.rows} if everything else keys)
            if gate or everything:
                kept = replace(kept, target_accuracy=None, gated_by_examples=False)
            lessons[lesson.key] = kept
            removed += len(lesson.rows) - len(kept.rows)
    typer.echo(f"Examples removed: {removed:,}.{' The gate is removed.' if gate else ''}")


def carry(
    folder: Folder,
    questions: options.QuestionsFile = None,
    preset: options.Preset = None,
    question: Annotated[
        str | None, typer.Option(help="One question as JSON, in place of a file; needs --name.")
    ] = None,
    name: Name = None,
    rename: Annotated[list[str] | None, typer.Option(metavar="OLD=NEW", help="An option that was renamed.")] = None,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="OLD", help="An option whose examples are discarded.")
    ] = None,
) -> None:
    """Carry examples and gates over to questions that were reworded."""
    from yeanay.profile.rewording import carry_over, namesakes
    from yeanay.questions import parse_questions

    if any("=" not in pair for pair in rename or ()):
        raise InputError("--rename takes OLD=NEW, such as --rename billing=payments")
    renamed = dict(pair.split("=", 1) for pair in rename or ())
    asked = parse_questions(_questions(questions, preset, question, name))
    with _open(folder).editing() as lessons:
        names = {lesson.question.name for lesson in _named(lessons, name)}
        reworded = [new for new in asked if new.name in names and namesakes(new, lessons)]
        if len(reworded) > 1 and (rename or drop):
            raise InputError("several questions were reworded: give the --name of the one whose options changed")
        for new in reworded:
            carried = carry_over(lessons, new, renamed, drop or ())
            lessons.clear()
            lessons.update(carried)
    for lesson in lessons.values():
        if lesson.question in reworded:
            typer.echo(display.printable(f"{lesson.question.name}: carried over {len(lesson.rows):,} examples."))
            if lesson.target_accuracy and not any(row.sampled for row in lesson.rows):
                typer.echo("Its options have changed, so its answers abstain until you teach it a fresh random sample.")
    if not reworded:
        typer.echo("None of these questions has been reworded.")


COMMANDS = [show, remove, carry]


def _open(folder: Path) -> Store:
    from yeanay.profile.storage import FILE, Store

    if not (folder / FILE).exists():
        raise InputError(f"there is no profile at {folder}; `yeanay learn` makes one", ("profile",))
    return Store(folder)


def _named(lessons: Lessons, name: str | None) -> list[Lesson]:
    chosen = [lesson for lesson in lessons.values() if name in (None, lesson.question.name)]
    if name is not None and not chosen:
        raise InputError(f"the profile has no question {quote(name)}; it has {quote([key[0] for key in lessons])}")
    return chosen


def _questions(file: Path | None, preset: str | None, question: str | None, name: str | None) -> Any:
    from yeanay.documents import read_questions

    if [file, preset, question].count(None) != 2:
        raise InputError("give one of --questions FILE, --preset NAME and --question JSON")
    if question is None:
        return read_questions(file) if file else yeanay.preset(preset or "")
    if name is None:
        raise InputError("--question needs the question's --name")
    try:
        return {name: json.loads(question)}
    except ValueError as error:
        raise InputError(f"--question is not JSON: {error}") from error


def _print_summary(summary: dict[str, Any]) -> None:
    question = summary["question"]
    lines = [
        f"{summary['name']} ({question['type']}): {question['instructions'] or ''}",
        f"  Examples: {summary['examples']:,} ({summary['sampled']:,} drawn at random)",
    ]
    if summary["from_fallback"]:
        lines.append(f"  Labelled by the fallback: {summary['from_fallback']:,}")
    lines.append("  Labels: " + ", ".join(f"{label} {count:,}" for label, count in summary["labels"].items()))
    if summary["skipped"]:
        lines.append(f"  Skipped rows: {summary['skipped']:,}")
    if summary["calibration_rows"]:
        lines.append(f"  Calibration rows: {summary['calibration_rows']:,}")
    if summary["target_accuracy"]:
        lines.append(f"  Gate: a target of {summary['target_accuracy']:.1%}, judged by the {summary['gate_set_by']}")
    if summary["handover"]:
        lines += _handover_lines(summary["handover"])
    for line in lines:
        typer.echo(display.printable(line))
    if "rows" in summary:
        header = ("id", "role", "label", "state")
        display.print_table(header, [[row[column] for column in header] for row in summary["rows"]])


def _handover_lines(figures: Statistics) -> list[str]:
    lines = [
        f"  Answered locally: {figures['share_local']:.1%} of {figures['answers']:,}",
        f"  Calls to the fallback: {figures['calls']:,} made, {figures['calls_saved']:,} saved",
    ]
    if figures["agreement"] is not None:
        lines.append(f"  Agreement with the fallback: {figures['agreement']:.1%} of {figures['checks']:,} checked")
    if figures["drifts"]:
        lines.append(f"  Times begun anew after drift: {figures['drifts']:,}")
    return lines
