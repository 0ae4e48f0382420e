"""Results as rows of text, for the terminal and the report alike."""

from collections.abc import Mapping
from typing import Any

_TITLES = {
    "answers": "answers",
    "accuracy": "accuracy",
    "majority": "majority",
    "macro_f1": "macro F1",
    "ece": "ECE",
    "brier": "Brier",
    "log_loss": "log loss",
    "level_error": "level error",
    "kept": "kept",
    "kept_accuracy": "accuracy kept",
    "failed": "failed",
}
Rows = list[list[str]]  # the first is the header


def _metric_rows(entries: list[tuple[str, Any]]) -> Rows:
    shown = [m for m in _TITLES if any(e[m] if m == "failed" else m in e for _, e in entries)]
    rows = [[name, *(_figure(entry.get(metric)) for metric in shown)] for name, entry in entries]
    return [["suite", *(_TITLES[metric] for metric in shown)], *rows]


def result_tables(result: Mapping[str, Any]) -> dict[str, Rows]:
    """Every table by its title, with a row for each suite and, where it has several, for each of its questions."""
    entries = []
    for suite, whole in result["suites"].items():
        parts = whole["questions"] if len(whole["questions"]) > 1 else {}
        entries += [(suite, whole), *((f"  {name}", part) for name, part in parts.items())]
    tables = {f"Model: {result['model']}": _metric_rows(entries)}
    if "against" in result:
        tables[f"Against: {result['against']}"] = _metric_rows([(name, entry["against"]) for name, entry in entries])
        rows = [[name, *map(interval_text, entry["paired"].values())] for name, entry in entries]
        header = ["suite", *(_TITLES[metric] for metric in entries[0][1]["paired"])]
        tables["The first minus the second, with paired 95% intervals"] = [header, *rows]
    return tables


def interval_text(interval: Mapping[str, float]) -> str:
    """A difference with its bounds."""
    return "{difference:+.3f} ({low:+.3f} to {high:+.3f})".format(**interval)


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
