"""The loss of every trainer, on padded logits: one row a question, in the order of the cases and their questions."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from yeanay.cases import Case

PADDING = -1e9  # the logit of an option that a question does not have; finite, so that 0 × log p stays 0


def pad_logits(rows: Sequence[Tensor]) -> Tensor:
    """One vector a question to a float32 matrix (questions, most options)."""
    return pad_sequence([row.float() for row in rows], batch_first=True, padding_value=PADDING)


def question_losses(logits: Tensor, cases: Sequence[Case], ordinal: float = 0.5) -> Tensor:
    """Each question's soft cross-entropy, plus `ordinal` times the ranked probability score where it is a score."""
    rows = [torch.tensor(target) for case in cases for target in case.targets]
    targets = pad_sequence(rows, batch_first=True).to(logits.device)
    is_score = targets.new_tensor([question.ordered for case in cases for question in case.questions])
    log_probabilities = logits.float().log_softmax(-1)
    ranked = (log_probabilities.exp() - targets).cumsum(-1).square().sum(-1)
    return ordinal * is_score * ranked - (targets * log_probabilities).sum(-1)
