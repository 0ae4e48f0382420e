"""The report has a section for each question of each task, since a curve or threshold holds for one question only."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

from yeanay.evaluate.comparison import split
from yeanay.evaluate.figures import Entry
from yeanay.evaluate.labels import Tally, tallies
from yeanay.evaluate.outcomes import Outcome, answered
from yeanay.evaluate.report.curves import Band, Cut, coverage, reliability

_MOST_MATRIX_LABELS = 12


@dataclass(frozen=True)
class Section:
    """What the page shows of one question. `cuts`, `bands` and `failures` have an item for each model."""

    title: str
    entry: Entry
    instructions: Any
    wordings: int  # how many different questions have this name
    cuts: list[list[Cut]]
    bands: list[list[Band]]
    failures: list[list[Outcome]]
    mistakes: list[Outcome]
    tallies: dict[str, Tally]  # by key
    names: dict[str, str]  # likewise
    matrix: bool


def sections(suite: Entry, ours: Sequence[Outcome], theirs: Sequence[Outcome] = ()) -> Iterator[Section]:
    """The sections of a suite, from its result and the outcomes behind it."""
    for name, sides in split(ours, theirs, lambda outcome: outcome.question.name).items():
        entry = suite["questions"][name]
        for task, own in split(*sides, lambda outcome: outcome.case.task).items():
            if "tasks" in entry:
                yield _section(f"{task} · {name}" if task else name, entry["tasks"][task], own)
            else:
                yield _section(name, entry, own)


def _section(title: str, entry: Entry, sides: Sequence[Sequence[Outcome]]) -> Section:
    questions = {outcome.question.fingerprint: outcome.question for outcome in sides[0]}.values()
    unseen = [not outcome.seen for outcome in sides[0]]
    measured = [list(compress(side, unseen)) for side in sides if side]
    names: dict[str, str] = {}
    for question in questions:
        for key, name in zip(question.keys, question.option_names, strict=True):
            names[key] = name if names.get(key, name) == name else key  # a level may have another text in each case
    counts = tallies(measured[0])
    mistakes = [outcome for outcome in answered(measured[0]) if not outcome.right]
    return Section(
        title=title,
        entry=entry,
        instructions=sides[0][0].question.instructions,
        wordings=len(questions),
        cuts=list(map(coverage, measured)),
        bands=list(map(reliability, measured)),
        failures=[[outcome for outcome in side if outcome.failure] for side in measured],
        mistakes=sorted(mistakes, key=lambda outcome: -outcome.confidence),
        tallies={key: counts[key] for key in names if key in counts},
        names=names,
        matrix=len(counts) <= _MOST_MATRIX_LABELS and not sides[0][0].takes_many,
    )
