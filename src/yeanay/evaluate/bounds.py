"""Floors and ceilings on an evaluation's figures, with which a build can fail."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from yeanay.errors import InputError, quote

# For each option, the figures that it can bound, each with the highest value that it can have.
_FIGURES = {
    "--min": dict.fromkeys(("accuracy", "macro_f1", "micro_f1", "kept", "kept_accuracy"), 1.0),
    "--max": {"ece": 1.0, "brier": 2.0, "log_loss": math.inf, "level_error": math.inf, "failed": math.inf},
}


@dataclass(frozen=True)
class Bound:
    """The least or the most that a figure may be."""

    question: str  # empty for a suite as a whole
    figure: str
    value: float

    def shortfall(self, figures: Mapping[str, Any]) -> str:
        """How the figures miss this bound, if they do. What was not measured cannot pass."""
        what = f"{self.figure} of {quote(self.question)}" if self.question else self.figure
        if self.figure not in figures or not figures["answers"]:
            return f"{what} has a bound, but could not be measured"
        found, is_floor = figures[self.figure], self.figure in _FIGURES["--min"]
        if is_floor and found < self.value:
            return f"{what} is {found:g}, below the floor of {self.value:g}"
        if not is_floor and found > self.value:
            return f"{what} is {found:g}, above the ceiling of {self.value:g}"
        return ""


def parse_bounds(
    min_accuracy: Sequence[str], floors: Sequence[str], ceilings: Sequence[str], labelled: Collection[str]
) -> list[Bound]:
    """Read the options' values. `labelled` names the questions that will be measured."""
    bounds = []
    for text in min_accuracy:
        question, _, value = text.rpartition("=")
        bounds.append(Bound(question, "accuracy", _number(f"--min-accuracy {text}", value, 1.0)))
    bounds += [_parse("--min", text) for text in floors] + [_parse("--max", text) for text in ceilings]
    for bound in bounds:
        if bound.question and bound.question not in labelled:
            raise InputError(
                f"there is a bound for {quote(bound.question)}, but no labelled question of that name; "
                f"there is {quote(sorted(labelled))}"
            )
    return bounds


def _parse(option: str, text: str) -> Bound:
    place, _, value = text.rpartition("=")
    question, _, figure = place.rpartition(".")
    highest = _FIGURES[option]
    if figure not in highest:
        raise InputError(
            f"{option} takes FIGURE=VALUE or QUESTION.FIGURE=VALUE, not {quote(text)}; its figures are {', '.join(highest)}"
        )
    return Bound(question, figure, _number(f"{option} {text}", value, highest[figure]))


def _number(given: str, text: str, highest: float) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number <= highest:
        wanted = f"from 0 to {highest:g}" if math.isfinite(highest) else "of 0 or more"
        raise InputError(f"{given}: the bound must be a number {wanted}, not {quote(text)}")
    return number


def shortfalls(bounds: Sequence[Bound], suites: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """A sentence for each bound that a suite misses. A question's bound holds in every suite that has the question."""
    found = []
    for name, suite in suites.items():
        for bound in bounds:
            figures = suite["questions"].get(bound.question) if bound.question else suite
            if figures and (shortfall := bound.shortfall(figures)):
                found.append(f"{name}: {shortfall}")
    return found
