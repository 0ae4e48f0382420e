"""A result in words, for the terminal and the report alike."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from yeanay.evaluate.figures import Entry, counted, like_for_like

_FEWEST_STATES = 30  # below this, resampling gives intervals that are too narrow


class Finding(NamedTuple):
    """A sentence or two, and the kind of news that they are."""

    text: str
    tone: Literal["", "warning", "fault"] = ""


def findings(entry: Entry, model: str, rival: str | None = None) -> list[Finding]:
    """What to take from the result for a suite or a question. Whatever limits the figures comes first."""
    found = list(caveats(entry, model, rival))
    if entry["failed"] < entry["answers"]:
        found.append(Finding(" ".join(_standing(entry, model))))
    if rival and "paired" in entry:
        found.append(Finding(" ".join(_comparison(entry, model, rival))))
    return found


def caveats(entry: Entry, model: str, rival: str | None = None) -> Iterator[Finding]:
    """The answers that the figures leave out, or that bias them."""
    if "seen" in entry:
        left_out = f"{entry['seen']:,} of {counted(entry['seen'] + entry['answers'], 'answer')}"
        yield Finding(f"Left out: {left_out}, because the model has learned from the same text.", "warning")
    if not entry["answers"]:
        yield Finding("Nothing was measured. Evaluate on cases that the model has not seen.", "fault")
    if "corrections" in entry:
        corrected = f"Corrections of an earlier run make up {entry['corrections']:,} of the labels"
        yield Finding(f"{corrected}. They are no random sample, so the figures may be too low.", "warning")
    if entry["failed"]:
        yield _failures(entry, model, "They count as wrong" + (", but not in the comparison" if rival else ""))
    if rival and entry["against"]["failed"]:
        yield _failures(entry["against"], rival, "They are left out of the comparison")


def _failures(entry: Entry, model: str, treatment: str) -> Finding:
    cause = f"The first cause: {entry['first_failure']}"
    if entry["failed"] == entry["answers"]:
        return Finding(f"{model} failed on every case, so nothing was measured of it. {cause}", "fault")
    return Finding(
        f"{model} failed on {entry['failed']:,} of {entry['answers']:,} answers. {treatment}. {cause}", "warning"
    )


def _standing(entry: Entry, model: str) -> Iterator[str]:
    yield f"{model} is right on {entry['accuracy']:.1%} of {counted(entry['answers'], 'answer')}."
    as_good = "" if entry["accuracy"] > entry["majority"] else ", which is at least as good"
    yield f"Always giving the commonest label would get {entry['majority']:.1%}{as_good}."
    if "kept_accuracy" in entry:
        yield f"The gate keeps {entry['kept']:.1%} of the answers, and {entry['kept_accuracy']:.1%} of those are right."
    elif "kept" in entry:
        yield "The gate keeps no answer."
    if "set_the_gate" in entry:
        yield f"The gate is not measured on the {counted(entry['set_the_gate'], 'answer')} that it was fitted to."


def _comparison(entry: Entry, model: str, rival: str) -> Iterator[str]:
    first, second = like_for_like(entry)
    accuracy, brier = entry["paired"]["accuracy"], entry["paired"]["brier"]
    enough = entry["paired_states"] >= _FEWEST_STATES
    if not enough:
        yield f"There is too little to name a winner: {counted(entry['paired_states'], 'different text')}."
    elif accuracy["low"] <= 0 <= accuracy["high"]:
        yield "Neither is clearly more accurate: the difference could be chance."
    else:
        winner = model if accuracy["low"] > 0 else rival
        yield f"{winner} is more accurate, by {100 * abs(accuracy['difference']):.1f} points."
    yield (
        f"On the {counted(first['answers'], 'answer')} that both gave, {model} is right on {first['accuracy']:.1%} "
        f"and {rival} on {second['accuracy']:.1%}."
    )
    if enough and not brier["low"] <= 0 <= brier["high"]:
        yield f"The probabilities of {model if brier['high'] < 0 else rival} are the better ones, by the Brier score."
