"""Write a table's rows, as they were typed, with columns added."""

import codecs
import csv
import datetime
import json
import math
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from yeanay import limits
from yeanay.errors import needs_extra
from yeanay.files import replacing
from yeanay.tables.read import format_of, open_parquet
from yeanay.tables.rows import SHEET_COLUMNS, Key, Row, Table, as_json, as_text, unique_names

Added = dict[str, type]  # the new columns, with the type of their values
Joined = Iterator[tuple[Row, list[Any]]]  # each row with its new values
_SHEET_ROWS = 2**20 - 1
_SHEET_CELL_CHARACTERS = 32_767
_SHEET_DIGITS = 15
_GROUP_ROWS = 8_192
_FORMULA = re.compile(r"\s*[-+=@]")
# A signed amount or a telephone number, such as -1.5e-3, -$5.00 or +1 (555) 010-0100, can run nothing.
_NUMBER = re.compile(r"\s*[-+](?:[-\d\s.,%()$€£¥]|(?<=\d)[eE][-+]?\d)*+")
_NOT_JSON = {"NaN": None, "Infinity": "inf", "-Infinity": "-inf"}
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def check_fit(path: Path, table: Table, added: Added) -> None:
    """Refuse, before any work, an output that could not hold the table."""
    if (kind := format_of(path)) == "parquet":
        with needs_extra("tables"):
            import pyarrow  # noqa: F401
    elif kind == "xlsx":
        what = "write another format, as xlsx cannot hold this table;"
        limits.check_count(f"{what} rows", table.length, _SHEET_ROWS, ())
        limits.check_count(f"{what} columns", len(table.columns) + len(added), SHEET_COLUMNS, ())
        limits.check_count(f"{what} characters in one cell", table.longest_cell, _SHEET_CELL_CHARACTERS, ())


def write_table(path: Path, table: Table, added: Added, rows: Joined) -> None:
    """Write the file, whole or not at all, in the format that its name ends in."""
    write = {"jsonl": _json_lines, "parquet": _parquet, "xlsx": _workbook}.get(format_of(path), _delimited)
    with replacing(path) as draft:
        write(draft, table, added, rows)


def _delimited(path: Path, table: Table, added: Added, rows: Joined) -> None:
    with table.path.open("rb") as source:  # Excel reads UTF-8 only after the mark with which it writes it
        encoding = "utf-8-sig" if source.read(3) == codecs.BOM_UTF8 else "utf-8"
    with path.open("w", encoding=encoding, errors="backslashreplace", newline="") as stream:
        writer = csv.writer(stream, delimiter="\t" if format_of(path) == "tsv" else ",")
        writer.writerow(map(_inert, [*table.columns.values(), *added]))
        writer.writerows(map(_inert, [*map(row.cells.get, table.columns), *values]) for row, values in rows)


def _inert(value: Any) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    text = as_text(value)
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _json_lines(path: Path, table: Table, added: Added, rows: Joined) -> None:
    names = unique_names(table.columns)
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as stream:
        for row, values in rows:
            line = row.line or as_json({name: row.cells.get(key) for key, name in names.items()})
            if not row.line and ("NaN" in line or "Infinity" in line):
                line = as_json(json.loads(line, parse_constant=_NOT_JSON.get))
            joint = ", " if row.cells else ""
            stream.write(f"{line[:-1]}{joint}{as_json(dict(zip(added, values, strict=True)))[1:]}\n")


def _unicode(value: Any) -> str:
    return as_text(value).encode(errors="backslashreplace").decode()  # JSON can hold half of a surrogate pair


def _workbook(path: Path, table: Table, added: Added, rows: Joined) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def cell(value: Any, number_format: str | None = None) -> Any:
        made: Any = WriteOnlyCell(sheet, value if _is_native(value) else "")
        if not _is_native(value):
            # Set directly, since openpyxl takes text for a formula or an error code, and cuts what escaping lengthens.
            made._value = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", _unicode(value))
        elif isinstance(value, float):
            made._value = repr(value)  # openpyxl would drop the 17th digit
        if number_format:
            made.number_format = number_format
        return made

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Answers")
    sheet.freeze_panes = "A2"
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


def _parquet(path: Path, table: Table, added: Added, rows: Joined) -> None:
    import pyarrow as arrow
    from pyarrow.parquet import ParquetWriter

    types = {bool: arrow.bool_(), int: arrow.int64(), float: arrow.float64(), datetime.datetime: arrow.timestamp("us")}
    types[str] = arrow.string()
    if format_of(table.path) == "parquet":  # its own columns pass through untouched
        source = open_parquet(table.path)
        schema, kinds, batches = source.schema_arrow, {}, source.iter_batches(_GROUP_ROWS, use_threads=False)
    else:
        kinds, batches = _column_types(table), None
        schema = arrow.schema(
            [(_unicode(name), types[kinds[key]]) for key, name in unique_names(table.columns).items()]
        )
    schema = arrow.schema([*schema, *((name, types[kind]) for name, kind in added.items())], schema.metadata)

    def column(values: list[Any], kind: Any) -> Any:
        convert = {str: _unicode, float: float}.get(kind, lambda value: value)
        return arrow.array([None if value is None else convert(value) for value in values], types[kind])

    with ParquetWriter(path, schema) as writer:
        while group := list(
            islice(rows, batch.num_rows if (batch := batches and next(batches, None)) else _GROUP_ROWS)
        ):
            own = batch.columns if batch else [column([row.cells.get(k) for row, _ in group], kinds[k]) for k in kinds]
            new = [column([values[i] for _, values in group], kind) for i, kind in enumerate(added.values())]
            writer.write_batch(arrow.record_batch([*own, *new], schema=schema))


def _column_types(table: Table) -> dict[Key, type]:
    """The one type that holds all of a column's values exactly; text holds anything."""
    plain = [{bool}, {int}, {datetime.datetime}]
    kinds: dict[Key, type] = {}
    for key in table.columns:
        found = table.kinds.get(key) or {str}
        kinds[key] = next(iter(found)) if found in plain else float if found <= {int, float} else str
    return kinds
