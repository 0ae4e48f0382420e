"""Answer every row of a file: survey it, journal the answers, then join the two into the output."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from yeanay.batch.answering import Answerer, JobSettings, RowInput
from yeanay.batch.cluster import answer_on_ray
from yeanay.batch.journal import Journal
from yeanay.batch.summary import Summary
from yeanay.errors import InputError
from yeanay.files import real_path, remove_drafts, sha256
from yeanay.tables.answer_columns import new_columns
from yeanay.tables.read import format_of, open_table
from yeanay.tables.rows import Joined, Table
from yeanay.tables.states import StateReader
from yeanay.tables.write import check_fit, write_table

_CHECKED_ROWS = 1_000
_BATCH_ROWS = 256
_BATCH_CHARACTERS = 2**17  # so that long rows and large questions, too, are saved and shown every few seconds


def run_file(
    source: Path,
    output: Path,
    settings: JobSettings,
    *,
    text: Sequence[str] = (),
    sheet: str | None = None,
    ray: str | None = None,
    overwrite: bool = False,
    show: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    """Write `source` with the answers to `output`, carrying on from an interrupted run.

    Args:
        source: The table to answer.
        output: The file to write, in the format that its name ends in.
        settings: The questions, and what answers them.
        text: The columns that the model reads; by default, all but labels and earlier answers.
        sheet: The sheet to read, where a workbook has several tables.
        ray: The address of a Ray cluster to run on.
        overwrite: Whether to replace an existing output, and a different run's progress.
        show: Called after each batch with the number of rows done, and of all rows.
    """
    if ray and settings.fallback:
        raise InputError("--ray cannot be used with --fallback, whose replies and lessons are kept on one machine")
    _check_output(source, output, overwrite)
    table = open_table(source, text, sheet=sheet)
    journal, stamp = Journal(output), _stamp(table)
    with journal.locked():
        with closing(Answerer(settings, journal.receipts)) as answerer:
            reader, added = StateReader(table, answerer.questions, text), new_columns(table, answerer.endings)
            check_fit(output, table, added)
            answerer.check(islice(_inputs(reader, 0), _CHECKED_ROWS))
            done = journal.resume(_identity(reader, sheet) | answerer.identity(), overwrite)
            summary = Summary(table.length, list(reader.columns.values()), list(added), table.left_out, done)
            show(done, table.length)
            batches = _batches(_inputs(reader, done), len(str(settings.questions)))
            for results in answer_on_ray(ray, answerer, batches) if ray else map(answerer.answer, batches):
                journal.add(results)
                done += len(results)
                show(done, table.length)
        _check_output(source, output, overwrite)  # it may have appeared meanwhile
        remove_drafts(output)
        write_table(output, table, added, _joined(table, journal, summary, stamp))
        if not summary.fallback_failed:  # or else it is kept, so that a second run asks only for what is missing
            journal.remove()
    return summary


def _identity(reader: StateReader, sheet: str | None) -> dict[str, object]:
    return {
        "input": list(map(sha256, reader.table.files)),
        "sheet": sheet,
        "text columns": list(reader.columns.values()),
        "version": version("yeanay"),
    }


def _check_output(source: Path, output: Path, overwrite: bool) -> None:
    if output.is_dir():
        raise InputError("--out is a folder: give a new file's name")
    format_of(output)
    if output.exists() and source.exists() and output.samefile(source):
        raise InputError("--out is the input: give a new file's name")
    if real_path(source) in real_path(output).parents and source.is_dir():
        raise InputError("--out is in the input's folder, and would become a part of it: give another place")
    if output.exists() and not overwrite:
        raise InputError(f"{output} exists: give another name, or replace it with --overwrite")


def _stamp(table: Table) -> list[tuple[int, int]]:
    return [(file.stat().st_size, file.stat().st_mtime_ns) for file in table.files if file.exists()]


def _inputs(reader: StateReader, skip: int) -> Iterator[RowInput]:
    for row in islice(reader.rows(), skip, None):
        try:
            yield [reader.state_of(row), reader.fields_of(row)]
        except InputError as error:
            yield str(error)


def _batches(rows: Iterable[RowInput], question_characters: int) -> Iterator[list[RowInput]]:
    batch: list[RowInput] = []
    characters = 0
    for row in rows:
        batch.append(row)
        characters += len(str(row)) + question_characters
        if len(batch) == _BATCH_ROWS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _joined(table: Table, journal: Journal, summary: Summary, stamp: list[tuple[int, int]]) -> Joined:
    def check_unchanged() -> None:
        if _stamp(table) != stamp:
            raise InputError(f"{table.path} changed during the run, so the answers may not match its rows: run again")

    check_unchanged()
    for row, result in zip(table.rows(), journal.results(), strict=True):
        summary.count(row, result)
        yield row, [*(result.values or [None] * (len(summary.added) - 1)), result.error]
    check_unchanged()
