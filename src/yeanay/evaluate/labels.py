"""How each label of one question fared: recall, precision and F1."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from yeanay.evaluate.outcomes import Outcome


@dataclass
class Tally:
    """The counts for one option or tag."""

    labelled: int = 0
    given: int = 0
    right: int = 0  # both labelled and given
    taken_for: Counter[str] = field(default_factory=Counter)  # what was given in its place

    @property
    def recall(self) -> float | None:
        """The share of the cases with this label that got it."""
        return self.right / self.labelled if self.labelled else None

    @property
    def precision(self) -> float | None:
        """The share of the answers with this label that were right."""
        return self.right / self.given if self.given else None


def tallies(outcomes: Sequence[Outcome]) -> dict[str, Tally]:
    """A tally for each key that is a label or an answer at least once."""
    found: dict[str, Tally] = defaultdict(Tally)
    for outcome in outcomes:
        for key in outcome.given:
            found[key].given += 1
        for key in outcome.label:
            found[key].labelled += 1
            if key in outcome.given:
                found[key].right += 1
            else:
                found[key].taken_for.update(other for other in outcome.given if other not in outcome.label)
    return dict(found)


def micro_f1(counts: Collection[Tally]) -> float:
    """F1 of the summed counts. It is 1 where there was nothing to find and nothing was given."""
    total = sum(tally.labelled + tally.given for tally in counts)
    return 2 * sum(tally.right for tally in counts) / total if total else 1.0


def macro_f1(counts: Collection[Tally]) -> float:
    """The mean of each label's own F1."""
    return sum(micro_f1([tally]) for tally in counts) / len(counts) if counts else 1.0
