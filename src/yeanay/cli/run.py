"""`yeanay run`."""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import yeanay
from yeanay.cli import display, options
from yeanay.errors import InputError
from yeanay.files import from_home


def command(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="A CSV, TSV, JSON Lines, Parquet or xlsx file.")],
    out: Annotated[Path, typer.Option(help="The file to write, in any of those formats.")],
    questions: options.QuestionsFile = None,
    preset: options.Preset = None,
    text: options.Text = None,
    sheet: options.Sheet = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an existing output, and a different run's progress.")
    ] = False,
    ray: Annotated[str | None, typer.Option(help="Run on the Ray cluster at auto or HOST:PORT.")] = None,
    min_confidence: options.MinConfidence = None,
    model: options.Model = "auto",
    profile: options.Profile = None,
    specialist: options.Specialist = None,
    precision: options.Precision = "int8",
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Answer questions for every row of a file. If it is interrupted, the same command resumes it."""
    from yeanay.documents import read_questions
    from yeanay.models import located
    from yeanay.tables.answering import Settings
    from yeanay.tables.run import run_file

    if (questions is None) == (preset is None):
        raise InputError("give one of --questions FILE and --preset NAME")
    asked = read_questions(questions) if questions else yeanay.preset(preset or "")
    # Whole paths, since Ray's workers start elsewhere.
    folders = [str(from_home(folder).resolve()) if folder else None for folder in (profile, specialist)]
    settings = Settings(asked, located(model), folders[0], folders[1], precision, min_confidence, threads)
    bar = display.progress()

    def show(done: int, total: int) -> None:
        if not bar.tasks:  # begun at `done`, so that a resumed run's rate counts only its own rows
            bar.add_task("Answering", total=total, completed=done)
            bar.start()
        bar.update(bar.task_ids[0], completed=done)

    try:
        with redirect_stdout(sys.stderr):  # Ray prints its warnings there
            summary = run_file(
                source, out, settings, text=text or (), sheet=sheet, ray=ray, overwrite=overwrite, show=show
            )
    finally:
        if bar.tasks:
            bar.stop()
    if summary.failed:
        warning = f"No answer for {summary.failed:,} of the rows; the first is {summary.first_failure}"
        typer.echo(display.printable(warning), err=True)
    if as_json:
        return display.print_json(asdict(summary))
    resumed = f" ({summary.resumed:,} resumed)" if summary.resumed else ""
    typer.echo(display.printable(f"Wrote {summary.rows:,} rows{resumed} to {out}"))
    for title, parts in {"Read": summary.read, "Added": summary.added, "Left out": summary.left_out}.items():
        if parts:
            typer.echo(display.printable(f"{title}: {', '.join(parts)}"))
