"""Probabilities → the reply."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NotRequired, TypedDict

from yeanay.errors import InputError, quote
from yeanay.keys import check_keys
from yeanay.probability import SIZES, Floats, bucket
from yeanay.questions import DECIMALS, KINDS, Question, QuestionType
from yeanay.states import as_text

MinConfidence = float | Mapping[str, float] | None  # one threshold, or one by bucket ("choice:3-5"), type or "default"
Source = Literal["model", "fallback"]
_THRESHOLD_KEYS = ("default", *KINDS, *(f"{kind}:{size}" for kind in KINDS for size in SIZES))


class Evidence(TypedDict):
    """A part of the state that a question read."""

    path: str
    text: str


class Answer(TypedDict):
    """One question's answer. It has `choice`, `score`, `noul` or `tags`, as its type says."""

    type: QuestionType
    choice: NotRequired[Any]  # the label, as it was given
    score: NotRequired[float]  # the expected level, from 0
    noul: NotRequired[float]  # the probability of yes
    tags: NotRequired[list[Any]]  # the labels that apply
    probabilities: dict[str, float]
    legend: NotRequired[dict[str, Any]]
    confidence: float
    answer_confidence: float  # the probability of the answer given: the number to gate on
    abstained: NotRequired[bool]
    abstention: NotRequired[str]  # this and the next two are Laya's names for the gate
    abstention_threshold: NotRequired[float]
    low_confidence: NotRequired[bool]
    evidence: NotRequired[list[Evidence]]  # where only a part of the state was read
    source: NotRequired[Source]  # where there is a fallback
    fallback_error: NotRequired[str]  # why the fallback gave no answer


class Usage(TypedDict):
    """Token counts. The state counts once, however many questions read it, and is never cut."""

    input_tokens: int
    output_tokens: int
    state_tokens: int
    state_tokens_dropped: int
    truncated: bool
    truncated_questions: list[str]


class Reply(TypedDict):
    """The answers about one state."""

    model: str
    answers: dict[str, Answer]
    usage: Usage


@dataclass(frozen=True)
class Verdict:
    """An answer before it is given its shape."""

    question: Question
    probabilities: Floats  # by part and option
    threshold: float | None = None  # infinite where a gate lets nothing through
    evidence: Sequence[Evidence] = ()
    target: float | None = None  # the accuracy that its gate stands for
    labelled_by: Literal["person", "fallback"] | None = None  # where the state is itself an example
    source: Source | None = None
    failure: str = ""  # the fallback's

    @property
    def confidence(self) -> float:
        """The probability that every part is right."""
        return round(math.prod(map(max, self.probabilities.tolist())), DECIMALS)

    @property
    def abstained(self) -> bool:
        """Whether a threshold holds the answer back."""
        return self.threshold is not None and self.confidence < self.threshold


@dataclass(frozen=True)
class Draft:
    """A reply before the fallback and the rules have had their say."""

    state: Any
    questions: Sequence[Question]
    verdicts: Mapping[str, Verdict]  # by name, for each question that a model reads
    models: Sequence[str]
    usage: Usage
    min_confidence: MinConfidence = None
    with_rules: Callable[[Mapping[str, Verdict]], Mapping[str, Verdict]] = dict  # adds a verdict for each rule


def build_answer(verdict: Verdict) -> Answer:
    """Shape one answer."""
    question = verdict.question
    answer: dict[str, Any] = {"type": question.answer_type, **question.answer_fields(verdict.probabilities.tolist())}
    answer["answer_confidence"] = verdict.confidence
    if verdict.threshold is not None:
        answer["abstained"] = verdict.abstained
        answer["abstention"] = "abstained" if verdict.abstained else "passed"
        answer["abstention_threshold"] = min(verdict.threshold, 1.0)
        if verdict.abstained:
            answer["low_confidence"] = True
    if verdict.evidence:
        answer["evidence"] = list(verdict.evidence)
    if verdict.source:
        answer["source"] = verdict.source
    if verdict.failure:
        answer["fallback_error"] = verdict.failure
    return answer  # type: ignore[return-value]


def build_usage(input_tokens: int, state_tokens: int) -> Usage:
    """Token counts, with the fields that Laya's clients read."""
    return {
        "input_tokens": input_tokens,
        "output_tokens": 0,
        "state_tokens": state_tokens,
        "state_tokens_dropped": 0,
        "truncated": False,
        "truncated_questions": [],
    }


def best_key(answer: Answer) -> str:
    """The key of the most probable option."""
    if "choice" in answer:  # rounding can tie two options
        return as_text(answer["choice"])
    return max(answer["probabilities"], key=answer["probabilities"].__getitem__)


def check_min_confidence(given: Any) -> None:
    """Refuse a threshold that is not a probability."""
    if given is None:
        return
    thresholds = given if isinstance(given, Mapping) else {"default": given}
    check_keys(thresholds, _THRESHOLD_KEYS, "min_confidence", ("min_confidence",))
    for value in thresholds.values():
        if isinstance(value, bool) or not isinstance(value, (int, float)) or not 0 <= value <= 1:
            raise InputError(f"min_confidence must be a number from 0 to 1, not {quote(value)}", ("min_confidence",))


def threshold_for(question: Question, given: MinConfidence) -> float | None:
    """The caller's threshold for one question."""
    if not isinstance(given, Mapping):
        return given
    for key in (bucket(question), question.type, "default"):
        if key in given:
            return given[key]
    return None
