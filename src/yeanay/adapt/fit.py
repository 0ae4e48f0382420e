"""One lesson fitted to one model: its head, its temperature and its gate."""

import math
from collections.abc import Sequence
from typing import NotRequired, TypedDict

import numpy as np

from yeanay.adapt import gate
from yeanay.adapt.encodings import Encodings
from yeanay.adapt.head import Head, rounds_of
from yeanay.adapt.profile import Example, Lesson, Sample, distinct
from yeanay.adapt.reader import Reader, has_many_options
from yeanay.answers import DECIMALS
from yeanay.backends.base import Specialist
from yeanay.backends.encoder.text import render
from yeanay.errors import InputError
from yeanay.probability import Floats, fit_temperature, softmax

_CHECKED = {False: 1_024, True: 160}  # how many examples choose the blend, by whether the question is slow to ask
_TAUGHT_ODDS = 999  # for a state that is itself an example


class Calibration(TypedDict):
    """What `calibrate` found."""

    examples: int
    temperature: float  # on top of the model's own
    accuracy: float  # with no gate
    target_accuracy: NotRequired[float]
    threshold: NotRequired[float]
    share_kept: NotRequired[float]
    message: str


class Fit:
    """Turns a model's logits into the user's probabilities. `calibration` holds the rows that this model answers."""

    def __init__(self, lesson: Lesson, reader: Reader, encodings: Encodings, calibration: Sample) -> None:
        self._examples, self._base_temperature = lesson.examples, reader.temperature(lesson.question)
        self.refused = encodings.add(reader, lesson.examples, with_logits=False)
        self.head = self._fit_head(lesson, reader, encodings)
        self.temperature = 1.0
        self.threshold: float | None = None if lesson.target_accuracy is None else gate.NEVER
        self.report: Calibration | None = None
        learned = learned_keys(calibration, lesson, reader.specialist)
        unseen = [row for row in calibration if row.key not in learned]
        self.refused |= encodings.add(reader, distinct(unseen), with_logits=True)
        # By hash: an order that owes nothing to the labels.
        if rows := sorted((row for row in unseen if row.key not in self.refused), key=lambda row: row.key):
            logits = np.array([self._blend(encodings.logits[row.key], encodings.vectors[row.key]) for row in rows])
            self._calibrate(logits, rows, len(learned), lesson.target_accuracy)

    def probabilities(self, logits: Floats, vectors: Floats | None, state_key: str) -> Floats:
        """The answer for one state, from the model's raw logits."""
        scaled = self._blend(logits, vectors) / self.temperature
        if (example := self._examples.get(state_key)) and len(scaled) > 1:
            rivals = np.logaddexp.reduce(np.delete(scaled, example.label))
            scaled[example.label] = max(scaled[example.label], rivals + math.log(_TAUGHT_ODDS))
        return softmax(scaled)

    def _blend(self, logits: Floats, vectors: Floats | None) -> Floats:
        scaled = logits / self._base_temperature
        return self.head.apply(scaled, vectors) if self.head and vectors is not None else scaled

    def _fit_head(self, lesson: Lesson, reader: Reader, encodings: Encodings) -> Head | None:
        keys = sorted(lesson.examples.keys() - self.refused.keys())
        labels = np.array([lesson.examples[key].label for key in keys], np.int64)
        if len(set(labels)) < 2:
            return None
        rounds = rounds_of(labels)
        order = rounds.argsort(kind="stable")
        keys, labels, rounds = [keys[index] for index in order], labels[order], rounds[order]
        last_round = rounds[: _CHECKED[has_many_options(lesson.question)]][-1]
        checked = {key: lesson.examples[key] for key in keys[: (rounds <= last_round).sum()]}
        if refused := encodings.add(reader, checked, with_logits=True):
            raise next(iter(refused.values()))
        logits = np.array([encodings.logits[key] for key in checked], float) / self._base_temperature
        return Head(np.array([encodings.vectors[key] for key in keys]), labels, logits, lesson.question.type == "score")

    def _calibrate(self, logits: Floats, rows: Sequence[Example], learned: int, target: float | None) -> None:
        labels = np.array([row.label for row in rows])
        _, states = np.unique([row.key for row in rows], return_index=True)  # the first row of each
        split, fitted = 0, states
        # With three options a temperature can reorder confidences, so the gate must leave it rows of its own.
        if target is not None and logits.shape[1] > 2:
            split = _rows_for_temperature(len(states), target)
            fitted = states[:split]
        if len(fitted):
            self.temperature = fit_temperature(list(logits[fitted]), labels[fitted].tolist())
        if learned:  # people teach the rows that were wrong, so the rest flatter the model
            self.temperature = max(self.temperature, 1.0)
        shares = softmax(logits / self.temperature)
        right = shares.argmax(1) == labels
        message = f"Temperature {self.temperature:.2f}" if len(fitted) else "Too few rows to fit a temperature too"
        message += f"; {right.mean():.1%} right on {len(labels):,} examples."
        message += f" Left out {learned:,} rows that were learned." if learned and target is None else ""
        self.report = {
            "examples": len(labels),
            "temperature": round(self.temperature, DECIMALS),
            "accuracy": round(float(right.mean()), DECIMALS),
            "message": message,
        }
        if target is None:
            return
        # A repeat may be a copied row or a common message. So it is no evidence if right, but counts if wrong.
        counted = ~right
        counted[states[:split]], counted[states[split:]] = False, True
        tops = shares.max(1).round(DECIMALS)
        confidences = np.concatenate([tops[counted], np.ones(learned)])
        right = np.concatenate([right[counted], np.zeros(learned, bool)])
        self.threshold = gate.choose_threshold(confidences, right, target)
        kept = float((tops >= self.threshold).mean())
        if (threshold := self.threshold) < gate.NEVER:
            gated = f"Abstaining below {threshold:.4f} keeps {kept:.1%}" if threshold else "All answers are kept"
            verdict = f"{gated}, and those are at least {target:.1%} right, with 95% confidence."
        elif needed := gate.examples_needed(confidences, right, target):
            needed += split
            verdict = f"Too few examples to show {target:.1%}, so every answer abstains; about {needed:,} would."
        else:
            verdict = f"No threshold reaches {target:.1%}, so every answer abstains: learn more, or lower the target."
        if learned:
            verdict += f" {learned:,} of the rows were learned, and count as wrong: calibrate on a fresh sample."
        self.report |= {"target_accuracy": target, "threshold": self.threshold, "share_kept": round(kept, DECIMALS)}
        self.report["message"] = f"{message} {verdict}"


