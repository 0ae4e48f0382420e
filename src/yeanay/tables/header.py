"""Find the header in a grid of cells, as CSV, TSV and xlsx hold."""

import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from yeanay.errors import InputError, quote
from yeanay.tables.rows import Key, Row, Rows, as_text, fold, is_empty, listed

SAMPLE_ROWS = 50


class UnclearHeaderError(InputError):
    """There is a table, but only the user can say where it starts."""


@dataclass(frozen=True)
class Wanted:
    """What is known of the header: it has all the `text` names, and one of the `labels` if there are any."""

    text: Sequence[str] = ()
    labels: Sequence[str] = ()

    def missing_from(self, row: Row) -> str:
        """What the row lacks, in words; empty if nothing."""
        names = {fold(as_text(value)) for value in row.cells.values()}
        absent = [name for name in self.text if fold(name) not in names][:1]
        if not absent and not names.intersection(map(fold, self.labels)):
            absent = list(self.labels)
        return " or ".join(map(quote, absent))


@dataclass(frozen=True)
class Grid:
    """One way to read a file, with the first rows that it gives."""

    titles: list[Row]
    header: Row
    body: list[Row]

    @property
    def names(self) -> dict[Key, str]:
        """The header's cells that are not empty."""
        return {key: as_text(value) for key, value in self.header.cells.items() if not is_empty(value)}

    def below(self, rows: Rows) -> Iterator[Row]:
        """The rows under the header that are not empty."""
        return (row for row in rows() if row.number > self.header.number and row.width)

    def check_names(self) -> None:
        """Refuse a header that reads like a row: its cells are sentences, or are like others in their columns."""
        names = self.names
        rows = [row for row in self.body if row.cells != self.header.cells]  # joined files repeat their header
        prose = {key for key, name in names.items() if len(name.split()) > 3}
        alike = {key for key in names if _shape(names[key]) in {_shape(as_text(row.cells.get(key))) for row in rows}}
        if (prose and alike) or len(prose | alike) == len(names):
            raise InputError(
                f"row {self.header.number} looks like data ({listed(names.values())}): add a header above it or, "
                "if it is the header, name the column to read with --text"
            )


def _shape(text: str) -> str:
    return re.sub(r"\d+", "0", text.strip())


def find_header(rows: Rows, wanted: Wanted) -> Grid | InputError:
    """The rows as a table, or else why they are none."""
    try:
        if not (sample := list(islice((row for row in rows() if row.width), SAMPLE_ROWS))):
            raise InputError("it is empty")
        usual = statistics.median_high(row.width for row in sample)
        # A data frame's index has values but no name.
        unnamed = [is_empty(row.cells.get(0)) for row in sample]
        widths = [row.width + (unnamed[index : index + 2] == [True, False]) for index, row in enumerate(sample)]
        full = next(index for index, width in enumerate(widths) if width >= usual)
        index = _by_shape(sample, widths, full) if wanted == Wanted() else _by_name(sample, widths, full, wanted)
    except InputError as error:
        return error
    return Grid(sample[:index], sample[index], sample[index + 1 :])


def _by_name(sample: list[Row], widths: list[int], full: int, wanted: Wanted) -> int:
    """A title may have a wanted name, and so may a value, which lies under a row that is as wide as its own."""
    found, widest = [], 0
    for index, row in enumerate(sample):
        widest = widest if row.number - 1 == sample[index - 1].number else 0
        if widest < max(2, widths[index]) and not wanted.missing_from(row):
            found.append(index)
        widest = max(widest, widths[index] if row.width > 1 else 1)
    if not found:
        row = sample[full]
        raise InputError(
            f"there is no column {wanted.missing_from(row)}; row {row.number} has {listed(row.cells.values())}"
        )
    return full if full in found else found[0]


def _by_shape(sample: list[Row], widths: list[int], full: int) -> int:
    """The first full row, if each above it is a comment or is set off by an empty row."""
    for index, row in enumerate(sample[: full + 1]):
        first = as_text(row.cells.get(0))
        if index == full:  # where most cells are empty, a title is as wide as the usual row
            clear = widths[full] > 1 or max(widths[full : full + 4]) == 1
        else:
            comment = first.startswith(("#", "sep=")) and (first != "#" or row.width == 1)
            clear = comment or sample[full].number - row.number > full - index
        if not clear:
            raise UnclearHeaderError(
                f"row {row.number} has fewer cells than the rows below, so it may be a title or the header: "
                "name the column to read with --text"
            )
    return full
