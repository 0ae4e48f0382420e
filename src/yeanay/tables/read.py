"""Open a CSV, TSV, JSON Lines, Parquet or xlsx file as a stream of rows."""

import json
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from yeanay import limits
from yeanay.content import check_content
from yeanay.errors import InputError, needs_extra, quote
from yeanay.tables.delimited import open_delimited
from yeanay.tables.header import Wanted
from yeanay.tables.rows import SHEET_COLUMNS, Key, Row, Rows, Table, as_text, is_empty, kind_of
from yeanay.tables.workbook import open_workbook

FORMATS = {f".{kind}": kind for kind in ("csv", "tsv", "jsonl", "parquet", "xlsx")} | {".ndjson": "jsonl"}
UNREAD_LINE = "yeanay_line"  # the column that keeps a line which is not JSON
_DAMAGE = (OSError, EOFError, ValueError, LookupError, OverflowError, SyntaxError, zipfile.BadZipFile, zlib.error)


def format_of(path: Path) -> str:
    """A table's format, by its ending."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: a table's name must end in one of {', '.join(FORMATS)}")
    return FORMATS[path.suffix.lower()]


def open_table(path: Path, text: Sequence[str] = (), labels: Sequence[str] = (), sheet: str | None = None) -> Table:
    """Read the file through once, so that its size, columns and any damage are known before work starts.

    The header is the row with all the `text` names and one of the `labels`, or else the first below any title.
    """
    kind = format_of(path)
    if not path.is_file():
        raise InputError(f"{path} is not a plain file" if path.exists() else f"there is no file {path}")
    if sheet is not None and kind != "xlsx":
        raise InputError(f"{path} has no sheets: leave out --sheet")
    try:
        if kind == "jsonl":
            return _survey(path, {}, partial(_json_rows, path))
        if kind == "parquet":
            return _survey(path, dict(enumerate(open_parquet(path).schema_arrow.names)), partial(_parquet_rows, path))
        wanted = Wanted(tuple(text), tuple(labels))
        grid, rows, sheets = (
            open_workbook(path, wanted, sheet) if kind == "xlsx" else (*open_delimited(path, wanted), [])
        )
        if wanted == Wanted():
            grid.check_names()
        left_out = [f"what is above the header in row {grid.header.number}"] if grid.titles else []
        return _survey(path, grid.names, rows, *left_out, *(f"sheet {quote(title)}" for title in sheets))
    except UnicodeDecodeError as error:
        near = quote(error.object[max(0, error.start - 20) : error.end + 20].decode(errors="replace"))
        raise InputError(f"{path} is not UTF-8 near {near}: save it as UTF-8 (in Excel, 'CSV UTF-8')") from error
    except InputError as error:
        raise type(error)(f"{path}: {error}") from error
    except _DAMAGE as error:
        raise InputError(f"cannot read {path} as {kind}: {error}") from error


def _survey(path: Path, named: dict[Key, str], rows: Rows, *left_out: str) -> Table:
    kinds: dict[Key, set[type]] = defaultdict(set)
    columns, length, longest, sound, fault = dict(named), 0, 0, False, ""
    for row in rows():
        length += 1
        sound = sound or not row.fault
        fault = fault or (row.fault and f"row {row.number}: {row.fault}")
        for key, value in row.cells.items():
            if key not in columns and (isinstance(key, str) or not is_empty(value)):
                columns[key] = key if isinstance(key, str) else ""
                limits.check_count("columns", len(columns), SHEET_COLUMNS, ())
            if value is not None:
                kinds[key].add(kind_of(value))
                longest = max(longest, len(value if isinstance(value, str) else as_text(value)))
    if fault and not sound:
        raise InputError(f"no row can be read; {fault}")
    if not columns:
        raise InputError("it is empty")
    return Table(
        path, dict(sorted(columns.items())) if named else columns, kinds, length, longest, rows, list(left_out)
    )


def _json_rows(path: Path) -> Iterator[Row]:
    decoder = json.JSONDecoder(parse_float=Decimal)  # keeps every digit
    with path.open(encoding="utf-8-sig") as lines:
        for number, line in enumerate(map(str.strip, lines), 1):
            if number == 1 and line.startswith("["):
                raise InputError("it holds a JSON array; JSON Lines has one object a line")
            if not line:
                continue
            try:
                value = decoder.decode(line)
                if line.count("[") + line.count("{") > limits.NESTING:
                    check_content(json.loads(line), "it", (), len(line))
            except (ValueError, ArithmeticError, RecursionError) as error:
                yield Row(number, {UNREAD_LINE: line}, f"it cannot be read as JSON: {error}")
                continue
            if isinstance(value, dict):
                yield Row(number, value, line=line)
            elif isinstance(value, str):
                yield Row(number, {"text": value})
            else:
                yield Row(number, {UNREAD_LINE: line}, f"it is not a JSON object or string: {quote(line)}")


def open_parquet(path: Path) -> Any:
    """A Parquet file that is read a little at a time, however large its row groups."""
    with needs_extra("tables"):
        import pyarrow.parquet

    return pyarrow.parquet.ParquetFile(path, buffer_size=2**20, pre_buffer=False)


def _parquet_rows(path: Path) -> Iterator[Row]:
    number = 0
    with open_parquet(path) as file:
        for batch in file.iter_batches(1_024, use_threads=False):
            # Python's times stop at microseconds.
            columns = [c.cast("string") if getattr(c.type, "unit", "") == "ns" else c for c in batch.columns]
            # Widened directly, a float32's 0.1 would become 0.10000000149.
            columns = [c.cast("string").cast("double") if str(c.type) == "float" else c for c in columns]
            for cells in zip(*(column.to_pylist() for column in columns), strict=True):
                yield Row(number := number + 1, dict(enumerate(cells)))
