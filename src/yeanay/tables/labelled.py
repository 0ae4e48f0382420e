"""Labelled cases from a table that has a column for each question."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from yeanay.cases import Case, read_cases
from yeanay.errors import InputError, quote
from yeanay.questions import Question, parse_questions
from yeanay.tables.read import FORMATS, open_table
from yeanay.tables.rows import as_text, is_empty
from yeanay.tables.states import state_columns, state_of


def labelled_cases(
    path: Path, questions: Mapping[str, Any] | None, text_columns: Sequence[str] = (), sheet: str | None = None
) -> Iterator[Case]:
    """Read a case file, or with `questions` a table."""
    if questions is not None:
        return table_cases(path, questions, text_columns, sheet)
    if text_columns or FORMATS.get(path.suffix.lower(), "jsonl") != "jsonl":
        raise InputError(f"to read {path} as a table, give its questions with --questions FILE")
    return read_cases(path)


def all_labelled(
    path: Path, questions: Mapping[str, Any] | None, text_columns: Sequence[str] = (), sheet: str | None = None
) -> list[Case]:
    """The cases that have a label; a file with none is refused."""
    if not (cases := [case for case in labelled_cases(path, questions, text_columns, sheet) if case.questions]):
        raise InputError(f"{path} has no labelled case")
    return cases


def table_cases(
    path: Path, questions: Mapping[str, Any], text_columns: Sequence[str] = (), sheet: str | None = None
) -> Iterator[Case]:
    """A case for each row that has a label. A question with no column of its name is left out."""
    parsed, text_columns = parse_questions(questions), text_columns or ()
    table = open_table(path, text_columns, list(questions), sheet)
    labelled = {question: key for question in parsed if (key := table.find(question.name)) is not None}
    if not labelled and "labels" in table.columns:
        raise InputError(f"{path} holds cases, which have their own questions: leave out --questions")
    if not labelled:
        raise InputError(f"{path} has no column of labels: name one {' or '.join(map(quote, questions))}")
    columns = state_columns(table, parsed, text_columns)
    if both := [columns[key] for key in labelled.values() if key in columns]:
        raise InputError(f"the column {quote(both[0])} holds labels, so it cannot be --text too")
    for row in table.rows():
        cells = {question: row.cells[key] for question, key in labelled.items() if not is_empty(row.cells.get(key))}
        if not cells and not row.fault:
            continue
        try:
            state = state_of(row, columns)
            labels = {question: _option(question, value) for question, value in cells.items()}
        except InputError as error:
            raise InputError(f"{path}, row {row.number}: {error}") from error
        record = {
            "id": str(row.number),
            "state": state,
            "questions": {question.name: questions[question.name] for question in labels},
            "labels": {question.name: question.label_at(index) for question, index in labels.items()},
        }
        targets = tuple(tuple(float(i == index) for i in range(len(q.keys))) for q, index in labels.items())
        yield Case(str(row.number), "", state, tuple(labels), tuple(labels.values()), targets, record)


def _option(question: Question, value: Any) -> int:
    label = as_text(value).strip()
    if label not in question.keys and label.removesuffix(".0").isdigit():
        label = label.removesuffix(".0")  # a data frame writes whole numbers so in a column with gaps
    levels = [as_text(level).strip() for level in question.descriptions] if question.type == "score" else []
    if label in levels:
        return levels.index(label)
    if levels and all(level.isdigit() for level in levels):  # on a scale from 1 to 5, a number is no index
        raise InputError(f"question {quote(question.name)}: label {quote(label)} is not one of {quote(levels)}")
    return question.index_of(label)
