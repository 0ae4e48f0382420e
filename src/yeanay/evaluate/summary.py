"""Results as rows of text, for the terminal and the report alike."""

from __future__ import annotations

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


def _entries(suites: Mapping[str, Any]) -> list[tuple[str, Any]]:
    entries = []
    for suite, result in suites.items():
        parts = result["questions"] if len(result["questions"]) > 1 else {}
        entries += [(suite, result), *((f"  {name}", part) for name, part in parts.items())]
    return entries


def metric_rows(suites: Mapping[str, Any], rival: bool = False) -> Rows:
    """A row for each suite and, where it has several, for each of its questions."""
    entries = [(name, entry["against"] if rival else entry) for name, entry in _entries(suites)]
    shown = [m for m in _TITLES if any(e[m] if m == "failed" else m in e for _, e in entries)]
    rows = [[name, *(_figure(entry.get(metric)) for metric in shown)] for name, entry in entries]
    return [["suite", *(_TITLES[metric] for metric in shown)], *rows]


def interval_rows(suites: Mapping[str, Any]) -> Rows:
    """Ours minus theirs, with the 95% interval."""
    entries = _entries(suites)
    form = "{difference:+.3f} ({low:+.3f} to {high:+.3f})"
    rows = [[name, *(form.format(**interval) for interval in entry["paired"].values())] for name, entry in entries]
    return [["suite", *(_TITLES[metric] for metric in entries[0][1]["paired"])], *rows]


def result_tables(result: Mapping[str, Any]) -> dict[str, Rows]:
    """Every table of a result, by its title."""
    model, suites = result["model"], result["suites"]
    tables = {f"Model: {model}": metric_rows(suites)}
    if "against" in result:
        tables[f"Against: {result['against']}"] = metric_rows(suites, rival=True)
        tables["The first minus the second, with paired 95% intervals"] = interval_rows(suites)
    return tables


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
