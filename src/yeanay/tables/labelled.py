"""Labelled cases from a table that has a column for each question."""

import difflib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from yeanay.cases import LABEL_KEYS, Case, make_case, read_cases
from yeanay.errors import InputError, quote
from yeanay.questions import Question, Shares, Tags, parse_questions
from yeanay.questions.tags import NO_TAGS
from yeanay.tables.answer_columns import CHECKED, answer_keys
from yeanay.tables.label_column import LabelColumn, label_columns, reads_as_label
from yeanay.tables.read import FORMATS, open_table
from yeanay.tables.rows import Key, Row, Table, fold, is_empty, listed
from yeanay.tables.states import StateReader

_SAMPLE_ROWS = 200
_log = logging.getLogger("yeanay")


def all_labelled(
    path: Path, questions: Mapping[str, Any] | None, text_columns: Sequence[str] = (), sheet: str | None = None
) -> list[Case]:
    """The cases that have a label, from a case file or with `questions` a table. A file with none is refused."""
    if questions is None and (text_columns or path.is_dir() or FORMATS.get(path.suffix.lower(), "jsonl") != "jsonl"):
        raise InputError(f"to read {path} as a table, give its questions with --questions FILE")
    found = read_cases(path) if questions is None else table_cases(path, questions, text_columns, sheet)
    cases = [case for case in found if case.truths]
    if not cases:
        raise InputError(f"{path} has no labelled case")
    return cases


def table_cases(
    path: Path, questions: Mapping[str, Any], text_columns: Sequence[str] = (), sheet: str | None = None
) -> list[Case]:
    """A case for each row that has a label. Predictions that nobody has checked are no labels."""
    asked = parse_questions(questions)
    table = open_table(path, text_columns, list(questions), sheet)
    readers = _label_readers(table, asked, text_columns)
    states = StateReader(table, asked, text_columns)
    cases = []
    for row in table.rows():
        try:
            if row.fault:
                raise InputError(row.fault)
            labels = {reader.question: label for reader in readers if (label := reader.read(row))}
            if labels:
                record = {"id": str(row.number), "state": states.state_of(row), **_written(labels, questions)}
                cases.append(replace(make_case(record, asked, labels), fields=states.fields_of(row)))
        except InputError as error:
            raise InputError(f"{path}, row {row.number}: {error}") from error
    notes = [f"{path}: {note}" for reader in readers if (note := reader.note())]
    if notes and not cases:
        raise InputError(notes[0])
    for note in notes:
        _log.warning("%s", note)
    picked = {reader.question.name for reader in readers if reader.is_picked()}
    return [replace(case, picked=frozenset(picked)) for case in cases] if picked else cases


def _written(labels: dict[Question, Shares], questions: Mapping[str, Any]) -> dict[str, Any]:
    """As a case file has them."""
    return {
        "questions": {question.name: questions[question.name] for question in labels},
        "labels": {question.name: question.label_of(shares) for question, shares in labels.items()},
    }


@dataclass
class _LabelReader:
    """Reads one question's labels, and counts what it meets."""

    question: Question
    columns: list[LabelColumn]
    labels: set[Shares] = field(default_factory=set)
    empty: int = 0  # rows with neither a label nor a prediction
    unchecked: int = 0  # rows with only a prediction
    reviewed: int = 0  # labels that were predictions
    confirmed: int = 0  # labels that agree with the prediction
    corrected: int = 0  # labels that differ from it

    def read(self, row: Row) -> Shares | None:
        cells = [column.read(row) for column in self.columns]
        cell = next((cell for cell in cells if cell.label), None)
        if cell is None or cell.label is None:
            predicted = any(cell.predicted for cell in cells)
            self.unchecked += predicted
            self.empty += not predicted
            return None
        predictions = [other.prediction for other in cells if other.prediction]
        self.labels.add(cell.label)
        self.reviewed += cell.predicted
        self.confirmed += cell.label in predictions
        self.corrected += bool(predictions) and cell.label not in predictions
        return cell.label

    def is_picked(self) -> bool:
        """Whether a person chose which rows to label: they checked only some predictions, or kept only the wrong ones."""
        return bool(self.reviewed and self.unchecked) or bool(self.corrected and not self.confirmed)

    def note(self) -> str:
        """What the user must know of the rows that were left out."""
        name = self.columns[-1].name
        if self.unchecked:
            return (
                f"{quote(name)} holds predictions that nobody has checked, which are no labels ({self.unchecked:,} left "
                f"out). Correct a prediction, or write yes beside it in the column {quote(name + CHECKED)}, which you "
                "may have to add"
            )
        if self.empty and isinstance(self.question, Tags) and self.question.shares_of([]) not in self.labels:
            advice = f"Where no tag applies, write {NO_TAGS}"
            return f"empty cells in {quote(name)} are no labels ({self.empty:,} left out). {advice}"
        return ""


def _label_readers(table: Table, asked: Sequence[Question], text_columns: Sequence[str]) -> list[_LabelReader]:
    """A reader for each question that has a column. One whose labels seem to stand under another name is refused."""
    readers = [_LabelReader(question, columns) for question in asked if (columns := label_columns(table, question))]
    if not readers and any(key in table.columns for key in LABEL_KEYS):
        raise InputError(f"{table.path} holds cases, which have their own questions: leave out --questions")
    if not readers:
        names = " or ".join(quote(question.name) for question in asked)
        raise InputError(f"{table.path} has no column of labels: name one {names}")
    read = set(map(table.require, text_columns))
    if both := [column.name for reader in readers for column in reader.columns if column.key in read]:
        raise InputError(f"the column {quote(both[0])} holds labels, so it cannot be --text too")
    taken = read | answer_keys(table, [question.name for question in asked])
    spare = [key for key in table.columns if key not in taken]
    labelled = {reader.question for reader in readers}
    for question in asked:
        if question.parts and question not in labelled:  # a rule needs no labels
            missing = f"{table.path} has no column of labels for {quote(question.name)}"
            if likely := _likely_labels(table, question, spare):
                raise InputError(
                    f"{missing}, but has {listed(likely)}: rename the right one, or add an empty column "
                    f"{quote(question.name)} to leave the question out"
                )
            _log.warning("%s, so that question is left out", missing)
    return readers


def _likely_labels(table: Table, question: Question, keys: list[Key]) -> list[str]:
    """The columns that have nearly the question's name, or mostly its labels."""
    sample = list(islice(table.rows(keys), _SAMPLE_ROWS))

    def is_likely(key: Key) -> bool:
        votes = [reads_as_label(question, row, key) for row in sample if not is_empty(row.cells.get(key))]
        near = difflib.get_close_matches(fold(question.name), [fold(table.columns[key])], cutoff=0.75)
        return bool(near) or sum(votes) > 0.75 * len(votes)

    return [table.columns[key] for key in keys if is_likely(key)]