def learned_keys(calibration: Sample, lesson: Lesson, specialist: Specialist | None = None) -> set[str]:
    """The keys of the rows that the specialist was trained on, or that were taught, in any spacing or letter case."""
    taught = {render(example.state).casefold() for example in lesson.examples.values()} if calibration else set()
    trained_on = specialist.trained_on if specialist else frozenset()
    return {row.key for row in calibration if row.key in trained_on or render(row.state).casefold() in taught}


def _rows_for_temperature(rows: int, target: float) -> int:
    """As many as the gate can spare, unless a temperature from so few would be noise."""
    spare = min(rows // 5, 100, rows - gate.fewest_examples(target))
    return spare if spare >= 20 else 0


def check_target(target: object, examples: int, name: str) -> None:
    """Refuse a target that is no probability, or that these examples could not show even if all were right."""
    if isinstance(target, bool) or not isinstance(target, (int, float)) or not 0 < target < 1:
        raise InputError(
            f"target_accuracy must lie between 0 and 1, such as 0.95, not {target!r}", ("target_accuracy",)
        )
    if examples < (fewest := gate.fewest_examples(target)):
        raise InputError(
            f"question {name!r}: too few examples to guarantee {target:.1%}. It takes at least {fewest:,} that were not "
            f"learned, all answered right, and about {5 * fewest:,} in practice; there are {examples:,}",
            ("examples",),
        )
