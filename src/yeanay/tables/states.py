"""How a row becomes a state. One rule serves answering, labelling, learning and evaluating."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from yeanay.errors import InputError, quote
from yeanay.questions import Question
from yeanay.states import check_state, from_text
from yeanay.tables.answer_columns import answer_keys
from yeanay.tables.rows import TEXT_NAMES, Key, Row, Table, as_json, as_text, count_words, fold, is_empty, unique_names

_UNNAMED = re.compile(r"|unnamed: \d+|__index_level_\d+__")  # the last two as pandas writes them
_APOSTROPHE = re.compile(r"^\s*'(?=\s*[-+=@])")
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 1_000


class StateReader:
    """Reads each row's state from the `text` columns or, with none, from all but labels and earlier answers."""

    def __init__(self, table: Table, questions: Sequence[Question], text: Sequence[str] = ()) -> None:
        self.table = table
        if not text and _is_case_file(table):
            text = ["state"]
        # The columns that make the state, with their names in it.
        self.columns = {table.require(name): name for name in text} or _default_columns(table, questions)
        self._needed = list(self.columns) if text else _text_keys(table, self.columns)
        self._is_object = len(self.columns) > 1
        self._nested: set[Key] = set()  # columns that a path leads into, which a CSV holds as JSON text
        for question in questions:
            for path in question.about:
                self._follow(question, path)
        has_rules = any(not question.parts for question in questions)
        self._fields = unique_names(table.columns) if has_rules else None

    def _follow(self, question: Question, path: str) -> None:
        """Let a question's `about` begin with a column's name, spelled in any way that --text takes."""
        name = path if self.table.find(path) is not None else re.split(r"[.\[]", path)[0]
        key = self.table.find(name) if name and name != "state" else None  # `state` also means the whole
        if key is None:
            return
        if key not in self.columns:
            cause = f"question {quote(question.name)} is about the column {quote(name)}, which is not read"
            raise InputError(f"{cause}: name it with --text too")
        self.columns[key] = name
        self._is_object = True
        if name != path:
            self._nested.add(key)

    def rows(self) -> Iterator[Row]:
        """The table's rows, with at least the cells that this reader needs."""
        return self.table.rows(self._fields or self.columns)

    def state_of(self, row: Row) -> Any:
        """One column's value, or an object of several columns' values without the empty ones. A bad row raises."""
        if row.fault:
            raise InputError(row.fault)
        values = self._values(row, self.columns)
        if all(self.columns[key] not in values for key in self._needed):
            names = " or ".join(quote(self.columns[key]) for key in self._needed)
            advice = "; to read the other columns alone, name them with --text" if values else ""
            raise InputError(f"there is nothing in {names}{advice}")
        state = values if self._is_object else next(iter(values.values()))
        check_state(state)
        return state

    def fields_of(self, row: Row) -> dict[str, Any] | None:
        """What rules see: the whole row, whichever columns the model reads. None if no question is a rule."""
        if self._fields is None:
            return None
        fields = self._values(row, self._fields)
        state = None if self._is_object else fields.get(self._fields[next(iter(self.columns))])
        return fields | state if isinstance(state, dict) else fields

    def states(self) -> Iterator[tuple[int, Any]]:
        """The number and the state of each row that is not bad."""
        for row in self.rows():
            with suppress(InputError):
                yield row.number, self.state_of(row)

    def _values(self, row: Row, columns: dict[Key, str]) -> dict[str, Any]:
        """Plain values become text, so that a table gets the same answers in every format."""
        values = {}
        for key, name in columns.items():
            cell = row.cells.get(key)
            if isinstance(cell, (dict, list)):
                values[name] = json.loads(as_json(cell))
            elif not is_empty(cell):
                values[name] = from_text(cell_text(cell)) if key in self._nested else cell_text(cell)
        return values


def cell_text(value: Any) -> str:
    """A cell as it was meant: without the apostrophe that keeps a spreadsheet from running it."""
    return _APOSTROPHE.sub("", as_text(value)).strip()


def _is_case_file(table: Table) -> bool:
    first = next(table.rows(), None) if "state" in table.columns else None
    return first is not None and isinstance(first.cells.get("questions"), dict)


def _default_columns(table: Table, questions: Sequence[Question]) -> dict[Key, str]:
    """All columns but labels and earlier answers, sorted and in lower case, so that layout changes no answer."""
    answers = answer_keys(table, [question.name for question in questions])
    names = {key: name.strip().lower() for key, name in table.columns.items() if key not in answers}
    if not names:
        raise InputError(f"every column of {table.path} is named after a question: name the one to read with --text")
    # A column with no name is a data frame's index, or the spill of a bad row.
    named = {key: name for key, name in names.items() if not _UNNAMED.fullmatch(name)} or names
    return dict(sorted(unique_names(named).items(), key=lambda column: column[1]))


def _text_keys(table: Table, columns: dict[Key, str]) -> list[Key]:
    """The columns that hold a row's text, as opposed to its number or date. In a table with no text, all count."""
    sample = [row for row in islice(table.rows(columns), _SAMPLE_ROWS) if not row.fault]

    def words_in(key: Key) -> int:
        return sum(count_words(as_text(row.cells.get(key))[:_SAMPLE_CHARACTERS]) for row in sample)

    customary = [key for key, name in columns.items() if fold(name) in TEXT_NAMES]
    wordiest = max(columns, key=words_in)
    too_few = 2 * len(sample) if customary else 0  # beside a column called body, people's names are no text
    if words_in(wordiest) > too_few and wordiest not in customary:
        return [*customary, wordiest]
    return customary or list(columns)
