"""CSV, TSV and xlsx: grids of cells, in which the header has to be found."""

from __future__ import annotations

import csv
import re
import statistics
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from yeanay.errors import InputError, quote
from yeanay.tables.rows import Key, Row, as_text, fold, is_empty

Rows = Callable[[], Iterator[Row]]
_SAMPLE_ROWS = 50
_QUOTED_CHARACTERS = 2**24  # a quote that is open for longer was never closed
_REREAD_LINES = 2**21
_STRAY_QUOTE = "its quotes do not pair up"
_NO_SEPARATOR = "\x1f"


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
    """One way to read a file, with the header and first rows that it gives."""

    rows: Rows
    header: Row
    body: list[Row]

    @property
    def width(self) -> int:
        """How many columns have a name."""
        return _filled(self.header)


def _filled(row: Row) -> int:
    return sum(not is_empty(value) for value in row.cells.values())


def _find_header(rows: Rows, wanted: Wanted) -> Grid:
    sample = list(islice((row for row in rows() if _filled(row)), _SAMPLE_ROWS))
    if not sample:
        raise InputError("it is empty")
    widths = [_filled(row) for row in sample]
    usual = statistics.median_high(widths)
    for index, row in enumerate(sample):
        if wanted.text or wanted.labels:
            # Under a full row, a cell with a wanted name is only a value.
            opens = index == 0 or widths[index - 1] < max(2, widths[index]) or sample[index - 1].number < row.number - 1
            if opens and not wanted.missing_from(row):
                return Grid(rows, row, sample[index + 1 :])
        elif widths[index] + _has_index(sample[index : index + 2]) >= usual:
            return Grid(rows, row, sample[index + 1 :])
        elif not _is_title(sample[index:], usual):
            raise InputError(
                f"row {row.number} has fewer cells than the rows below, so it may be a title or the header: "
                "name the column to read with --text"
            )
    likeliest = next(row for row, width in zip(sample, widths, strict=True) if width >= usual)
    raise InputError(
        f"there is no column {wanted.missing_from(likeliest) or 'name'}; "
        f"row {likeliest.number} has {quote([as_text(value) for value in likeliest.cells.values()])}"
    )


def _has_index(rows: list[Row]) -> bool:
    """Whether the first column has values but no name, as a data frame's index does."""
    return [is_empty(row.cells.get(0)) for row in rows] == [True, False]


def _is_title(rows: list[Row], usual: int) -> bool:
    """Whether the first row is a comment, or has an empty row between it and the first full one."""
    full = next(index for index, row in enumerate(rows) if _filled(row) >= usual)
    return as_text(rows[0].cells.get(0)).startswith(("#", "sep=")) or rows[full].number - rows[0].number > full


def _attempt(rows: Rows, wanted: Wanted) -> Grid | InputError:
    try:
        return _find_header(rows, wanted)
    except InputError as error:
        return error


def _below(grid: Grid) -> Iterator[Row]:
    return (row for row in grid.rows() if row.number > grid.header.number and _filled(row))


def _names(grid: Grid) -> dict[Key, str]:
    return {key: as_text(value) for key, value in grid.header.cells.items() if not is_empty(value)}


def open_delimited(path: Path, wanted: Wanted) -> tuple[dict[Key, str], Rows]:
    """Read with the separator that gives the most rows as wide as their header; in a tie, the file ending's."""

    def fit(separator: str) -> tuple[bool, int]:
        widths = [len(row.cells) for row in islice(_delimited(path, separator), _SAMPLE_ROWS) if _filled(row)]
        found = attempts[separator]
        width = len(found.header.cells) if isinstance(found, Grid) else statistics.mode(widths or [1])
        return isinstance(found, Grid) and wanted != Wanted(), widths.count(width) if width > 1 else 0

    csv.field_size_limit(_QUOTED_CHARACTERS)
    separators = "\t,;" if path.suffix.lower() == ".tsv" else ",;\t|"
    attempts = {separator: _attempt(partial(_delimited, path, separator), wanted) for separator in separators}
    separator = max(attempts, key=fit)
    if isinstance(grid := attempts[separator], InputError):
        raise grid
    if len(grid.header.cells) == 1:  # people type a single column with no quotes around its commas
        grid = Grid(partial(_delimited, path, _NO_SEPARATOR), grid.header, [])
    elif all(name.startswith(" ") for name in list(grid.header.cells.values())[1:]):
        grid = _find_header(partial(_delimited, path, separator, skipinitialspace=True), wanted)
    width = len(grid.header.cells)

    def rows() -> Iterator[Row]:
        for row in _below(grid):
            if len(row.cells) == width and row.fault == _STRAY_QUOTE:
                row.fault = ""  # quotes that are part of the text, as most programs write TSV
            elif any(not is_empty(row.cells[key]) for key in range(width, len(row.cells))):
                row.fault = row.fault or f"it has {len(row.cells)} cells, and the header {width}"
            yield row

    return _names(grid), rows


