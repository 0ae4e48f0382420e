"""A model is trained on what it will read: of each state, the part that a question is about."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from yeanay.cases import Case
from yeanay.focus.selection import select
from yeanay.train.checks import naming


def focused(cases: Sequence[Case]) -> list[Case]:
    """A case for each part of a state that some of its questions read. A long state is not cut into passages."""
    parts: list[Case] = []
    for case in cases:
        with naming(case):
            parts += _parts(case)
    return parts


def _parts(case: Case) -> Iterator[Case]:
    labels = dict(zip(case.questions, case.labels, strict=True))
    targets = dict(zip(case.questions, case.targets, strict=True))
    for selection, questions in select(case.state, case.questions):
        record = case.record
        if "teacher_state" in record and questions[0].about:
            [(shown, _)] = select(record["teacher_state"], questions[:1])
            record = record | {"teacher_state": shown.state}
        yield replace(
            case,
            state=selection.state,
            questions=tuple(questions),
            labels=tuple(labels[question] for question in questions),
            targets=tuple(targets[question] for question in questions),
            record=record,
        )
