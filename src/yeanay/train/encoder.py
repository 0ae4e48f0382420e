"""One run of `yeanay train` for the shared-state encoder, from a config to a checkpoint folder."""

from __future__ import annotations

import json
import platform
from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from pydantic import Field

from yeanay.backends.encoder.checkpoint import BUILT_IN, CONFIG_FILE, Checkpoint
from yeanay.cases import Case
from yeanay.errors import InputError
from yeanay.files import json_sha256, replacing
from yeanay.language import is_english
from yeanay.probability import softmax, temperature_for
from yeanay.train import deltas
from yeanay.train.data import Corpus, DataSettings, gather
from yeanay.train.layers import Precision
from yeanay.train.loop import fit, predict
from yeanay.train.network import Network, best_precision
from yeanay.train.processes import processes, rank_and_count, report
from yeanay.train.settings import Settings, Strict
from yeanay.train.validation import answer, fit_temperatures, scores

RECORD_FILE, RESUME_FILE = "run.json", "resume.safetensors"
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
    optimiser: Settings = Settings()


def train(config: Config, folder: Path) -> Path:
    """Run a config whose paths start at `folder`; return the checkpoint's folder."""
    out, settings = folder / config.out, config.optimiser
    if (out / CONFIG_FILE).exists() and not (out / RESUME_FILE).exists():
        raise InputError(f"{out} already holds a model: delete it, or choose another `out`")
    out.mkdir(parents=True, exist_ok=True)
    with processes(config.device) as device:
        precision = config.precision or best_precision(device)
        starts = [_checkpoint(name, folder) for name in (config.start, *config.average_with)]
        corpus = gather(config, folder, settings.seed)
        if not corpus.validation or (settings.epochs and not corpus.training):
            raise InputError(
                "a run needs cases in `data` to train on, and other tasks in `validation` or `hold_out` to fit "
                f"temperatures on: it has {len(corpus.training)} and {corpus.record['validation cases']}"
            )
        network = _network(config, starts, precision, device)
        cases, sources = corpus.training, [] if config.fresh else [*starts]
        if config.teacher:
            sources.append(_checkpoint(config.teacher.model, folder))
            teacher = Network(sources[-1], frozen=sources[-1].config.layers, precision=precision, device=device)
            cases = taught(cases, teacher, config.teacher.share)
        record: dict[str, Any] = {"config": config.model_dump(), "data": corpus.record}
        record["models"] = [source.fingerprint for source in sources]
        # Paths are left out, so that a run resumes from any working folder.
        inputs = [record["config"], record["models"], list(corpus.record["sha256"].values())]
        identity = json_sha256(inputs)
        held_out = [case for own in corpus.validation.values() for case in own]
        progress = fit(network, cases, settings, held_out, out / RESUME_FILE, identity)
        if rank_and_count()[0] == 0:
            record |= {"environment": _environment(device, precision), "progress": asdict(progress)}
            record["tokens_in_this_process"] = network.tokens_read
            _finish(network, corpus, settings, record, out)
    return out


def _checkpoint(name: str, folder: Path) -> Checkpoint:
    return Checkpoint(BUILT_IN / name if name in {path.name for path in BUILT_IN.iterdir()} else folder / name)


def _network(config: Config, starts: list[Checkpoint], precision: Precision, device: torch.device) -> Network:
    first = starts[0]
    if config.fresh:
        first.config = replace(first.config, fused_layers=config.fresh.fused_layers or first.config.fused_layers)
        delta = deltas.untrained(first, config.fresh.rank, config.optimiser.seed)
    else:
        delta = deltas.averaged(starts, config.shrink, cool=config.optimiser.epochs > 0 or len(starts) > 1)
    if max(config.frozen_layers, first.config.fused_layers) > first.config.layers:
        raise InputError(f"frozen_layers and fused_layers cannot exceed the model's {first.config.layers} layers")
    return Network(first, delta, config.frozen_layers, precision, config.dropout, config.compile, device)


def taught(cases: Sequence[Case], teacher: Network, share: float) -> list[Case]:
    """The cases with the teacher's probabilities mixed in. It reads a case's `teacher_state`, if there is one."""
    english_only, mixed = teacher.vocabulary.is_latin_only(), list(cases)
    shown = {i: replace(case, state=case.record.get("teacher_state", case.state)) for i, case in enumerate(cases)}
    asked = [i for i, case in shown.items() if not english_only or _in_english(case)]
    for start in range(0, len(asked), _TAUGHT_AT_ONCE):
        report(f"the teacher has read {start:,} of the {len(asked):,} cases in its language")
        some = asked[start : start + _TAUGHT_AT_ONCE]
        logits = iter(predict(teacher, [shown[i] for i in some]))
        for i in some:
            case, temperatures = cases[i], teacher.config.temperatures
            beliefs = [softmax(next(logits) / temperature_for(q, temperatures)) for q in case.questions]
            pairs = zip(beliefs, case.targets, strict=True)
            targets = tuple(tuple((share * belief + (1 - share) * np.array(own)).tolist()) for belief, own in pairs)
            mixed[i] = replace(case, targets=targets)
    return mixed


def _in_english(case: Case) -> bool:
    return is_english(case.state) and is_english([[q.instructions, q.descriptions] for q in case.questions])


def _environment(device: torch.device, precision: Precision) -> dict[str, Any]:
    return {name: version(name) for name in ("yeanay", "torch", "numpy", "tokenizers")} | {
        "python": platform.python_version(),
        "platform": platform.platform(),
        "device": torch.cuda.get_device_name() if device.type == "cuda" else torch.backends.cpu.get_cpu_capability(),
        "precision": precision,
        "threads": torch.get_num_threads(),
        "processes": rank_and_count()[1],
    }


def _finish(network: Network, corpus: Corpus, settings: Settings, record: dict[str, Any], out: Path) -> None:
    report("fitting temperatures")
    answers = {name: answer(network, cases, settings.chunk) for name, cases in corpus.validation.items()}
    temperatures = fit_temperatures([one for own in answers.values() for one in own])
    record["validation"] = {name: scores(own, temperatures) for name, own in answers.items()}
    for name, own in record["validation"].items():
        report(f"{name}: accuracy {own['accuracy']:.3f}, log loss {own['log_loss']:.3f}, {own['questions']} questions")
    with replacing(out / RECORD_FILE) as draft:
        draft.write_text(json.dumps(record, indent=1) + "\n")
    deltas.write_checkpoint(out, replace(network.config, temperatures=temperatures), network.delta())
    (out / RESUME_FILE).unlink(missing_ok=True)
