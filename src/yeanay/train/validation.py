"""A trained model on held-out cases: its temperatures and its scores."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from torch import nn

from yeanay.cases import Case
from yeanay.probability import Floats, Temperatures, bucket, fit_temperature, softmax, temperature_for
from yeanay.questions import Question
from yeanay.train.passes import predict

Answered = tuple[Question, Floats, int]  # with its logits and its label
_BUCKET_TRUST = 50  # a small bucket stays near its type


def answer(model: nn.Module, cases: Sequence[Case], chunk: int = 8) -> list[Answered]:
    """Every labelled question of the cases."""
    return with_labels(cases, predict(model, cases, chunk))


def with_labels(cases: Sequence[Case], logits: Sequence[Floats]) -> list[Answered]:
    """The cases' questions, each with its logits and its label."""
    questions = [question for case in cases for question in case.questions]
    labels = [label for case in cases for label in case.labels]
    return list(zip(questions, logits, labels, strict=True))


def fit_temperatures(answers: Sequence[Answered], others: Temperatures | None = None) -> dict[str, float]:
    """A temperature for each type, and for each of its buckets. Types that the answers lack keep those in `others`."""
    groups = defaultdict(list)
    for question, logits, label in answers:
        groups[str(question.type)].append((logits, label))
        groups[bucket(question)].append((logits, label))
    fitted: dict[str, float] = {}
    for name in sorted(groups):  # a type sorts before its buckets
        kind, _, size = name.partition(":")
        rows, labels = zip(*groups[name], strict=True)
        fitted[name] = round(fit_temperature(rows, labels, fitted.get(kind, 1.0), _BUCKET_TRUST if size else 1), 3)
    return {key: value for key, value in (others or {}).items() if key.partition(":")[0] not in fitted} | fitted


def scores(answers: Sequence[Answered], temperatures: Temperatures) -> Mapping[str, float]:
    """Accuracy and log loss."""
    right = [softmax(logits / temperature_for(q, temperatures))[label] for q, logits, label in answers]
    return {
        "questions": len(answers),
        "accuracy": round(float(np.mean([logits.argmax() == label for _, logits, label in answers])), 4),
        "log_loss": round(float(-np.log(np.maximum(right, 1e-12)).mean()), 4),
    }
