"""The shared-state encoder's part in `yeanay train`: its keys, its start and its teacher."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from pydantic import Field, ValidationInfo, field_validator

from yeanay.backends.encoder.checkpoint import Checkpoint, Weights, built_in_folders
from yeanay.backends.encoder.scripts import foreign_letters, weight_of
from yeanay.backends.encoder.text import render
from yeanay.cases import Case
from yeanay.configs import Strict, place
from yeanay.errors import InputError
from yeanay.probability import softmax, temperature_for
from yeanay.routing.language import asks_in_english, is_english
from yeanay.train import deltas
from yeanay.train.checks import check_cases
from yeanay.train.data import DataSettings
from yeanay.train.layers import Precision
from yeanay.train.network import Network
from yeanay.train.passes import predict
from yeanay.train.processes import report
from yeanay.train.settings import Settings
from yeanay.train.trainer import Learner, run

_CONTINUING_RATE = 1e-4
_TAUGHT_AT_ONCE = 512


class Fresh(Strict):
    """Start from the backbone, and take only the architecture from `start`."""

    rank: int = Field(default=64, ge=1)
    fused_layers: int | None = Field(default=None, ge=1)


class Teacher(Strict):
    """A checkpoint whose calibrated probabilities make up `share` of every target."""

    model: str
    share: float = Field(default=0.5, gt=0, le=1)


class Config(DataSettings):
    """The keys of a config of kind `encoder`; docs/training.md explains them."""

    kind: Literal["encoder"] = Field("encoder", exclude=True)
    out: str
    start: str = "default"
    average_with: tuple[str, ...] = ()
    shrink: float = Field(default=1.0, ge=0)
    fresh: Fresh | None = None
    teacher: Teacher | None = None
    frozen_layers: int = Field(default=0, ge=0)
    dropout: float = Field(default=0.0, ge=0, lt=1)
    precision: Precision | None = None
    compile: bool = False
    device: Literal["cpu", "cuda"] = "cpu"
    optimiser: Settings = Field(default=Settings(), validate_default=True)

    @field_validator("optimiser")
    @classmethod
    def _continue_gently(cls, settings: Settings, info: ValidationInfo) -> Settings:
        """The optimiser's own default rate suits an untrained model, and is too high for a trained one."""
        if info.data.get("fresh") or "rate" in settings.model_fields_set:
            return settings
        return settings.model_copy(update={"rate": _CONTINUING_RATE})


def train(config: Config, folder: Path) -> Path:
    """Run a config whose paths start at `folder`; return the checkpoint's folder."""
    starts = [_checkpoint(name, folder) for name in (config.start, *config.average_with)]
    teachers = [_checkpoint(config.teacher.model, folder)] if config.teacher else []
    models = [source.fingerprint for source in ([] if config.fresh else starts) + teachers]
    first = starts[0]
    if config.fresh and (config.average_with or config.shrink != 1):
        raise InputError("fresh starts from the backbone, so it takes no shrink or average_with")
    if config.fresh:
        first.config = replace(first.config, fused_layers=config.fresh.fused_layers or first.config.fused_layers)
    if max(config.frozen_layers, first.config.fused_layers) > first.config.layers:
        raise InputError(f"frozen_layers and fused_layers cannot exceed the model's {first.config.layers} layers")

    def begin(device: torch.device, precision: Precision) -> Learner:
        delta, temperatures = _start(config, starts)
        network = Network(first, delta, config.frozen_layers, precision, config.dropout, config.compile, device)

        def write(out: Path, fitted: dict[str, float]) -> None:
            if first.is_export:  # it may be on a closed network
                first.copy_backbone(out)
            deltas.write_checkpoint(out, replace(first.config, temperatures=fitted), network.delta())

        def prepare(cases: Sequence[Case]) -> Sequence[Case]:
            _check_script(network, cases, first.name)
            if not config.teacher:
                return cases
            teacher = Network(teachers[0], frozen=teachers[0].config.layers, precision=precision, device=device)
            return taught(cases, teacher, config.teacher.share)

        return Learner(network, models, write, temperatures, prepare)

    return run(config, folder, begin)


def _start(config: Config, starts: Sequence[Checkpoint]) -> tuple[Weights, dict[str, float]]:
    """The delta that training starts from, and the temperatures that go with it."""
    first = starts[0]
    if config.fresh:
        return deltas.untrained(first, config.fresh.rank, abs(config.optimiser.seed)), {}
    cool = config.optimiser.epochs > 0 or len(starts) > 1
    folded = deltas.heat(first) if cool else 1
    temperatures = {key: round(value / folded, 3) for key, value in first.config.temperatures.items()}
    return deltas.averaged(starts, config.shrink, cool), temperatures


def _checkpoint(name: str, folder: Path) -> Checkpoint:
    return Checkpoint(built_in_folders().get(name) or place(folder, name))


def _check_script(network: Network, cases: Sequence[Case], name: str) -> None:
    """Refuse to train a model that would then refuse most of its own cases."""
    texts = [render(case.state) for case in cases[:: len(cases) // 500 + 1]]
    foreign = sum(2 * foreign_letters(text) > weight_of(text) for text in texts)
    if 2 * foreign > len(texts) and network.vocabulary.is_latin_only():
        raise InputError(f"most cases are in a script that {name} cannot read: set `start: multilingual`")


def taught(cases: Sequence[Case], teacher: Network, share: float) -> list[Case]:
    """The cases with the teacher's probabilities mixed in. It reads a case's `teacher_state`, if there is one."""
    english_only = teacher.vocabulary.is_latin_only()
    shown = [replace(case, state=case.record.get("teacher_state", case.state)) for case in cases]
    readable = [index for index, case in enumerate(shown) if not english_only or _in_english(case)]
    check_cases(teacher.check, [shown[index] for index in readable])  # its limits may be narrower than the student's
    mixed = list(cases)
    for start in range(0, len(readable), _TAUGHT_AT_ONCE):
        report(f"the teacher has read {start:,} of the {len(readable):,} cases in its language")
        indices = readable[start : start + _TAUGHT_AT_ONCE]
        logits = iter(predict(teacher, [shown[index] for index in indices]))
        for index in indices:
            targets = []
            for question, own in zip(cases[index].questions, cases[index].targets, strict=True):
                belief = softmax(next(logits) / temperature_for(question, teacher.config.temperatures))
                targets.append(tuple((share * belief + (1 - share) * np.array(own)).tolist()))
            mixed[index] = replace(cases[index], targets=tuple(targets))
    return mixed


def _in_english(case: Case) -> bool:
    return is_english(case.state) and all(map(asks_in_english, case.questions))
