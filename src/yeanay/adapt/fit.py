"""One lesson fitted to one model: its head, its temperature and its gate."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NotRequired, TypedDict

import numpy as np

from yeanay.adapt import gate
from yeanay.adapt.encodings import Encodings
from yeanay.adapt.head import Head, rounds_of
from yeanay.adapt.profile import Examples, Lesson
from yeanay.adapt.reader import Reader, has_many_options
from yeanay.answers import DECIMALS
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

    def __init__(self, lesson: Lesson, reader: Reader, encodings: Encodings, calibration: Examples) -> None:
        self._examples, self._base_temperature = lesson.examples, reader.temperature(lesson.question)
        self.refused = encodings.add(reader, lesson.examples, with_logits=False)
        self.head = self._fit_head(lesson, reader, encodings)
        self.temperature = 1.0
        self.threshold: float | None = None if lesson.target_accuracy is None else gate.NEVER
        self.report: Calibration | None = None
        unseen = {key: example for key, example in calibration.items() if key not in lesson.examples}
        self.refused |= encodings.add(reader, unseen, with_logits=True)
        keys = sorted(unseen.keys() - self.refused.keys())  # hashes: an order that owes nothing to the labels
        if keys:
            logits = [self._blend(encodings.logits[key], encodings.vectors[key]) for key in keys]
            self._calibrate(lesson, logits, [unseen[key].label for key in keys], len(calibration) - len(unseen))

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

    def _calibrate(self, lesson: Lesson, logits: Sequence[Floats], labels: Sequence[int], since_learned: int) -> None:
        split, target = 0, lesson.target_accuracy
        if target is None or len(lesson.question.keys) <= 2:
            self.temperature = fit_temperature(logits, labels)
        # With three options a temperature can reorder confidences, so the gate must leave it rows of its own.
        elif split := min(len(labels) // 5, 100, max(0, len(labels) - gate.fewest_examples(target))):
            self.temperature = fit_temperature(logits[:split], labels[:split])
        shares = softmax(np.array(logits) / self.temperature)
        right = shares.argmax(1) == labels
        message = f"Temperature {self.temperature:.2f}; {right.mean():.1%} right on {len(labels):,} examples."
        self.report = {
            "examples": len(labels),
            "temperature": round(self.temperature, DECIMALS),
            "accuracy": round(float(right.mean()), DECIMALS),
            "message": message,
        }
        if target is None:
            return
        # People teach the rows that were wrong. Dropping those would flatter the gate, so they count against it.
        tops = shares.max(1).round(DECIMALS)
        confidences = np.concatenate([tops[split:], np.ones(since_learned)])
        right = np.concatenate([right[split:], np.zeros(since_learned, bool)])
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
        if since_learned:
            verdict += f" {since_learned:,} calibration rows were learned since, and count as wrong: calibrate anew."
        self.report |= {"target_accuracy": target, "threshold": self.threshold, "share_kept": round(kept, DECIMALS)}
        self.report["message"] = f"{message} {verdict}"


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
