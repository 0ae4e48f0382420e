"""Parquet: one file, or a folder of parts as Spark and Hive write it."""

from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from yeanay.errors import InputError, needs_extra
from yeanay.tables.rows import Key, Row

_NO_PARTITION_VALUE = "__HIVE_DEFAULT_PARTITION__"
# Other programs' copies of the schema. They would trust these over the file, and not see a column that we add.
_SCHEMA_KEYS = (
    b"org.apache.spark.sql.parquet.row.metadata",
    b"parquet.avro.schema",
    b"avro.schema",
    b"iceberg.schema",
    b"huggingface",
)


class Parquet:
    """Parquet data that is read a little at a time, however large its row groups."""

    def __init__(self, path: Path) -> None:
        with needs_extra("tables"):
            import pyarrow.parquet
        self._arrow = pyarrow
        self._path = path
        self.parts = _parts_of(path) if path.is_dir() else [path]

    @cached_property
    def length(self) -> int:
        """How many rows there are."""
        return sum(self._open(part).metadata.num_rows for part in self.parts)

    @cached_property
    def schema(self) -> Any:
        """The columns of all the parts, then those that the folders' names hold."""
        arrow = self._arrow
        schemas = [self._open(part).schema_arrow for part in self.parts]
        schema = arrow.unify_schemas(schemas, promote_options="permissive") if len(schemas) > 1 else schemas[0]
        for name in dict.fromkeys(name for part in self.parts for name in self._partition(part)):
            if name not in schema.names:
                schema = schema.append(arrow.field(name, arrow.string()))
        metadata = schema.metadata or {}
        return schema.with_metadata({key: value for key, value in metadata.items() if key not in _SCHEMA_KEYS})

    def batches(self, size: int = 1_024) -> Iterator[list[Any]]:
        """Each batch of rows as Arrow columns, in the order and with the types of `schema`."""
        arrow = self._arrow
        for part in self.parts:
            partition = self._partition(part)
            with self._open(part) as file:
                for batch in file.iter_batches(size, use_threads=False):
                    if batch.schema == self.schema:
                        yield batch.columns
                        continue
                    yield [
                        batch[field.name].cast(field.type)
                        if field.name in batch.schema.names
                        else arrow.array([partition.get(field.name)] * len(batch), field.type)
                        for field in self.schema
                    ]

    def rows(self, keys: Collection[Key] | None = None) -> Iterator[Row]:
        """Each row, with all its cells or only those of `keys`."""
        done = 0
        for columns in self.batches():
            values = {key: _values(column) for key, column in enumerate(columns) if keys is None or key in keys}
            for index in range(len(columns[0])):
                yield Row(done + index + 1, {key: cells[index] for key, cells in values.items()})
            done += len(columns[0])

    def _open(self, part: Path) -> Any:
        # Read as nanoseconds, Spark's INT96 times wrap around outside the years 1677 to 2262.
        options = {"buffer_size": 2**20, "pre_buffer": False, "coerce_int96_timestamp_unit": "us"}
        return self._arrow.parquet.ParquetFile(part, **options)

    def _partition(self, part: Path) -> dict[str, str | None]:
        """The values that a part's folders give to all its rows, as in `country=NZ/part-0.parquet`."""
        pairs = [folder.split("=", 1) for folder in part.relative_to(self._path).parts[:-1] if "=" in folder]
        return {unquote(name): None if value == _NO_PARTITION_VALUE else unquote(value) for name, value in pairs}


def _parts_of(folder: Path) -> list[Path]:
    if any((folder / log).is_dir() for log in ("_delta_log", ".hoodie", "metadata")):
        raise InputError("it is a Delta, Hudi or Iceberg table, whose parts may hold deleted rows: export it first")

    def is_hidden(path: Path) -> bool:  # such as _SUCCESS and .crc files
        return any(name.startswith((".", "_")) and "=" not in name for name in path.relative_to(folder).parts)

    parts = [path for path in sorted(folder.rglob("*")) if path.is_file() and not is_hidden(path)]
    if not parts:
        raise InputError("it is a folder with no Parquet files")
    return parts


def _values(column: Any) -> list[Any]:
    """A column as Python's values. One that Python cannot hold, such as the year 10000, comes as Arrow shows it."""
    if str(column.type) == "float":  # widened directly, a float32's 0.1 would become 0.10000000149
        column = column.cast("string").cast("double")
    try:
        if getattr(column.type, "unit", "") == "ns":  # Python's times stop at microseconds
            return column.cast("string").to_pylist()
        return column.to_pylist()
    except (ValueError, OverflowError, LookupError, NotImplementedError):
        return [_value(column.slice(index, 1)) for index in range(len(column))]


def _value(cell: Any) -> Any:
    try:
        return cell.to_pylist()[0]
    except (ValueError, OverflowError, LookupError, NotImplementedError):
        whole = dict.fromkeys(("window", "container_window", "element_size_limit"), 2**30)
        return cell.to_string(skip_new_lines=True, **whole).removeprefix("[").removesuffix("]")
