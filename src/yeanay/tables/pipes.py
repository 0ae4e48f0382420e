"""Pipes as tables. A table is read several times and written whole, so each passes through a private file."""

import json
import re
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from yeanay.errors import InputError, quote
from yeanay.tables.read import FORMATS, encoding_of, format_of, naming_the_file

STANDARD = Path("-")
_BINARY = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx"}  # by their first four bytes
_FORMATS = tuple(dict.fromkeys(FORMATS.values()))
_JSON = re.compile(r'\{\s*("|\}|$)|\[\s*([{"\]]|$)')  # a CSV may well begin with [id]
_ONE_QUOTED_TEXT = re.compile(r'"([^"\\]|\\.)*"')


@contextmanager
def input_file(source: Path, kind: str | None) -> Iterator[Path]:
    """The source as a file: itself, or else a copy of all that comes through standard input or a named pipe."""
    if source != STANDARD and not source.is_fifo():
        if kind:
            raise InputError(f"--from is for a pipe; the format of {source} goes by its ending")
        yield source
        return
    _check_format("--from", kind, (*_FORMATS, "lines"))
    with _private_file("standard input" if source == STANDARD else str(source)) as copy:
        with (
            nullcontext(sys.stdin.buffer) if source == STANDARD else source.open("rb") as pipe,
            copy.open("wb") as file,
        ):
            shutil.copyfileobj(pipe, file)
        kind = kind or _detect(copy)
        yield _lines_as_json(copy) if kind == "lines" else copy.rename(copy.with_suffix(f".{kind}"))


@contextmanager
def output_file(out: Path, kind: str | None, source: Path) -> Iterator[Path]:
    """The file to write: `out` itself, or else one that goes to standard output when the block ends."""
    if out != STANDARD:
        if kind:
            raise InputError(f"--to is for standard output; the format of {out} goes by its ending")
        yield out
        return
    _check_format("--to", kind, _FORMATS)
    if kind in _BINARY.values() and sys.stdout.isatty():
        raise InputError(f"a terminal cannot show {kind}: give --out FILE")
    kind = kind or ("jsonl" if format_of(source) in _BINARY.values() else format_of(source))
    with _private_file("standard output") as stem:
        yield (draft := stem.with_suffix(f".{kind}"))
        with draft.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
        sys.stdout.flush()


def _check_format(option: str, kind: str | None, known: Collection[str]) -> None:
    if kind is not None and kind not in known:
        raise InputError(f"{option} must be one of {', '.join(known)}, not {quote(kind)}")


@contextmanager
def _private_file(name: str) -> Iterator[Path]:
    """A path with no ending, in a folder that goes when the block ends. Refusals call the file by `name`."""
    with TemporaryDirectory(prefix="yeanay-") as folder:
        path = Path(folder, "rows")
        try:
            yield path
        except InputError as error:
            raise type(error)(re.sub(rf"{re.escape(str(path))}(\.\w+)?", lambda _: name, str(error))) from error


def _detect(path: Path) -> str:
    """TSV counts as CSV, whose reader finds the separator and whose writer keeps it."""
    with path.open("rb") as file:
        if kind := _BINARY.get(file.read(4)):
            return kind
    with path.open(encoding=encoding_of(path), errors="replace") as lines:
        first = next(filter(None, map(str.strip, lines)), "")
    if not first:
        raise InputError(f"{path} is empty")
    if _ONE_QUOTED_TEXT.fullmatch(first):
        raise InputError(
            f"{path} begins with {quote(first)}: give --from csv if that is a column's name, or --from jsonl if it is a text"
        )
    return "jsonl" if _JSON.match(first) else "csv"


def _lines_as_json(path: Path) -> Path:
    """An empty line is a row too, so that the answers line up with the input."""
    converted = path.with_suffix(".jsonl")
    with (
        naming_the_file(path),
        path.open(encoding=encoding_of(path)) as lines,
        converted.open("w", encoding="ascii") as file,
    ):
        file.writelines(json.dumps(line.removesuffix("\n")) + "\n" for line in lines)
    return converted
