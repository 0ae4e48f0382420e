"""The rows of a file that may be shown, in one random order."""

import random
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from yeanay.errors import InputError
from yeanay.states import state_key
from yeanay.tables.states import StateReader

POOL_ROWS = 1_000
_MOST_ROWS = 10_000  # far more than anyone labels, and few enough to hold whatever the size of the file


class DrawnRow(NamedTuple):
    """A row of the file."""

    number: int
    state: Any


class Draw:
    """Rows in random order, split in two before anything is known of them, so that each part is as hard as the file.

    The sample is taken from the start of `order`. Rows to learn from are picked from `pool`. Both hold each row's
    `state_key`, so a text that is repeated in the file repeats there.
    """

    def __init__(self, rows: Sequence[DrawnRow], pool_rows: int = POOL_ROWS) -> None:
        keys = [state_key(row.state) for row in rows]
        split = len(keys) - min(pool_rows, len(keys) // 3)
        self.order, self.pool = keys[:split], keys[split:]
        self.rows = dict(zip(reversed(keys), reversed(rows), strict=True))  # by key, the first of each text
        in_order = set(self.order)
        self.pickable = dict.fromkeys(key for key in self.pool if key not in in_order)

    @classmethod
    def of_file(cls, reader: StateReader, pool_rows: int) -> "Draw":
        """Draw from all of a table's rows that have a state. The same file always gives the same order."""
        table = reader.table
        indices = random.Random(0).sample(range(table.length), min(table.length, _MOST_ROWS))
        drawn: dict[int, DrawnRow | None] = dict.fromkeys(indices)
        for index, row in enumerate(table.rows(reader.columns)):
            if index in drawn:
                with suppress(InputError):
                    drawn[index] = DrawnRow(row.number, reader.state_of(row))
        if not any(drawn.values()):
            raise InputError(f"{table.path} has no rows to label")
        return cls([row for row in drawn.values() if row], pool_rows)
