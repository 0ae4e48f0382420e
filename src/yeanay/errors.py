"""The errors that Yeanay raises on purpose. Anything else is a bug."""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

Location = tuple[str | int, ...]


class YeanayError(Exception):
    """A failure whose message tells the user what to do."""


class InputError(YeanayError, ValueError):
    """Bad input. `location` is the path to the faulty field, such as `("questions", "team", "criteria")`."""

    def __init__(self, message: str, location: Location = ()) -> None:
        super().__init__(message)
        self.location = location


class LimitError(InputError):
    """Input past a stated limit."""


class TooLongError(LimitError):
    """Text past a limit on length, which a shorter text would pass."""


class RewordedError(InputError):
    """A question has the name of one that the profile holds, and other content."""


class AbstainedError(YeanayError):
    """`extract` is unsure of some `fields`. `guess` is the filled-in schema all the same."""

    def __init__(self, fields: list[str], guess: Any) -> None:
        super().__init__(fields, guess)
        self.fields, self.guess = fields, guess

    def __str__(self) -> str:
        return f"the model abstains on {quote(self.fields)}; this error's `guess` holds its best answer"


class ModelError(YeanayError, RuntimeError):
    """A model cannot be fetched, compiled or loaded."""


def quote(value: object) -> str:
    """Show a user's value in a message: short, and with unprintable characters escaped."""
    short = reprlib.Repr()
    short.maxstring = short.maxother = 80
    return short.repr(value)


@contextmanager
def located_at(place: str, location: Location) -> Iterator[None]:
    """Make a refusal inside the block say which item of a list it is about, unless a question is at fault."""
    try:
        yield
    except InputError as error:
        if error.location[:1] in (("questions",), ("model",), ("specialist",), ("min_confidence",)):
            raise
        raise type(error)(f"{place}: {error}", location) from None


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import inside the block into one line that names the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise YeanayError(
            f'this needs the {extra} extra ({error.name} is missing): run pip install ".[{extra}]" in the Yeanay folder'
        ) from error
