"""Write xlsx. Text stays text, and no value loses a digit."""

import datetime
import math
import re
from decimal import Decimal
from pathlib import Path
from typing import Any

from yeanay import limits
from yeanay.tables.rows import SHEET_COLUMNS, Added, Joined, Table, as_text, as_unicode

_SHEET_ROWS = 2**20 - 1
_SHEET_CELL_CHARACTERS = 32_767
_SHEET_DIGITS = 15
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def check_workbook_fit(table: Table, added: Added) -> None:
    """Refuse a table that a sheet would cut."""
    what = "write another format, as xlsx cannot hold this table;"
    limits.check_count(f"{what} rows", table.length, _SHEET_ROWS, ())
    limits.check_count(f"{what} columns", len(table.columns) + len(added), SHEET_COLUMNS, ())
    longest = max((len(as_text(value)) for row in table.rows() for value in row.cells.values()), default=0)
    limits.check_count(f"{what} characters in one cell", longest, _SHEET_CELL_CHARACTERS, ())


def write_workbook(path: Path, table: Table, added: Added, rows: Joined) -> None:
    """Write one sheet, with a scratch file beside `path`."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.worksheet._writer import ALL_TEMP_FILES, WorksheetWriter

    def cell(value: Any, number_format: str | None = None) -> Any:
        made: Any = WriteOnlyCell(sheet, value if _is_native(value) else "")
        if not _is_native(value):
            # Set directly, since openpyxl takes text for a formula or an error code, and cuts what escaping lengthens.
            made._value = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", as_unicode(value))
        elif isinstance(value, float):
            made._value = repr(value)  # openpyxl would drop the 17th digit
        if number_format:
            made.number_format = number_format
        return made

    book = Workbook(write_only=True)
    sheet: Any = book.create_sheet("Answers")
    sheet.freeze_panes = "A2"
    # openpyxl would gather the rows in the system's temporary folder, where a kill would leave them for good.
    scratch = str(path.with_suffix(".rows"))
    ALL_TEMP_FILES.append(scratch)
    sheet._writer = WorksheetWriter(sheet, scratch)
    sheet._writer.write_top()
    sheet.append([cell(name) for name in (*table.columns.values(), *added)])
    for row, values in rows:
        sheet.append([*(cell(row.cells.get(key), row.formats.get(key)) for key in table.columns), *map(cell, values)])
    book.save(path)


def _is_native(value: Any) -> bool:
    """Whether a spreadsheet has a type that holds the value exactly."""
    if isinstance(value, (int, Decimal)):
        return len(Decimal(value).as_tuple().digits) <= _SHEET_DIGITS and math.isfinite(Decimal(value))
    if isinstance(value, (datetime.date, datetime.time, datetime.timedelta)):
        return not getattr(value, "tzinfo", None) and getattr(value, "year", 1900) >= 1900
    return math.isfinite(value) if isinstance(value, float) else value is None
