"""The engine's reply as Jev's clients and Laya's clients read it."""

import json
from typing import Any

from yeanay.answers import DECIMALS, Answer, Reply
from yeanay.questions import label_key

_JEV_FIELDS = {"type", "choice", "score", "noul", "legend", "probabilities"}
_JEV_ADDITIONS = {"answer_confidence", "abstained", "abstention_threshold"}


def jev_confidence(answer: Answer) -> float:
    """Jev's formula for a choice or a score: 0 for an even spread and 1 for certainty."""
    shares = list(answer["probabilities"].values())
    count, top = len(shares), max(shares)
    if count == 1:
        return 1.0
    if answer["type"] == "choice":
        confidence = (top - 1 / count) / (1 - 1 / count)
    else:
        peak = shares.index(top)
        even = sum(abs(level - (count - 1) / 2) for level in range(count)) / count
        confidence = 1 - sum(share * abs(level - peak) for level, share in enumerate(shares)) / even
    return round(max(0.0, confidence), DECIMALS)


def as_jev(reply: Reply) -> dict[str, Any]:
    """Jev's fields and formulas, with our additions under `x_`."""
    return {**reply, "answers": {name: _jev_answer(answer) for name, answer in reply["answers"].items()}}


def as_laya(reply: Reply) -> dict[str, Any]:
    """Our own reply, with the fields that only Laya's server adds."""
    answers = {name: _laya_answer(answer) for name, answer in reply["answers"].items()}
    return {**reply, "answers": answers, "routing": {"model": reply["model"].replace("yeanay-", "")}}


def _jev_answer(answer: Answer) -> dict[str, Any]:
    shaped: dict[str, Any] = {field: value for field, value in answer.items() if field in _JEV_FIELDS}
    if answer["type"] == "noul":
        del shaped["probabilities"]
    else:
        shaped["confidence"] = jev_confidence(answer)
    if "choice" in answer:
        shaped["choice"] = label_key(answer["choice"])
    if "legend" in answer:
        shaped["legend"] = _legend(answer, keep=(str, dict, list))
    return shaped | {f"x_{field}": value for field, value in answer.items() if field in _JEV_ADDITIONS}


def _laya_answer(answer: Answer) -> dict[str, Any]:
    # Acting on an answer is right as often as the answer is.
    shaped: dict[str, Any] = {**answer, "action": {"act_probability": answer["answer_confidence"]}}
    if answer["type"] != "noul":
        shaped["x_jev_confidence"] = jev_confidence(answer)
    if "legend" in answer:
        shaped["legend"] = _legend(answer, keep=(str,))
    return shaped


def _legend(answer: Answer, keep: tuple[type, ...]) -> dict[str, Any]:
    """Levels of the types that a dialect's clients cannot parse become their JSON text."""
    levels = answer["legend"].items()
    return {key: level if isinstance(level, keep) else json.dumps(level, ensure_ascii=False) for key, level in levels}
