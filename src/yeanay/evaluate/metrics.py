"""The metrics of one model's outcomes. docs/evaluate.md defines each."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from yeanay.evaluate.labels import macro_f1, micro_f1, tallies
from yeanay.evaluate.outcomes import Outcome, answered, grouped
from yeanay.probability import Floats

BINS = 15


def summarise(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Every metric that these outcomes have. One that cannot be measured is left out, and never shown as 0."""
    measured = [outcome for outcome in outcomes if not outcome.seen]
    failures = [outcome.failure for outcome in measured if outcome.failure]
    summary: dict[str, Any] = {
        "cases": len({id(outcome.case) for outcome in measured}),
        "answers": len(measured),
        "failed": len(failures),
    }
    if len(measured) < len(outcomes):
        summary["seen"] = len(outcomes) - len(measured)
    picked = sum(outcome.question.name in outcome.case.picked for outcome in measured)
    if picked:
        summary["corrections"] = picked
    if failures:
        summary["first_failure"] = failures[0]
    if measured:
        summary |= _of_labels(measured) | _of_gate(measured)
    if len(failures) < len(measured):
        summary |= _of_probabilities(answered(measured))
    return summary


def confidence_bin(outcome: Outcome) -> int:
    """Which of the equal bins of confidence an answer falls in."""
    return min(int(outcome.confidence * BINS), BINS - 1)


def totals(outcomes: Sequence[Outcome]) -> Floats:
    """Sums that add up across cases: answers, right ones, Brier score, log loss, and each bin's right less confidence."""
    sums = [0.0] * (4 + BINS)
    for outcome in outcomes:
        sums[0] += 1
        sums[1] += outcome.right
        sums[2] += outcome.brier
        sums[3] += outcome.log_loss
        sums[4 + confidence_bin(outcome)] += outcome.right - outcome.confidence
    return np.array(sums)


def from_totals(sums: Floats) -> dict[str, Floats]:
    """The metrics that `totals` holds, for one row of them or many."""
    means = sums / sums[..., :1]
    gaps = np.abs(means[..., 4:]).sum(-1)
    return {"accuracy": means[..., 1], "ece": gaps, "brier": means[..., 2], "log_loss": means[..., 3]}


def _of_labels(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """These count a failed answer as wrong. Labels are counted within each question of each task."""
    questions = grouped(outcomes, lambda outcome: (outcome.case.task, outcome.question.name)).values()
    commonest = [max(Counter(outcome.label for outcome in group).values()) for group in questions]
    counts = [tallies(group).values() for group in questions]
    weights = [len(group) for group in questions]
    metrics = {
        "accuracy": sum(outcome.right for outcome in outcomes) / len(outcomes),
        "majority": sum(commonest) / len(outcomes),
        "macro_f1": float(np.average(list(map(macro_f1, counts)), weights=weights)),
    }
    if any(outcome.takes_many for outcome in outcomes):  # with one label an answer, it would only repeat the accuracy
        metrics["micro_f1"] = float(np.average(list(map(micro_f1, counts)), weights=weights))
    return metrics


def _of_gate(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """A gate is bound to look good on the rows that it was fitted to, so it is measured on the others."""
    if all(outcome.abstained is None for outcome in outcomes):
        return {}
    fresh = [outcome for outcome in outcomes if not outcome.set_the_gate]
    kept = [outcome.right for outcome in answered(fresh) if not outcome.abstained]
    metrics: dict[str, float] = {}
    if len(fresh) < len(outcomes):
        metrics["set_the_gate"] = len(outcomes) - len(fresh)
    if fresh:
        metrics["kept"] = len(kept) / len(fresh)
    if kept:
        metrics["kept_accuracy"] = sum(kept) / len(kept)
    return metrics


def _of_probabilities(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """A failed answer has no probabilities, so these are measured on the others."""
    found = from_totals(totals(outcomes))
    metrics = {name: float(found[name]) for name in ("ece", "brier", "log_loss")}
    errors = [outcome.level_error for outcome in outcomes if outcome.level_error is not None]
    return metrics | ({"level_error": float(np.mean(errors))} if errors else {})
