"""Answers set beside their labels."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from yeanay.backends.base import Job, Specialist
from yeanay.cases import Case
from yeanay.errors import InputError
from yeanay.probability import Floats
from yeanay.questions import Question

if TYPE_CHECKING:
    from yeanay.engine import Engine, Folder

Advance = Callable[[int], None]  # told how many more cases are done
_BATCH_CASES = 128


@dataclass(frozen=True)
class Outcome:
    """One question of one case. A failed answer is wrong, has no confidence, and spreads its probability evenly."""

    case: Case
    question: Question
    label: int
    given: int | None  # the most probable option
    probabilities: Floats
    abstained: bool | None = None
    failure: str = ""

    @property
    def right(self) -> bool:
        """Whether the most probable option is the label."""
        return self.given == self.label

    @property
    def confidence(self) -> float:
        """The probability of the answer given."""
        return 0.0 if self.given is None else float(self.probabilities[self.given])


def score_cases(
    engine: Engine, cases: Sequence[Case], specialist: Folder | Specialist | None = None, advance: Advance | None = None
) -> list[Outcome]:
    """Answer the cases with an engine: one outcome a labelled question, in order."""
    outcomes = []
    engine.answer([], specialist=specialist)  # a bad specialist is refused here, and is no case's failure
    for start in range(0, len(cases), _BATCH_CASES):
        batch = cases[start : start + _BATCH_CASES]
        replies = engine.answer_each([Job(case.state, case.questions) for case in batch], specialist=specialist)
        for case, reply in zip(batch, replies, strict=True):
            outcomes += outcomes_of(case, str(reply) if isinstance(reply, InputError) else reply)
        if advance:
            advance(len(batch))
    return outcomes


def outcomes_of(case: Case, reply: Mapping[str, Any] | str) -> list[Outcome]:
    """Read a reply in any dialect of the protocol, or the message of a refusal."""
    outcomes = []
    for question, label in zip(case.questions, case.labels, strict=True):
        try:
            if isinstance(reply, str):
                raise ValueError(reply)
            outcomes.append(Outcome(case, question, label, *_read(question, reply["answers"][question.name])))
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            cause = reply if isinstance(reply, str) else f"the reply has no usable answer ({error!r})"
            even = np.full(len(question.keys), 1 / len(question.keys))
            outcomes.append(Outcome(case, question, label, None, even, failure=cause))
    return outcomes


def _read(question: Question, answer: Mapping[str, Any]) -> tuple[int, Floats, bool | None]:
    if question.type == "noul":
        shares = np.array([1 - answer["noul"], answer["noul"]], float)
    else:
        shares = np.array([answer["probabilities"].get(key, 0) for key in question.keys], float)
    if not (np.isfinite(shares).all() and shares.min() >= 0 and shares.sum() > 0):
        raise ValueError("these are not probabilities")
    # Rounding can tie two options, and then the reply's own choice decides.
    given = question.index_of(answer["choice"]) if question.type == "choice" else int(shares.argmax())
    return given, shares / shares.sum(), answer.get("abstained", answer.get("x_abstained"))
