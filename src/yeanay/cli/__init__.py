"""The `yeanay` command. Each command is a module whose heavy imports wait until it is called."""

import importlib
import io
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperGroup

from yeanay.errors import InputError, YeanayError
from yeanay.files import from_home

# Each name is a module here with a function `command`, or a list of `COMMANDS` of its own, in the order that --help shows.
COMMANDS: list[str] = [
    "demo",
    "ask",
    "serve",
    "mcp",
    "run",
    "label",
    "learn",
    "calibrate",
    "profile",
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


class _FirstByDefault(TyperGroup):
    """A group whose first command need not be named, as in `yeanay profile FOLDER`."""

    def resolve_command(self, context: Any, arguments: list[str]) -> Any:
        named = arguments[0] in self.commands
        return super().resolve_command(context, arguments if named else [next(iter(self.commands)), *arguments])


def _add(app: typer.Typer, name: str) -> None:
    module = importlib.import_module(f"yeanay.cli.{name}")
    if hasattr(module, "command"):
        app.command(name)(_knowing_home(module.command))
        return
    group = typer.Typer(cls=_FirstByDefault, help=module.HELP, no_args_is_help=True)
    for command in module.COMMANDS:
        group.command()(_knowing_home(command))
    app.add_typer(group, name=name)


def main() -> None:
    """Run the command line: bad input exits 2 and other foreseen failures 1, with one message."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # redirected on Windows, its encoding lacks most scripts
            stream.reconfigure(errors="backslashreplace")
    app = typer.Typer(callback=_about, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    for name in [name for name in COMMANDS if name in sys.argv[1:2]] or COMMANDS:
        _add(app, name)
    try:
        app(prog_name="yeanay")
    except (YeanayError, OSError) as error:
        typer.echo(f"yeanay: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
