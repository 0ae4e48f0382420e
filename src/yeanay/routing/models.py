"""An engine's models: loading each on first need, and choosing which one answers a question."""

import os
import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Any

from yeanay.backends.base import Backend, Specialist
from yeanay.backends.encoder.backend import Encoder
from yeanay.backends.encoder.checkpoint import Checkpoint
from yeanay.errors import InputError, ModelError, needs_extra, quote
from yeanay.files import json_sha256
from yeanay.probability import temperature_for
from yeanay.questions import Question
from yeanay.routing.cores import usable_cores
from yeanay.routing.language import asks_in_english, is_english
from yeanay.routing.names import other_bases, sources

PRECISIONS = ("int8", "float32")


def check_precision(precision: str) -> None:
    """Refuse an unknown precision."""
    if precision not in PRECISIONS:
        raise InputError(f"precision must be int8 or float32, not {quote(precision)}")


@dataclass(frozen=True)
class Model:
    """A loaded back end with one specialist or none. Two are equal if they give the same answers."""

    identity: str
    name: str = field(compare=False)  # among the engine's models
    backend: Backend = field(compare=False)
    specialist: Specialist | None = field(compare=False)

    def temperature(self, question: Question) -> float:
        """The temperature that the model came with."""
        if self.specialist and self.specialist.temperatures:
            return temperature_for(question, self.specialist.temperatures)
        return temperature_for(question, self.backend.temperatures)


class Models:
    """The one or two models that a name stands for. Each loads once, when first needed."""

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
        own = sources(model)
        self.names = tuple(own)
        self._sources = own | {name: base for name, base in other_bases(model).items() if name not in own}
        self.loaded: dict[str, Backend] = {}
        self._identities: dict[str, str] = {}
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

    def load_all(self) -> None:
        """Load every model that a text may be routed to, so that no later call waits for a download."""
        first, *others = self.names
        self.get(first)
        try:
            for name in others:
                self.get(name)
        except ModelError as error:
            raise ModelError(f"{error}. To serve English alone, use --model {first}") from error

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

    def model(self, name: str, specialist: Specialist | None = None) -> Model:
        """A back end, loaded if need be, with a specialist on it."""
        backend = self.get(name)
        return Model(self.identity(name, specialist), name, backend, specialist)

    def identity(self, name: str, specialist: Specialist | None = None) -> str:
        """A hash of all that decides a model's answers: weights, settings, temperatures and precision."""
        if name not in self._identities:
            source = self._sources[name]
            settings = asdict(source.config) if isinstance(source, Checkpoint) else dict(self.get(name).temperatures)
            self._identities[name] = json_sha256([self._fingerprint(name), settings, self.precision])
        return self._identities[name] + (specialist.identity if specialist else "")

    def _fingerprint(self, name: str) -> str:
        source = self._sources[name]
        return source.fingerprint if isinstance(source, Checkpoint) else self.get(name).fingerprint

    def base_of(self, specialist: Specialist) -> str:
        """The name of the model that a specialist was trained on, which may be an earlier version of a built-in one."""
        for name in self._sources:
            if self._fingerprint(name) == specialist.base:
                return name
        raise InputError(
            f"this specialist was trained on another base (hash {specialist.base[:12]}) than {' or '.join(self.names)}: "
            "load that base, or train it again with `yeanay specialize`",
            ("specialist",),
        )

    def route(self, state: Any, questions: Sequence[Question], only: str | None = None) -> dict[str, list[Question]]:
        """The questions by the name of the model that answers them. No question sways another's route."""
        if only or len(self.names) == 1:
            return {only or self.names[0]: list(questions)}
        english, other = self.names
        if not is_english(state):
            return {other: list(questions)}
        routes: dict[str, list[Question]] = {}
        for question in questions:
            routes.setdefault(english if asks_in_english(question) else other, []).append(question)
        return routes or {english: []}


@lru_cache(4)
def _loaded_once(*arguments: Any) -> Models:
    return Models(*arguments)
