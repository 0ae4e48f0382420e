"""Train an Ariadne specialist: one affine map after the embedding of a frozen encoder or Laya checkpoint."""

from __future__ import annotations

import hashlib
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor, nn

from yeanay.adapt.profile import state_key
from yeanay.adapt.specialist import make_specialist, width_of
from yeanay.backends.base import Backend, Job, Specialist
from yeanay.backends.encoder.backend import Encoder
from yeanay.cases import Case
from yeanay.errors import InputError, TooLongError, YeanayError, quote
from yeanay.models import Models
from yeanay.probability import Floats, Temperatures, temperature_for
from yeanay.train.data import check_labels, state_text
from yeanay.train.loop import Progress, check_cases, fit
from yeanay.train.loss import pad_logits
from yeanay.train.network import Network, best_precision
from yeanay.train.processes import report
from yeanay.train.settings import Settings
from yeanay.train.validation import Answered, fit_temperatures

if TYPE_CHECKING:
    from yeanay.backends.laya import LayaBackend

_VALIDATION_SHARE, _MOST_VALIDATION_STATES, _FEWEST_STATES = 0.2, 300, 10
_SPLIT_SEED = 42  # every seed has the same split, so their validation losses compare


@dataclass(frozen=True)
class Recipe:
    """How to train a specialist."""

    settings: Settings
    calibrated: bool = True  # divide by the base's temperatures, so that the map need not undo over-confidence
    by_question: bool = False  # a batch counts questions, not cases


_CARD = Settings(rate=1e-4, betas=(0.9, 0.999), epochs=10**6, min_epochs=10, patience=3, warmup=0, decay=0, ordinal=0)
RECIPES = {
    "tuned": Recipe(Settings(rate=4e-4, batch=16, chunk=16, epochs=4, patience=2, warmup=10)),
    "ariadne": Recipe(_CARD, calibrated=False, by_question=True),
}


@dataclass(frozen=True)
class Trial:
    """One seed's result."""

    seed: int
    specialist: Specialist
    progress: Progress

    @property
    def loss(self) -> float:
        """The validation loss of the epoch that was kept."""
        return min(self.progress.validation_losses)


def split(cases: Sequence[Case], validation: Sequence[Case] = ()) -> tuple[list[Case], list[Case]]:
    """Training and validation cases; the latter are a part of `cases` unless given. No state is on both sides."""
    if validation:
        held = set(map(state_text, validation))
        if not (training := [case for case in cases if state_text(case) not in held]):
            raise InputError("every training state is also in --validation: give other cases there, or leave it out")
        return training, list(validation)
    states = list(map(state_text, cases))
    distinct = sorted(set(states))
    if len(distinct) < _FEWEST_STATES:
        raise InputError(f"{len(distinct)} labelled states are too few for a specialist: use `yeanay learn`")
    count = min(round(_VALIDATION_SHARE * len(distinct)), _MOST_VALIDATION_STATES)
    held = set(random.Random(_SPLIT_SEED).sample(distinct, count))
    pairs = list(zip(cases, states, strict=True))
    return [case for case, state in pairs if state not in held], [case for case, state in pairs if state in held]


def base_for(models: Models, cases: Sequence[Case]) -> Backend:
    """The one model to specialise: under `auto`, the one that answers most of the cases."""
    routed = Counter(name for route in models.route(_jobs(cases)) for name in route)
    return models.get(routed.most_common(1)[0][0])


class _Laya(nn.Module):
    """Maps cases to padded logits, as `Network` does, on the back end's own weights."""

    def __init__(self, backend: LayaBackend) -> None:
        super().__init__()
        self.backend = backend
        self.affine: nn.Module | None = None

    def forward(self, cases: Sequence[Case]) -> Tensor:
        device = self.backend.device
        items = [item for job in _jobs(cases) for item in self.backend.lay_out(job, specialised=True)[1]]
        with torch.autocast(device.type, torch.bfloat16, enabled=best_precision(device) == "bfloat16"):
            logits = self.backend.run(items, self.affine)[0]
        return pad_logits([row[: len(item["markers"])] for row, item in zip(logits, items, strict=True)])


