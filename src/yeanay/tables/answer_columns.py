"""The columns that `run` adds, and how they are known again when its output comes back as an input."""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise

from yeanay.tables.json_lines import UNREAD_LINE
from yeanay.tables.rows import Key, Table, fold

ERROR_COLUMN = "yeanay_error"
RENAMED = "_predicted"  # added to a name that the input has already
CONFIDENCE, SCORE, ABSTAINED, SOURCE, CHECKED = "_confidence", "_score", "_abstained", "_source", "_checked"
_ENDINGS = (CONFIDENCE, SCORE, ABSTAINED, SOURCE, CHECKED)


def new_columns(table: Table, endings_by_question: Mapping[str, dict[str, type]]) -> dict[str, type]:
    """The names and types of the columns to add. The input's own `team` stays, and ours becomes `team_predicted`."""
    taken = set(map(fold, table.columns.values()))
    added: dict[str, type] = {}
    groups: list[tuple[str, dict[str, type]]] = [*endings_by_question.items(), (ERROR_COLUMN, {"": str})]
    for stem, endings in groups:
        while any(fold(stem + ending) in taken for ending in endings):
            stem += RENAMED
        added |= {stem + ending: kind for ending, kind in endings.items()}
        taken |= {fold(stem + ending) for ending in endings}
    return added


def stem_of(name: str) -> str:
    """A column's name as it is matched, without what was added to keep it apart from another."""
    return re.sub(f"(?:{fold(RENAMED)})+$", "", fold(name))


def is_output(table: Table) -> bool:
    """Whether `run` wrote this table."""
    return fold(ERROR_COLUMN) in map(stem_of, table.columns.values())


def companions(table: Table, key: Key) -> dict[str, Key]:
    """The columns that `run` wrote beside this one, by their endings, even if it has been renamed since."""
    keys = {fold(name): key for key, name in table.columns.items()}
    stem = fold(table.columns[key])
    following = dict(pairwise(table.columns)).get(key)
    if following is not None and stem + fold(CONFIDENCE) not in keys and is_output(table):
        beside = fold(table.columns[following])
        if _is_confidence(beside) and beside.removesuffix(fold(CONFIDENCE)) not in keys:
            stem = beside.removesuffix(fold(CONFIDENCE))
    return {ending: keys[stem + fold(ending)] for ending in _ENDINGS if stem + fold(ending) in keys}


def lost_its_confidence(table: Table, key: Key) -> bool:
    """Whether a column with no confidence beside it stands where `run` puts answers, and so may still hold them."""
    names = list(map(fold, table.columns.values()))
    place = list(table.columns).index(key)
    earlier, later = names[:place], names[place + 1 :]
    if fold(ERROR_COLUMN) not in later or names[place] + fold(RENAMED) in later:
        return False
    if companions(table, key).keys() & {ABSTAINED, CHECKED}:
        return True
    # The input's own columns all stand before the first confidence.
    return any(map(_is_confidence, earlier)) or not any(map(_is_confidence, later))


def _is_confidence(name: str) -> bool:
    return fold(name).endswith(fold(CONFIDENCE))


def answer_keys(table: Table, question_names: Iterable[str]) -> set[Key]:
    """The columns that hold these questions' labels, or any earlier run's answers. The model must not read them."""
    stems = {*map(stem_of, question_names), fold(ERROR_COLUMN), fold(UNREAD_LINE)}
    found = {key for key, name in table.columns.items() if stem_of(name) in stems}
    candidates = set(found)
    if is_output(table):  # perhaps for other questions
        candidates |= {key for key, after in pairwise(table.columns) if _is_confidence(table.columns[after])}
    for key in candidates:
        beside = companions(table, key)
        if CONFIDENCE in beside:  # without that column, credit_score is the user's own
            found |= {key, *beside.values()}
        elif CHECKED in beside and key in found:
            found.add(beside[CHECKED])
    return found
