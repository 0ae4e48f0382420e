"""A question's temperature and gate, from labelled rows that its head has not seen."""

import math
from collections.abc import Sequence
from typing import NamedTuple, NotRequired, TypedDict

import numpy as np

from yeanay.errors import InputError, quote
from yeanay.probability import Floats, fit_temperature, softmax
from yeanay.profile import gate
from yeanay.profile.curve import AccuracyCurve
from yeanay.profile.lesson import Example
from yeanay.profile.watched_gate import watched_threshold
from yeanay.questions import DECIMALS
from yeanay.states import plain_text


class Calibration(TypedDict):
    """What a calibration or a gate found."""

    examples: int
    temperature: float  # on top of the model's own
    accuracy: float  # with no gate
    target_accuracy: NotRequired[float]
    threshold: NotRequired[float]  # 1 where every answer abstains
    share_kept: NotRequired[float]
    examples_needed: NotRequired[int]  # in all, where these are too few
    message: str


class Calibrated(NamedTuple):
    """How to scale and gate a question's answers."""

    temperature: float = 1.0
    threshold: float | None = None
    report: Calibration | None = None


class Sample(NamedTuple):
    """Random rows that the head has not seen. The arrays have the shape (rows, parts, options)."""

    rows: Sequence[Example]
    copies: Sequence[str]  # the same for rows that are no fresh evidence beside each other
    logits: Floats
    labels: Floats
    learned: int  # further rows of the sample, which were taught or trained on


def copy_key(row: Example) -> str:
    """Rows that differ only in letter case are other states, but are no fresh evidence for a gate."""
    return plain_text(row.state).casefold()


def calibrate(sample: Sample, target: float | None) -> Calibrated:
    """Fit a temperature on fresh rows and, if there is a `target`, a gate."""
    if not sample.rows:
        return Calibrated(threshold=None if target is None else math.inf)
    # With three options a temperature can reorder confidences, so the gate must leave it rows of its own.
    needs_own_rows = target is not None and sample.logits.shape[1:] != (1, 2)
    spare = _rows_for_temperature(len(sample.rows), target) if target and needs_own_rows else 0
    fitted = spare if needs_own_rows else len(sample.rows)
    temperature, opening = 1.0, "Too few rows to fit a temperature too; "
    if fitted:
        logits = sample.logits[:fitted].reshape(-1, sample.logits.shape[2])
        temperature = fit_temperature(list(logits), sample.labels[:fitted].argmax(2).ravel().tolist())
        if sample.learned:  # people teach the rows that were wrong, so the rest flatter the model
            temperature = max(temperature, 1.0)
        opening = f"Temperature {temperature:.2f}; "
    threshold, report = _judge(sample, temperature, target, spare, np.zeros(0), exact=True)
    report["message"] = opening + report["message"]
    return Calibrated(temperature, threshold, report)


def gate_by_examples(sample: Sample, target: float | None, skipped: Floats) -> Calibrated:
    """Set a gate from the examples' held-out logits. `skipped` has the logits of rows that nobody could label."""
    if not sample.rows:
        return Calibrated(threshold=None if target is None else math.inf)
    unlabelled = _confidences(skipped) if len(skipped) else np.zeros(0)
    return Calibrated(1.0, *_judge(sample, 1.0, target, 0, unlabelled, exact=False))


