"""Find the header in a grid of cells, as CSV, TSV and xlsx hold.

The header is the row that has the named columns. Where the user names none, it is the row whose cells are plainly
names. If no row is, nothing is guessed: the error lists the likely columns.
"""

import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from yeanay.errors import InputError, quote
from yeanay.tables.rows import TEXT_NAMES, Key, Row, Rows, as_text, fold, is_empty, listed

SAMPLE_ROWS = 50
_NAME_WORDS = 4
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")


@dataclass(frozen=True)
class Named:
    """The columns that the user names. The header has all the `text` ones, and one of the `labels` if there are any."""

    text: Sequence[str] = ()
    labels: Sequence[str] = ()

    def __bool__(self) -> bool:
        return bool(self.text or self.labels)

    def missing_from(self, row: Row) -> str:
        """What the row lacks, in words; empty if nothing."""
        names = {fold(as_text(value)) for value in row.cells.values()}
        for name in self.text:
            if fold(name) not in names:
                return quote(name)
        return "" if names.intersection(map(fold, self.labels)) else " or ".join(map(quote, self.labels))


@dataclass(frozen=True)
class Grid:
    """A header with the rows around it."""

    titles: list[Row]
    header: Row
    body: list[Row]  # only the first rows

    @property
    def names(self) -> dict[Key, str]:
        """The header's cells that are not empty."""
        return {key: as_text(value) for key, value in self.header.cells.items() if not is_empty(value)}

    @property
    def width(self) -> int:
        """How many columns there are, up to the last that has a name."""
        return int(max(self.names)) + 1

    def below(self, rows: Rows) -> Iterator[Row]:
        """The rows under the header that are not empty."""
        return (row for row in rows() if row.number > self.header.number and not row.is_blank)


def first_rows(rows: Rows) -> list[Row]:
    """The rows among which the header is looked for."""
    return list(islice((row for row in rows() if not row.is_blank), SAMPLE_ROWS))


def find_header(sample: list[Row], named: Named) -> Grid | None:
    """The sample split at its header, if it has one."""
    grids = []
    widest_above = 0  # since the last empty row
    for index, row in enumerate(sample):
        if row.number != sample[index - 1].number + 1:
            widest_above = 0
        # A title is narrower than its header, or is set off from it. Under any other row, a name is just a value.
        under_titles = widest_above < row.filled or (named and widest_above == 1)
        grid = Grid(sample[:index], row, sample[index + 1 :])
        if under_titles and (not named.missing_from(row) if named else _holds_names(grid)):
            grids.append(grid)
        widest_above = max(widest_above, row.filled)
    return max(grids, key=lambda grid: grid.width, default=None)  # a title, too, may be a column's name


def _holds_names(grid: Grid) -> bool:
    """Whether the header is no row of data: it has a customary name such as `body`, or a word above only numbers."""

    def is_name(text: str) -> bool:
        return len(text.split()) <= _NAME_WORDS and not _NUMBER.fullmatch(text.strip())

    def heads_numbers(key: Key) -> bool:
        values = [as_text(row.cells[key]).strip() for row in grid.body if not is_empty(row.cells.get(key))]
        return bool(values) and all(map(_NUMBER.fullmatch, values))

    names = grid.names
    if not all(map(is_name, names.values())):
        return False
    return any(fold(name) in TEXT_NAMES or (len(names) > 1 and heads_numbers(key)) for key, name in names.items())


def usual_width(sample: list[Row]) -> int:
    """How many cells the usual row fills."""
    return statistics.median_high([row.filled for row in sample] or [0])


def no_header(sample: list[Row], named: Named) -> InputError:
    """The error for a sample that has no header. It lists the cells of the first full row."""
    if not sample:
        return InputError("it is empty")
    full = usual_width(sample)
    row = next(row for row in sample if row.filled >= full)
    cells = f"row {row.number} has {listed(row.cells.values())}"
    if not named:
        advice = "If that is the header, name the columns to read with --text; if it is not, add a header"
        advice += ". If each line is just a text, `yeanay run - --from lines` reads them from standard input"
        return InputError(f"cannot tell which row is the header; {cells}. {advice}")
    if missing := named.missing_from(row):
        return InputError(f"there is no column {missing}; {cells}")
    return InputError(f"{cells}, but the rows above it are no titles: delete them, or put an empty row below them")
