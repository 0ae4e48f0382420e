"""What `learn` and `calibrate` say of their work."""

from collections.abc import Mapping, Sequence
from typing import NotRequired, TypedDict

from yeanay.profile.calibration import Calibration
from yeanay.profile.fit import Fit

_PICKED = (
    "These examples were not given as a random sample, so the figures hold only for rows like them. "
    "If they are one, say so with `sampled` or a target accuracy, and they will teach more."
)
_CORRECTIONS = (
    "The model gets most of these examples wrong, so they are taken as corrections, which hold mainly for similar "
    "states. Add ordinary examples too or, if these are a random sample, say so with `sampled` or a target accuracy."
)
_MOSTLY_WRONG = 0.2


class Learned(TypedDict):
    """What `learn` reports."""

    examples: int  # in all, for this question
    sampled: int  # how many of them were drawn at random
    options_without_examples: list[str]
    zero_shot_accuracy: float | None  # on the examples, before learning; None until there are two
    held_out_accuracy: float | None  # on each example, when all the others were learned
    advice: NotRequired[str]
    calibration: NotRequired[Calibration | None]  # the gate or the calibration, if there is one


def learned(fits: Mapping[str, Fit], names: Sequence[str]) -> Learned:
    """Report on a lesson's fits, which come by model, the busiest first. `names` are all the engine's models."""
    fit = next(iter(fits.values()))
    lesson, question = fit.lesson, fit.lesson.question
    taught = {key for shares in {row.shares for row in lesson.examples.values()} for key in question.by_key(shares)}
    before, after = fit.accuracies() or (None, None)
    report: Learned = {
        "examples": len(lesson.examples),
        "sampled": sum(row.sampled for row in lesson.examples.values()),
        "options_without_examples": [key for key in question.keys if key not in taught],
        "zero_shot_accuracy": before,
        "held_out_accuracy": after,
    }
    if before is not None and not report["sampled"]:
        report["advice"] = _CORRECTIONS if before < _MOSTLY_WRONG else _PICKED
    if lesson.calibration or lesson.target_accuracy:
        report["calibration"] = calibrated(fits, names)
    return report


def calibrated(fits: Mapping[str, Fit], names: Sequence[str]) -> Calibration | None:
    """The busiest model's figures, with a message that covers the others too."""
    reports = {name: fit.report for name, fit in fits.items() if fit.report}
    if not reports:
        return None
    first = reports.pop(next(iter(reports)))
    notes = [f"{name}: {report['message']}" for name, report in reports.items()]
    if "target_accuracy" in first:
        untaught = [name for name in names if name not in fits]
        notes += [f"Texts that go to the {name} model abstain, as it has no examples." for name in untaught]
    return {**first, "message": " ".join([first["message"], *notes])}
