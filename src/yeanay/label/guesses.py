"""What the model would answer if it did not know a row's label. A taught state is simply given its label back."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from yeanay.label.draw import Draw
from yeanay.label.readings import Readings
from yeanay.probability import Floats, softmax
from yeanay.profile.fit import Fit
from yeanay.profile.lesson import Example, Lesson
from yeanay.profile.profile import Profile
from yeanay.questions import DECIMALS, Question
from yeanay.routing.models import Model


class Guess(NamedTuple):
    """One answer, by a fit that did not see the row."""

    model: Model
    probabilities: Floats  # by part and option
    confidence: float  # that every part is right
    passes: bool  # the gate

    def agrees_with(self, row: Example) -> bool:
        """Whether the answer is the row's label."""
        return bool((self.probabilities.argmax(1) == np.argmax(row.shares, 1)).all())

    def odds_against(self, row: Example) -> float:
        """How many times likelier the answer is than the label, in the part where they differ most."""
        labelled = self.probabilities[np.arange(len(row.shares)), np.argmax(row.shares, 1)]
        return float((self.probabilities.max(1) / np.maximum(labelled, 1e-9)).max())


Guesses = Mapping[str, Guess]  # by key


class Guesser:
    """Keeps `guesses` for one question's examples, and for every other row that was read."""

    def __init__(self, profile: Profile, question: Question, draw: Draw, readings: Readings) -> None:
        self._profile, self._question, self._draw, self._readings = profile, question, draw, readings
        self.lesson: Lesson | None = None  # that the guesses are of
        self.guesses: Guesses = {}

    def update(self) -> bool:
        """Catch up with the profile and with the rows that were read, and say whether anything has changed."""
        lesson = self._profile.lesson_for(self._question)
        known = self.guesses if lesson is self.lesson else self._of_examples(lesson)
        new = self._of_other_rows([key for key in self._readings.findings if key not in known])
        has_changed = bool(new) or lesson is not self.lesson
        self.lesson, self.guesses = lesson, {**known, **new}
        return has_changed

    def _of_examples(self, lesson: Lesson | None) -> Guesses:
        examples = lesson.examples if lesson else {}
        models = {key: self._readings.model_of(self._question, row) for key, row in examples.items()}
        guesses = {}
        for model in set(models.values()):
            fit = self._profile.fit(self._question, model)
            assert fit  # the question has a lesson
            left_out = _guesses(model, fit, softmax(fit.held_out / fit.temperature)) if fit.examples else []
            for row, guess in zip(fit.examples, left_out, strict=True):
                if models[row.key] == model:
                    guesses[row.key] = guess
        return guesses

    def _of_other_rows(self, keys: list[str]) -> Guesses:
        findings = {key: self._readings.findings[key][self._question] for key in keys}
        guesses: dict[str, Guess] = {}
        for model in {finding.model for finding in findings.values()}:
            own = {key: finding for key, finding in findings.items() if finding.model == model}
            fit = self._profile.fit(self._question, model)
            if fit:
                answers = fit.probabilities_of([self._draw.rows[key].state for key in own], list(own.values()))
            else:
                answers = softmax(np.array([finding.logits for finding in own.values()]))
            guesses.update(zip(own, _guesses(model, fit, answers), strict=True))
        return guesses


def _guesses(model: Model, fit: Fit | None, answers: Floats) -> list[Guess]:
    threshold = np.inf if fit is None or fit.threshold is None else fit.threshold
    confidences = answers.max(2).prod(1).round(DECIMALS).tolist()
    return [
        Guess(model, probabilities, confidence, confidence >= threshold)
        for probabilities, confidence in zip(answers, confidences, strict=True)
    ]
