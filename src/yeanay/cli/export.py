"""`yeanay export`."""

import shutil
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
    from yeanay.backends.encoder import cache
    from yeanay.backends.encoder.checkpoint import Checkpoint, argument_for
    from yeanay.routing.cores import usable_cores
    from yeanay.routing.models import check_precision
    from yeanay.routing.names import sources

    check_precision(precision)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder")
    found = sources(model)
    try:
        for name, source in found.items():
            if not isinstance(source, Checkpoint):
                raise InputError(f"only Yeanay's own encoders can be exported; copy a {name} model's folder as it is")
            cache.export(source, folder / name if len(found) > 1 else folder, precision, threads or usable_cores())
    except BaseException:  # leave the folder empty, so that the same command works again
        for path in list(folder.glob("*")):
            (shutil.rmtree if path.is_dir() else Path.unlink)(path)
        raise
    typer.echo(f"Wrote {folder}. Use it with --model {argument_for(folder)}")
