"""`yeanay eval`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import yeanay
from yeanay.cli import display, options
from yeanay.errors import InputError


def command(
    cases: Annotated[list[Path], typer.Argument(help="Case files, or with --questions tables of labelled rows.")],
    against: Annotated[
        str | None, typer.Option(help="A model, or a server's URL (its key in YEANAY_AGAINST_KEY), to compare with.")
    ] = None,
    against_model: Annotated[str, typer.Option(help="The model to ask that server for.")] = "jev-latest",
    report: Annotated[Path | None, typer.Option(help="Write charts and mistakes to this HTML file.")] = None,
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
    from yeanay.cases import suite_name
    from yeanay.documents import read_questions
    from yeanay.evaluate.metrics import compare
    from yeanay.evaluate.outcomes import score_cases
    from yeanay.evaluate.remote import Remote
    from yeanay.evaluate.report import write_report
    from yeanay.tables.labelled import all_labelled

    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--report must end in .html, not {report.name}")
    asked = read_questions(questions) if questions else None
    names = [path.stem if asked else suite_name(path) for path in cases]
    suites = {}
    for name, path in zip(names, cases, strict=True):
        suites[name if names.count(name) == 1 else str(path)] = all_labelled(path, asked, text or [], sheet)
    engine = yeanay.load(model, profile=profile, threads=threads, precision=precision)
    scorers: list[Any] = [partial(score_cases, engine, specialist=specialist)]
    result: dict[str, Any] = {"model": " + ".join(str(part) for part in (model, specialist, profile) if part)}
    if against and against.lower().startswith(("http://", "https://")):
        remote = Remote(against, against_model)
        scorers.append(remote.score_cases)
        result["against"] = remote.name
    elif against:
        scorers.append(partial(score_cases, yeanay.load(against, threads=threads, precision=precision)))
        result["against"] = against
    with display.progress() as bar:
        advance = partial(bar.advance, bar.add_task("Answering", total=len(scorers) * sum(map(len, suites.values()))))
        # The rival goes first, so that a wrong address or key costs no wait.
        runs = {
            name: [score(suite, advance=advance) for score in scorers[::-1]][::-1] for name, suite in suites.items()
        }
    result["suites"] = {name: compare(*outcomes) for name, outcomes in runs.items()}
    (display.print_json if as_json else _print_result)(result)
    if report:
        write_report(report, result, runs)


def _print_result(result: dict[str, Any]) -> None:
    from yeanay.evaluate.summary import result_tables

    for title, (header, *rows) in result_tables(result).items():
        typer.echo(f"\n{display.printable(title)}")
        display.print_table(header, rows)
    for name, suite in result["suites"].items():
        for who, entry in ((result["model"], suite), (result.get("against"), suite.get("against", {}))):
            if entry.get("failed"):
                note = f"{name}: {who} failed on {entry['failed']:,}, counted as wrong; first: {entry['first_failure']}"
                typer.echo(display.printable(note), err=True)
