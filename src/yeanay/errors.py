"""The errors that Yeanay raises on purpose. Anything else is a bug."""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager

Location = tuple[str | int, ...]


class YeanayError(Exception):
    """A failure whose message tells the user what to do."""


class InputError(YeanayError, ValueError):
    """Bad input. `location` is the path to the faulty field, such as `("questions", "team", "criteria")`."""

    state: object  # set only where one state of a batch is at fault

    def __init__(self, message: str, location: Location = ()) -> None:
        super().__init__(message)
        self.location = location


class LimitError(InputError):
    """Input past a stated limit."""


class TooLongError(LimitError):
    """Text past a limit on length, which a shorter text would pass."""


class ModelError(YeanayError, RuntimeError):
    """A model cannot be fetched, compiled or loaded."""


def quote(value: object) -> str:
    """Show a user's value in a message: short, and with unprintable characters escaped."""
    short = reprlib.Repr()
    short.maxstring = short.maxother = 80
    return short.repr(value)


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import inside the block into one line that names the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise YeanayError(
            f'this needs the {extra} extra ({error.name} is missing): run pip install ".[{extra}]" in the Yeanay folder'
        ) from error
