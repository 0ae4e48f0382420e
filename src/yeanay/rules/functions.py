"""The functions that the library is given. Its own cannot compare 200 with 199.99, and put "1000" before "200"."""

import operator
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any

import re2
from celpy.celtypes import BoolType, DoubleType, IntType, ListType, StringType
from celpy.evaluation import base_functions

from yeanay.errors import quote
from yeanay.rules.budget import spend
from yeanay.rules.values import (
    BOOLEAN,
    DATE,
    DURATION,
    LIST,
    NUMBER,
    OBJECT,
    TEXT,
    Field,
    Label,
    Level,
    Tags,
    WrongValueError,
    as_cel,
    kind_of,
    meaning,
    read_as,
    show,
    spelt,
)

Function = Callable[..., Any]
_QUANTITY = (NUMBER, DATE, DURATION)
_MATCHING_A_STEP = 2_048  # characters × the size of the compiled pattern, which bounds RE2's work


def equal(left: Any, right: Any) -> bool:
    """Whether two values are the same. Values of different kinds are refused, and not just called different."""
    spend()
    if left is None or right is None:
        return left is right
    if isinstance(left, Level) or isinstance(right, Level):
        return _order(operator.eq, left, right)
    if isinstance(left, str) and isinstance(right, str):
        return bool(left == right) or _same_quantity(left, right)
    first, second = meaning(left), meaning(right)
    if kind_of(first) != kind_of(second):
        if {type(left), type(right)} & {StringType, Label} and not {kind_of(left), kind_of(right)} & {LIST, OBJECT}:
            return False  # as in state.amount == "n/a"
        raise WrongValueError(f"{show(left)} cannot be compared with {show(right)}")
    if isinstance(first, list):
        if isinstance(first, Tags) or isinstance(second, Tags):
            return len(first) == len(second) and all(
                _is_in(a, second) and _is_in(b, first) for a, b in zip(first, second, strict=True)
            )
        return len(first) == len(second) and all(map(equal, first, second))
    if isinstance(first, dict):
        return first.keys() == second.keys() and all(equal(first[key], second[key]) for key in first)
    return bool(first == second)


def _same_quantity(left: str, right: str) -> bool:
    """Two fields that hold 1.10 and 1.1 are the same amount, but not the same version."""
    if isinstance(left, Field) and isinstance(right, Field):
        first, second = spelt(left), spelt(right)
        if kind_of(first) == kind_of(second) != BOOLEAN and first == second:
            raise WrongValueError("they are equal in value but not as text: say which with double() or string()")
    return False


def _is_in(item: Any, container: Any) -> bool:
    return any(equal(item, member) for member in read_as((LIST, OBJECT), container))


def _order(compare: Function, left: Any, right: Any) -> bool:
    for level, other in ((left, right), (right, left)):
        if isinstance(level, Level) and isinstance(other, str):
            if level.number is not None and kind_of(spelt(other)) == NUMBER:
                break
            if other not in level.scale:
                raise WrongValueError(f"the levels are {quote(list(level.scale))}")
            return compare(level.scale.index(left), level.scale.index(right))
    # Other text has no order here, since "$1000" would come before "$200".
    kind = next((kind for side in (right, left) if (kind := kind_of(meaning(side))) in _QUANTITY), NUMBER)
    return compare(read_as((kind,), left), read_as((kind,), right))


def _compute(operation: Function, left: Any, right: Any) -> Any:
    first, second = read_as(_QUANTITY, left), read_as(_QUANTITY, right)
    if kind_of(first) == kind_of(second) == NUMBER:
        result = operation(first, second)
        return as_cel(int(result) if result == int(result) and result.adjusted() < 28 else result)
    return operation(first, second)


def _add(left: Any, right: Any) -> Any:
    if isinstance(left, list) and isinstance(right, list):
        return ListType([*left, *right])
    # Two cells that hold 10 and 5 make 15, not 105.
    spells_none = all(isinstance(side, str) and kind_of(spelt(side)) not in _QUANTITY for side in (left, right))
    if spells_none or (StringType in (type(left), type(right)) and kind_of(left) == kind_of(right)):
        return StringType(left + right)
    return _compute(operator.add, left, right)


@lru_cache(maxsize=64)
def compile_pattern(pattern: str) -> Any:
    """An RE2 pattern, which takes linear time on any text."""
    options = re2.Options()
    options.log_errors, options.max_mem = False, 2**20
    try:
        return re2.compile(str(pattern), options)
    except re2.error as error:
        raise WrongValueError(f"the pattern is not valid RE2: {error.args[0].decode(errors='replace')}") from None


def _matches(text: str, pattern: str) -> bool:
    spend(len(text) * compile_pattern(pattern).programsize // _MATCHING_A_STEP)
    return compile_pattern(pattern).search(str(text)) is not None


def _sum(items: list[Any]) -> Any:
    spend(len(items))
    return as_cel(sum((read_as((NUMBER,), item) for item in items), Decimal()))


def _on(kinds: tuple[str, ...], function: Function) -> Function:
    """A function whose first value must be of one of these kinds."""
    return lambda first, *rest: function(read_as(kinds, first), *rest)


_ORDERS = {"_<_": operator.lt, "_<=_": operator.le, "_>_": operator.gt, "_>=_": operator.ge}
_ARITHMETIC = {"_-_": operator.sub, "_*_": operator.mul, "_/_": operator.truediv, "_%_": operator.mod}
FUNCTIONS: dict[str, Function] = {
    "_==_": equal,
    "_!=_": lambda left, right: not equal(left, right),
    "_in_": _is_in,
    **{name: partial(_order, compare) for name, compare in _ORDERS.items()},
    "_+_": _add,
    **{name: partial(_compute, operation) for name, operation in _ARITHMETIC.items()},
    "-_": partial(_compute, operator.sub, IntType(0)),
    "!_": _on((BOOLEAN,), operator.not_),
    "_[_]": _on((LIST, OBJECT), operator.getitem),
    "size": _on((TEXT, LIST, OBJECT), lambda value: IntType(len(value))),
    **{name: _on((TEXT,), base_functions[name]) for name in ("contains", "startsWith", "endsWith")},
    **{name: _on((DATE, DURATION), function) for name, function in base_functions.items() if name.startswith("get")},
    "matches": _on((TEXT,), _matches),
    "int": _on((NUMBER,), lambda number: IntType(int(number))),
    "double": _on((NUMBER,), DoubleType),
    "bool": _on((BOOLEAN,), BoolType),
    "string": _on(
        (TEXT, *_QUANTITY, BOOLEAN),
        lambda value: StringType(str(value).lower() if kind_of(value) == BOOLEAN else str(value)),
    ),
    "timestamp": partial(read_as, (DATE,)),
    "duration": partial(read_as, (DURATION,)),
    "sum": _on((LIST,), _sum),
    "lowerAscii": _on((TEXT,), lambda text: Field(text.encode().lower())),
    "split": _on((TEXT,), lambda text, separator: as_cel(text.split(separator))),
}
