"""`yeanay eval`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import yeanay
from yeanay.cli import display, options
from yeanay.errors import InputError, YeanayError, quote

if TYPE_CHECKING:
    from yeanay.cases import Case
    from yeanay.evaluate.outcomes import Outcome

    Scorer = Callable[..., list[Outcome]]  # takes the cases, and `advance`

_BOUND = "[QUESTION.]FIGURE=VALUE"
FELL_SHORT = 3  # the exit status: 1 is a failure to measure, and 2 is bad input


def command(
    cases: Annotated[list[Path], typer.Argument(help="Case files, or with --questions tables of labelled rows.")],
    against: Annotated[
        str | None,
        typer.Option(
            help="What to compare with: a model, openai:MODEL, or a server's URL (its key in YEANAY_AGAINST_KEY)."
        ),
    ] = None,
    against_model: Annotated[str, typer.Option(help="The model to ask that server for.")] = "jev-latest",
    report: Annotated[Path | None, typer.Option(help="Write charts and mistakes to this HTML file.")] = None,
    min_accuracy: Annotated[
        list[str] | None,
        typer.Option(metavar="[QUESTION=]SHARE", help="Exit with status 3 if a file, or a question, is less accurate."),
    ] = None,
    floors: Annotated[
        list[str] | None,
        typer.Option("--min", metavar=_BOUND, help="Likewise for another figure, such as team.kept_accuracy=0.9."),
    ] = None,
    ceilings: Annotated[
        list[str] | None,
        typer.Option("--max", metavar=_BOUND, help="Likewise for a figure that should be low, such as ece=0.1."),
    ] = None,
    questions: options.QuestionsFile = None,
    text: options.Text = None,
    sheet: options.Sheet = None,
    model: options.Model = "auto",
    profile: options.Profile = None,
    specialist: options.Specialist = None,
    precision: options.Precision = "int8",
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Measure accuracy and calibration on labelled data."""
    from yeanay.evaluate.bounds import parse_bounds, shortfalls
    from yeanay.evaluate.comparison import compare
    from yeanay.evaluate.scoring import score_cases

    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--report must end in .html, not {report.name}")
    suites = _read_suites(cases, questions, text or [], sheet)
    labelled = {question.name for suite in suites.values() for case in suite for question in case.truths}
    bounds = parse_bounds(min_accuracy or [], floors or [], ceilings or [], labelled)
    engine = yeanay.load(model, profile=profile, threads=threads, precision=precision)
    scorers: list[Scorer] = [partial(score_cases, engine, specialist=engine.specialist(specialist))]
    result: dict[str, Any] = {"model": " + ".join(str(part) for part in (model, specialist, profile) if part)}
    if against:
        result["against"], rival = _rival(against, against_model, threads, precision)
        scorers.append(rival)
    outcomes = _answer(suites, scorers)
    result["suites"] = {name: compare(*sides) for name, sides in outcomes.items()}
    if bounds:
        result["shortfalls"] = shortfalls(bounds, result["suites"])
    if as_json:
        display.print_json(result)
    else:
        _print_tables(result)
    _print_verdicts(result, to_errors=as_json)
    if report:
        from yeanay.evaluate.report import write_report

        write_report(report, result, outcomes)
    _check_measured(result)
    if result.get("shortfalls"):
        for shortfall in result["shortfalls"]:
            typer.echo(f"yeanay: {display.printable(shortfall)}", err=True)
        raise typer.Exit(FELL_SHORT)


def _read_suites(
    paths: list[Path], questions: Path | None, text: list[str], sheet: str | None
) -> dict[str, list[Case]]:
    """Each file's cases, under its short name if no other file has that."""
    from yeanay.cases import suite_name
    from yeanay.documents import read_questions
    from yeanay.tables.labelled import all_labelled

    asked = read_questions(questions) if questions else None
    names = [path.stem if asked else suite_name(path) for path in paths]
    return {
        name if names.count(name) == 1 else str(path): all_labelled(path, asked, text, sheet)
        for name, path in zip(names, paths, strict=True)
    }


def _rival(against: str, remote_model: str, threads: int | None, precision: str) -> tuple[str, Scorer]:
    """The other side's name, which holds no secret, and its scorer."""
    from yeanay.evaluate.remote import KEY_VARIABLE, TIMEOUT, score_remotely
    from yeanay.evaluate.scoring import score_cases
    from yeanay.fallback.remote import CHAT_PREFIX, connect

    if "://" in against or against.startswith(CHAT_PREFIX):
        remote = connect(against, key_variable=KEY_VARIABLE, model=remote_model, timeout=TIMEOUT)
        return remote.name, partial(score_remotely, remote)
    return against, partial(score_cases, yeanay.load(against, threads=threads, precision=precision))


def _answer(suites: dict[str, list[Case]], scorers: list[Scorer]) -> dict[str, list[list[Outcome]]]:
    """For each suite, each scorer's outcomes."""
    outcomes: dict[str, list[list[Outcome]]] = {name: [] for name in suites}
    with display.progress() as bar:
        task = bar.add_task("Answering", total=len(scorers) * sum(map(len, suites.values())))
        for name, cases in suites.items():
            for score in reversed(scorers):  # the rival goes first, so that a wrong address or key costs no wait
                outcomes[name].insert(0, score(cases, advance=partial(bar.advance, task)))
    return outcomes


def _print_tables(result: dict[str, Any]) -> None:
    from yeanay.evaluate.figures import result_tables

    for title, (header, *rows) in result_tables(result).items():
        typer.echo(f"\n{display.printable(title)}")
        display.print_table(header, rows)
    typer.echo()


def _print_verdicts(result: dict[str, Any], to_errors: bool) -> None:
    from yeanay.evaluate.verdict import findings

    for name, suite in result["suites"].items():
        for finding in findings(suite, result["model"], result.get("against")):
            typer.echo(display.printable(f"{name}: {finding.text}"), err=to_errors or bool(finding.tone))


def _check_measured(result: dict[str, Any]) -> None:
    """A script must not take a run for a success if it measured nothing of a suite."""
    for name, suite in result["suites"].items():
        if suite["failed"] == suite["answers"]:
            raise YeanayError(f"nothing was measured in {quote(name)}")
        if "against" in suite and "paired" not in suite:
            raise YeanayError(f"nothing was compared in {quote(name)}, as no case was answered by both")
