"""A column of labels. In an output of `run`, it holds predictions, and only those that a person has seen are labels."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from yeanay.errors import InputError, quote
from yeanay.questions import Question, Shares
from yeanay.states import from_text
from yeanay.tables.answer_columns import CHECKED, CONFIDENCE, companions, lost_its_confidence, stem_of
from yeanay.tables.rows import Key, Row, Table, as_text, fold, is_empty
from yeanay.tables.states import cell_text

# The mark keeps a copy of the prediction, in a form that no spreadsheet takes for a number, a date or a formula.
_UNCHECKED = re.compile(r"no \((.*)\)", re.DOTALL | re.IGNORECASE)
_YES = ("yes", "y", "true", "1", "1.0", "x", "ok", "✓", "✔")
_NO = ("", "no", "n", "false", "0", "0.0")


def unchecked_mark(prediction: Any) -> str:
    """What `run` writes in NAME_checked."""
    return f"no ({as_text(prediction)})"


@dataclass(frozen=True)
class Cell:
    """What one cell says."""

    label: Shares | None  # a person's
    predicted: bool = False  # whether `run` wrote the cell
    prediction: Shares | None = None  # what it wrote, where that is known


class LabelColumn:
    """Reads one question's labels from one column."""

    def __init__(self, table: Table, question: Question, key: Key) -> None:
        self.question, self.key, self.name = question, key, table.columns[key]
        self._beside = companions(table, key)
        self._stripped = CONFIDENCE not in self._beside and lost_its_confidence(table, key)

    def read(self, row: Row) -> Cell:
        """The row's label, if a person wrote, changed or checked it."""
        beside = {ending: row.cells.get(key) for ending, key in self._beside.items()}
        mark = cell_text(beside.get(CHECKED))
        shown = _shown(row, self.key)
        if unchecked := _UNCHECKED.fullmatch(mark):
            prediction = _known_shares(self.question, unchecked[1].strip())
            label = _shares(self.question, shown) if shown and prediction else None
            return Cell(None if label == prediction else label, True, prediction)
        if not self._stripped and is_empty(beside.get(CONFIDENCE)):
            return Cell(_shares(self.question, shown) if shown else None)
        if mark.casefold() not in (*_YES, *_NO):
            raise InputError(f"{self.name}{CHECKED} must be yes or no, not {quote(mark)}: put the label in {self.name}")
        label = _shares(self.question, shown) if shown and mark.casefold() in _YES else None
        return Cell(label, True, label)


def label_columns(table: Table, question: Question) -> list[LabelColumn]:
    """The column named after a question, then any that `run` added because that name was taken, the latest first."""
    named = table.find(question.name)
    renamed = [
        key
        for key, name in reversed(table.columns.items())
        if key != named and stem_of(name) == fold(question.name) and CHECKED in companions(table, key)
    ]
    return [LabelColumn(table, question, key) for key in (named, *renamed) if key is not None]


def reads_as_label(question: Question, row: Row, key: Key) -> bool:
    """Whether a cell could be a label of the question."""
    return _known_shares(question, _shown(row, key)) is not None


def _shown(row: Row, key: Key) -> str:
    """A spreadsheet holds the label 100% as the number 1."""
    value = row.cells.get(key)
    if "%" in row.formats.get(key, "") and isinstance(value, (int, float)):
        return f"{100 * value:g}%"
    return "" if is_empty(value) else cell_text(value)


@lru_cache(4_096)
def _shares(question: Question, text: str) -> Shares:
    """A cell may also hold JSON: a list of tags, or probabilities."""
    label = text if text in question.option_names else from_text(text)
    return question.shares_of(question.label_in_cell(label) if isinstance(label, str) else label)


def _known_shares(question: Question, text: str) -> Shares | None:
    try:
        return _shares(question, text)
    except InputError:
        return None
