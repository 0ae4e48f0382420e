"""`yeanay export`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from yeanay.cli import options
from yeanay.errors import InputError


def command(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    model: Annotated[
        str, typer.Option(help="default, fast, multilingual, a folder, or auto for two models.")
    ] = "default",
    precision: options.Precision = "int8",
    threads: options.Threads = None,
) -> None:
    """Write a self-contained model, for images and closed networks."""
    from yeanay.backends.encoder import store
    from yeanay.backends.encoder.checkpoint import Checkpoint
    from yeanay.models import check_precision, sources, usable_cores

    check_precision(precision)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder")
    found = sources(model)
    for name, source in found.items():
        if not isinstance(source, Checkpoint):
            raise InputError(f"only Yeanay's own encoders can be exported; copy the folder of a {name} model as it is")
        store.export(source, folder / name if len(found) > 1 else folder, precision, threads or usable_cores())
    typer.echo(f"Wrote {folder}. Use it with --model {folder}")
