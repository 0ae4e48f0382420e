"""`yeanay train`: run a training config."""

from __future__ import annotations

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
    import yaml

    try:
        fields = yaml.safe_load(config.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"cannot read {config}: {error}") from error
    if not isinstance(fields, dict):
        raise InputError(f"{config} must hold settings as key: value, not {quote(fields)}")
    if (kind := str(fields.pop("kind", "encoder"))) not in KINDS:
        raise InputError(f"{config}: kind must be {' or '.join(KINDS)}, not {quote(kind)}")
    with needs_extra(KINDS[kind]):
        import torch

        trainer = importlib.import_module(f"yeanay.train.{kind}")
    settings = trainer.Config.from_fields(fields, config)
    if threads:
        torch.set_num_threads(threads)
    typer.echo(trainer.train(settings, config.parent))
