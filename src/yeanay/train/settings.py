"""The optimiser's settings."""

from typing import Annotated

from pydantic import Field

from yeanay.configs import Strict

_Beta = Annotated[float, Field(ge=0, lt=1)]


class Settings(Strict):
    """How to optimise, with AdamW. docs/training.md explains each key."""

    rate: float = Field(default=3.5e-4, gt=0)
    betas: tuple[_Beta, _Beta] = (0.9, 0.98)
    weight_decay: float = Field(default=0.01, ge=0)
    clip: float = Field(default=1.0, gt=0)
    batch: int = Field(default=32, ge=1)
    chunk: int = Field(default=8, ge=1)
    together: int = Field(default=1, ge=1)
    epochs: int = Field(default=1, ge=0)
    minutes: float | None = Field(default=None, gt=0)
    warmup: int = Field(default=30, ge=0)
    decay: float = Field(default=0.7, ge=0, le=1)
    ordinal: float = Field(default=0.5, ge=0)
    patience: int | None = Field(default=None, ge=1)
    min_epochs: int = Field(default=0, ge=0)
    save_seconds: float = Field(default=120, ge=0)
    seed: int = Field(default=0, gt=-(2**63), lt=2**63)
