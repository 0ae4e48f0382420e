"""A trained checkpoint: `config.json` and `delta.safetensors`, which are merged into a public backbone."""

from __future__ import annotations

import hashlib
import json
import shutil
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from yeanay.backends.encoder.download import verified_copy
from yeanay.backends.encoder.tokenizer import compact_form
from yeanay.backends.remote_file import RemoteFile
from yeanay.errors import ModelError
from yeanay.files import replacing, sha256
from yeanay.probability import Floats

FORMAT = 1
CONFIG_FILE, DELTA_FILE = "config.json", "delta.safetensors"
BACKBONE_FILE, NAME_FILE = "backbone.safetensors", "name.txt"  # in an export
BUILT_IN = Path(__file__).parents[2] / "checkpoints"
Weights = dict[str, Floats]
_OTHER_FOLDERS = {
    "decoder.json": "a decoder: put decoder: before its name",
    "rl_agent_config.json": "a Laya checkpoint: put laya: before its name",
    "specialist.safetensors": "a specialist: give it as the specialist, beside its base model",
    "resume.pt": "an unfinished run: give `yeanay train` its config again",
}


def built_in_folders() -> dict[str, Path]:
    """The package's checkpoints by versioned name, such as default@1, and the newest of each by its plain name too."""
    folders = {}
    for folder in sorted(BUILT_IN.glob("*@*"), key=lambda folder: int(folder.name.partition("@")[2])):
        folders[folder.name] = folders[folder.name.partition("@")[0]] = folder
    return folders


def argument_for(folder: Path) -> str:
    """A folder as `--model` needs it, where its bare name would mean a built-in model."""
    return f"./{folder}" if str(folder) == "auto" or str(folder) in built_in_folders() else str(folder)


@dataclass(frozen=True)
class Config:
    """The contents of `config.json`."""

    format: int
    family: Literal["t5", "bert"]
    layers: int
    fused_layers: int  # the top layers, in which questions read the state
    heads: int
    window: int
    start: list[int]
    end: list[int]
    extra_tokens: list[str]
    backbone: dict[str, Any]  # repo, revision, sha256 by file, and our tensors' names there
    temperatures: dict[str, float]
    tidies_text: bool = False  # weights that were trained on a user's text as typed must go on reading it so

    @classmethod
    def read(cls, folder: Path) -> Config:
        """Open a folder's config."""
        try:
            fields = json.loads((folder / CONFIG_FILE).read_bytes())
            if fields["format"] > FORMAT:
                raise ModelError(f"{folder} has format {fields['format']}, which needs a newer Yeanay")
            return cls(**fields)
        except (OSError, ValueError, TypeError, KeyError) as error:
            for name, what in _OTHER_FOLDERS.items():
                if (folder / name).exists():
                    raise ModelError(f"{folder} holds {what}") from error
            raise ModelError(f"{folder} is not a Yeanay model: cannot read its {CONFIG_FILE} ({error})") from error


class Checkpoint:
    """A checkpoint folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config = Config.read(folder)
        self.is_export = (folder / BACKBONE_FILE).exists()  # or was trained from one

    @property
    def name(self) -> str:
        """What replies call this model."""
        if (self.folder / NAME_FILE).exists():
            return (self.folder / NAME_FILE).read_text("utf-8").strip()
        names = [name for name, folder in built_in_folders().items() if folder == self.folder]
        return f"yeanay-{min(names, key=len)}" if names else self.folder.resolve().name

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the network. Specialists record it, so its recipe must never change."""
        fields = asdict(self.config) | {"temperatures": None}
        del fields["tidies_text"]  # a specialist fits with or without it
        settings = json.dumps(fields, sort_keys=True)
        try:
            return hashlib.sha256((settings + sha256(self.folder / DELTA_FILE)).encode()).hexdigest()
        except OSError as error:
            raise ModelError(f"{self.folder} is not a whole Yeanay model: {error}") from error

    def backbone_file(self, name: str) -> Path:
        """A verified backbone file, downloaded if need be. Tensors that no encoder uses may be left out of it."""
        backbone = self.config.backbone
        expected = backbone["sha256"][name]
        if (self.folder / name).exists() and sha256(self.folder / name) == expected:
            return self.folder / name
        tensors = [part for parts in backbone["tensors"].values() for part in parts]
        return verified_copy(RemoteFile(backbone["repo"], name, backbone["revision"]), expected, tensors)

    def tokenizer(self) -> bytes:
        """The backbone's tokenizer, as `Vocabulary` takes it."""
        return compact_form(self.backbone_file("tokenizer.json"), self.config.extra_tokens)

    def delta(self) -> Weights:
        """The trained tensors, in float32."""
        return {name: tensor.astype(np.float32) for name, tensor in _read_tensors(self.folder / DELTA_FILE).items()}

    def backbone(self) -> Weights:
        """The backbone's matrices under our names, each (out, in)."""
        if self.is_export:
            return _read_tensors(self.folder / BACKBONE_FILE)
        with safe_open(self.backbone_file("model.safetensors"), "numpy") as stored:
            return {
                name.format(layer): np.concatenate([stored.get_tensor(part.format(layer)) for part in parts])
                for name, parts in self.config.backbone["tensors"].items()
                for layer in range(self.config.layers if "{}" in name else 1)
            }

    def copy_backbone(self, folder: Path) -> None:
        """Give a folder the files that would otherwise be downloaded."""
        with replacing(folder / BACKBONE_FILE) as draft:
            draft.write_bytes(save(self.backbone()))
        with replacing(folder / "tokenizer.json") as draft:
            shutil.copyfile(self.backbone_file("tokenizer.json"), draft)

    def merged(self, first_extra_token: int | None) -> Weights:
        """Every weight of the network. `first_extra_token` is the id of `config.extra_tokens[0]`."""
        weights = self.backbone() | self.delta()
        for name in [name.removesuffix(".lora_a") for name in weights if name.endswith(".lora_a")]:
            # In float32 the last bits would follow BLAS's thread count, and int8 rounding would magnify them.
            change = weights.pop(f"{name}.lora_b").astype(np.float64) @ weights.pop(f"{name}.lora_a")
            weights[name] += change.astype(np.float32)
        if first_extra_token is not None:
            extra = weights.pop("extra_embedding")
            weights["embedding"][first_extra_token : first_extra_token + len(extra)] = extra
        return weights


def _read_tensors(path: Path) -> Weights:
    try:
        return load_file(path)
    except SafetensorError as error:
        raise ModelError(f"{path} is damaged ({error}): copy it again") from error
