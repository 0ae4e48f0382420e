"""CSV and TSV, with whichever separator the file uses."""

import csv
import statistics
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

from yeanay.errors import InputError
from yeanay.tables.header import SAMPLE_ROWS, Grid, Wanted, find_header
from yeanay.tables.rows import Row, Rows, is_empty

_QUOTED_CHARACTERS = 2**24  # a quote that is open for longer was never closed
_REREAD_LINES = 2**21
_STRAY_QUOTE = "its quotes do not pair up"
_BROKEN_ROW = "it has too few cells, and with its neighbours makes one row: put quotes around a cell with a line break"
_NO_SEPARATOR = "\x1f"


def open_delimited(path: Path, wanted: Wanted) -> tuple[Grid, Rows]:
    """Read with the separator that gives the most rows as wide as their header; in a tie, the most columns."""

    def fit(separator: str) -> tuple[bool, int, bool, int]:
        widths = [len(row.cells) for row in islice(_delimited(path, separator), SAMPLE_ROWS) if row.width]
        grid = attempts[separator]
        width = len(grid.header.cells) if isinstance(grid, Grid) else statistics.mode(widths or [1])
        found = isinstance(grid, Grid)
        return found and wanted != Wanted(), widths.count(width) if width > 1 else 0, found, width

    csv.field_size_limit(_QUOTED_CHARACTERS)
    separators = "\t;|,"  # the first wins a tie: commas turn up in names and decimals
    attempts = {separator: find_header(partial(_delimited, path, separator), wanted) for separator in separators}
    separator = max(attempts, key=fit)
    if isinstance(grid := attempts[separator], InputError):
        raise grid
    width, read = len(grid.header.cells), partial(_delimited, path, separator)
    if width == 1:  # people type a single column with no quotes around its commas
        read = partial(_delimited, path, _NO_SEPARATOR)
    elif all(name.startswith(" ") for name in list(grid.header.cells.values())[1:]):
        read = partial(read, skipinitialspace=True)
        if isinstance(grid := find_header(read, wanted), InputError):
            raise grid
        width = len(grid.header.cells)

    # Some programs leave out a row's last cells if they are empty. There, two short rows prove nothing.
    ragged = is_empty(grid.header.cells[width - 1]) or any(
        1 < len(row.cells) < width and not row.fault for row in _mark_broken(grid.body, width)
    )

    unquoted = width == 1 or separator in "\t|"  # as most programs write these

    def rows() -> Iterator[Row]:
        for row in grid.below(read) if ragged else _mark_broken(grid.below(read), width):
            if len(row.cells) == width and row.fault == _STRAY_QUOTE and (unquoted or _quotes_pair_up(row)):
                row.fault = ""  # the quotes are part of the text
            elif any(not is_empty(row.cells[key]) for key in range(width, len(row.cells))):
                row.fault = row.fault or f"it has {len(row.cells)} cells, and the header {width}"
            yield row

    return grid, rows


def _quotes_pair_up(row: Row) -> bool:
    return all(cell.count('"') % 2 == 0 and '\\"' not in cell for cell in row.cells.values())


def _mark_broken(rows: Iterable[Row], width: int) -> Iterator[Row]:
    """Mark each run of short rows that has the separators of exactly one row."""
    for short, run in groupby(rows, lambda row: len(row.cells) < width):
        pieces = list(islice(run, SAMPLE_ROWS)) if short else []
        if pieces and sum(len(row.cells) - 1 for row in pieces) == width - 1:
            pieces = [replace(row, fault=row.fault or _BROKEN_ROW) for row in pieces]
        yield from chain(pieces, run)  # noqa: B031 (the rest of it)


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
