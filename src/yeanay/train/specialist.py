"""Train an Ariadne specialist: one affine map after the embedding of a frozen encoder or Laya checkpoint."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from yeanay.backends.base import Backend, Job, Specialist, read_jobs
from yeanay.backends.specialist import make_specialist, width_of
from yeanay.cases import Case
from yeanay.errors import InputError, TooLongError, YeanayError
from yeanay.probability import Floats
from yeanay.routing.models import Models
from yeanay.states import state_key
from yeanay.train.affine import Affine, Calibrated, frozen_network, hash_of
from yeanay.train.checks import check_cases, check_labels
from yeanay.train.focusing import focused
from yeanay.train.loop import Progress, fit
from yeanay.train.network import Network
from yeanay.train.processes import report
from yeanay.train.settings import Settings
from yeanay.train.validation import Answered, fit_temperatures, with_labels

_VALIDATION_SHARE, _MOST_VALIDATION_STATES, _FEWEST_STATES = 0.2, 300, 10
_SPLIT_SEED = 42  # every seed has the same split, so their validation losses compare


@dataclass(frozen=True)
class Method:
    """How to train a specialist."""

    settings: Settings
    calibrated: bool = True  # divide by the base's temperatures, so that the map need not undo over-confidence
    by_question: bool = False  # a batch counts questions, not cases


_CARD = Settings(rate=1e-4, betas=(0.9, 0.999), epochs=10**6, min_epochs=10, patience=3, warmup=0, decay=0, ordinal=0)
METHODS = {
    "tuned": Method(Settings(rate=4e-4, batch=16, chunk=16, epochs=4, patience=2, warmup=10)),
    "ariadne": Method(_CARD, calibrated=False, by_question=True),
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
    cases, validation = (
        [case for case in side if case.questions] for side in (cases, validation)
    )  # rules teach nothing
    keys = [state_key(case.state) for case in cases]
    held = {state_key(case.state) for case in validation}
    if not validation:
        distinct = sorted(set(keys))
        if len(distinct) < _FEWEST_STATES:
            raise InputError(f"{len(distinct)} labelled states are too few for a specialist: use `yeanay learn`")
        count = min(round(_VALIDATION_SHARE * len(distinct)), _MOST_VALIDATION_STATES)
        held = set(random.Random(_SPLIT_SEED).sample(distinct, count))
        validation = [case for case, key in zip(cases, keys, strict=True) if key in held]
    training = [case for case, key in zip(cases, keys, strict=True) if key not in held]
    if not training:
        raise InputError("every training state is also in --validation: give other cases there, or leave it out")
    return training, validation


def base_for(models: Models, cases: Sequence[Case]) -> Backend:
    """The one model to specialise: under `auto`, the one that answers most of the cases."""
    routed = Counter(name for case in focused(cases) for name in models.route(case.state, case.questions))
    return models.get(routed.most_common(1)[0][0])


def train_specialists(
    backend: Backend,
    training: Sequence[Case],
    validation: Sequence[Case],
    method: Method,
    seeds: Sequence[int],
    device: torch.device,
) -> Iterator[Trial]:
    """One trial for each seed, with temperatures fitted on the validation cases as the back end answers them."""
    check_labels(training)
    width = width_of(backend)
    whole, training, validation = training, focused(training), focused(validation)
    trained_on = frozenset(state_key(case.state) for case in [*whole, *training])

    def specialist_of(weight: Floats, bias: Floats) -> Specialist:
        specialist = make_specialist(weight, bias, backend.fingerprint)
        return replace(specialist, trained_on=trained_on)

    identity = specialist_of(np.eye(width), np.zeros(width))
    check_cases(lambda case: backend.prepare(Job(case.state, case.questions), identity), [*training, *validation])
    _check_identity(backend, validation, identity)
    network, frozen = frozen_network(backend, identity, device)
    if isinstance(network, Network):
        check_cases(network.check, [*training, *validation])
    before = hash_of(frozen)
    if method.by_question:
        training = [
            replace(case, questions=(question,), labels=(label,), targets=(target,))
            for case in training
            for question, label, target in zip(case.questions, case.labels, case.targets, strict=True)
        ]
    for seed in seeds:
        report(f"seed {seed}")
        network.affine = affine = Affine(width).to(device)
        model = Calibrated(network, backend.temperatures if method.calibrated else {})
        progress = fit(model, training, method.settings.model_copy(update={"seed": seed}), validation)
        if hash_of(frozen) != before:
            raise YeanayError("training changed the frozen base, so the specialist was discarded")
        specialist = specialist_of(*(tensor.detach().cpu().numpy() for tensor in (affine.weight, affine.bias)))
        fitted = fit_temperatures(_answers(backend, validation, specialist), backend.temperatures)
        yield Trial(seed, replace(specialist, temperatures=fitted), progress)


def _check_identity(backend: Backend, cases: Sequence[Case], identity: Specialist) -> None:
    compared = 0
    for job in _jobs(cases):
        mapped = read_jobs(backend, [job], identity)[0].logits
        try:
            plain = read_jobs(backend, [job])[0].logits
        except TooLongError:  # Laya's budgets are wider with a specialist
            continue
        if not all(map(np.array_equal, mapped, plain)):
            raise YeanayError(f"the identity map changes an answer of {backend.name}, so no specialist can be trusted")
        compared += len(plain)
    report(f"the identity map reproduces the base's {compared:,} validation answers")


def _jobs(cases: Sequence[Case]) -> list[Job]:
    return [Job(case.state, case.questions) for case in cases]


def _answers(backend: Backend, cases: Sequence[Case], specialist: Specialist) -> list[Answered]:
    readings = read_jobs(backend, _jobs(cases), specialist)
    return with_labels(cases, [logits for reading in readings for logits in reading.logits])
