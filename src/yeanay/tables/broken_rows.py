"""Rows of CSV and TSV that an unquoted separator or line break has broken."""

from collections.abc import Iterable, Iterator

from yeanay.tables.header import Grid
from yeanay.tables.rows import Row, count_words, is_empty

_ADVICE = "put quotes around a cell that holds a separator or a line break"
_SHORT_WORDS = 3  # the most in a number, a date, a name or a label


def mark_broken_rows(rows: Iterable[Row], grid: Grid) -> Iterator[Row]:
    """Give a fault to each row of the wrong width, and to a row that may have lost a line of its text to one.

    A line break in the last column leaves a row that looks whole above the stray line, and in the first column below it.
    """
    layout = _Layout(grid)
    previous, stray_above = None, False
    for row in rows:
        stray = len(row.cells) < layout.width or layout.is_sentence(row)
        if layout.has_wrong_width(row):
            row.fault = row.fault or f"the header has {layout.width} cells, and this row {len(row.cells)}: {_ADVICE}"
        elif stray:
            row.fault = row.fault or f"it reads like a line of another row's text: {_ADVICE}"
        if previous:
            if stray and layout.may_go_on(previous) and not layout.starts_a_row(row):
                previous.fault = previous.fault or f"its text may go on in row {row.number}: {_ADVICE}"
            if stray_above and layout.may_have_begun(row):
                row.fault = row.fault or f"its text may begin in row {previous.number}: {_ADVICE}"
            yield previous
        previous, stray_above = row, stray
    if previous:
        yield previous


class _Layout:
    """What the first rows show of a whole row."""

    def __init__(self, grid: Grid) -> None:
        self.width = grid.width
        self._widest = len(grid.header.cells)  # the last columns may have no names
        whole = [row for row in grid.body if not self.has_wrong_width(row) and not _is_spaced(row)]
        words = [sum(count_words(row.cells[key]) for row in whole) for key in range(self.width)]
        self._starts_with_text = 2 * words[0] >= max(words)
        self._ends_in_text = 2 * words[-1] >= max(words)
        # The shapes of the values in the first and the last column, if all are short.
        self._shapes = {}
        for key, holds_text in ((0, self._starts_with_text), (self.width - 1, self._ends_in_text)):
            shapes = {_shape(row.cells[key]) for row in whole if row.filled > 1}
            if not holds_text and 0 < max(map(len, shapes), default=0) <= _SHORT_WORDS:
                self._shapes[key] = shapes | {()}

    def has_wrong_width(self, row: Row) -> bool:
        """Empty cells at a row's end, as spreadsheets pad it with, do not count."""
        cells = row.cells
        return len(cells) < self.width or not all(is_empty(cells[key]) for key in range(self._widest, len(cells)))

    def is_sentence(self, row: Row) -> bool:
        """Whether the row's separator is a sentence's comma, as in "Thanks, Ann" among rows like "12,Hello"."""
        ends_in_comma = not row.cells[self.width - 1] and row.filled == 1
        if _is_spaced(row) or ends_in_comma:
            return any(_shape(row.cells[key]) not in shapes for key, shapes in self._shapes.items())
        return False

    def may_go_on(self, row: Row) -> bool:
        """Whether the row could be the first line of a longer one."""
        return self._ends_in_text or _is_spaced(row) or not row.cells[len(row.cells) - 1]

    def may_have_begun(self, row: Row) -> bool:
        """Whether the row could be the last line of a longer one."""
        return self._starts_with_text or (_is_spaced(row) and not self.starts_a_row(row))

    def starts_a_row(self, row: Row) -> bool:
        """Whether the first cell is like the first cells of whole rows, and a separator follows it."""
        return len(row.cells) > 1 and _shape(row.cells[0]) in self._shapes.get(0, ())


def _is_spaced(row: Row) -> bool:
    """Whether a space follows the row's first or last separator."""
    return len(row.cells) > 1 and " " in (row.cells[1][:1], row.cells[len(row.cells) - 1][:1])


def _shape(cell: str) -> tuple[bool, ...]:
    """For each word, whether it has a digit."""
    return tuple(any(map(str.isdigit, word)) for word in cell.split())
