"""A parsed body → a validated call on the engine."""

import json
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from yeanay import limits
from yeanay.answers import MinConfidence
from yeanay.backends.base import Job, Specialist
from yeanay.engine import Engine
from yeanay.errors import InputError, LimitError, located_at, quote
from yeanay.keys import check_keys
from yeanay.pipeline import Plan
from yeanay.questions import Question, parse_questions
from yeanay.serve.names import Names
from yeanay.serve.refusals import MalformedError

BATCH_STATES = 1_024
# These two bound the reply, which a small body could otherwise make huge.
_BATCH_PROBABILITIES = 2**19
_BATCH_CHARACTERS = 2**25
_CACHED_CHARACTERS = 2**14
_OUR_FIELDS = ("model", "min_confidence", "fallback")
_OTHERS_FIELDS = ("assets", "lang", "lang_guess", "task", "max_len", "head_max_len", "batch_size", "sort_by_length")


@dataclass(frozen=True)
class Call:
    """One request's work. It holds its specialist itself, so a swap cannot reach it."""

    jobs: Sequence[Job]
    cost: int  # about how many characters the model must read
    is_batch: bool = False
    min_confidence: MinConfidence = None
    model: str | None = None
    specialist: Specialist | None = None
    may_escalate: bool = True

    def plans(self, engine: Engine) -> Iterator[Plan]:
        """Prepare each job. A refusal says which state of a batch it is about."""
        for index, job in enumerate(self.jobs):
            with located_at(f"states[{index}]", ("states", index)) if self.is_batch else nullcontext():
                plan = engine.prepare(job, self.min_confidence, self.specialist, self.model)
            yield plan


def require(body: dict[str, Any], *fields: str) -> None:
    """Refuse a body that lacks a field."""
    for field in fields:
        if body.get(field) is None:
            raise MalformedError(f"{field} is missing", (field,))


def parse_call(body: dict[str, Any], size: int, batch: bool, jev: bool, names: Names) -> Call:
    """Validate the body of `/v1/systemone`, or of its batch form. `size` is its length in bytes."""
    _check_fields(body, "states" if batch else "state", jev)
    questions, characters = _questions(body["questions"])
    if jev and not questions:
        raise InputError("questions needs at least one question", ("questions",))
    states = body["states"] if batch else [body["state"]]
    check_batch(states, questions)
    jobs = [Job(state, questions) for state in states]
    cost = size + characters * (len(states) - 1)
    model, specialist = names.select(body.get("model"), body.get("lang"))
    return Call(jobs, cost, batch, body.get("min_confidence"), model, specialist, body.get("fallback") is not False)


def _check_fields(body: dict[str, Any], state_field: str, jev: bool) -> None:
    require(body, state_field, "questions")
    if body.get("assets"):
        raise InputError("assets holds images, and this server reads only text", ("assets",))
    if body.get("specialist"):  # Python's name for it
        raise InputError("over HTTP, give a specialist's name as the model", ("specialist",))
    if not isinstance(body.get("fallback"), bool | None):
        raise InputError("fallback must be true or false: only --fallback can say where it is", ("fallback",))
    if jev:  # its protocol says to ignore unknown fields, but a misspelt gate would let every answer through
        check_keys(body, ["min_confidence"], "the request", (), allow_unknown=True)
    else:
        check_keys(body, (state_field, "questions", *_OUR_FIELDS, *_OTHERS_FIELDS), "the request", ())


def check_batch(states: Any, questions: Sequence[Question]) -> None:
    """Refuse a batch that is no list, or too large for one reply."""
    if not isinstance(states, list) or not states:
        raise MalformedError(f"states must be a list of one or more states, not {quote(states)}", ("states",))
    limits.check_count("states", len(states), BATCH_STATES, ("states",))
    options = len(states) * sum(len(question.keys) for question in questions)
    limits.check_count("states × options", options, _BATCH_PROBABILITIES, ("states",))
    if len(states) > 1:
        echoed = json.dumps(
            [[q.name, q.keys, q.descriptions if q.ordered else ()] for q in questions], ensure_ascii=False
        )
        what = "states × characters in names, labels and levels"
        limits.check_count(what, len(states) * len(echoed), _BATCH_CHARACTERS, ("states",))


def _questions(given: Any) -> tuple[tuple[Question, ...], int]:
    """The questions and their length. Requests with the same questions share one tuple, which is laid out once."""
    try:
        text = json.dumps(given, ensure_ascii=False)
        questions = _parse_text(text) if len(text) <= _CACHED_CHARACTERS else parse_questions(given)
    except RecursionError:
        raise LimitError(f"questions is nested deeper than {limits.NESTING} levels", ("questions",)) from None
    return questions, len(text)


@lru_cache(256)
def _parse_text(text: str) -> tuple[Question, ...]:
    return parse_questions(json.loads(text))
