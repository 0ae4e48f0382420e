"""One run of `yeanay train`, for any kind of model: from a config to a folder."""

import json
import platform
from collections.abc import Callable, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import torch

from yeanay.cases import Case
from yeanay.configs import place
from yeanay.errors import InputError
from yeanay.files import json_sha256, remove_drafts, replacing
from yeanay.probability import Temperatures
from yeanay.train.checks import check_cases, check_labels
from yeanay.train.data import gather
from yeanay.train.layers import Precision
from yeanay.train.loop import fit
from yeanay.train.network import best_precision
from yeanay.train.processes import processes, rank_and_count, report
from yeanay.train.validation import answer, fit_temperatures, scores

_RECORD_FILE, _RESUME_FILE = "run.json", "resume.pt"
# Hidden files are the drafts of a killed run.
_MODEL_FILES = (
    _RECORD_FILE,
    _RESUME_FILE,
    "config.json",
    "decoder.json",
    "adapter_config.json",
    "tokenizer.json",
    "[!.]*.safetensors",
)


class Learner(NamedTuple):
    """What one kind of model brings to a run."""

    network: Any  # a module for `fit`, with `check(case)`
    models: list[str] | str  # the fingerprints of what it starts from
    write: Callable[[Path, dict[str, float]], None]  # to a folder, with these temperatures
    temperatures: Temperatures | None = None  # for the types of question that validation lacks
    prepare: Callable[[Sequence[Case]], Sequence[Case]] = list  # applied to the training cases


def run(config: Any, folder: Path, begin: Callable[[torch.device, Precision], Learner]) -> Path:
    """Run a config whose paths start at `folder`; return the model's folder."""
    out, settings = place(folder, config.out), config.optimiser
    found = [path.name for name in _MODEL_FILES for path in out.glob(name)]
    if found and _RESUME_FILE not in found:
        raise InputError(f"{out} already holds a model or its files ({found[0]}): choose another `out`")
    with processes(config.device) as device:
        corpus = gather(config, folder, settings.seed)
        held_out = [case for own in corpus.validation.values() for case in own]
        if not held_out or (settings.epochs and not corpus.training):
            raise InputError(
                "a run needs cases in `data` to train on, and other tasks in `validation` or `hold_out` to fit "
                f"temperatures on: it has {len(corpus.training)} and {len(held_out)}"
            )
        check_labels(corpus.training if settings.epochs else [])
        precision = config.precision or best_precision(device)
        learner = begin(device, precision)
        check_cases(learner.network.check, [*corpus.training, *held_out])
        out.mkdir(parents=True, exist_ok=True)  # an unwritable folder fails now, not after the training
        record = {"config": config.model_dump(), "data": corpus.record, "models": learner.models}
        # Paths are left out, so that a run resumes from any working folder.
        identity = json_sha256([record["config"], learner.models, list(corpus.record["sha256"].values())])
        cases = learner.prepare(corpus.training)
        progress = fit(learner.network, cases, settings, held_out, out / _RESUME_FILE, identity)
        if rank_and_count()[0] == 0:
            record |= {"environment": _environment(device, precision), "progress": asdict(progress)}
            record["tokens_in_this_process"] = learner.network.tokens_read
            _finish(learner, corpus.validation, settings.chunk, record, out)
    return out


def _environment(device: torch.device, precision: Precision) -> dict[str, Any]:
    return {name: version(name) for name in ("yeanay", "torch", "numpy", "tokenizers")} | {
        "python": platform.python_version(),
        "platform": platform.platform(),
        "device": torch.cuda.get_device_name() if device.type == "cuda" else torch.backends.cpu.get_cpu_capability(),
        "precision": precision,
        "threads": torch.get_num_threads(),
        "processes": rank_and_count()[1],
    }


def _finish(learner: Learner, validation: dict[str, list[Case]], chunk: int, record: dict[str, Any], out: Path) -> None:
    report("fitting temperatures")
    answers = {name: answer(learner.network, cases, chunk) for name, cases in validation.items()}
    temperatures = fit_temperatures([one for own in answers.values() for one in own], learner.temperatures)
    record["validation"] = {name: scores(own, temperatures) for name, own in answers.items()}
    for name, own in record["validation"].items():
        report(f"{name}: accuracy {own['accuracy']:.3f}, log loss {own['log_loss']:.3f}, {own['questions']} questions")
    with replacing(out / _RECORD_FILE) as draft:
        draft.write_text(json.dumps(record, indent=1) + "\n")
    learner.write(out, temperatures)
    remove_drafts(out / _RESUME_FILE)
    (out / _RESUME_FILE).unlink(missing_ok=True)
