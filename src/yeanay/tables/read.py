"""Open a CSV, TSV, JSON Lines, Parquet or xlsx file as a stream of rows."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import chardet

from yeanay import limits
from yeanay.errors import InputError, quote
from yeanay.tables.delimited import open_delimited
from yeanay.tables.header import Grid, Named
from yeanay.tables.json_lines import json_rows
from yeanay.tables.parquet import Parquet
from yeanay.tables.rows import SHEET_COLUMNS, Key, Row, Rows, Table, is_empty
from yeanay.tables.workbook import open_workbook

FORMATS = {f".{kind}": kind for kind in ("csv", "tsv", "jsonl", "parquet", "xlsx")} | {".ndjson": "jsonl"}
_BYTE_ORDER_MARKS = {b"\xef\xbb": "utf-8-sig", b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16"}  # by their first two bytes
_SAMPLE_LINES = 100
_WESTERN_HEAD_START = 0.2  # about one line's vote; without it, a lone £ may be taken for a Polish Ł
_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    TypeError,
    LookupError,
    OverflowError,
    NotImplementedError,
    SyntaxError,
    zipfile.BadZipFile,
    zlib.error,
)


def format_of(path: Path) -> str:
    """A table's format, by its ending. A folder holds the parts of a Parquet table."""
    if path.is_dir():
        return "parquet"
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: a table's name must end in one of {', '.join(FORMATS)}")
    return FORMATS[path.suffix.lower()]


def open_table(path: Path, text: Sequence[str] = (), labels: Sequence[str] = (), sheet: str | None = None) -> Table:
    """Open a table, so that its size, its columns and any damage are known before work starts.

    The header is the row that has all the `text` names and one of the `labels`. `sheet` chooses a workbook's sheet.
    """
    if not path.exists():
        raise InputError(f"there is no file {path}")
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"{path} is not a plain file")
    if sheet is not None and format_of(path) != "xlsx":
        raise InputError(f"{path} has no sheets: leave out --sheet")
    kind = format_of(path)
    with naming_the_file(path):
        table = _open(path, kind, Named(text, labels), sheet)

    def rows(keys: Collection[Key] | None = None) -> Iterator[Row]:
        with naming_the_file(path):
            yield from table.rows(keys)

    return replace(table, rows=rows)


@contextmanager
def naming_the_file(path: Path) -> Iterator[None]:
    """Turn a failure to read the file into a refusal that names it."""
    try:
        yield
    except UnicodeDecodeError as error:
        near = quote(error.object[max(0, error.start - 20) : error.end + 20].decode(errors="replace"))
        raise InputError(f"{path} is not all {error.encoding}, near {near}: save it as UTF-8") from error
    except InputError as error:
        raise type(error)(f"{path}: {error}") from error
    except _DAMAGE as error:
        raise InputError(f"cannot read {path} as {format_of(path)}: {error}") from error


def _open(path: Path, kind: str, named: Named, sheet: str | None) -> Table:
    if kind == "parquet":
        parquet = Parquet(path)
        return Table(path, parquet.parts, dict(enumerate(parquet.schema.names)), parquet.length, parquet.rows)
    if kind == "jsonl":
        return _survey(path, partial(json_rows, path, encoding_of(path)), None)
    if kind == "xlsx":
        grid, rows, other_sheets = open_workbook(path, named, sheet)
        table = _survey(path, rows, grid)
        return replace(table, left_out=[*table.left_out, *(f"sheet {quote(title)}" for title in other_sheets)])
    grid, rows, dialect = open_delimited(path, encoding_of(path), named)
    return replace(_survey(path, rows, grid), dialect=dialect)


def encoding_of(path: Path) -> str:
    """What chardet makes of the first lines that are not ASCII, however far into the file they are.

    Each line has a vote, so that one damaged line is reported and does not garble all the others.
    """
    with path.open("rb") as lines:
        sample = list(islice((line for line in lines if not line.isascii()), _SAMPLE_LINES))
    if not sample:
        return "utf-8"
    votes = defaultdict(float, {"Windows-1252": _WESTERN_HEAD_START})
    for line in sample:
        guess = chardet.detect(line, prefer_superset=True, encoding_era=chardet.EncodingEra.MODERN_WEB)
        votes[guess["encoding"] or "utf-8"] += guess["confidence"]
    return _BYTE_ORDER_MARKS.get(sample[0][:2]) or max(votes, key=votes.__getitem__).lower()


def _survey(path: Path, rows: Rows, grid: Grid | None) -> Table:
    """Read the rows through once, to count them and to find the columns that no header names."""
    columns = grid.names if grid else {}
    length, faults, first_fault = 0, 0, ""
    for row in rows():
        length += 1
        if row.fault:
            faults += 1
            first_fault = first_fault or f"row {row.number}: {row.fault}"
        if row.cells.keys() <= columns.keys():
            continue
        for key, value in row.cells.items():
            if isinstance(key, str) or not is_empty(value):
                columns.setdefault(key, key if isinstance(key, str) else "")
        limits.check_count("columns", len(columns), SHEET_COLUMNS, ())
    if faults and faults == length:
        raise InputError(f"no row can be read; {first_fault}")
    if not columns:
        raise InputError("it is empty")
    left_out = [f"what is above the header in row {grid.header.number}"] if grid and grid.titles else []
    return Table(
        path, [path], dict(sorted(columns.items())) if grid else columns, length, lambda keys=None: rows(), left_out
    )
