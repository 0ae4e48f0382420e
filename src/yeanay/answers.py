"""Probabilities → the reply."""

import math
from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

from yeanay.errors import InputError, quote
from yeanay.probability import Floats, bucket
from yeanay.questions import TYPES, Question, QuestionType, label_key

DECIMALS = 4
MinConfidence = float | Mapping[str, float] | None  # one threshold, or one by bucket ("choice:3-5"), type or "default"
_GATE_KEYS = {"default", *TYPES, *(f"{kind}:{size}" for kind in TYPES for size in ("2", "3-5", "6-10", "11+"))}


class Answer(TypedDict):
    """One question's answer. It has `choice`, `score` or `noul`, as its type says."""

    type: QuestionType
    choice: NotRequired[Any]  # the label, as it was given
    score: NotRequired[float]  # the expected level, from 0
    noul: NotRequired[float]  # the probability of yes
    probabilities: dict[str, float]
    legend: NotRequired[dict[str, Any]]
    confidence: float
    answer_confidence: float  # the probability of the answer given: the number to gate on
    abstained: NotRequired[bool]
    abstention: NotRequired[str]  # this and the next two are Laya's names for the gate
    abstention_threshold: NotRequired[float]
    low_confidence: NotRequired[bool]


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


def check_min_confidence(given: Any) -> None:
    """Refuse a threshold that is not a probability."""
    by_key = given if isinstance(given, Mapping) else {} if given is None else {"default": given}
    for key, value in by_key.items():
        if key not in _GATE_KEYS:
            cause = f"has the key {quote(key)}; use a type, a bucket such as 'choice:3-5', or 'default'"
        elif isinstance(value, bool) or not isinstance(value, (int, float)) or not 0 <= value <= 1:
            cause = f"must be a number from 0 to 1, not {quote(value)}"
        else:
            continue
        raise InputError(f"min_confidence {cause}", ("min_confidence",))


def threshold_for(question: Question, given: MinConfidence) -> float | None:
    """The caller's threshold for one question."""
    if isinstance(given, Mapping):
        return next((given[key] for key in (bucket(question), question.type, "default") if key in given), None)
    return given


def build_answer(question: Question, probabilities: Floats, threshold: float | None) -> Answer:
    """Shape one answer. Sums run in canonical order, and only the listing follows the caller's."""
    shares: list[float] = probabilities.tolist()
    top = max(shares)
    rounded = {key: round(share, DECIMALS) for key, share in zip(question.keys, shares, strict=True)}
    answer: dict[str, Any] = {"type": question.type}
    if question.type == "choice":
        labels = {label_key(label): label for label in question.given_labels or question.keys}
        answer["choice"] = labels[question.keys[shares.index(top)]]
        rounded = {key: rounded[key] for key in labels}
    elif question.type == "score":
        answer["score"] = round(sum(level * share for level, share in enumerate(shares)), DECIMALS)
        answer["legend"] = dict(zip(question.keys, question.descriptions, strict=True))
    else:
        answer["noul"] = rounded["true"]
    answer["probabilities"] = rounded
    answer["confidence"] = round(top if question.type == "noul" else _certainty(shares), DECIMALS)
    answer["answer_confidence"] = round(top, DECIMALS)
    if threshold is not None:
        answer["abstained"] = abstained = answer["answer_confidence"] < threshold
        answer |= {"abstention": "abstained" if abstained else "passed", "abstention_threshold": threshold}
        answer |= {"low_confidence": True} if abstained else {}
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
    if answer["type"] == "choice":
        return label_key(answer["choice"])
    return max(answer["probabilities"], key=answer["probabilities"].__getitem__)


def _certainty(shares: list[float]) -> float:
    if len(shares) == 1:
        return 1.0
    return max(0.0, 1 + sum(share * math.log(share) for share in shares if share) / math.log(len(shares)))
