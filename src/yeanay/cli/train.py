"""`yeanay train`: run a training config."""

import importlib
from pathlib import Path
from typing import Annotated

import typer

from yeanay.cli.options import Threads
from yeanay.errors import InputError, needs_extra, quote

# Each kind's extra. A kind is a module of yeanay.train with a pydantic `Config` and `train(config, folder) -> Path`.
KINDS = {"encoder": "train", "decoder": "decoder"}


def command(config: Annotated[Path, typer.Argument(help="A YAML file of settings.")], threads: Threads = None) -> None:
    """Train or continue a model. Run the same command again to resume."""
    from yeanay.backends.encoder.checkpoint import argument_for
    from yeanay.configs import read_fields

    fields = read_fields(config)
    kind = str(fields.get("kind", "encoder"))
    if kind not in KINDS:
        raise InputError(f"{config}: kind must be {' or '.join(KINDS)}, not {quote(kind)}")
    with needs_extra(KINDS[kind]):
        import torch

        trainer = importlib.import_module(f"yeanay.train.{kind}")
    settings = trainer.Config.from_fields(fields, config)
    if threads:
        torch.set_num_threads(threads)
    typer.echo(argument_for(trainer.train(settings, config.parent)))
