"""The `yeanay` command. Each command is a module whose heavy imports wait until it is called."""

import importlib
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import typer

from yeanay.errors import InputError, YeanayError
from yeanay.files import from_home

# Each name is a module here with a function `command`, in the order that --help shows.
COMMANDS: list[str] = [
    "demo",
    "ask",
    "serve",
    "mcp",
    "run",
    "learn",
    "calibrate",
    "eval",
    "specialize",
    "cases",
    "train",
    "export",
    "models",
    "bench",
]


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(importlib.import_module("importlib.metadata").version("yeanay"))
        raise typer.Exit


def _about(
    _: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True, help="Show the version."),
) -> None:
    """Answer typed questions about text or JSON, with calibrated probabilities, on a CPU."""


def _knowing_home(command: Callable[..., None]) -> Callable[..., None]:
    """No shell expands the ~ in --out=~/x, nor in the arguments that an MCP client starts us with."""

    def expand(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(expand, value))
        return from_home(value) if isinstance(value, Path) else value

    return wraps(command)(lambda **given: command(**{name: expand(value) for name, value in given.items()}))


def main() -> None:
    """Run the command line: bad input exits 2 and other foreseen failures 1, with one message."""
    app = typer.Typer(callback=_about, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    for name in [name for name in COMMANDS if name in sys.argv[1:2]] or COMMANDS:
        app.command(name)(_knowing_home(importlib.import_module(f"yeanay.cli.{name}").command))
    try:
        app(prog_name="yeanay")
    except (YeanayError, OSError) as error:
        typer.echo(f"yeanay: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
