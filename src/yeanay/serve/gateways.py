"""Other services' spellings of the same call, as thin translations: a body on the way in, and its reply on the way out."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from yeanay.errors import InputError, quote
from yeanay.files import json_sha256
from yeanay.serve.schema.decisions import DecisionRequest
from yeanay.states import as_text, unique_keys

OPENAI_PATH = "/v1/decisions"
OPENROUTER_PATHS = ("/api/v1/systemone", "/api/alpha/decisions")
_DECISION_REQUEST = TypeAdapter(DecisionRequest)
_ONLY_OPENAIS = ("input", "prompt_cache_key", "prompt_cache_options", "safety_identifier")
_PAYLOADS = {"input_text": "text", "output_text": "text", "refusal": "refusal", "input_json": "data"}  # by part's type

Json = dict[str, Any]


class Translation(NamedTuple):
    """A body as `/v1/systemone` takes it, and how to turn its reply into what the caller expects."""

    body: Json
    restore: Callable[[Json], Json] = lambda reply: reply


def from_system_one(body: Json) -> Translation:
    """Vercel's gateway calls a noul a `boolean`, and answers it with a `probability`. Jev itself refuses one."""
    questions = body.get("questions")
    is_for_jev_itself = str(body.get("model")).lower().startswith("jev")
    if is_for_jev_itself or not isinstance(questions, dict):
        return Translation(body)
    booleans = [name for name, asked in questions.items() if isinstance(asked, dict) and asked.get("type") == "boolean"]

    def restore(reply: Json) -> Json:
        for name in booleans:
            reply["answers"][name] |= {"type": "boolean", "probability": reply["answers"][name]["noul"]}
        return reply

    nouls = {name: questions[name] | {"type": "noul"} for name in booleans}
    return Translation(body | {"questions": questions | nouls}, restore)


def from_openai(body: Json) -> Translation:
    """OpenAI's `/v1/decisions` lists its questions and its answers, and names the parts of each otherwise."""
    try:
        request: Any = _DECISION_REQUEST.validate_python(body, strict=True)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}", fault["loc"]) from None
    questions: Json = {}
    for asked in request["questions"]:
        question = _question(asked)
        if questions.setdefault(_name(asked), question) != question:
            raise InputError(f"two questions have the name {quote(_name(asked))}", ("questions",))
    ours = {field: value for field, value in body.items() if field not in _ONLY_OPENAIS}
    ours |= {"state": _state(request["input"]), "questions": questions}
    if request.get("model", "").startswith("gpt-"):
        ours["model"] = "auto"
    return Translation(ours, partial(_decision, request["questions"]))


def _name(asked: Json) -> str:
    """A profile knows a question by its name, so an unnamed one must not go by its place in the list."""
    return asked.get("name") or f"unnamed {json_sha256(asked)[:12]}"


def _question(asked: Json) -> Json:
    question = {"type": asked["type"], "instructions": _content(asked["instructions"])}
    if asked["type"] == "choice":
        options = [(as_text(option["value"]), option.get("description")) for option in asked["choices"]]
        return question | {"criteria": unique_keys(options)}
    if asked["type"] == "score":
        levels = [": ".join(filter(None, [level["label"], level.get("description")])) for level in asked["levels"]]
        return question | {"criteria": levels}
    return question | {"type": "noul"}


def _state(given: str | list[Json]) -> Any:
    """A lone message of the user's is read as its content, and anything longer as a chat."""
    if isinstance(given, str):
        return given
    items = []
    for item in given:
        items.append({key: _content(value) if key in ("content", "output") else value for key, value in item.items()})
    if len(items) == 1 and items[0].get("role") == "user":
        return items[0].get("content")
    return {"messages": items}


def _content(given: Any) -> Any:
    if not isinstance(given, list):
        return given
    parts = []
    for part in given:
        payload = _PAYLOADS.get(str(part.get("type"))) if isinstance(part, dict) else None
        if payload is None or payload not in part:
            raise InputError(f"this server reads only parts of text and JSON, not {quote(part)}", ("input",))
        parts.append(part[payload])
    return parts[0] if len(parts) == 1 else parts


def _decision(questions: list[Json], reply: Json) -> Json:
    tokens = reply["usage"]["input_tokens"]
    usage = {
        "input_tokens": tokens,
        "input_tokens_details": {"cache_write_tokens": 0, "cached_tokens": 0},
        "output_tokens": 0,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": tokens,
    }
    answers = [_answer(asked, reply["answers"][_name(asked)]) for asked in questions]
    return {"model": reply["model"], "answers": answers, "usage": usage}


def _answer(asked: Json, answer: Json) -> Json:
    """`answer` is in our own dialect. OpenAI's clients know of no gate, but they do know a refusal."""
    shaped = {"name": asked.get("name"), "type": asked["type"]}
    shaped |= {f"x_{field}": answer[field] for field in ("evidence", "source", "fallback_error") if field in answer}
    if answer.get("abstained"):
        return shaped | {"type": "refusal"}
    if asked["type"] == "predicate":
        return shaped | {"probability": answer["noul"]}
    shares = answer["probabilities"]
    if asked["type"] == "choice":
        values = {as_text(option["value"]): option["value"] for option in asked["choices"]}
        shaped["choice"] = values[answer["choice"]]
        listed = [{"value": value, "probability": shares[key]} for key, value in values.items()]
    else:
        shaped["score"] = answer["score"]
        levels = enumerate(asked["levels"])
        listed = [{"value": at, "label": level["label"], "probability": shares[str(at)]} for at, level in levels]
    return shaped | {"probabilities": listed, "confidence": answer["answer_confidence"]}
