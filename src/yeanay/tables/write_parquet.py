"""Write Parquet. A Parquet input's own columns pass through untouched."""

import datetime
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from yeanay.tables.parquet import Parquet
from yeanay.tables.read import format_of
from yeanay.tables.rows import Added, Joined, Key, Table, as_unicode, kind_of, unique_names

_GROUP_ROWS = 8_192


def write_parquet(path: Path, table: Table, added: Added, rows: Joined) -> None:
    """Write one file, a row group at a time."""
    import pyarrow as arrow
    from pyarrow.parquet import ParquetWriter

    types = {bool: arrow.bool_(), int: arrow.int64(), float: arrow.float64(), datetime.datetime: arrow.timestamp("us")}
    types[str] = arrow.string()

    def column(values: list[Any], kind: Any) -> Any:
        convert = {str: as_unicode, float: float}.get(kind, lambda value: value)
        return arrow.array([None if value is None else convert(value) for value in values], types[kind])

    def passed_through(source: Parquet) -> Iterator[tuple[list[Any], list[Any]]]:
        for columns in source.batches(_GROUP_ROWS):
            yield columns, list(islice(rows, len(columns[0])))
        next(rows, None)  # lets their source make its last checks

    def converted(kinds: dict[Key, type]) -> Iterator[tuple[list[Any], list[Any]]]:
        while group := list(islice(rows, _GROUP_ROWS)):
            yield [column([row.cells.get(key) for row, _ in group], kind) for key, kind in kinds.items()], group

    if format_of(table.path) == "parquet":
        source = Parquet(table.path)
        schema, groups = source.schema, passed_through(source)
    else:
        kinds = _column_types(table)
        fields = [(as_unicode(name), types[kinds[key]]) for key, name in unique_names(table.columns).items()]
        schema, groups = arrow.schema(fields), converted(kinds)
    for name, kind in added.items():
        schema = schema.append(arrow.field(name, types[kind]))
    with ParquetWriter(path, schema) as writer:
        for own, group in groups:
            new = [column([values[index] for _, values in group], kind) for index, kind in enumerate(added.values())]
            writer.write_batch(arrow.record_batch([*own, *new], schema=schema))


def _column_types(table: Table) -> dict[Key, type]:
    """For each column, the one type that holds all its values exactly. Text holds anything."""
    found: dict[Key, set[type]] = defaultdict(set)
    for row in table.rows():
        for key, value in row.cells.items():
            if value is not None:
                found[key].add(kind_of(value))

    def common(kinds: set[type]) -> type:
        if kinds in ({bool}, {int}, {datetime.datetime}):
            return kinds.pop()
        return float if kinds and kinds <= {int, float} else str

    return {key: common(found[key]) for key in table.columns}
