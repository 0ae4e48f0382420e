"""A parsed body → a validated call on the engine. A request's `model` is only ever looked up, never opened."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from yeanay import limits
from yeanay.answers import MinConfidence, check_min_confidence
from yeanay.backends.base import Job, Specialist, check_states, naming_the_state
from yeanay.engine import Engine
from yeanay.errors import InputError, LimitError, quote
from yeanay.models import DESCRIPTIONS
from yeanay.questions import Question, parse_questions
from yeanay.serve.refusals import MalformedError, UnknownModelError

BATCH_STATES = 1_024
# These two bound the reply, which a small body could otherwise make huge.
_BATCH_PROBABILITIES = 2**19
_BATCH_CHARACTERS = 2**25
_CACHED_CHARACTERS = 2**14
_MULTILINGUAL = {"multilingual", "ml", "multi", "laya-multilingual", "convaiinnovations/laya-multilingual"}
GENERAL_NAMES = _MULTILINGUAL | {
    "", "auto", "yeanay", "default", "english", "en", "laya", "laya-rl-agent", "convaiinnovations/laya",
    "typed", "decisions", "typed-decisions", "typed_decisions", "laya-typed-decisions",
    "convaiinnovations/laya-typed-decisions",
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Call:
    """One request's work. It holds its specialist itself, so a swap cannot reach it."""

    jobs: Sequence[Job]
    cost: int  # about how many characters the model must read
    min_confidence: MinConfidence = None
    model: str | None = None
    specialist: Specialist | None = None

    @cached_property
    def settings(self) -> tuple[object, ...]:
        """Equal for calls that can share a batch."""
        return repr(self.min_confidence), self.model, self.specialist


def require(body: dict[str, Any], *fields: str) -> None:
    """Refuse a body that lacks a field."""
    for field in fields:
        if body.get(field) is None:
            raise MalformedError(f"{field} is missing", (field,))


def check_gate_spelling(fields: Iterable[str]) -> None:
    """Unknown fields are ignored, as clients add their own. But a misspelt gate would let every answer through."""
    for field in fields:
        if field != "min_confidence" and re.fullmatch(r"min.?conf\w*", field, re.IGNORECASE):
            raise InputError(f"unknown field {quote(field)}; the threshold goes in 'min_confidence'", (field,))


def parse_call(body: dict[str, Any], size: int, batch: bool, jev: bool, names: Names) -> Call:
    """Validate the body of `/v1/systemone`, or of its batch form."""
    require(body, "states" if batch else "state", "questions")
    if body.get("assets"):
        raise InputError("assets holds images, and this server reads only text", ("assets",))
    if body.get("specialist"):  # Python's name for it, which would be ignored like any unknown field
        raise InputError("over HTTP, give a specialist's name as the model", ("specialist",))
    questions, characters = _questions(body["questions"])
    if jev and not questions:
        raise InputError("questions needs at least one question", ("questions",))
    check_gate_spelling(body)
    check_min_confidence(min_confidence := body.get("min_confidence"))
    states = body["states"] if batch else [body["state"]]
    check_batch(states, questions)
    jobs = [Job(state, questions) for state in states]
    cost = size + characters * (len(states) - 1)
    call = Call(jobs, cost, min_confidence, *names.select(body.get("model"), body.get("lang")))
    with naming_the_state(jobs if batch else ()):
        check_states(jobs)
    return call


def check_batch(states: Any, questions: Sequence[Question]) -> None:
    """Refuse a batch that is no list, or too large for one reply."""
    if not isinstance(states, list) or not states:
        raise MalformedError(f"states must be a list of one or more states, not {quote(states)}", ("states",))
    limits.check_count("states", len(states), BATCH_STATES, ("states",))
    options = len(states) * sum(len(question.keys) for question in questions)
    limits.check_count("states × options", options, _BATCH_PROBABILITIES, ("states",))
    if len(states) > 1:
        echoed = json.dumps(
            [[q.name, q.keys, q.descriptions if q.type == "score" else ()] for q in questions], ensure_ascii=False
        )
        what = "states × characters in names, labels and levels"
        limits.check_count(what, len(states) * len(echoed), _BATCH_CHARACTERS, ("states",))


def _questions(given: Any) -> tuple[tuple[Question, ...], int]:
    """Requests with the same questions get the same tuple, which the engine then plans once a batch."""
    try:
        text = json.dumps(given, ensure_ascii=False)
        return (_parse_text(text) if len(text) <= _CACHED_CHARACTERS else parse_questions(given)), len(text)
    except RecursionError:
        raise LimitError(f"questions is nested deeper than {limits.NESTING} levels", ("questions",)) from None


@lru_cache(256)
def _parse_text(text: str) -> tuple[Question, ...]:
    return parse_questions(json.loads(text))


@dataclass(frozen=True)
class Names:
    """What a request's `model` may say."""

    engine: Engine
    strict: bool  # Laya answers to any name, but beside specialists a misspelt one must not reach the base

    def select(self, given: Any, language: Any = None) -> tuple[str | None, Specialist | None]:
        """The model or the specialist that a name picks; with neither, the engine routes by language."""
        if given is not None and not isinstance(given, str):
            raise InputError(f"model must be text, not {quote(given)}", ("model",))
        name, served = (given or "").strip().removeprefix("jev:"), self.engine.models.names
        if specialist := self.engine.specialists.get(name):
            return None, specialist
        if (own := name.removeprefix("yeanay-")) in served:
            return own, None
        general = name.lower() in GENERAL_NAMES or name.lower().startswith("jev")
        if name[:3].lower() == "jev" and name[4:] in self.engine.specialists and name[4:] != "latest":
            raise UnknownModelError(f"no model {quote(given)}: ask for that specialist as jev:{name[4:]}", ("model",))
        if not general and (self.strict or own in DESCRIPTIONS or any(mark in (given or "") for mark in "/\\:~")):
            known = ", ".join(["auto", *served, *self.engine.specialists])
            raise UnknownModelError(f"no model {quote(given)} on this server: there is {known}", ("model",))
        foreign = isinstance(language, str) and not language.lower().startswith(("en", "auto")) and language.strip()
        wanted = name.lower() in _MULTILINGUAL or foreign
        return "multilingual" if wanted and "multilingual" in served else None, None
