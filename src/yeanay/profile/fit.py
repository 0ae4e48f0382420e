"""One lesson fitted to one model: its head, its temperature and its gate."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from yeanay.probability import Floats, softmax
from yeanay.profile.calibration import Calibrated, Sample, calibrate, copy_key, gate_by_examples
from yeanay.profile.encodings import Encodings, state_vector
from yeanay.profile.features import Features, features_of
from yeanay.profile.head import Head
from yeanay.profile.lesson import Example, Examples, Lesson
from yeanay.profile.space import Space
from yeanay.reading import Finding
from yeanay.routing.models import Model
from yeanay.states import state_key

_DOUBT = 0.001  # what is left to the model on a state that is itself an example
_STATES_AT_ONCE = 256


class Fit:
    """Turns a model's logits into the user's probabilities. It keeps no reference to the model.

    `encodings` holds every row of the lesson that the model can read, and `answers` says whether a row would be routed
    to this model: only those rows may set its gate. An `earlier` fit of the question to this model saves most of the work.
    """

    def __init__(
        self,
        lesson: Lesson,
        model: Model,
        encodings: Encodings,
        answers: Callable[[Example], bool],
        earlier: "Fit | None" = None,
    ) -> None:
        self.lesson, self.encodings = lesson, encodings
        self.examples = self._readable(lesson.examples)
        self._zero_shot = np.array([encodings.logits[row.key] for row in self.examples], float)
        self._labels = np.array([row.shares for row in self.examples], float)
        self._sampled = np.array([row.sampled for row in self.examples], bool)
        self._head: Head | None = None
        self.held_out = self._zero_shot  # by example, part and option: its logits from a fit that did not see it
        if self.examples:
            features = {row.key: encodings.features(row) for row in self.examples}
            before = earlier._head.space if earlier and earlier._head else None
            space = Space(features, encodings.near_copy_keys(self.examples), before)
            self._head = Head(space, self._zero_shot, self._labels, self._sampled)
            self.held_out = self._head.held_out
            space.finish()
        self.temperature, self.threshold, self.report = self._calibrate(model, answers)

    def probabilities(self, state: Any, finding: Finding) -> Floats:
        """The answer for one state, by part and option."""
        return self.probabilities_of([state], [finding])[0]

    def probabilities_of(self, states: Sequence[Any], findings: Sequence[Finding]) -> Floats:
        """The answers for several states, which is quicker than one by one."""
        features = [
            features_of(self.encodings.focused(state), state_vector(finding.vectors), finding.logits[0])
            for state, finding in zip(states, findings, strict=True)
        ]
        shares = softmax(self._logits(features, [finding.logits for finding in findings]) / self.temperature)
        for row, state in enumerate(states):
            example = self.lesson.examples.get(state_key(state))
            if example:
                shares[row] = (1 - _DOUBT) * np.array(example.shares) + _DOUBT * shares[row]
        return shares

    def accuracies(self) -> tuple[float, float] | None:
        """The share of the examples that is answered right with none of them, and with all the others."""
        rows = self._sampled if self._sampled.any() else ~self._sampled
        if rows.sum() < 2:
            return None
        truths = self._labels[rows].argmax(2)
        before, after = ((logits[rows].argmax(2) == truths).all(1) for logits in (self._zero_shot, self.held_out))
        return float(before.mean()), float(after.mean())

    def _readable(self, rows: Examples) -> list[Example]:
        """In the order of their hashes, which owes nothing to the labels or to the order of teaching."""
        return [rows[key] for key in sorted(rows) if key in self.encodings.logits]

    def _logits(self, features: Sequence[Features], zero_shot: Sequence[Any]) -> Floats:
        logits = np.array(zero_shot, float)
        if self._head:
            for start in range(0, len(logits), _STATES_AT_ONCE):
                some = slice(start, start + _STATES_AT_ONCE)
                logits[some] = self._head.apply(features[some], logits[some])
        return logits

    def _logits_of(self, rows: Sequence[Example]) -> Floats:
        features = [self.encodings.features(row) for row in rows]
        return self._logits(features, [self.encodings.logits[row.key] for row in rows])

    def _calibrate(self, model: Model, answers: Callable[[Example], bool]) -> Calibrated:
        lesson = self.lesson

        def is_unseen(row: Example) -> bool:
            return not (model.specialist and model.specialist.was_trained_on(row.state))

        if lesson.gated_by_examples:
            routed = [number for number, row in enumerate(self.examples) if row.sampled and answers(row)]
            unseen = [number for number in routed if is_unseen(self.examples[number])]
            rows = [self.examples[number] for number in unseen]
            copies = self.encodings.near_copy_keys(rows)
            skipped = [row for row in self._readable(lesson.skipped) if row.sampled and answers(row)]
            sample = Sample(rows, copies, self.held_out[unseen], self._labels[unseen], len(routed) - len(rows))
            return gate_by_examples(sample, lesson.target_accuracy, self._logits_of(skipped))
        fresh = [row for row in self._readable(lesson.calibration) if answers(row)]
        taught = {copy_key(row) for row in self.examples} if fresh else set()
        rows = [row for row in fresh if copy_key(row) not in taught and is_unseen(row)]
        labels = np.array([row.shares for row in rows], float)
        sample = Sample(rows, list(map(copy_key, rows)), self._logits_of(rows), labels, len(fresh) - len(rows))
        return calibrate(sample, lesson.target_accuracy)