class _Affine(nn.Module):
    """x′ = Wx + b in float32, from the identity."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.eye(width)), nn.Parameter(torch.zeros(width))

    def forward(self, rows: Tensor) -> Tensor:
        with torch.autocast(rows.device.type, enabled=False):
            return nn.functional.linear(rows.float(), self.weight, self.bias)


class _Calibrated(nn.Module):
    def __init__(self, network: nn.Module, temperatures: Temperatures) -> None:
        super().__init__()
        self.network, self.temperatures = network, temperatures

    def forward(self, cases: Sequence[Case]) -> Tensor:
        logits = self.network(cases)
        return logits / logits.new_tensor([[temperature_for(q, self.temperatures)] for c in cases for q in c.questions])


def train_specialists(
    backend: Backend,
    training: Sequence[Case],
    validation: Sequence[Case],
    recipe: Recipe,
    seeds: Sequence[int],
    device: torch.device,
) -> Iterator[Trial]:
    """One trial for each seed, with temperatures fitted on the validation cases as the back end answers them."""
    check_labels(training)
    width = width_of(backend)
    trained_on = frozenset(state_key(case.state) for case in training)

    def specialist_of(weight: Floats, bias: Floats) -> Specialist:
        specialist = make_specialist(weight, bias, backend.fingerprint)
        return replace(specialist, trained_on=trained_on, tidies_text=backend.tidies_text)

    identity = specialist_of(np.eye(width), np.zeros(width))
    _check_fit(backend, [*training, *validation], identity)
    _check_identity(backend, validation, identity)
    network, frozen = _frozen_network(backend, device)
    check_cases(network, [*training, *validation] if isinstance(network, Network) else [])
    before = _hash(frozen)
    if recipe.by_question:
        training = [
            replace(case, questions=(question,), labels=(label,), targets=(target,))
            for case in training
            for question, label, target in zip(case.questions, case.labels, case.targets, strict=True)
        ]
    for seed in seeds:
        report(f"seed {seed}")
        network.affine = affine = _Affine(width).to(device)
        model = _Calibrated(network, backend.temperatures if recipe.calibrated else {})
        progress = fit(model, training, recipe.settings.model_copy(update={"seed": seed}), validation)
        if _hash(frozen) != before:
            raise YeanayError("training changed the frozen base, so the specialist was discarded")
        specialist = specialist_of(*(tensor.detach().cpu().numpy() for tensor in (affine.weight, affine.bias)))
        fitted = fit_temperatures(_answers(backend, validation, specialist), backend.temperatures)
        yield Trial(seed, replace(specialist, temperatures=fitted), progress)


def _frozen_network(backend: Any, device: torch.device) -> tuple[nn.Module, list[Tensor]]:
    """A module with an `affine` slot, and the tensors that must not change."""
    if isinstance(backend, Encoder):
        checkpoint = backend.checkpoint
        network = Network(checkpoint, frozen=checkpoint.config.layers, precision=best_precision(device), device=device)
        return network.requires_grad_(False), [*network.fixed.values(), *network.parameters()]
    return _Laya(backend), list(backend.tensors().values())


class _AllFitError(Exception):
    """Stops a read at its first pause, when every job has been checked."""


def _check_fit(backend: Backend, cases: Sequence[Case], identity: Specialist) -> None:
    """Refuse now, not in the middle of training, a case that the back end would refuse."""

    def stop() -> None:
        raise _AllFitError

    try:
        with suppress(_AllFitError):
            backend.read(_jobs(cases), identity, pause=stop)
    except InputError as error:
        blamed = [f"case {quote(case.id)}: " for case in cases if case.state is getattr(error, "state", None)]
        raise InputError("".join([*blamed[:1], str(error)])) from error


def _check_identity(backend: Backend, cases: Sequence[Case], identity: Specialist) -> None:
    compared = 0
    for job in _jobs(cases):
        mapped = backend.read([job], identity)[0].logits
        try:
            plain = backend.read([job])[0].logits
        except TooLongError:  # Laya's budgets are wider with a specialist
            continue
        if not all(map(np.array_equal, mapped, plain)):
            raise YeanayError(f"the identity map changes an answer of {backend.name}, so no specialist can be trusted")
        compared += len(plain)
    report(f"the identity map reproduces the base's {compared:,} validation answers")


def _jobs(cases: Sequence[Case]) -> list[Job]:
    return [Job(case.state, case.questions) for case in cases]


def _answers(backend: Backend, cases: Sequence[Case], specialist: Specialist) -> list[Answered]:
    pairs = zip(cases, backend.read(_jobs(cases), specialist), strict=True)
    return [one for case, reading in pairs for one in zip(case.questions, reading.logits, case.labels, strict=True)]


def _hash(tensors: Sequence[Tensor]) -> str:
    digest = hashlib.sha256()
    for tensor in tensors:
        digest.update(tensor.detach().cpu().flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()
