"""Each figure's name, meaning and form, for the terminal and the report alike."""

from collections.abc import Mapping
from typing import Any, NamedTuple

Entry = Mapping[str, Any]  # the result for a suite, a question or a task
Rows = list[list[str]]  # the first is the header


class Figure(NamedTuple):
    """What people call a figure, and what it tells them."""

    title: str
    meaning: str


FIGURES = {
    "answers": Figure("answers", "How many labelled answers were measured."),
    "accuracy": Figure(
        "accuracy",
        "The share of answers that equal the label; for tags, the whole set must. A failed answer counts as wrong.",
    ),
    "majority": Figure(
        "majority", "The accuracy of always giving the commonest label. A useful model is well above it."
    ),
    "macro_f1": Figure(
        "macro F1",
        "A blend of recall and precision, averaged over the labels, so that a rare label counts as much as a common one. "
        "1 is best.",
    ),
    "micro_f1": Figure(
        "micro F1", "The same blend over all tags at once, so that common tags count for more. 1 is best."
    ),
    "ece": Figure(
        "ECE",
        "Expected calibration error: the average gap between how sure the model is and how often it is right. At 0.05, "
        "answers that are 90% sure are typically right 85% or 95% of the time. 0 is best, and few answers inflate it.",
    ),
    "brier": Figure(
        "Brier",
        "The squared error of the probabilities. It is 0 for answers that are sure and right, 0.5 for a coin toss "
        "between two options, and 2 for answers that are sure and wrong.",
    ),
    "log_loss": Figure(
        "log loss", "Like the Brier score, but far harder on sure mistakes. 0 is best, and a coin toss gets 0.69."
    ),
    "level_error": Figure("level error", "For a score, how many levels lie between the expected level and the label."),
    "kept": Figure("kept", "The share of answers that the gate let through."),
    "kept_accuracy": Figure("accuracy kept", "The accuracy of the answers that the gate let through."),
    "failed": Figure(
        "failed", "Cases that were refused, or got no usable answer. They have no ECE, Brier or log loss."
    ),
    "seen": Figure(
        "seen", "Answers that the profile or the specialist has learned from. They count in no other figure."
    ),
    "recall": Figure("recall", "Of the cases that have a label, the share that got it."),
    "precision": Figure("precision", "Of the answers that give a label, the share that are right."),
}


def figure_text(value: float | None) -> str:
    """A count, a metric, or nothing for one that was not measured."""
    if value is None:
        return ""
    return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"


def interval_text(interval: Mapping[str, float]) -> str:
    """A difference with its bounds."""
    return "{difference:+.3f} ({low:+.3f} to {high:+.3f})".format(**interval)


def counted(count: int, noun: str) -> str:
    """Such as "1 answer" or "1,200 answers"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shown_figures(entry: Entry) -> dict[str, str]:
    """The figures that an entry has, by key. That nothing failed goes without saying."""
    return {key: figure_text(entry[key]) for key in FIGURES if key in entry and (key != "failed" or entry[key])}


def like_for_like(entry: Entry) -> tuple[Entry, Entry]:
    """Our figures and the rival's, on the answers that both gave."""
    shared = entry.get("both_answered", entry)
    return shared, shared["against"]


def result_tables(result: Entry) -> dict[str, Rows]:
    """Every table by its title, with a row for each suite and, where it has several, for each of its questions."""
    entries = []
    for suite, whole in result["suites"].items():
        entries.append((suite, whole))
        if len(whole["questions"]) > 1:
            entries += [(f"  {name}", part) for name, part in whole["questions"].items()]
    tables = {f"Model: {result['model']}": _figure_rows(entries)}
    compared = [(name, entry) for name, entry in entries if "paired" in entry]
    if compared:
        rivals = [(name, like_for_like(entry)[1]) for name, entry in compared]
        tables[f"Against: {result['against']}, on the answers that both gave"] = _figure_rows(rivals)
        header = ["suite", *(FIGURES[key].title for key in compared[0][1]["paired"])]
        rows = [[name, *map(interval_text, entry["paired"].values())] for name, entry in compared]
        tables["The first minus the second on those answers, with paired 95% intervals"] = [header, *rows]
    return tables


def _figure_rows(entries: list[tuple[str, Entry]]) -> Rows:
    keys = [key for key in FIGURES if any(key in shown_figures(entry) for _, entry in entries)]
    rows = [[name, *(figure_text(entry.get(key)) for key in keys)] for name, entry in entries]
    return [["suite", *(FIGURES[key].title for key in keys)], *rows]
