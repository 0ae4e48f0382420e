"""Where one question stands: its figures, and the rows that are worth a person's time."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from yeanay.label.draw import Draw
from yeanay.label.forecast import Forecast, forecast
from yeanay.label.guesses import Guess, Guesses
from yeanay.label.ledger import USUAL_TARGET
from yeanay.probability import Floats
from yeanay.profile.choosing import has_row, unsure_and_varied
from yeanay.profile.lesson import Example, Lesson
from yeanay.states import plain_text

FEWEST_SAMPLED = 30  # before any figure is worth showing
_PICKS = 10
_STEADYING_MISTAKES = 10  # so that a single one does not swing the forecast
_SLIP_ODDS = 8  # how many times likelier than the label the model's own answer must be


@dataclass(frozen=True)
class Standing:
    """What the page shows of one lesson."""

    labels: int = 0
    guesses: Guesses = field(default_factory=dict)
    picks: Sequence[str] = ()  # the keys of unlabelled rows to learn from, the best first
    slips: Sequence[str] = ()  # the keys of labels that the model doubts, the likeliest slip first
    accuracy: float | None = None  # on the random rows, with no gate
    share: float = 0.0  # of the file, that the gate lets through
    forecast: Sequence[Forecast] = ()

    @property
    def enough(self) -> bool:
        """Whether it is time to stop."""
        return len(self.forecast) == 1


def assess(lesson: Lesson, guesses: Guesses, draw: Draw, order: Iterable[str]) -> Standing:
    """Take stock of a lesson. `order` has the random rows that the model does not refuse."""
    labels, picks = len(lesson.examples), _picks(lesson, guesses, draw)
    sample = [row for row in lesson.examples.values() if row.sampled and row.key in guesses]
    rows_left = len({key for key in order if not has_row(lesson, key)})
    if not sample or (len(sample) < FEWEST_SAMPLED and rows_left):
        return Standing(labels, guesses, picks)

    right = [guesses[row.key].agrees_with(row) for row in sample]
    accuracy = float(np.average(right, weights=[row.repeats for row in sample]))
    # The pool keeps its picked rows here, or it would be easier than the file.
    random_rows = [guesses[key] for key in draw.pool if key in guesses]
    random_rows += [guesses[row.key] for row in sample for _ in range(row.repeats)]
    share = float(np.mean([guess.passes for guess in random_rows]))
    doubts = _doubts(random_rows, _overconfidence(lesson, sample, guesses))
    expected = forecast(doubts, len(sample), lesson.target_accuracy or USUAL_TARGET, rows_left, share)
    return Standing(labels, guesses, picks, _slips(lesson, guesses), accuracy, share, expected)


def _picks(lesson: Lesson, guesses: Guesses, draw: Draw) -> list[str]:
    keys = [key for key in draw.pickable if key in guesses and not has_row(lesson, key)]
    if not keys:
        return []
    texts = [plain_text(draw.rows[key].state) for key in keys]
    probabilities = np.array([guesses[key].probabilities for key in keys])
    return [keys[index] for index in unsure_and_varied(texts, probabilities, _PICKS)]


def _slips(lesson: Lesson, guesses: Guesses) -> list[str]:
    odds = {key: guesses[key].odds_against(row) for key, row in lesson.examples.items() if key in guesses}
    return sorted((key for key in odds if odds[key] >= _SLIP_ODDS), key=odds.__getitem__, reverse=True)


def _overconfidence(lesson: Lesson, sample: Sequence[Example], guesses: Guesses) -> float:
    """How many times more mistakes the gate counts than the model expects, on the surer half of the sample."""
    outcomes = [(guesses[row.key].confidence, not guesses[row.key].agrees_with(row)) for row in sample]
    outcomes += [
        (guesses[key].confidence, True) for key, row in lesson.skipped.items() if row.sampled and key in guesses
    ]
    surer = sorted(outcomes)[len(outcomes) // 2 :]
    counted, expected = sum(is_wrong for _, is_wrong in surer), sum(1 - confidence for confidence, _ in surer)
    return (counted + _STEADYING_MISTAKES) / (expected + _STEADYING_MISTAKES)


def _doubts(guesses: Sequence[Guess], times: float) -> list[Floats]:
    """For each model, the chances of a mistake on the rows that it answers."""
    by_model = defaultdict(list)
    for guess in guesses:
        by_model[guess.model].append(1 - guess.confidence)
    return [times * np.array(chances) for chances in by_model.values()]