def _delimited(path: Path, separator: str, **dialect: Any) -> Iterator[Row]:
    """Parse strictly, so that a stray quote spoils its own line and does not swallow the next ones."""
    taken: list[str] = []
    again: deque[str] = deque()

    def lines() -> Iterator[str]:
        while line := again.popleft() if again else stream.readline():
            taken.append(line)
            yield line

    with path.open(encoding="utf-8-sig", newline="") as stream:
        number = reread = 0
        while True:
            try:
                for cells in csv.reader(lines(), delimiter=separator, strict=True, **dialect):
                    # Where TSV has no quoting, two quotes can enclose whole rows.
                    joined = len(taken) > 1 and all(0 < line.count("\t") == len(cells) - 1 for line in taken)
                    fault = f"its quotes join what may be {len(taken)} rows" if joined else ""
                    taken.clear()
                    yield Row(number := number + 1, dict(enumerate(cells)), fault)
                return
            except csv.Error:
                cells = taken[0].rstrip("\r\n").split(separator)
                reread += len(taken)
                if reread > _REREAD_LINES + 100 * number:
                    raise InputError(f"from row {number + 1} or earlier, {_STRAY_QUOTE}") from None
                again.extendleft(reversed(taken[1:]))
                taken.clear()
                yield Row(number := number + 1, dict(enumerate(cells)), _STRAY_QUOTE)


def open_workbook(path: Path, wanted: Wanted, sheet: str | None) -> tuple[dict[Key, str], Rows]:
    """Read the named sheet, or else the only one that holds such a table."""
    with closing(_load(path, values=True)) as book:
        titles = [each.title for each in book.worksheets]
        chosen = [
            each.title
            for each in book.worksheets
            if (each.sheet_state == "visible" if sheet is None else each.title.casefold() == sheet.casefold())
        ]
        if not chosen:
            raise InputError(f"there is no sheet {quote(sheet)}; there is {quote(titles)}")
        attempts = {title: _attempt(partial(_sheet_rows, path, book, title), wanted) for title in chosen}
    grids = {title: grid for title, grid in attempts.items() if isinstance(grid, Grid)}
    grids = {title: grid for title, grid in grids.items() if grid.body} or grids
    if wanted == Wanted():  # a single column beside a real table is someone's notes
        grids = {title: grid for title, grid in grids.items() if grid.width > 1} or grids
    if not grids:
        raise InputError("; ".join(f"sheet {quote(title)}: {error}" for title, error in attempts.items()))
    if len(grids) > 1:
        raise InputError(f"the sheets {quote(list(grids))} each hold a table: choose one with --sheet")
    [(title, grid)] = grids.items()

    def rows() -> Iterator[Row]:
        with closing(_load(path, values=True)) as book:
            yield from _below(Grid(partial(_sheet_rows, path, book, title), grid.header, []))

    return _names(grid), rows


def _load(path: Path, values: bool) -> Any:
    import openpyxl

    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which we do not read
    book = openpyxl.load_workbook(path, read_only=True, data_only=values, keep_links=False)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs declare too small a size
    return book


def _sheet_rows(path: Path, book: Any, title: str) -> Iterator[Row]:
    from openpyxl.cell.read_only import EMPTY_CELL
    from openpyxl.utils.escape import unescape

    def formulas() -> Iterator[tuple[int, Any]]:
        with closing(_load(path, values=False)) as written:
            yield from enumerate(written[title].iter_rows(values_only=True), 1)

    unread = formulas()  # opened only if a cell has no value
    for number, cells in enumerate(book[title].iter_rows(), 1):
        row, typed = Row(number, {}), None
        for key, cell in enumerate(cells):
            if cell is EMPTY_CELL:
                continue
            value, shown = cell.value, cell.number_format
            if value is None and cell.data_type == "n":  # perhaps a formula that no spreadsheet has calculated yet
                typed = typed or next(values for at, values in unread if at == number)
                value = getattr(typed[key], "text", typed[key])
            if isinstance(value, str):
                value = unescape(value)
            elif type(value) is int and re.fullmatch("00+", shown):
                value = str(value).zfill(len(shown))
            elif shown != "General":
                row.formats[key] = shown
            row.cells[key] = value
        yield row
