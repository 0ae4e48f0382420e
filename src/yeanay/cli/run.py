"""`yeanay run`."""

import signal
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import yeanay
from yeanay.cli import display, options
from yeanay.errors import InputError
from yeanay.files import from_home

if TYPE_CHECKING:
    from yeanay.batch.summary import Summary


def command(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="INPUT",
            help="A CSV, TSV, JSON Lines, Parquet or xlsx file, a folder of Parquet parts, or - for standard input.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            help="The file to write, in any of those formats, or - for standard output.", show_default="- if INPUT is -"
        ),
    ] = None,
    questions: options.QuestionsFile = None,
    preset: options.Preset = None,
    text: options.Text = None,
    sheet: options.Sheet = None,
    piped_format: Annotated[
        str | None,
        typer.Option(
            "--from",
            help="The format of a piped input: csv, tsv, jsonl, parquet, xlsx, or lines for one text a line.",
            show_default="by its first line",
        ),
    ] = None,
    printed_format: Annotated[
        str | None,
        typer.Option(
            "--to",
            help="The format of standard output: csv, tsv, jsonl, parquet or xlsx.",
            show_default="the input's if that is text, or else jsonl",
        ),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an existing output, and a different run's progress.")
    ] = False,
    ray: Annotated[str | None, typer.Option(help="Run on the Ray cluster at auto or HOST:PORT.")] = None,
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
    """Answer questions for every row of a file. If it is interrupted, the same command resumes it."""
    from yeanay.batch.answering import JobSettings
    from yeanay.batch.job import run_file
    from yeanay.documents import read_questions
    from yeanay.routing.names import located
    from yeanay.tables.pipes import STANDARD, input_file, output_file

    if out is None and source != STANDARD:
        raise InputError("give --out FILE, or --out - for standard output")
    out = out or STANDARD
    if (questions is None) == (preset is None):
        raise InputError("give one of --questions FILE and --preset NAME")
    asked = read_questions(questions) if questions else yeanay.preset(preset or "")
    options.check_handover(profile, target_accuracy)
    settings = JobSettings(
        asked,
        model=located(model),
        profile=_whole_path(profile),
        specialist=_whole_path(specialist),
        precision=precision,
        min_confidence=min_confidence,
        threads=threads,
        fallback=fallback,
        target_accuracy=target_accuracy,
    )
    bar = display.progress()

    def show(done: int, total: int) -> None:
        if not bar.tasks:  # begun at `done`, so that a resumed run's rate counts only its own rows
            bar.add_task("Answering", total=total, completed=done)
            bar.start()
        bar.update(bar.task_ids[0], completed=done)

    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that piped rows are deleted
    with input_file(source, piped_format) as table, output_file(out, printed_format, table) as answered:
        try:
            with redirect_stdout(sys.stderr):  # Ray prints its warnings there
                summary = run_file(
                    table, answered, settings, text=text or (), sheet=sheet, ray=ray, overwrite=overwrite, show=show
                )
        finally:
            if bar.tasks:
                bar.stop()
    printed = out == STANDARD
    _warn(summary, can_resume=not printed)
    with redirect_stdout(sys.stderr if printed else sys.stdout):
        if as_json:
            display.print_json(asdict(summary))
        else:
            _print_summary(summary, "standard output" if printed else str(out), has_fallback=bool(fallback))


def _print_summary(summary: "Summary", out: str, has_fallback: bool) -> None:
    resumed = f" ({summary.resumed:,} resumed)" if summary.resumed else ""
    typer.echo(display.printable(f"Wrote {summary.rows:,} rows{resumed} to {out}"))
    abstained = [f"{name} in {count:,}" for name, count in summary.abstained.items()]
    lines = {"Read": summary.read, "Added": summary.added, "Left out": summary.left_out, "Abstained": abstained}
    for title, parts in lines.items():
        if parts:
            typer.echo(display.printable(f"{title}: {', '.join(parts)}"))
    if has_fallback:
        typer.echo(f"The fallback answered {summary.from_fallback:,} of the rows")


def _whole_path(folder: Path | str | None) -> str | None:
    """Ray's workers start in another folder."""
    return str(from_home(folder).resolve()) if folder else None


def _warn(summary: "Summary", can_resume: bool) -> None:
    if summary.failed:
        warning = f"No answer for {summary.failed:,} of the rows; the first is {summary.first_failure}"
        typer.echo(display.printable(warning), err=True)
    if summary.fallback_failed:
        warning = (
            f"{summary.fallback_failed:,} of the rows have only our own answer, marked as abstained; the first is "
            f"{summary.first_fallback_failure}"
        )
        if can_resume:
            warning += ". To ask again for just those, repeat the command with --overwrite"
        typer.echo(display.printable(warning), err=True)
