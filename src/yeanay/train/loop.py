"""The training loop, for any module that maps a list of cases to padded logits (see `loss`).

It trains the parameters that require a gradient. Under `torchrun` the processes share each batch.
"""

import math
import random
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from torch import Tensor, distributed, nn

from yeanay.cases import Case
from yeanay.errors import InputError, YeanayError
from yeanay.files import replacing
from yeanay.train.batches import batches, share_of
from yeanay.train.loss import question_losses
from yeanay.train.passes import chunks, mean_loss
from yeanay.train.processes import rank_and_count, report
from yeanay.train.settings import Settings

_REPORT_SECONDS = 30


@dataclass
class Progress:
    """How far a run has come."""

    steps: int = 0
    cases: int = 0
    seconds: float = 0.0
    training_loss: float = 0.0  # a running mean
    validation_losses: list[float] = field(default_factory=list)  # with patience: at the start, then after each epoch

    @property
    def best_epoch(self) -> int:
        """The epoch with the least validation loss; 0 is the untrained model."""
        return min(range(len(self.validation_losses)), key=self.validation_losses.__getitem__, default=0)


def fit(
    model: nn.Module,
    cases: Sequence[Case],
    settings: Settings,
    validation: Sequence[Case] = (),
    resume_file: Path | None = None,
    identity: str = "",
) -> Progress:
    """Train `model` in place. Every case needs a labelled question; `validation` is read only with patience.

    The state is saved to `resume_file` now and then, and a run with the same `identity` carries on from it.
    """
    if settings.patience and not validation:
        raise InputError("patience needs validation cases")
    run = _Run(model, settings, identity)
    if resume_file and resume_file.exists():
        run.restore(resume_file)
        report(f"resuming after step {run.progress.steps}")
    elif settings.patience:
        run.validate(validation)
    progress, per_epoch = run.progress, math.ceil(len(cases) / settings.batch)
    total, saved, shown = per_epoch * settings.epochs, progress.seconds, -math.inf
    for batch in batches(cases, settings, progress.steps):
        done = max(progress.steps / total, progress.seconds / 60 / (settings.minutes or math.inf))
        if done >= 1 or run.out_of_patience():
            break
        run.step(batch, done)
        if settings.patience and progress.steps % per_epoch == 0:
            run.validate(validation)
        if resume_file and progress.seconds - saved >= settings.save_seconds and rank_and_count()[0] == 0:
            run.save(resume_file)
            saved = progress.seconds
        if progress.seconds - shown >= _REPORT_SECONDS:
            shown = progress.seconds
            report(f"{done:4.0%}  step {progress.steps}/{total}  loss {progress.training_loss:.3f}  {shown:.0f} s")
    if resume_file and progress.seconds > saved and rank_and_count()[0] == 0:  # what follows can be stopped too
        run.save(resume_file)
    if settings.patience:
        if progress.steps > per_epoch * (len(progress.validation_losses) - 1):  # the budget ended within an epoch
            run.validate(validation)
        model.load_state_dict(run.best, strict=False)
    model.eval()
    return progress


class _Run:
    """All that changes during training."""

    def __init__(self, model: nn.Module, settings: Settings, identity: str) -> None:
        self.model, self.settings, self.identity = model, settings, identity
        self.trained = {name: tensor for name, tensor in model.named_parameters() if tensor.requires_grad}
        self.optimiser = torch.optim.AdamW(
            self.trained.values(), settings.rate, settings.betas, weight_decay=settings.weight_decay, fused=True
        )
        self.progress = Progress()
        self.best: dict[str, Tensor] = {}

    def step(self, batch: Sequence[Case], done: float) -> None:
        settings, progress, began = self.settings, self.progress, time.monotonic()
        rank, count = rank_and_count()
        # Seeding each step spares a resumed run the generator's state.
        torch.manual_seed(random.Random(f"{settings.seed} {progress.steps} {rank}").getrandbits(63))
        self.model.train()
        tensors = list(self.trained.values())
        questions = sum(len(case.questions) for case in batch)
        totals = torch.zeros(2, device=tensors[0].device)  # the loss and the seconds, which all processes must agree on
        for part in chunks(share_of(batch, rank, count), settings.chunk):
            loss = question_losses(self.model(part), part, settings.ordinal).sum() / questions
            loss.backward()
            totals[0] += loss.detach()
        totals[1] = (time.monotonic() - began) / count
        for tensor in tensors:
            tensor.grad = torch.zeros_like(tensor) if tensor.grad is None else tensor.grad
        if count > 1:
            for shared in [totals, *(tensor.grad for tensor in tensors)]:
                distributed.all_reduce(shared)
        if not nn.utils.clip_grad_norm_(tensors, settings.clip).isfinite():
            raise YeanayError(f"training diverged at step {progress.steps + 1}: lower the rate")
        progress.steps += 1
        falling = (1 - done) / settings.decay if settings.decay else 1
        self.optimiser.param_groups[0]["lr"] = settings.rate * min(progress.steps / (settings.warmup or 1), 1, falling)
        self.optimiser.step()
        self.optimiser.zero_grad()
        progress.cases += len(batch)
        progress.seconds += totals[1].item() if count > 1 else time.monotonic() - began
        progress.training_loss += (totals[0].item() - progress.training_loss) / min(progress.steps, 50)

    def validate(self, validation: Sequence[Case]) -> None:
        losses = self.progress.validation_losses
        losses.append(mean_loss(self.model, validation, self.settings))
        report(f"epoch {len(losses) - 1}  validation loss {losses[-1]:.4f}")
        if self.progress.best_epoch == len(losses) - 1:
            self.best = {name: tensor.detach().clone() for name, tensor in self.trained.items()}

    def out_of_patience(self) -> bool:
        epochs, patience = len(self.progress.validation_losses) - 1, self.settings.patience or math.inf
        return epochs >= self.settings.min_epochs and epochs - self.progress.best_epoch >= patience

    def save(self, path: Path) -> None:
        stored = {
            "identity": self.identity,
            "progress": asdict(self.progress),
            "trained": {name: tensor.detach() for name, tensor in self.trained.items()},
            "best": self.best,
            "optimiser": self.optimiser.state_dict(),
        }
        with replacing(path) as draft:
            torch.save(stored, draft)

    def restore(self, path: Path) -> None:
        stored = torch.load(path, "cpu", weights_only=True)
        if stored["identity"] != self.identity:
            raise InputError(f"{path} is from a run with other settings or data: delete it, or train elsewhere")
        self.progress, self.best = Progress(**stored["progress"]), stored["best"]
        self.model.load_state_dict(stored["trained"], strict=False)
        self.optimiser.load_state_dict(stored["optimiser"])
