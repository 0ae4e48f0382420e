"""Metrics, and paired intervals for their differences."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypedDict, TypeVar

import numpy as np

from yeanay.evaluate.outcomes import Outcome
from yeanay.probability import Floats

BINS = 15
RESAMPLES = 10_000
_LEAST_PROBABILITY = 5e-5  # replies have four decimals, so a zero is anything below this
_WEIGHTS_AT_ONCE = 2**21
K = TypeVar("K", bound=Hashable)


class Interval(TypedDict):
    """A difference with its 95% interval."""

    difference: float
    low: float
    high: float


def grouped(outcomes: Sequence[Outcome], key: Callable[[Outcome], K]) -> dict[K, list[Outcome]]:
    """Outcomes by key, in order of first appearance."""
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[key(outcome)].append(outcome)
    return dict(groups)


def by_question(outcomes: Sequence[Outcome]) -> dict[str, list[Outcome]]:
    """Outcomes by their question's name."""
    return grouped(outcomes, lambda outcome: outcome.question.name)


def confidence_bin(outcome: Outcome) -> int:
    """Which of the equal bins of confidence an answer falls in."""
    return min(int(outcome.confidence * BINS), BINS - 1)


def confusion(outcomes: Sequence[Outcome]) -> Counter[tuple[str, str | None]]:
    """How often each label got each answer."""
    return Counter((o.question.keys[o.label], None if o.given is None else o.question.keys[o.given]) for o in outcomes)


def summarise(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Every metric. Those of scores and of the gate appear only where there are such answers."""
    sums = _sums_by_case(outcomes)
    tables = [confusion(group) for group in grouped(outcomes, lambda o: (o.case.task, o.question.name)).values()]
    summary = {name: float(value) for name, value in _from_sums(sums.sum(0)).items()}
    summary["majority"] = sum(max(_margin(table, 0).values()) for table in tables) / len(outcomes)
    summary["macro_f1"] = sum(_macro_f1(table) * table.total() for table in tables) / len(outcomes)
    if scores := [o for o in outcomes if o.question.type == "score"]:
        errors = [abs(o.probabilities @ np.arange(len(o.probabilities)) - o.label) for o in scores]
        summary["level_error"] = float(np.mean(errors))
    if any(o.abstained is not None for o in outcomes):
        kept = [o.right for o in outcomes if not o.abstained and not o.failure]
        summary |= {"kept": len(kept) / len(outcomes)} | ({"kept_accuracy": sum(kept) / len(kept)} if kept else {})
    failures = [o.failure for o in outcomes if o.failure]
    counts = {"cases": len(sums), "answers": len(outcomes), "failed": len(failures)}
    return counts | summary | ({"first_failure": failures[0]} if failures else {})


def paired_intervals(ours: Sequence[Outcome], theirs: Sequence[Outcome]) -> dict[str, Interval]:
    """Ours minus theirs in accuracy, ece, brier and log_loss, for outcomes of the same cases in the same order.

    Whole cases are resampled, because answers about one state are not independent.
    """
    first, second = _sums_by_case(ours), _sums_by_case(theirs)
    random, cases = np.random.default_rng(0), len(first)
    step = max(1, _WEIGHTS_AT_ONCE // cases)
    totals = []
    for start in range(0, RESAMPLES, step):
        draws = random.integers(cases, size=(min(step, RESAMPLES - start), cases))
        weights = np.array([np.bincount(draw, minlength=cases) for draw in draws], float)
        totals.append([weights @ first, weights @ second])
    totals.append([first.sum(0, keepdims=True), second.sum(0, keepdims=True)])  # last, the cases as they are
    intervals = {}
    for name, (one, other) in _from_sums(np.concatenate(totals, axis=1)).items():
        low, high = np.percentile((one - other)[:-1], [2.5, 97.5])
        if name == "ece":  # chance alone inflates it, the more for a model whose confidences are spread out
            low, high = low - _chance_ece(ours), high + _chance_ece(theirs)
        intervals[name] = Interval(difference=float(one[-1] - other[-1]), low=float(low), high=float(high))
    return intervals


def _chance_ece(outcomes: Sequence[Outcome]) -> float:
    """The ECE to expect of so many perfectly calibrated answers, with these confidences."""
    bins = grouped(outcomes, confidence_bin).values()
    variances = np.array([sum(o.confidence * (1 - o.confidence) for o in group) for group in bins])
    return float(np.sqrt(2 / np.pi * variances.clip(0)).sum() / len(outcomes))


def _sums_by_case(outcomes: Sequence[Outcome]) -> Floats:
    """For each case: answers, right ones, Brier score, log loss, and each bin's accuracy less its confidence."""
    groups = grouped(outcomes, lambda outcome: id(outcome.case))
    sums = np.zeros((len(groups), 4 + BINS))
    for row, group in zip(sums, groups.values(), strict=True):
        for o in group:
            share = o.probabilities[o.label]
            row[:4] += (
                1,
                o.right,
                o.probabilities @ o.probabilities - 2 * share + 1,
                -np.log(max(share, _LEAST_PROBABILITY)),
            )
            row[4 + confidence_bin(o)] += o.right - o.confidence
    return sums


def _from_sums(sums: Floats) -> dict[str, Floats]:
    means = sums / sums[..., :1]
    gaps = np.abs(means[..., 4:]).sum(-1)
    return {"accuracy": means[..., 1], "ece": gaps, "brier": means[..., 2], "log_loss": means[..., 3]}


def _margin(table: Counter[tuple[str, str | None]], side: int) -> Counter[Any]:
    return Counter(pair[side] for pair in table.elements())


def _macro_f1(table: Counter[tuple[str, str | None]]) -> float:
    labelled, given = _margin(table, 0), _margin(table, 1)
    keys = sorted((labelled | given).keys() - {None})
    return sum(2 * table[key, key] / (labelled[key] + given[key]) for key in keys) / len(keys)


def compare(ours: Sequence[Outcome], theirs: Sequence[Outcome] | None = None) -> dict[str, Any]:
    """A suite's result, as `yeanay eval --json` prints it: in all and by question, with any rival's beside it."""

    def entry(one: Sequence[Outcome], other: Sequence[Outcome] | None) -> dict[str, Any]:
        rival = {"against": summarise(other), "paired": paired_intervals(one, other)} if other else {}
        return summarise(one) | rival

    whole, groups, rivals = entry(ours, theirs), by_question(ours), by_question(theirs or [])
    parts = {name: entry(group, rivals.get(name)) if len(groups) > 1 else whole for name, group in groups.items()}
    return whole | {"questions": parts}
