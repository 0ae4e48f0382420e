"""Labelled cases from a table that has a column for each question."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from yeanay.cases import Case, one_hot, option_name, read_cases
from yeanay.errors import InputError, quote
from yeanay.questions import Question, label_key, parse_questions
from yeanay.tables.read import FORMATS, open_table
from yeanay.tables.rows import Key, Row, is_empty, listed
from yeanay.tables.states import cell_text, state_columns, state_of

_NUMBER = re.compile(r"(?:(?<!\w)[-+])?\d+(?:\.\d+)?")


def all_labelled(
    path: Path, questions: Mapping[str, Any] | None, text_columns: Sequence[str] = (), sheet: str | None = None
) -> list[Case]:
    """The cases that have a label, from a case file or with `questions` a table. A file with none is refused."""
    if questions is None and (text_columns or FORMATS.get(path.suffix.lower(), "jsonl") != "jsonl"):
        raise InputError(f"to read {path} as a table, give its questions with --questions FILE")
    found = read_cases(path) if questions is None else table_cases(path, questions, text_columns, sheet)
    if not (cases := [case for case in found if case.questions]):
        raise InputError(f"{path} has no labelled case")
    return cases


def table_cases(
    path: Path, questions: Mapping[str, Any], text_columns: Sequence[str] = (), sheet: str | None = None
) -> Iterator[Case]:
    """A case for each row that has a label. A question with no column of its name is left out."""
    parsed = parse_questions(questions)
    table = open_table(path, text_columns, list(questions), sheet)
    labelled = {question: key for question in parsed if (key := table.find(question.name)) is not None}
    if not labelled and "labels" in table.columns:
        raise InputError(f"{path} holds cases, which have their own questions: leave out --questions")
    if not labelled:
        raise InputError(f"{path} has no column of labels: name one {' or '.join(map(quote, questions))}")
    columns = state_columns(table, parsed, text_columns)
    if both := [columns[key] for key in labelled.values() if key in columns]:
        raise InputError(f"the column {quote(both[0])} holds labels, so it cannot be --text too")
    if not text_columns and (skipped := [question.name for question in parsed if question not in labelled]):
        # Its labels may stand under another name, and would then be read as a part of the state.
        message = "%s has no column of labels for %s. The model reads %s; choose others with --text"
        logging.getLogger("yeanay").warning(message, path, listed(skipped), listed(columns.values()))
    for row in table.rows():
        cells = {question: _shown(row, key) for question, key in labelled.items() if not is_empty(row.cells.get(key))}
        if not cells and not row.fault:
            continue
        try:
            state = state_of(row, columns)
            labels = {question: _option(question, label) for question, label in cells.items()}
        except InputError as error:
            raise InputError(f"{path}, row {row.number}: {error}") from error
        record = {
            "id": str(row.number),
            "state": state,
            "questions": {question.name: questions[question.name] for question in labels},
            "labels": {question.name: question.label_at(index) for question, index in labels.items()},
        }
        targets = tuple(one_hot(len(question.keys), index) for question, index in labels.items())
        yield Case(str(row.number), "", state, tuple(labels), tuple(labels.values()), targets, record)


def _shown(row: Row, key: Key) -> str:
    """A spreadsheet holds the label 100% as the number 1."""
    is_percentage = "%" in row.formats.get(key, "") and isinstance(row.cells[key], (int, float))
    return f"{100 * row.cells[key]:g}%" if is_percentage else cell_text(row.cells[key])


@lru_cache(4_096)
def _option(question: Question, label: str) -> int:
    names = [option_name(question, key).strip() for key in question.keys]
    numbers = _scale(list(map(label_key, question.descriptions))) if question.type == "score" else []
    with suppress(ValueError):
        if numbers and _NUMBER.fullmatch(label):  # on a scale from 1 to 5, a number is no index
            return numbers.index(float(label))
        if label in names:
            return names.index(label)
        # A data frame writes whole numbers as 1.0 in a column with gaps.
        return question.index_of(label.removesuffix(".0") if _NUMBER.fullmatch(label) else label)
    raise InputError(f"question {quote(question.name)}: label {quote(label)} is not one of {listed(names)}")


def _scale(levels: list[str]) -> list[float]:
    """The levels' own numbers, if they are numbers or are numbered in steps of one, as in "2 stars" or "P2"."""
    numbers = [float(found[0]) for level in levels if (found := _NUMBER.search(level))]
    counted = {after - before for before, after in pairwise(numbers)} in ({1}, {-1})
    return numbers if len(numbers) == len(levels) and (counted or all(map(_NUMBER.fullmatch, levels))) else []
