"""What a person sees: answers on standard output, progress on standard error."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from rich.progress import Progress
    from rich.status import Status

    from yeanay.answers import Answer, Reply

_BAR_WIDTH = 24
_OPTIONS_SHOWN = 8


def progress() -> Progress:
    """A progress bar with the time left."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=Console(stderr=True), redirect_stdout=False)


def spinner(message: str) -> Status:
    """A sign of life for work of unknown length. It leaves no line behind."""
    from rich.console import Console

    return Console(stderr=True).status(message)


def print_json(value: Any) -> None:
    """Machine output."""
    typer.echo(json.dumps(value, indent=2))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns."""
    cells = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        typer.echo("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def printable(value: object) -> str:
    """Users' text, with nothing that a terminal would obey."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(value))


def print_reply(reply: Reply) -> None:
    """One line an answer; a terminal also gets probability bars. Evidence follows its answer."""
    for name, answer in reply["answers"].items():
        verdict = typer.style(printable(_verdict(answer)), bold=True)
        gate = ", abstained" if answer.get("abstained") else ""
        gate += ", from the fallback" if answer.get("source") == "fallback" else ""
        typer.echo(f"{printable(name)}: {verdict} ({answer['answer_confidence']:.1%}{gate})")
        if sys.stdout.isatty():
            _print_bars(answer)
        _print_evidence(answer)


def _label(answer: Answer, key: str) -> str:
    if answer["type"] == "noul":
        return "yes" if key == "true" else "no"
    return str(answer.get("legend", {}).get(key, key))


def _verdict(answer: Answer) -> str:
    from yeanay.answers import best_key

    label = _label(answer, best_key(answer))
    return f"{label}, expected level {answer['score']:.2f}" if answer["type"] == "score" else label


def _print_bars(answer: Answer) -> None:
    shares = answer["probabilities"]
    likeliest = sorted(shares, key=shares.__getitem__, reverse=True)[:_OPTIONS_SHOWN]
    for key in [key for key in shares if key in likeliest] if answer["type"] == "score" else likeliest:
        bar = typer.style(("█" * round(shares[key] * _BAR_WIDTH)).ljust(_BAR_WIDTH, "░"), fg="cyan")
        typer.echo(f"  {bar} {shares[key]:6.1%}  {printable(_label(answer, key))}")
    if len(shares) > _OPTIONS_SHOWN:
        typer.echo(f"  and {len(shares) - _OPTIONS_SHOWN} less likely options; --json lists all")


def _print_evidence(answer: Answer) -> None:
    """A program that reads the answers from a pipe still gets one line for each."""
    for quote in answer.get("evidence", ()):
        path = typer.style(f"{printable(quote['path'])}: ", dim=True) if quote["path"] else ""
        text = typer.style(printable(" ".join(quote["text"].split())), fg="yellow")
        typer.echo(f"  > {path}{text}", err=not sys.stdout.isatty())
