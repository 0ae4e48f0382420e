"""Write a table's rows, as they were typed, with columns added."""

import json
import re
from pathlib import Path
from typing import Any

from yeanay.errors import needs_extra
from yeanay.files import replacing
from yeanay.tables.delimited import SEPARATORS
from yeanay.tables.read import format_of
from yeanay.tables.rows import Added, Joined, Table, as_json, as_text, unique_names
from yeanay.tables.write_parquet import write_parquet
from yeanay.tables.write_workbook import check_workbook_fit, write_workbook

# A cell with any separator is quoted, for a spreadsheet that splits at another one than ours.
_NEEDS_QUOTES = re.compile(f'[{SEPARATORS}"\r\n]')
_FORMULA = re.compile(r"\s*[-+=@]")
# A signed amount or a telephone number, such as -1.5e-3, -$5.00 or +1 (555) 010-0100, can run nothing.
_NUMBER = re.compile(r"\s*[-+](?:[-\d\s.,%()$€£¥]|(?<=\d)[eE][-+]?\d)*+")
_NOT_JSON = {"NaN": None, "Infinity": "inf", "-Infinity": "-inf"}


def check_fit(path: Path, table: Table, added: Added) -> None:
    """Refuse, before any work, an output that could not hold the table."""
    if (kind := format_of(path)) == "parquet":
        with needs_extra("tables"):
            import pyarrow  # noqa: F401
    elif kind == "xlsx":
        check_workbook_fit(table, added)


def write_table(path: Path, table: Table, added: Added, rows: Joined) -> None:
    """Write the file, whole or not at all, in the format that its name ends in."""
    write = {"jsonl": _json_lines, "parquet": write_parquet, "xlsx": write_workbook}.get(format_of(path), _delimited)
    with replacing(path) as draft:
        write(draft, table, added, rows)


def _delimited(path: Path, table: Table, added: Added, rows: Joined) -> None:
    """CSV keeps the input's separator, as that is the one at which the user's spreadsheet splits a row."""
    separator = "\t" if format_of(path) == "tsv" else ","
    if format_of(path) == format_of(table.path) == "csv" and table.dialect.separator in SEPARATORS:
        separator = table.dialect.separator
    # Excel reads UTF-8 only after a byte order mark, and only Excel's users bring anything but plain UTF-8.
    encoding = "utf-8" if table.dialect.encoding == "utf-8" else "utf-8-sig"

    def line(values: list[Any]) -> str:
        return separator.join(_quoted(_inert(value)) for value in values) + "\r\n"

    with path.open("w", encoding=encoding, errors="backslashreplace", newline="") as stream:
        stream.write(line([*table.columns.values(), *added]))
        stream.writelines(line([*map(row.cells.get, table.columns), *values]) for row, values in rows)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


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
