"""A suite's result: its metrics in all and by question, and how they differ from a rival's."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypedDict

import numpy as np

from yeanay.evaluate.metrics import confidence_bin, from_totals, summarise, totals
from yeanay.evaluate.outcomes import Outcome, grouped
from yeanay.probability import Floats
from yeanay.states import state_key

RESAMPLES = 10_000
_DRAWS_AT_ONCE = 2**21


class Interval(TypedDict):
    """A difference with its 95% interval."""

    difference: float
    low: float
    high: float


def compare(ours: Sequence[Outcome], theirs: Sequence[Outcome] = ()) -> dict[str, Any]:
    """A suite's result, as `yeanay eval --json` prints it. Any rival's outcomes are for the same cases, in order."""
    if theirs:  # both sides leave out the same cases
        theirs = [replace(rival, seen=True) if own.seen else rival for own, rival in zip(ours, theirs, strict=True)]
    whole = _entry(ours, theirs)
    questions = {}
    for name, (own, rival) in split(ours, theirs, lambda outcome: outcome.question.name).items():
        questions[name] = dict(whole) if len(own) == len(ours) else _entry(own, rival)
        tasks = split(own, rival, lambda outcome: outcome.case.task)
        if len(tasks) > 1:  # one name may mean another question in each task
            questions[name]["tasks"] = {task: _entry(*sides) for task, sides in tasks.items()}
    return whole | {"questions": questions}


def split(
    ours: Sequence[Outcome], theirs: Sequence[Outcome], key: Callable[[Outcome], str]
) -> dict[str, tuple[list[Outcome], list[Outcome]]]:
    """Both sides' outcomes by key."""
    rivals = grouped(theirs, key)
    return {name: (own, rivals.get(name, [])) for name, own in grouped(ours, key).items()}


def _entry(ours: Sequence[Outcome], theirs: Sequence[Outcome]) -> dict[str, Any]:
    entry = summarise(ours)
    if not theirs:
        return entry
    entry["against"] = summarise(theirs)
    # A server that is down says nothing of its model, so only the answers that both sides gave are compared.
    pairs = [pair for pair in zip(ours, theirs, strict=True) if not any(side.failure or side.seen for side in pair)]
    if pairs:
        first, second = zip(*pairs, strict=True)
        entry["paired"] = paired_intervals(first, second)
        entry["paired_states"] = len({state_key(outcome.case.state) for outcome in first})
        if entry["failed"] or entry["against"]["failed"]:
            entry["both_answered"] = summarise(first) | {"against": summarise(second)}
    return entry


def paired_intervals(ours: Sequence[Outcome], theirs: Sequence[Outcome]) -> dict[str, Interval]:
    """Ours minus theirs in accuracy, ece, brier and log_loss, for answers to the same cases in the same order.

    Whole states are resampled, because answers about one state, and its repeats, are not independent.
    """
    sides = np.stack([_totals_by_state(ours), _totals_by_state(theirs)])
    observed, resampled = from_totals(sides.sum(1)), from_totals(_resampled(sides))
    intervals = {}
    for name, (first, second) in resampled.items():
        low, high = np.percentile(first - second, [2.5, 97.5])
        if name == "ece":  # chance alone inflates it, the more for a model whose confidences are spread out
            low, high = low - _chance_ece(ours), high + _chance_ece(theirs)
        difference = observed[name][0] - observed[name][1]
        intervals[name] = Interval(difference=float(difference), low=float(low), high=float(high))
    return intervals


def _totals_by_state(outcomes: Sequence[Outcome]) -> Floats:
    return np.array(
        [totals(group) for group in grouped(outcomes, lambda outcome: state_key(outcome.case.state)).values()]
    )


def _resampled(sides: Floats) -> Floats:
    """From totals (sides, states, sums), those of each resample: (sides, resamples, sums). Both sides get the same draws."""
    random, states = np.random.default_rng(0), sides.shape[1]
    step = max(1, _DRAWS_AT_ONCE // states)
    parts = []
    for start in range(0, RESAMPLES, step):
        count = min(step, RESAMPLES - start)
        draws = random.integers(states, size=(count, states)) + states * np.arange(count)[:, None]
        times_drawn = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
        parts.append(times_drawn.astype(float) @ sides)
    return np.concatenate(parts, axis=1)


def _chance_ece(outcomes: Sequence[Outcome]) -> float:
    """The ECE to expect of so many perfectly calibrated answers, with these confidences."""
    bins = grouped(outcomes, confidence_bin).values()
    variances = np.array([sum(outcome.confidence * (1 - outcome.confidence) for outcome in group) for group in bins])
    return float(np.sqrt(2 / np.pi * variances.clip(0)).sum() / len(outcomes))