def _judge(
    sample: Sample, temperature: float, target: float | None, spare: int, skipped: Floats, exact: bool
) -> tuple[float | None, Calibration]:
    """Measure the sample, and set the gate by all but its first `spare` rows. `skipped` confidences count as wrong."""
    confidences = _confidences(sample.logits / temperature)
    repeats = np.array([row.repeats for row in sample.rows])
    agreement = np.take_along_axis(sample.labels, sample.logits.argmax(2)[:, :, None], 2).min((1, 2))
    mistakes = np.round(repeats * (1 - agreement)).astype(int)
    total, accuracy = int(repeats.sum()), float(1 - mistakes.sum() / repeats.sum())
    report: Calibration = {
        "examples": total,
        "temperature": round(temperature, DECIMALS),
        "accuracy": round(accuracy, DECIMALS),
        "message": f"{accuracy:.1%} right on {total:,} examples.",
    }
    if target is None:
        report["message"] += f" Left out {sample.learned:,} rows that were learned." if sample.learned else ""
        return None, report

    # A repeat may be a copied row or a common message. So it is no evidence if right, but counts if wrong.
    # A hand-over draws from the traffic itself, where messages made from one template are each a fair draw.
    is_handover = any(row.source == "fallback" for row in sample.rows)
    draws = [row.key for row in sample.rows] if is_handover else sample.copies
    right = {draws[row]: confidences[row] for row in range(spare, len(repeats)) if mistakes[row] < repeats[row]}
    wrong = [confidences[spare:].repeat(mistakes[spare:]), skipped, np.ones(sample.learned)]
    counted = np.concatenate([list(right.values()), *wrong])
    is_right = np.arange(len(counted)) < len(right)
    curve = AccuracyCurve(counted, is_right)
    if is_handover:  # it looks again after every few rows
        threshold, exact = watched_threshold(counted, is_right, target), True
    else:
        threshold = gate.choose_threshold(counted, is_right, target) if exact else curve.threshold(target)
    kept = float(np.average(confidences >= threshold, weights=repeats))
    report |= {"target_accuracy": target, "threshold": min(threshold, 1.0), "share_kept": round(kept, DECIMALS)}
    needed = curve.examples_needed(target, exact) if threshold == math.inf else None
    if needed:
        report["examples_needed"] = round(total * needed / len(counted))
    report["message"] += " " + _verdict(report, threshold, target)
    copies = total - len(set(draws))
    if needed and 2 * copies > total:
        report["message"] += f" {copies:,} of the rows are near copies of others, which show nothing new if right."
    if sample.learned:
        report["message"] += (
            f" {sample.learned:,} of the rows were learned, and count as wrong: calibrate on a fresh sample."
        )
    return threshold, report


def _confidences(logits: Floats) -> Floats:
    """The chance that every part is answered right, as an answer shows it."""
    return softmax(logits).max(2).prod(1).round(DECIMALS)


def _verdict(report: Calibration, threshold: float, target: float) -> str:
    if threshold < math.inf:
        gated = (
            f"Abstaining below {threshold:.4f} keeps {report['share_kept']:.1%}"
            if threshold
            else "All answers are kept"
        )
        return f"{gated}, and those are at least {target:.1%} right, with 95% confidence."
    if "examples_needed" in report:
        return f"Too few examples to show {target:.1%}, so every answer abstains; about {report['examples_needed']:,} would."
    return f"No threshold reaches {target:.1%}, so every answer abstains: learn more, or lower the target."


def _rows_for_temperature(rows: int, target: float) -> int:
    """As many as the gate can spare, unless a temperature from so few would be noise."""
    spare = min(rows // 5, 100, rows - gate.fewest_examples(target))
    return spare if spare >= 20 else 0


def check_target(target: object) -> None:
    """Refuse a target that is no probability."""
    if target is not None and (isinstance(target, bool) or not isinstance(target, (int, float)) or not 0 < target < 1):
        cause = f"target_accuracy must lie between 0 and 1, such as 0.95, not {quote(target)}"
        raise InputError(cause, ("target_accuracy",))


def check_enough(name: str, examples: int, target: float | None) -> None:
    """Refuse a sample that could not show the target even if every answer were right."""
    if not examples:
        raise InputError(f"question {quote(name)}: calibration needs examples that were not learned", ("examples",))
    fewest = 0 if target is None else gate.fewest_examples(target)
    if examples < fewest:
        raise InputError(
            f"question {quote(name)}: too few examples to guarantee {target:.1%}. It takes at least {fewest:,} different "
            f"ones that were not learned, all answered right, and about {5 * fewest:,} in practice; there are {examples:,}",
            ("examples",),
        )
