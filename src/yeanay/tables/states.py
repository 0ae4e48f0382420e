"""A row as a state: the same for answering, learning and evaluating."""

import json
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from yeanay.content import check_state
from yeanay.errors import InputError, quote
from yeanay.questions import Question
from yeanay.tables.read import UNREAD_LINE
from yeanay.tables.rows import Key, Row, Table, as_json, as_text, fold, is_empty, unique_names

ERROR_COLUMN = "yeanay_error"
RENAMED = "_predicted"  # added to a question's name where the input has that column already
_UNNAMED = re.compile(r"|unnamed: \d+|__index_level_\d+__")  # the last two as pandas writes them
_ANSWER_ENDINGS = ("_confidence", "_score", "_abstained")


def state_columns(table: Table, questions: Sequence[Question], text: Sequence[str]) -> dict[Key, str]:
    """The columns that make the state, with their names in it.

    With no `text`, that is all but labels and earlier answers, sorted and in lower case: layout changes no answer.
    """
    if not text and "state" in table.columns and table.kinds.get("questions") == {dict}:  # a case file
        text = ["state"]
    if text:
        return {table.require(name): name for name in text}
    folded = {key: fold(name.replace(RENAMED, "")) for key, name in table.columns.items()}
    stems = [fold(question.name.replace(RENAMED, "")) for question in questions]
    if fold(ERROR_COLUMN) in folded.values():  # an earlier run's output, perhaps for other questions
        stems += [name for name, after in pairwise(folded.values()) if after == f"{name}confidence"]
    answered = {f"{stem}confidence": stem for stem in stems}  # without that column, credit_score is the user's own
    ours = {fold(ERROR_COLUMN), fold(UNREAD_LINE), *stems}
    ours |= {answered[name] + fold(end) for name in folded.values() if name in answered for end in _ANSWER_ENDINGS}
    names = {key: name.strip().lower() for key, name in table.columns.items() if folded[key] not in ours}
    if not names:
        raise InputError(f"every column of {table.path} is named after a question: name the one to read with --text")
    # A column with no name is a data frame's index, or the spill of a ragged row.
    named = {key: name for key, name in names.items() if not _UNNAMED.fullmatch(name)} or names
    return dict(sorted(unique_names(named).items(), key=lambda column: column[1]))


def state_of(row: Row, columns: dict[Key, str]) -> Any:
    """One column's value, or an object of several columns' values without the empty ones."""
    if row.fault:
        raise InputError(row.fault)
    fields = {name: _content(row.cells[key]) for key, name in columns.items() if not is_empty(row.cells.get(key))}
    if not fields:
        raise InputError(f"there is nothing in {' or '.join(map(quote, columns.values()))}")
    state = fields if len(columns) > 1 else next(iter(fields.values()))
    check_state(state)
    return state


def _content(value: Any) -> Any:
    """Plain values become text, so that a table gets the same answers in every format."""
    return json.loads(as_json(value)) if isinstance(value, (dict, list)) else cell_text(value)


def cell_text(value: Any) -> str:
    """A cell as it was meant: without the apostrophe that keeps a spreadsheet from running it."""
    return re.sub(r"^\s*'(?=\s*[-+=@])", "", as_text(value)).strip()
