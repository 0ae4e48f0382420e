"""What configs and recipes share: their files, strict keys, and the optimiser's settings."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from yeanay.documents import read_document
from yeanay.errors import InputError, quote
from yeanay.files import from_home

_Beta = Annotated[float, Field(ge=0, lt=1)]


def read_fields(path: Path, nulls: bool = True) -> dict[str, Any]:
    """A YAML file's keys. Values stay as typed, such as no and 1.10, until a field asks for another type."""
    if not isinstance(fields := read_document(path, nulls), dict):
        raise InputError(f"{path} must hold settings as key: value, not {quote(fields)}")
    return fields


def place(folder: Path, name: str) -> Path:
    """Where a path points that a file in `folder` gives."""
    return folder / from_home(name)


class Strict(BaseModel):
    """A part of a config: fixed once read, and a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def from_fields(cls, fields: Any, path: Path) -> Self:
        """Validate what a file holds; the error names every faulty key."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc'])) or 'the file'}: {fault['msg']}" for fault in error.errors())
            raise InputError(f"{path}: {'; '.join(faults).replace('valid tuple', 'list')}") from error


class Settings(Strict):
    """How to optimise, with AdamW. docs/training.md explains each key."""

    rate: float = Field(default=3.5e-4, gt=0)
    betas: tuple[_Beta, _Beta] = (0.9, 0.98)
    weight_decay: float = Field(default=0.01, ge=0)
    clip: float = Field(default=1.0, gt=0)
    batch: int = Field(default=32, ge=1)
    chunk: int = Field(default=8, ge=1)
    epochs: int = Field(default=1, ge=0)
    minutes: float | None = Field(default=None, gt=0)
    warmup: int = Field(default=30, ge=0)
    decay: float = Field(default=0.7, ge=0, le=1)
    ordinal: float = Field(default=0.5, ge=0)
    patience: int | None = Field(default=None, ge=1)
    min_epochs: int = Field(default=0, ge=0)
    save_seconds: float = Field(default=120, ge=0)
    seed: int = Field(default=0, gt=-(2**63), lt=2**63)
