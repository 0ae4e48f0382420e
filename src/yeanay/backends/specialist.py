"""A specialist on disk: one safetensors file, replaced in one step, so that a reader sees exactly one version."""

import hashlib
import json
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from yeanay.backends.base import Backend, Job, Specialist, read_jobs
from yeanay.errors import InputError
from yeanay.files import replacing
from yeanay.probability import Floats, Temperatures
from yeanay.questions import parse_questions

FORMAT = 2  # format 1 differs only in how it hashed the training states
FILE = "specialist.safetensors"
_KEY = "yeanay.specialist"  # one key, since safetensors writes several in a random order
_WHERE = ("specialist",)


class _Version(BaseModel):
    format: int


class _Header(_Version):
    base: str
    fingerprint: str
    temperatures: dict[str, Annotated[float, Field(gt=0, allow_inf_nan=False)]]
    trained_on: list[str] = []


def make_specialist(weight: Floats, bias: Floats, base: str, temperatures: Temperatures | None = None) -> Specialist:
    """A specialist from copies of a d × d weight, stored (out, in), and a bias of d."""
    weight, bias = np.array(weight, "<f4", order="C"), np.array(bias, "<f4")
    if bias.ndim != 1 or weight.shape != (bias.size, bias.size):
        raise InputError(f"a specialist is a d × d weight and a bias of d, not {weight.shape} and {bias.shape}", _WHERE)
    if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
        raise InputError("a specialist's weight and bias must not hold NaN or infinity", _WHERE)
    fingerprint = hashlib.sha256(weight.tobytes() + bias.tobytes()).hexdigest()
    return Specialist(weight, bias, base, fingerprint, dict(temperatures or {}))


def write_specialist(folder: Path, specialist: Specialist) -> None:
    """Write or replace the specialist in a folder."""
    header = _Header(
        format=FORMAT,
        base=specialist.base,
        fingerprint=specialist.fingerprint,
        temperatures=dict(specialist.temperatures),
        trained_on=sorted(specialist.trained_on),
    )
    with replacing(folder / FILE) as draft:
        tensors = {"weight": specialist.weight, "bias": specialist.bias}
        draft.write_bytes(save(tensors, {_KEY: json.dumps(header.model_dump(exclude_defaults=True), sort_keys=True)}))


def read_specialist(folder: Path) -> Specialist:
    """The specialist in a folder. While its file is unchanged, this is the same object and costs one `stat`."""
    path = folder / FILE
    try:
        found = path.stat()
    except OSError as error:
        raise InputError(f"{folder} holds no {FILE} ({error.strerror}): run `yeanay specialize`", _WHERE) from error
    return _read_version(path, (found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns))


@lru_cache(32)
def _read_version(path: Path, _version: tuple[int, ...]) -> Specialist:
    tensors, metadata = _read_tensors(path)
    try:
        if (version := _Version.model_validate_json(metadata[_KEY]).format) > FORMAT:
            raise InputError(f"{path} has format {version}, which needs a newer Yeanay", _WHERE)
        header = _Header.model_validate_json(metadata[_KEY])
        specialist = make_specialist(tensors["weight"], tensors["bias"], header.base, header.temperatures)
    except (KeyError, ValidationError) as error:
        raise InputError(
            f"{path} is not a Yeanay specialist; `yeanay specialize --import` converts an Ariadne adapter", _WHERE
        ) from error
    if specialist.fingerprint != header.fingerprint:
        raise InputError(f"{path} is damaged: its tensors do not have the recorded hash", _WHERE)
    return replace(specialist, trained_on=frozenset(header.trained_on))


def read_ariadne(path: Path, base: Backend) -> Specialist:
    """An Ariadne adapter, whatever its tensors' names. It records no base, so only its width can be checked."""
    tensors = sorted(_read_tensors(path)[0].values(), key=lambda tensor: -tensor.ndim)
    if len(tensors) != 2:
        raise InputError(f"{path} holds {len(tensors)} tensors, but an adapter has one d × d and one of d", _WHERE)
    specialist = make_specialist(tensors[0], tensors[1], base.fingerprint)
    if specialist.bias.size != (width := width_of(base)):
        raise InputError(f"{path} is {specialist.bias.size} wide, but {base.name} is {width} wide", _WHERE)
    return specialist


def width_of(backend: Backend) -> int:
    """The d of a back end's specialists, which is that of its vectors."""
    job = Job("text", parse_questions({"any": {"type": "noul", "instructions": "Is it text?"}}))
    return read_jobs(backend, [job], vectors=True)[0].vectors[0].shape[1]


def _read_tensors(path: Path) -> tuple[dict[str, Floats], dict[str, str]]:
    try:
        with safe_open(path, "numpy") as stored:
            return {name: stored.get_tensor(name) for name in stored.keys()}, stored.metadata() or {}  # noqa: SIM118
    except (OSError, SafetensorError, TypeError) as error:  # TypeError: a number type that NumPy lacks
        raise InputError(f"cannot read {path} as safetensors: {error}", _WHERE) from error
