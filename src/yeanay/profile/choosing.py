"""Choosing rows to label: random ones, which set the gate, and picked ones, which only teach.

The sample is the labelled beginning of a random order of rows. A row that has a label already, such as a correction,
joins it when its turn comes: if such rows were passed over, the sample would be easier than the file.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from yeanay.probability import Floats
from yeanay.profile.lesson import Examples, Lesson

# Few, because a random row both teaches and tests: for a gate, it is worth more than a picked one.
_RANDOM_ROWS_A_PICK = 7
_SHORTLIST_ROWS_A_PICK = 4
_COMPARED_CHARACTERS = 1_000


def has_row(lesson: Lesson, key: str) -> bool:
    """Whether a state was labelled or skipped."""
    return key in lesson.examples or key in lesson.skipped


def with_sample(lesson: Lesson, order: Iterable[str]) -> Lesson:
    """Mark the rows whose turn has come as sampled. `order` has a key for each row, so a repeated text repeats there."""
    turns = Counter(takewhile(lambda key: has_row(lesson, key), order))

    def marked(rows: Examples) -> Examples:
        behind = [row for row in rows.values() if turns[row.key] > (row.repeats if row.sampled else 0)]
        return {**rows, **{row.key: replace(row, sampled=True, repeats=turns[row.key]) for row in behind}}

    return replace(lesson, examples=marked(lesson.examples), skipped=marked(lesson.skipped))


def picks_for(sampled: int) -> int:
    """How many picked rows go with so many random ones."""
    return sampled // _RANDOM_ROWS_A_PICK


def unsure_and_varied(texts: Sequence[str], probabilities: Floats, count: int) -> list[int]:
    """The indices of up to `count` rows to learn from, the best first. `probabilities` is by row, part and option.

    Of the rows where two options lie closest, each next one is the least like those before it.
    """
    two_best = np.sort(probabilities, -1)[..., -2:]
    margins = (two_best[..., -1] - two_best[..., 0]).min(-1)
    shortlist = np.argsort(margins, kind="stable")[: _SHORTLIST_ROWS_A_PICK * count].tolist()
    pieces = {index: _pieces(texts[index]) for index in shortlist}
    likeness = dict.fromkeys(shortlist, 0.0)  # to the nearest row that was chosen
    chosen: list[int] = []
    while likeness and len(chosen) < count:
        best = min(likeness, key=lambda index: margins[index] + likeness[index])
        chosen.append(best)
        del likeness[best]
        for index in likeness:
            overlap = len(pieces[index] & pieces[best]) / len(pieces[index] | pieces[best])
            likeness[index] = max(likeness[index], overlap)
    return chosen


def _pieces(text: str) -> set[str]:
    """Runs of four characters, which suit scripts without spaces too."""
    text = text[:_COMPARED_CHARACTERS].casefold()
    return {text[start : start + 4] for start in range(max(1, len(text) - 3))}
