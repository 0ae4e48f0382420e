"""What a model's name stands for. A built-in model's plain name means its newest version, as `default@1` means the first."""

import os

from yeanay.backends.encoder.checkpoint import CONFIG_FILE, Checkpoint, built_in_folders
from yeanay.errors import InputError, quote
from yeanay.files import existing_folder, from_home

DESCRIPTIONS = {
    "default": "English; the most accurate",
    "fast": "English; about twice as quick",
    "multilingual": "about 50 languages",
}
_AUTO = ("default", "multilingual")


def sources(model: str | os.PathLike[str]) -> dict[str, Checkpoint | str]:
    """The one or two models that a name stands for: a checkpoint, or a "laya:…" or "decoder:…" name."""
    built_in = built_in_folders()
    if model == "auto":
        return {name: Checkpoint(built_in[name]) for name in _AUTO}
    if isinstance(model, str) and model in built_in:
        return {model: Checkpoint(built_in[model])}
    if isinstance(model, str) and model.startswith(("laya:", "decoder:")):
        return {model.partition(":")[0]: model}
    folder = existing_folder(model)
    if folder is None:
        known = ", ".join(sorted(built_in))
        raise InputError(f"no model {quote(model)}: use auto, {known}, a folder, laya:NAME or decoder:NAME", ("model",))
    folder = folder.resolve()
    if all((folder / name / CONFIG_FILE).exists() for name in _AUTO):
        return {name: Checkpoint(folder / name) for name in _AUTO}
    checkpoint = Checkpoint(folder)
    return {checkpoint.name.removeprefix("yeanay-"): checkpoint}


def other_bases(model: str | os.PathLike[str]) -> dict[str, Checkpoint]:
    """The built-in checkpoints on which a specialist may run when this model was asked for: its versions, or all."""
    found = {}
    for name, folder in built_in_folders().items():
        family, at, _ = name.partition("@")
        if at and model in ("auto", family):
            found[name] = Checkpoint(folder)
    return found


def located(model: str) -> str:
    """A model's name as it holds in any working folder."""
    if model == "auto" or model in built_in_folders():
        return model
    source = next(iter(sources(model).values()))
    if isinstance(source, Checkpoint):
        return str(from_home(model).resolve())
    kind, _, name = source.partition(":")
    folder = existing_folder(name)
    return f"{kind}:{folder.resolve()}" if folder else model
