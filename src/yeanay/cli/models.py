"""`yeanay models`."""

from typing import Annotated, Any

import typer

from yeanay.cli import display, options
from yeanay.errors import InputError, quote


def command(
    names: Annotated[list[str] | None, typer.Argument(help="Built-in models.", show_default="all")] = None,
    download: Annotated[bool, typer.Option("--download", help="Download and compile them now.")] = False,
    precision: options.Precision = "int8",
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """List the built-in models, or make them ready to use without a network."""
    from yeanay.backends.encoder.cache import cache_folder
    from yeanay.backends.encoder.checkpoint import built_in_folders
    from yeanay.routing.names import DESCRIPTIONS

    names = names or list(DESCRIPTIONS)
    for name in names:
        if name not in built_in_folders():
            raise InputError(f"no built-in model {quote(name)}: there is {', '.join(sorted(built_in_folders()))}")
    for name in names if download else []:
        _download(name, precision, threads)
    models = list(map(_described, names))
    if as_json:
        display.print_json({"models": models, "cache": str(cache_folder())})
        return
    rows = [
        (model["name"], ", ".join(model["compiled"]) or "on first use", model["description"], model["backbone"])
        for model in models
    ]
    display.print_table(("model", "compiled", "for", "backbone"), rows)
    typer.echo(f"\nCache: {cache_folder()}")
    if not all(model["compiled"] for model in models):
        typer.echo("A model downloads its backbone on first use. `yeanay models --download` does that now.")


def _download(name: str, precision: str, threads: int | None) -> None:
    from yeanay.backends.encoder.checkpoint import Checkpoint, built_in_folders
    from yeanay.routing.models import Models

    Models(name, threads, precision, "cpu")  # which compiles it
    checkpoint = Checkpoint(built_in_folders()[name])
    # Training and export need these files, even where the model was compiled before.
    for file in checkpoint.config.backbone["sha256"]:
        checkpoint.backbone_file(file)


def _described(name: str) -> dict[str, Any]:
    from yeanay.backends.encoder.cache import compiled_folder
    from yeanay.backends.encoder.checkpoint import Checkpoint, built_in_folders
    from yeanay.routing.models import PRECISIONS
    from yeanay.routing.names import DESCRIPTIONS

    checkpoint = Checkpoint(built_in_folders()[name])
    return {
        "name": name,
        "description": DESCRIPTIONS[name.partition("@")[0]],
        "backbone": checkpoint.config.backbone["repo"],
        "compiled": [precision for precision in PRECISIONS if compiled_folder(checkpoint, precision).is_dir()],
    }
