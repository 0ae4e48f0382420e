"""The order in which a run sees its cases, and which process reads each."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from yeanay.cases import Case
from yeanay.train.passes import characters
from yeanay.train.settings import Settings


def batches(cases: Sequence[Case], settings: Settings, skip: int = 0) -> Iterator[Sequence[Case]]:
    """The cases of each step, after the first `skip` steps."""
    for epoch in range(settings.epochs):
        chance = random.Random(f"{settings.seed} {epoch}")
        order = chance.sample(cases, len(cases))
        if settings.together > 1:
            order = _in_groups(order, settings.together, chance)
        steps = [order[start : start + settings.batch] for start in range(0, len(order), settings.batch)]
        yield from steps[skip:]
        skip = max(0, skip - len(steps))


def _in_groups(cases: Sequence[Case], size: int, chance: random.Random) -> list[Case]:
    """Put cases with the same questions side by side, since a pass reads those only once in the lower layers."""
    by_questions = defaultdict(list)
    for case in cases:
        by_questions[tuple(question.fingerprint for question in case.questions)].append(case)
    groups = [own[start : start + size] for own in by_questions.values() for start in range(0, len(own), size)]
    chance.shuffle(groups)
    return [case for group in groups for case in group]


def share_of(batch: Sequence[Case], rank: int, count: int) -> list[Case]:
    """One process's part of a batch. All wait for the slowest, so the parts hold about as much text."""
    sizes = np.array([characters(case) for case in batch])
    middles = sizes.cumsum() - sizes / 2
    owners = count * middles // sizes.sum()
    return [case for case, owner in zip(batch, owners, strict=True) if owner == rank]
