"""The limit on a rule's cost. It counts steps and not seconds, so that a busy machine refuses nothing more."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from yeanay import limits
from yeanay.errors import LimitError

CHARACTERS_A_STEP = 256
_steps_left: ContextVar[int] = ContextVar("steps_left")


@contextmanager
def budget() -> Iterator[None]:
    """Allow the work inside the block its number of steps."""
    token = _steps_left.set(limits.RULE_STEPS)
    try:
        yield
    finally:
        _steps_left.reset(token)


def spend(steps: int = 1) -> None:
    """Count work before it is done, and refuse it if too little is left."""
    left = _steps_left.get() - steps
    if left < 0:
        raise LimitError(
            f"the rules take more than the limit of {limits.RULE_STEPS:,} steps: "
            "loop over fewer items, or join fewer answers in one rule"
        )
    _steps_left.set(left)
