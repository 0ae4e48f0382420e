"""Which dialect a caller speaks, and the engine's reply as Jev's clients and Laya's clients read it."""

import json
import re
from typing import Any

from starlette.datastructures import Headers

from yeanay.answers import Answer, Reply
from yeanay.questions import DECIMALS
from yeanay.states import as_text

JEV_NAME = re.compile(r"(?:~?typesafe(?:-ai)?/)?jev", re.IGNORECASE)  # gateways put the maker's name in front
_JEV_MODEL_FIELD = re.compile(rb'"model"\s*:\s*"' + JEV_NAME.pattern.encode(), re.IGNORECASE)
_JEV_FIELDS = {"type", "choice", "score", "noul", "legend", "probabilities", "confidence"}
_ONLY_LAYAS = {"abstention", "low_confidence"}
_WITH_JEV_CONFIDENCE = ("choice", "score")


def speaks_jev(headers: Headers, body: dict[str, Any] | bytes) -> bool:
    """Whether a request names a model of Jev's, or comes from its SDK. Of a body that is not parsed, this is a guess."""
    if "x-typesafe-sdk" in headers:
        return True
    if isinstance(body, bytes):
        return bool(_JEV_MODEL_FIELD.search(body))
    return isinstance(body.get("model"), str) and bool(JEV_NAME.match(body["model"]))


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


def _jev_name(field: str) -> str:
    return field if field in _JEV_FIELDS else f"x_{field}"


def _jev_answer(answer: Answer) -> dict[str, Any]:
    shaped: dict[str, Any] = {_jev_name(field): value for field, value in answer.items() if field not in _ONLY_LAYAS}
    if answer["type"] == "noul":
        del shaped["probabilities"], shaped["confidence"]
    if answer["type"] in _WITH_JEV_CONFIDENCE:
        shaped["confidence"] = jev_confidence(answer)
    if "choice" in answer:
        shaped["choice"] = as_text(answer["choice"])
    if "legend" in answer:
        shaped["legend"] = _legend(answer, keep=(str, dict, list))
    return shaped


def _laya_answer(answer: Answer) -> dict[str, Any]:
    # Acting on an answer is right as often as the answer is.
    shaped: dict[str, Any] = {**answer, "action": {"act_probability": answer["answer_confidence"]}}
    if answer["type"] in _WITH_JEV_CONFIDENCE:
        shaped["x_jev_confidence"] = jev_confidence(answer)
    if "legend" in answer:
        shaped["legend"] = _legend(answer, keep=(str,))
    return shaped


def _legend(answer: Answer, keep: tuple[type, ...]) -> dict[str, Any]:
    """Levels of the types that a dialect's clients cannot parse become their JSON text."""
    levels = answer["legend"].items()
    return {key: level if isinstance(level, keep) else json.dumps(level, ensure_ascii=False) for key, level in levels}
