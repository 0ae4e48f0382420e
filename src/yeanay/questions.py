"""Questions, validated once into typed objects. The accepted shapes are the union of Jev's and Laya's."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any, Literal

from yeanay import limits
from yeanay.content import as_content, check_content
from yeanay.errors import InputError, quote
from yeanay.files import json_sha256

QuestionType = Literal["choice", "score", "noul"]
TYPES: tuple[QuestionType, ...] = ("choice", "score", "noul")
NOUL_KEYS = ("false", "true")
_FIELDS = {"type", "instructions", "criteria", "option_order", "labels"}
_NOUL_WORDS = {"false": 0, "no": 0, "n": 0, "0": 0, "true": 1, "yes": 1, "y": 1, "1": 1}


@dataclass(frozen=True, eq=False)
class Question:
    """One question. Options are held in canonical order, which is the order of every logit vector.

    That order is sorted labels for a choice, rising levels for a score, and false then true for a noul.
    """

    name: str
    type: QuestionType
    instructions: Any
    keys: tuple[str, ...]
    descriptions: tuple[Any, ...]
    given_labels: tuple[Any, ...] = ()  # a choice's labels as the caller typed and ordered them
    noul_words: tuple[str, str] | None = None  # Laya's `labels`, which only its checkpoints read

    def to_dict(self) -> dict[str, Any]:
        """The question in the request format, options in canonical order."""
        criteria = (
            list(self.descriptions) if self.type == "score" else dict(zip(self.keys, self.descriptions, strict=True))
        )
        words = {"labels": dict(zip(NOUL_KEYS, self.noul_words, strict=True))} if self.noul_words else {}
        return {"type": self.type, "instructions": self.instructions, "criteria": criteria, **words}

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the content: the same for any name and any order of options."""
        return json_sha256(self.to_dict())

    @cached_property
    def gist(self) -> str:
        """Like `fingerprint`, but the same however a file or a client types it: 1 or "1", with a final newline or none."""
        texts = [None if part is None else label_key(part).strip() for part in (self.instructions, *self.descriptions)]
        return json_sha256([self.type, self.keys, texts])

    def index_of(self, label: Any) -> int:
        """Find a label's option: a choice label, a level's index or text, or a boolean.

        Spaces around it and letter case are ignored where only one option fits.
        """
        key = label_key(label)
        levels = list(map(label_key, self.descriptions)) if self.type == "score" else []
        if isinstance(label, Enum) and not isinstance(label, str) and label.name in (named := levels or self.keys):
            return named.index(label.name)  # the options were given as its class
        # On a scale from 1 to 5, the text "4" could be either; and beside the number 5, the number 4 would be misread.
        unclear = {level for index, level in enumerate(levels) if level != str(index)}.intersection(self.keys)
        is_no_index = key in levels and key not in self.keys
        is_ambiguous = key in unclear if isinstance(label, str) else bool(unclear) and is_no_index
        if is_ambiguous:
            raise InputError(
                f"question {quote(self.name)}: label {quote(label)} is a level's text, on a scale whose texts look like "
                "indices; give the index, from 0, as a number"
            )
        if key in self.keys:
            return self.keys.index(key)
        folded = key.strip().casefold()
        if self.type == "noul":
            found = [_NOUL_WORDS[folded]] if folded in _NOUL_WORDS else []
        else:
            found = [i for i, option in enumerate(self.keys) if option.strip().casefold() == folded]
        found = found or [i for i, level in enumerate(levels) if folded in (f"{i}.0", level.casefold())]
        if len(found) != 1:
            known = f"{quote(levels)}, or an index from 0" if levels else quote(list(self.keys))
            raise InputError(f"question {quote(self.name)}: label {quote(label)} is not one of {known}")
        return found[0]

    def label_at(self, index: int) -> str | int | bool:
        """The label of an option as cases write it."""
        return self.keys[index] if self.type == "choice" else index if self.type == "score" else bool(index)


def label_key(label: Any) -> str:
    """A label as a JSON object's key."""
    return label if isinstance(label, str) else json.dumps(label, default=str)


def parse_questions(questions: Any) -> tuple[Question, ...]:
    """Validate a request's `questions` object."""
    if not isinstance(questions, Mapping):
        raise InputError(f"questions must be an object of name → question, not {quote(questions)}", ("questions",))
    limits.check_count("questions", len(questions), limits.QUESTIONS, ("questions",))
    room = limits.ALL_QUESTION_CHARACTERS
    parsed = []
    for name, question in zip(questions, map(as_content, questions.values()), strict=True):
        if not isinstance(name, str) or not name:
            raise InputError(f"a question's name must be non-empty text, not {quote(name)}", ("questions",))
        room -= check_content(name, "a question's name", ("questions",), limits.ALL_QUESTION_CHARACTERS)
        room -= check_content(question, f"question {quote(name)}", ("questions", name), limits.ALL_QUESTION_CHARACTERS)
        used = limits.ALL_QUESTION_CHARACTERS - room
        limits.check_length("characters in all questions", used, limits.ALL_QUESTION_CHARACTERS, ("questions",))
        parsed.append(_parse(name, question))
    return tuple(parsed)


