"""Cases answered by an engine, and which of them it has seen before."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from yeanay.backends.base import Job, Specialist
from yeanay.cases import Case
from yeanay.errors import InputError
from yeanay.evaluate.outcomes import Outcome, outcomes_of
from yeanay.focus.selection import select
from yeanay.questions import Question
from yeanay.states import plain_text

if TYPE_CHECKING:
    from yeanay.engine import Engine
    from yeanay.pipeline import Folder
    from yeanay.profile.lesson import Lesson

Advance = Callable[[int], None]  # told how many more cases are done
_BATCH_CASES = 128


def job_of(case: Case) -> Job:
    """The labelled questions or, where one is a rule, all of them: a rule may read any answer."""
    has_rule = any(not question.parts for question in case.truths)
    return Job(case.state, case.asked if has_rule else tuple(case.truths), case.fields)


def score_cases(
    engine: Engine, cases: Sequence[Case], specialist: Folder | Specialist | None = None, advance: Advance | None = None
) -> list[Outcome]:
    """Answer the cases: one outcome a labelled question, in order. A case that is refused does not stop the others."""
    chosen = engine.specialist(specialist)
    history = _History(engine, chosen)
    outcomes: list[Outcome] = []
    for start in range(0, len(cases), _BATCH_CASES):
        batch = cases[start : start + _BATCH_CASES]
        replies = engine.answer_each(list(map(job_of, batch)), specialist=chosen)
        for case, reply in zip(batch, replies, strict=True):
            outcomes += map(history.marked, outcomes_of(case, str(reply) if isinstance(reply, InputError) else reply))
        if advance:
            advance(len(batch))
    return outcomes


class _History:
    """The states that a profile and a specialist were fitted to."""

    def __init__(self, engine: Engine, specialist: Specialist | None) -> None:
        self._profile, self._specialist = engine.profile, specialist
        self._copies: dict[Lesson, tuple[set[str], set[str]]] = {}

    def marked(self, outcome: Outcome) -> Outcome:
        """The outcome, with `seen` and `set_the_gate` filled in."""
        seen = set_the_gate = False
        for question in [outcome.question] if outcome.question.parts else outcome.case.asked:  # a rule may read any
            state = _part_read(question, outcome.case.state)
            examples, calibration = self._states_of(question)
            if examples or calibration:
                seen |= _folded(state) in examples
                set_the_gate |= _folded(state) in calibration
            if self._specialist and question.parts:
                seen |= any(map(self._specialist.was_trained_on, [outcome.case.state, state]))
        return replace(outcome, seen=seen, set_the_gate=set_the_gate) if seen or set_the_gate else outcome

    def _states_of(self, question: Question) -> tuple[set[str], set[str]]:
        lesson = self._profile.lesson_for(question)
        if lesson is None:
            return set(), set()
        if lesson not in self._copies:
            examples, calibration = (
                {_folded(_part_read(question, row.state)) for row in rows.values()}
                for rows in (lesson.examples, lesson.calibration)
            )
            self._copies[lesson] = examples, calibration
        return self._copies[lesson]


def _part_read(question: Question, state: Any) -> Any:
    """A state is not new to a question for differing in what the question is not `about`."""
    if question.about:
        with suppress(InputError):  # a state that lacks the part has failed, and is reported so
            return select(state, [question])[0][0].state
    return state


def _folded(state: Any) -> str:
    """A taught text is no fresh evidence in other spacing, and hardly more so in other letter case."""
    return plain_text(state).casefold()
