"""Answers set beside their labels."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from yeanay.cases import Case
from yeanay.probability import Floats
from yeanay.questions import DECIMALS, Question
from yeanay.questions.base import one_hot

_LEAST_PROBABILITY = 5e-5  # replies have four decimals, so a zero is anything below this
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, slots=True)
class Outcome:
    """One labelled question of one case, with its answer or the cause of its failure."""

    case: Case
    question: Question
    label: tuple[str, ...]  # the key of the right option, or those of the right tags
    given: tuple[str, ...] = ()  # likewise, of the answer
    failure: str = ""
    confidence: float = 0.0  # the reply's own `answer_confidence`
    abstained: bool | None = None  # where there is a gate
    brier: float = 0.0
    log_loss: float = 0.0
    level_error: float | None = None  # for a score
    seen: bool = False  # the model learned from this state, so its answer measures nothing
    set_the_gate: bool = False  # the gate was fitted to this state, so it measures all but the gate

    @property
    def right(self) -> bool:
        """Whether the answer is the label."""
        return self.given == self.label and not self.failure

    @property
    def takes_many(self) -> bool:
        """Whether an answer may have any number of labels, as one with tags does."""
        return any(part is not self.question for part in self.question.parts)

    def names(self, keys: Iterable[str]) -> list[str]:
        """Some of the question's options, as people know them."""
        return [self.question.option_names[self.question.keys.index(key)] for key in keys]


def outcomes_of(case: Case, reply: Mapping[str, Any] | str) -> list[Outcome]:
    """One outcome for each labelled question, from the case's reply or the message of its refusal."""
    if isinstance(reply, str):
        return [failed(case, question, reply) for question in case.truths]
    return [_read(case, question, reply["answers"][question.name]) for question in case.truths]


def failed(case: Case, question: Question, cause: str) -> Outcome:
    """The outcome of a question that got no answer."""
    truths = np.array(case.truths[question])
    return Outcome(case, question, _keys(question, truths), failure=cause)


def judged(case: Case, question: Question, shares: Floats, confidence: float, abstained: bool | None) -> Outcome:
    """The outcome of an answer whose probabilities, by part and option, are `shares`."""
    truths = np.array(case.truths[question])
    labels = truths.argmax(1)
    of_label = shares[np.arange(len(labels)), labels]
    expected_level = shares[0] @ np.arange(shares.shape[1])
    return Outcome(
        case,
        question,
        label=_keys(question, truths),
        given=_keys(question, shares),
        confidence=round(confidence, DECIMALS),
        abstained=abstained,
        brier=float(np.mean(np.square(shares).sum(1) - 2 * of_label + 1)),
        log_loss=float(-np.log(of_label.clip(_LEAST_PROBABILITY)).mean()),
        level_error=float(abs(expected_level - labels[0])) if question.ordered else None,
    )


def _read(case: Case, question: Question, answer: Mapping[str, Any]) -> Outcome:
    shares = question.shares_in(answer)
    if "choice" in answer:  # rounding can tie two options, and then the reply's own choice decides
        shares[0, question.index_of(answer["choice"])] += 1e-12
    return judged(case, question, shares, answer["answer_confidence"], answer.get("abstained"))


def _keys(question: Question, shares: Floats) -> tuple[str, ...]:
    """The likeliest option, or the tags that are likelier than not."""
    sure = tuple(one_hot(shares.shape[1], index) for index in shares.argmax(1).tolist())
    return tuple(question.by_key(sure))


def answered(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Those that did not fail."""
    return [outcome for outcome in outcomes if not outcome.failure]


def grouped(outcomes: Sequence[Outcome], key: Callable[[Outcome], Key]) -> dict[Key, list[Outcome]]:
    """Outcomes by key, in order of first appearance."""
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[key(outcome)].append(outcome)
    return dict(groups)
