"""Forward passes: how many cases share one, and a model's logits and loss over many."""

from collections.abc import Iterator, Sequence

import torch
from torch import nn

from yeanay.cases import Case
from yeanay.probability import Floats
from yeanay.train.loss import pad_logits, question_losses
from yeanay.train.settings import Settings

KEPT_ROWS = 4_096  # a pass of more tokens keeps only each layer's input, and computes the rest again for the gradient
_USUAL_CHARACTERS = 2_000  # a longer case takes the places of several in a pass


def characters(case: Case) -> int:
    """About how much text a case holds."""
    return len(str([case.state, [(q.instructions, q.keys, q.descriptions) for q in case.questions]]))


def chunks(cases: Sequence[Case], places: int) -> Iterator[Sequence[Case]]:
    """The cases of each pass."""
    chunk: list[Case] = []
    used = 0
    for case in cases:
        size = characters(case)
        used += size
        if chunk and (len(chunk) == places or used > places * _USUAL_CHARACTERS):
            yield chunk
            chunk, used = [], size
        chunk.append(case)
    if chunk:
        yield chunk


@torch.no_grad()
def predict(model: nn.Module, cases: Sequence[Case], chunk: int = 8) -> list[Floats]:
    """Every question's logits, without padding."""
    model.eval()
    rows = [row for part in chunks(cases, chunk) for row in model(part).float().cpu().numpy()]
    questions = [question for case in cases for question in case.questions]
    return [row[: len(question.keys)] for row, question in zip(rows, questions, strict=True)]


def mean_loss(model: nn.Module, cases: Sequence[Case], settings: Settings) -> float:
    """The loss per question."""
    logits = pad_logits([torch.from_numpy(row) for row in predict(model, cases, settings.chunk)])
    return question_losses(logits, cases, settings.ordinal).mean().item()
