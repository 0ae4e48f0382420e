"""JSON Lines: an object, or a string, on each line."""

import json
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from yeanay import limits
from yeanay.errors import InputError, quote
from yeanay.states import check_content
from yeanay.tables.rows import Row

UNREAD_LINE = "yeanay_line"  # the column that keeps a line which is not JSON


def json_rows(path: Path, encoding: str) -> Iterator[Row]:
    """A row for each line that is not empty."""
    decoder = json.JSONDecoder(parse_float=Decimal)  # keeps every digit
    with path.open(encoding=encoding) as lines:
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
