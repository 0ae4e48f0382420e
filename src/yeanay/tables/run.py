"""Answer every row of a file: survey it, journal the answers, then join the two into the output."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from yeanay.errors import InputError
from yeanay.files import remove_drafts, sha256
from yeanay.tables.answering import Answerer, Batch, Settings
from yeanay.tables.cluster import answer_on_ray
from yeanay.tables.journal import Journal
from yeanay.tables.read import format_of, open_table
from yeanay.tables.rows import Key, Table, fold
from yeanay.tables.states import ERROR_COLUMN, RENAMED, state_columns, state_of
from yeanay.tables.write import Added, Joined, check_fit, write_table

_BATCH_ROWS = 256
_BATCH_CHARACTERS = 2**17  # so that long rows and large questions, too, are saved and shown every few seconds


@dataclass
class Summary:
    """What a run did."""

    rows: int
    read: list[str]  # the columns that made the state
    added: list[str]
    left_out: list[str]  # titles and other sheets
    resumed: int = 0  # rows that an earlier run had answered
    failed: int = 0
    first_failure: str = ""


def run_file(
    source: Path,
    output: Path,
    settings: Settings,
    *,
    text: Sequence[str] = (),
    sheet: str | None = None,
    ray: str | None = None,
    overwrite: bool = False,
    show: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    """Write `source` with the answers to `output`, carrying on from an interrupted run. `ray` is an address."""
    format_of(output)
    if output.is_dir() or (output.exists() and source.exists() and output.samefile(source)):
        raise InputError(f"--out is {'a folder' if output.is_dir() else 'the input'}: give a new file's name")
    if output.exists() and not overwrite:
        raise InputError(f"{output} exists: give another name, or replace it with --overwrite")
    journal, stamp = Journal(output), _stamp(source)
    table = open_table(source, text, sheet=sheet)
    answerer = Answerer(settings)
    columns, added = state_columns(table, answerer.questions, text), _new_columns(table, answerer)
    check_fit(output, table, added)
    identity: dict[str, object] = {"input": sha256(source), "sheet": sheet, "text columns": list(columns.values())}
    identity |= answerer.identity() | {"version": version("yeanay")}
    with journal.locked():
        done = journal.resume(identity, overwrite)
        summary = Summary(table.length, list(columns.values()), list(added), table.left_out, done)
        show(done, table.length)
        batches = _batches(table, columns, done, len(str(settings.questions)))
        for results in answer_on_ray(ray, answerer, batches) if ray else map(answerer.answer, batches):
            journal.add(results)
            show(done := done + len(results), table.length)
        remove_drafts(output)
        write_table(output, table, added, _joined(table, journal, summary, stamp))
        journal.path.unlink()
    return summary


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None


def _new_columns(table: Table, answerer: Answerer) -> Added:
    """No new column takes the name of another: the input's `team` stays, and ours becomes `team_predicted`."""
    taken = set(map(fold, table.columns.values()))
    added: Added = {}
    groups = [(question.name, answerer.endings(question)) for question in answerer.questions]
    groups.append((ERROR_COLUMN, {"": str}))
    for stem, endings in groups:
        while any(fold(stem + ending) in taken for ending in endings):
            stem += RENAMED
        added |= {stem + ending: kind for ending, kind in endings.items()}
        taken |= {fold(stem + ending) for ending in endings}
    return added


def _batches(table: Table, columns: dict[Key, str], skip: int, question_characters: int) -> Iterator[Batch]:
    batch: Batch = []
    characters = 0
    for row in islice(table.rows(), skip, None):
        try:
            batch.append((state := state_of(row, columns), ""))
            characters += len(str(state)) + question_characters
        except InputError as error:
            batch.append((None, str(error)))
        if len(batch) == _BATCH_ROWS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _joined(table: Table, journal: Journal, summary: Summary, stamp: tuple[int, int] | None) -> Joined:
    def check_unchanged() -> None:
        if _stamp(table.path) != stamp:
            raise InputError(f"{table.path} changed during the run, so the answers may not match its rows: run again")

    check_unchanged()
    for row, result in zip(table.rows(), journal.results(), strict=True):
        if isinstance(result, str):
            summary.failed += 1
            summary.first_failure = summary.first_failure or f"row {row.number}: {result}"
            yield row, [*[None] * (len(summary.added) - 1), result]
        else:
            yield row, [*result, None]
    check_unchanged()
