"""Which back end answers: model names, loading on first need, and routing by language."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from yeanay.backends.base import Backend, Job, Specialist
from yeanay.backends.encoder.backend import Encoder
from yeanay.backends.encoder.checkpoint import BUILT_IN, CONFIG_FILE, Checkpoint
from yeanay.errors import InputError, needs_extra, quote
from yeanay.files import existing_folder, from_home
from yeanay.language import asks_in_english, is_english
from yeanay.questions import Question

DESCRIPTIONS = {
    "default": "English; the most accurate",
    "fast": "English; about twice as quick",
    "multilingual": "about 50 languages",
}
_AUTO = ("default", "multilingual")
PRECISIONS = ("int8", "float32")


def check_precision(precision: str) -> None:
    """Refuse an unknown precision."""
    if precision not in PRECISIONS:
        raise InputError(f"precision must be int8 or float32, not {quote(precision)}")


def usable_cores() -> int:
    """Physical cores, within this process's affinity and its container's quota."""
    import psutil

    cores = psutil.cpu_count(logical=False) or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):  # cgroups 2 and 1
        try:
            quota, period = map(int, " ".join(Path("/sys/fs/cgroup", name).read_text() for name in files).split())
        except (OSError, ValueError):  # no such file, or "max"
            continue
        if quota > 0:
            cores = min(cores, max(1, quota // period))
    return cores


def sources(model: str | os.PathLike[str]) -> dict[str, Checkpoint | str]:
    """The one or two models that a name stands for: a checkpoint, or a "laya:…" or "decoder:…" name."""
    if model == "auto":
        return {name: Checkpoint(BUILT_IN / name) for name in _AUTO}
    if isinstance(model, str) and model in DESCRIPTIONS:
        return {model: Checkpoint(BUILT_IN / model)}
    if isinstance(model, str) and model.startswith(("laya:", "decoder:")):
        return {model.partition(":")[0]: model}
    if folder := existing_folder(model):
        folder = folder.resolve()
        if all((folder / name / CONFIG_FILE).exists() for name in _AUTO):
            return {name: Checkpoint(folder / name) for name in _AUTO}
        checkpoint = Checkpoint(folder)
        return {checkpoint.name.removeprefix("yeanay-"): checkpoint}
    raise InputError(
        f"no model {quote(model)}: use auto, {', '.join(DESCRIPTIONS)}, a folder, laya:NAME or decoder:NAME", ("model",)
    )


def located(model: str) -> str:
    """A model's name as it holds in any working folder."""
    if model == "auto" or model in DESCRIPTIONS:
        return model
    if isinstance(source := next(iter(sources(model).values())), Checkpoint):
        return str(from_home(model).resolve())
    kind, _, name = source.partition(":")
    return f"{kind}:{folder.resolve()}" if (folder := existing_folder(name)) else model


class Models:
    """An engine's back ends by name. Each loads once, when first needed."""

    def __init__(self, model: str | os.PathLike[str], threads: int | None, precision: str, device: str) -> None:
        self._arguments = model, threads, precision, device
        check_precision(precision)
        if device not in ("cpu", "cuda"):
            raise InputError(f"device must be cpu or cuda, not {quote(device)}")
        if threads is not None and (type(threads) is not int or not 1 <= threads <= 1_024):
            raise InputError(f"threads must be a whole number from 1 to 1,024, not {quote(threads)}")
        self.threads = threads or usable_cores()
        self.precision = precision if device == "cpu" else "float32"  # the int8 kernels exist for CPUs only
        self.device = device
        self._sources = sources(model)
        self.names = tuple(self._sources)
        self.loaded: dict[str, Backend] = {}
        self._partner: Backend | None = None
        self._loading = threading.Lock()
        if len(self.names) == 1:
            self.get(self.names[0])

    def __reduce__(self) -> tuple[Any, ...]:
        """Weights do not travel to a pool's worker: it loads them itself, once, however many tasks carry them."""
        return _loaded_once, self._arguments

    def get(self, name: str) -> Backend:
        """A back end, loaded if need be."""
        if name not in self.loaded:
            if name not in self._sources:
                raise InputError(f"no model {quote(name)} here: there is {', '.join(self.names)}", ("model",))
            with self._loading:
                if name not in self.loaded:
                    self.loaded[name] = self._open(self._sources[name])
        return self.loaded[name]

    def _open(self, source: Checkpoint | str) -> Backend:
        if isinstance(source, Checkpoint):
            return Encoder(source, self.threads, self.precision, self.device)
        kind, _, name = source.partition(":")
        with needs_extra(kind):
            if kind == "laya":
                from yeanay.backends.laya import LayaBackend

                return LayaBackend(name, self.threads, self.device)
            from yeanay.backends.decoder import DecoderBackend

            return DecoderBackend(name, self.threads, self.device)

    def partner_of(self, name: str) -> Callable[[], Backend] | None:
        """A loader of the model whose state vectors help this one to learn: `fast`, for the built-in `default`."""
        source = self._sources[name]
        return self._fast if isinstance(source, Checkpoint) and source.folder == BUILT_IN / "default" else None

    def _fast(self) -> Backend:
        with self._loading:
            self._partner = self._partner or self._open(Checkpoint(BUILT_IN / "fast"))
        return self._partner

    def fingerprint(self, name: str) -> str:
        """A model's hash, without loading it."""
        source = self._sources[name]
        return (source if isinstance(source, Checkpoint) else self.get(name)).fingerprint

    def base_of(self, specialist: Specialist) -> str:
        """The name of the model that a specialist was trained on."""
        for name in self.names:
            if self.fingerprint(name) == specialist.base:
                return name
        raise InputError(
            f"this specialist was trained on another base (hash {specialist.base[:12]}) than {' or '.join(self.names)}: "
            "load that base, or train it again with `yeanay specialize`",
            ("specialist",),
        )

    def route(self, jobs: Sequence[Job], only: str | None = None) -> list[dict[str, Sequence[Question]]]:
        """For each job, its questions by the model that answers them. No question sways another's route."""
        if only or len(self.names) == 1:
            return [{only or self.names[0]: job.questions} for job in jobs]
        english, other = self.names
        splits: dict[int, dict[str, Sequence[Question]]] = {}  # the jobs of a batch share one list of questions
        for job in jobs:
            if id(job.questions) not in splits:
                split: dict[str, list[Question]] = {}
                for question in job.questions:
                    split.setdefault(english if asks_in_english(question) else other, []).append(question)
                splits[id(job.questions)] = dict(split) or {english: ()}
        return [splits[id(job.questions)] if is_english(job.state) else {other: job.questions} for job in jobs]


@lru_cache(4)
def _loaded_once(*arguments: Any) -> Models:
    return Models(*arguments)