def parse_question(name: str, question: Any) -> Question:
    """Validate one question."""
    return parse_questions({name: question})[0]


def _refuse(name: str, field: str, cause: str) -> InputError:
    return InputError(f"question {quote(name)}: {cause}", ("questions", name, field))


def _parse(name: str, question: Any) -> Question:
    if not isinstance(question, dict):
        raise _refuse(name, "type", f"must be an object with a type, not {quote(question)}")
    kind, instructions, criteria = question.get("type"), question.get("instructions"), question.get("criteria")
    if kind not in TYPES:
        raise _refuse(name, "type", f"type must be choice, score or noul, not {quote(kind)}")
    # Clients may add fields of their own, but one in place of the instructions is a misspelling.
    if "instructions" not in question and (unknown := [f for f in question if _misspelt(f, question[f])]):
        raise _refuse(name, "instructions", f"unknown field {quote(unknown[0])}; the text goes in 'instructions'")
    if kind == "noul":
        parsed = Question(
            name, kind, instructions, NOUL_KEYS, _sides(name, "criteria", criteria), (), _words(name, question)
        )
    elif kind == "score":
        levels = _levels(name, criteria)
        parsed = Question(name, kind, instructions, tuple(map(str, range(len(levels)))), levels)
    else:
        described = _choices(name, criteria)
        keys = tuple(sorted(described))
        parsed = Question(name, kind, instructions, keys, tuple(described[key] for key in keys), tuple(criteria or ()))
    order = question.get("option_order")
    is_numbers = isinstance(order, list) and all(type(i) is int for i in order)
    if order is not None and not (is_numbers and sorted(order) == list(range(len(parsed.keys)))):
        raise _refuse(name, "option_order", f"option_order must be a permutation of the options, not {quote(order)}")
    return parsed


def _misspelt(field: Any, value: Any) -> bool:
    name, is_prose = str(field).lower(), isinstance(value, str) and " " in value
    is_unknown = field not in _FIELDS and not name.startswith("x_")
    return is_unknown and (is_prose or name.startswith(("instr", "question", "prompt", "text")))


def _check_option_count(name: str, count: int) -> None:
    if not count:
        raise _refuse(name, "criteria", "criteria needs at least one option")
    limits.check_count(f"question {quote(name)}: options", count, limits.OPTIONS, ("questions", name, "criteria"))


def _choices(name: str, criteria: Any) -> dict[str, Any]:
    if not isinstance(criteria, (dict, list, tuple)):
        raise _refuse(
            name, "criteria", f"criteria must be a list of labels or label → description, not {quote(criteria)}"
        )
    _check_option_count(name, len(criteria))
    for label in criteria:
        if not isinstance(label, (str, int, float)):
            raise _refuse(name, "criteria", f"a label must be text, a number or a boolean, not {quote(label)}")
    described = {label_key(label): criteria[label] if isinstance(criteria, dict) else None for label in criteria}
    if len(described) < len(criteria):
        repeated = Counter(map(label_key, criteria)).most_common(1)[0][0]
        raise _refuse(name, "criteria", f"duplicate label {quote(repeated)}")
    return described


def _levels(name: str, criteria: Any) -> tuple[Any, ...]:
    if not isinstance(criteria, (list, tuple)):
        raise _refuse(name, "criteria", f"criteria must be a list of levels, lowest first, not {quote(criteria)}")
    _check_option_count(name, len(criteria))
    if None in criteria:
        raise _refuse(name, "criteria", f"level {criteria.index(None)} is null; describe every level")
    return tuple(criteria)


def _sides(name: str, field: str, given: Any) -> tuple[Any, Any]:
    given = {} if given is None else given
    sides = {label_key(key).lower(): value for key, value in given.items()} if isinstance(given, dict) else None
    if sides is None or len(sides) < len(given) or sides.keys() - NOUL_KEYS:
        raise _refuse(name, field, f"a noul's {field} takes only 'true' and 'false', once each, not {quote(given)}")
    return sides.get("false"), sides.get("true")


def _words(name: str, question: dict[str, Any]) -> tuple[str, str] | None:
    if question.get("labels") is None:
        return None
    no, yes = _sides(name, "labels", question["labels"])
    if not (isinstance(no, str) and isinstance(yes, str) and no.strip() and yes.strip() and no != yes):
        raise _refuse(name, "labels", "labels needs two different words, for 'true' and 'false'")
    return no, yes
