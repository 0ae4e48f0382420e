"""CSV and TSV, in whichever encoding and with whichever separator the file has."""

import csv
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from yeanay.errors import InputError
from yeanay.tables.broken_rows import mark_broken_rows
from yeanay.tables.header import Grid, Named, find_header, first_rows, no_header, usual_width
from yeanay.tables.rows import Dialect, Row, Rows

SEPARATORS = "\t;|,"  # the first wins a tie: commas turn up in names and decimals
_NO_SEPARATOR = "\x1f"
_QUOTED_CHARACTERS = 2**24  # a quote that is open for longer was never closed
_REREAD_LINES = 2**21
_STRAY_QUOTE = "its quotes do not pair up"


def open_delimited(path: Path, encoding: str, named: Named) -> tuple[Grid, Rows, Dialect]:
    """Read with the separator that gives the widest header."""
    csv.field_size_limit(_QUOTED_CHARACTERS)
    grids, samples = {}, []
    for separator in SEPARATORS:
        dialect = Dialect(encoding, separator)
        samples.append(first_rows(partial(_parse, path, dialect)))
        if grid := find_header(samples[-1], named):
            grids[dialect] = grid
    if not grids:
        raise no_header(max(samples, key=usual_width), named)
    dialect = max(grids, key=lambda dialect: (grids[dialect].width, len(grids[dialect].header.cells)))
    _, *later_names = grids[dialect].header.cells.values()
    if not later_names:  # people type a single column with no quotes around its commas
        dialect = replace(dialect, separator=_NO_SEPARATOR)
    elif all(name.startswith(" ") for name in later_names):
        dialect = replace(dialect, spaced=True)
    read = partial(_parse, path, dialect)
    sample = first_rows(read)
    if not (grid := find_header(sample, named)):
        raise no_header(sample, named)
    return grid, lambda: mark_broken_rows(_forgive_quotes(grid, read, dialect), grid), dialect


def _forgive_quotes(grid: Grid, read: Rows, dialect: Dialect) -> Iterator[Row]:
    """The rows below the header. In one of the right width, quotes that break the rules of CSV may be just text."""
    never_quoted = dialect.separator in ("\t", "|", _NO_SEPARATOR)  # as most programs write these
    for row in grid.below(read):
        if row.fault == _STRAY_QUOTE and len(row.cells) == len(grid.header.cells):
            paired = all(cell.count('"') % 2 == 0 and '\\"' not in cell for cell in row.cells.values())
            if never_quoted or paired:
                row.fault = ""
        yield row


def _parse(path: Path, dialect: Dialect) -> Iterator[Row]:
    """Parse strictly, so that a stray quote spoils its own line and does not swallow the next ones."""
    taken: list[str] = []  # the lines of the row being parsed
    put_back: deque[str] = deque()

    def lines() -> Iterator[str]:
        while line := put_back.popleft() if put_back else stream.readline():
            taken.append(line)
            yield line

    with path.open(encoding=dialect.encoding, newline="") as stream:
        number = reread = 0
        while True:
            reader = csv.reader(lines(), delimiter=dialect.separator, skipinitialspace=dialect.spaced, strict=True)
            try:
                for cells in reader:
                    # Where TSV has no quoting, two quotes can enclose whole rows.
                    joined = len(taken) > 1 and all(0 < line.count("\t") == len(cells) - 1 for line in taken)
                    fault = f"its quotes join what may be {len(taken)} rows" if joined else ""
                    taken.clear()
                    number += 1
                    yield Row(number, dict(enumerate(cells)), fault)
                return
            except csv.Error:
                number += 1
                reread += len(taken)
                if reread > _REREAD_LINES + 100 * number:
                    raise InputError(f"from row {number} or earlier, {_STRAY_QUOTE}") from None
                cells = taken[0].rstrip("\r\n").split(dialect.separator)
                put_back.extendleft(reversed(taken[1:]))
                taken.clear()
                yield Row(number, dict(enumerate(cells)), _STRAY_QUOTE)
