"""Cases that would stop or spoil a run are refused before it starts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from yeanay.cases import Case
from yeanay.errors import InputError, quote


@contextmanager
def naming(case: Case) -> Iterator[None]:
    """Make a refusal inside the block say which case it is about."""
    try:
        yield
    except InputError as error:
        task = f" of {case.task}" if case.task else ""
        raise InputError(f"case {quote(case.id)}{task}: {error}") from error


def check_cases(check: Callable[[Case], object], cases: Sequence[Case]) -> None:
    """Run a model's check on every case."""
    for case in cases:
        with naming(case):
            check(case)


def check_labels(cases: Sequence[Case]) -> None:
    """Refuse cases that could teach a model only to give one answer."""
    labels = {
        question.option_names[label]
        for case in cases
        for question, label in zip(case.questions, case.labels, strict=True)
    }
    if len(labels) == 1:
        raise InputError(f"every training case has the label {quote(*labels)}: add cases with another")
