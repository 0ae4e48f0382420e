"""xlsx: the sheet that holds the table, with its values as a spreadsheet shows them."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from yeanay.errors import InputError, quote
from yeanay.tables.header import Grid, Named, find_header, first_rows, no_header, usual_width
from yeanay.tables.rows import Row, Rows, listed

_NOTE_ROWS = 10  # beside a real table, a single column with fewer rows is someone's notes


def open_workbook(path: Path, named: Named, sheet: str | None) -> tuple[Grid, Rows, list[str]]:
    """Read the named sheet, or else the only one that holds such a table. The other sheets' names come too."""
    with closing(_load(path, values=True)) as book:
        titles = [each.title for each in book.worksheets]
        chosen = [
            each.title
            for each in book.worksheets
            if (each.sheet_state == "visible" if sheet is None else each.title.casefold() == sheet.casefold())
        ]
        if not chosen:
            raise InputError(f"there is no sheet {quote(sheet)}; there is {listed(titles)}")
        samples = {title: first_rows(partial(_sheet_rows, path, book, title)) for title in chosen}
    grids = {title: find_header(sample, named) for title, sample in samples.items()}

    def may_hold_table(title: str) -> bool:
        if grid := grids[title]:
            return bool(grid.body)
        return not named and (usual_width(samples[title]) > 1 or len(samples[title]) > _NOTE_ROWS)

    title, *rivals = list(filter(may_hold_table, chosen)) or [max(chosen, key=lambda title: bool(grids[title]))]
    if rivals:
        raise InputError(f"the sheets {listed([title, *rivals])} each hold a table: choose one with --sheet")
    if not (grid := grids[title]):
        failed = [each for each in chosen if not grids[each]]
        raise InputError("; ".join(f"sheet {quote(each)}: {no_header(samples[each], named)}" for each in failed))

    def rows() -> Iterator[Row]:
        with closing(_load(path, values=True)) as book:
            yield from grid.below(partial(_sheet_rows, path, book, title))

    return grid, rows, [each for each in titles if each != title]


def _load(path: Path, values: bool) -> Any:
    import openpyxl

    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which we do not read
    try:
        book = openpyxl.load_workbook(path, read_only=True, data_only=values, keep_links=False)
    except Exception as error:  # openpyxl meets other programs' oddities with errors of every kind
        raise InputError(f"cannot open it as xlsx ({error}): save it again as xlsx, with no password") from error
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
