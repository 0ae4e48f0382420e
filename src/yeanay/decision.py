"""AES's `decide` call, as an ordinary question."""

import re
from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

from yeanay.answers import Answer, best_key
from yeanay.errors import InputError, quote
from yeanay.laya_names import advice
from yeanay.questions import MODEL_TYPES, NOUL_KEYS, parse_question
from yeanay.states import as_text

_ANCHOR_LINE = re.compile(r"^[ \t]*\(?(\w{1,2})[:.)][ \t]+(\S.*)$", re.MULTILINE)  # such as "A: Courier damage"


class Decision(TypedDict):
    """AES's reply."""

    decision: Any
    confidence: float
    distribution: dict[Any, float]
    abstained: NotRequired[bool]  # where a threshold applies


def decision_question(
    context: Any, predicate: Any, options: Sequence[Any] | None, task_type: str
) -> tuple[Any, dict[str, Any], dict[str, Any]]:
    """The state and the question behind a `decide` call, and the caller's label for each of its keys."""
    kind = str(task_type).lower()
    if kind not in MODEL_TYPES:
        raise InputError(f"task_type must be CHOICE, SCORE or NOUL, not {quote(task_type)}", ("task_type",))
    if options is None and kind == "choice":  # as in Laya's `decide(state, schema)`
        raise InputError(
            f"a CHOICE needs options. For Laya's call of this name, {advice('call', 'decide')}", ("options",)
        )
    if options is None:
        options = {"noul": ["true", "false"], "score": list("01234")}.get(kind)
    question = {"type": kind, "instructions": predicate, "criteria": None if kind == "noul" else options}
    parsed = parse_question("decision", question)
    if not isinstance(options, (list, tuple)) or len(set(map(as_text, options))) != len(parsed.keys):
        raise InputError(f"options must be a list of {len(parsed.keys)} different labels, not {quote(options)}")
    if kind == "noul":
        labels = {NOUL_KEYS[parsed.index_of(option)]: option for option in options}
        if len(labels) != 2:
            raise InputError(f"a NOUL's options must be one true and one false, not {quote(options)}")
        return context, question, labels
    labels = {as_text(option): option for option in options}
    context, described = _move_meanings(context, list(labels))
    if kind == "score":
        levels = [meaning or key for key, meaning in described.items()]
        return context, question | {"criteria": levels}, {str(level): option for level, option in enumerate(options)}
    return context, question | {"criteria": described}, labels


def _move_meanings(context: Any, keys: list[str]) -> tuple[Any, dict[str, str | None]]:
    """AES's callers name options by letter and list their meanings in the context, one a line.

    Our models need each meaning beside its option. Left in the state, the list would speak for every option.
    """
    lines = [line for line in _ANCHOR_LINE.finditer(context) if line[1] in keys] if isinstance(context, str) else []
    if sorted(line[1] for line in lines) != sorted(keys):
        return context, dict.fromkeys(keys)
    meanings = {line[1]: line[2].strip() for line in lines}
    return _ANCHOR_LINE.sub(lambda line: "" if line[1] in keys else line[0], context), {k: meanings[k] for k in keys}


def as_decision(answer: Answer, labels: dict[str, Any]) -> Decision:
    """An answer in AES's shape."""
    distribution = {label: answer["probabilities"][key] for key, label in labels.items()}
    decision: Decision = {
        "decision": labels[best_key(answer)],
        "confidence": answer["answer_confidence"],
        "distribution": distribution,
    }
    if "abstained" in answer:
        decision["abstained"] = answer["abstained"]
    return decision
