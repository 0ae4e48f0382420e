"""A frozen base in torch, with a slot for the one map that a specialist trains."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor, nn

from yeanay.backends.base import Job, Specialist
from yeanay.backends.encoder.backend import Encoder
from yeanay.cases import Case
from yeanay.probability import Temperatures, temperature_for
from yeanay.train.loss import pad_logits
from yeanay.train.network import Network, best_precision

if TYPE_CHECKING:
    from yeanay.backends.laya import LayaBackend


class _Laya(nn.Module):
    """Maps cases to padded logits, as `Network` does, on the back end's own weights."""

    def __init__(self, backend: LayaBackend, identity: Specialist) -> None:
        super().__init__()
        self.backend, self.identity = backend, identity
        self.affine: nn.Module | None = None

    def forward(self, cases: Sequence[Case]) -> Tensor:
        device = self.backend.device
        prepared = [self.backend.prepare(Job(case.state, case.questions), self.identity) for case in cases]
        items = [item for job in prepared for item in self.backend.items(job)]
        with torch.autocast(device.type, torch.bfloat16, enabled=best_precision(device) == "bfloat16"):
            logits = self.backend.forward(items, self.affine)[0]
        return pad_logits([row[: len(item["markers"])] for row, item in zip(logits, items, strict=True)])


class Affine(nn.Module):
    """x′ = Wx + b in float32, from the identity."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.eye(width)), nn.Parameter(torch.zeros(width))

    def forward(self, rows: Tensor) -> Tensor:
        """The mapped rows."""
        with torch.autocast(rows.device.type, enabled=False):
            return nn.functional.linear(rows.float(), self.weight, self.bias)


class Calibrated(nn.Module):
    """A network whose logits are divided by these temperatures."""

    def __init__(self, network: nn.Module, temperatures: Temperatures) -> None:
        super().__init__()
        self.network, self.temperatures = network, temperatures

    def forward(self, cases: Sequence[Case]) -> Tensor:
        """The logits, one row a question."""
        logits = self.network(cases)
        questions = [question for case in cases for question in case.questions]
        return logits / logits.new_tensor([[temperature_for(question, self.temperatures)] for question in questions])


def frozen_network(backend: Any, identity: Specialist, device: torch.device) -> tuple[nn.Module, list[Tensor]]:
    """A module with an `affine` slot, and the tensors that must not change."""
    if isinstance(backend, Encoder):
        checkpoint = backend.checkpoint
        network = Network(checkpoint, frozen=checkpoint.config.layers, precision=best_precision(device), device=device)
        return network.requires_grad_(False), [*network.fixed.values(), *network.parameters()]
    return _Laya(backend, identity), list(backend.tensors().values())


def hash_of(tensors: Sequence[Tensor]) -> str:
    """A hash of the tensors' bytes."""
    digest = hashlib.sha256()
    for tensor in tensors:
        digest.update(tensor.detach().cpu().flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()
