"""Other ways to ask: AES's `decide` call, and schemas to fill in. Both become ordinary questions."""

import math
import re
from collections.abc import Container, Mapping, Sequence
from enum import Enum
from fractions import Fraction
from typing import Any, TypedDict

from yeanay import limits
from yeanay.answers import Answer, best_key
from yeanay.content import check_content
from yeanay.errors import InputError, quote
from yeanay.questions import NOUL_KEYS, label_key, parse_question

_MEMBER = "x-yeanay-member"  # which Enum member a constant stands for: a Literal takes only the member itself
_ANCHOR_LINE = re.compile(r"^[ \t]*\(?(\w{1,2})[:.)][ \t]+(\S.*)$", re.MULTILINE)  # such as "A: Courier damage"


class Decision(TypedDict):
    """AES's reply."""

    decision: Any
    confidence: float
    distribution: dict[Any, float]


def decision_question(
    context: Any, predicate: Any, options: Sequence[Any] | None, task_type: str
) -> tuple[Any, dict[str, Any], dict[str, Any]]:
    """The state and the question behind a `decide` call, and the caller's label for each of its keys."""
    kind = str(task_type).lower()
    options = {"noul": ["true", "false"], "score": list("01234")}.get(kind) if options is None else options
    question = {"type": kind, "instructions": predicate, "criteria": None if kind == "noul" else options}
    parsed = parse_question("decision", question)
    if not isinstance(options, (list, tuple)) or len(set(map(label_key, options))) != len(parsed.keys):
        raise InputError(f"options must be a list of {len(parsed.keys)} different labels, not {quote(options)}")
    if kind == "noul":
        labels = {NOUL_KEYS[parsed.index_of(option)]: option for option in options}
        if len(labels) != 2:
            raise InputError(f"a NOUL's options must be one true and one false, not {quote(options)}")
        return context, question, labels
    labels = {label_key(option): option for option in options}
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


def decision(answer: Answer, labels: dict[str, Any]) -> Decision:
    """An answer in AES's shape."""
    distribution = {label: answer["probabilities"][key] for key, label in labels.items()}
    return {
        "decision": labels[best_key(answer)],
        "confidence": answer["answer_confidence"],
        "distribution": distribution,
    }


class Form:
    """A pydantic model or a JSON Schema as questions, one for each field.

    A field is asked with every hint that the schema holds, unless a profile has it `taught` as the bare question.
    """

    def __init__(self, schema: Any, taught: Container[tuple[str, str]] = ()) -> None:
        self._model = schema if hasattr(schema, "model_json_schema") else None
        self._root: Any
        self._root, self._members = _schema_of(schema) if self._model else (schema, [])
        if not isinstance(self._root, dict) or not isinstance(self._root.get("properties"), dict):
            raise InputError(f"schema must be a pydantic model or a JSON Schema with properties, not {quote(schema)}")
        check_content(self._root, "schema", ("schema",), limits.ALL_QUESTION_CHARACTERS)
        self.questions: dict[str, dict[str, Any]] = {}
        self._values: dict[str, dict[str, Any]] = {}
        for name, field in self._root["properties"].items():
            self.questions[name], self._values[name] = self._ask(name, field, bare=False)
            if taught:
                bare, _ = self._ask(name, field, bare=True)
                if (name, parse_question(name, bare).fingerprint) in taught:
                    self.questions[name] = bare

    def fill(self, answers: Mapping[str, Answer]) -> Any:
        """An instance of the model, or a dict for a JSON Schema, with each field's most probable value."""
        values = {name: self._values[name][best_key(answer)] for name, answer in answers.items()}
        return self._model.model_validate(values, strict=False, by_name=True) if self._model else values

    def _resolve(self, name: str, field: Any) -> dict[str, Any]:
        """Follow a reference, which is how pydantic writes an Enum."""
        if not isinstance(field, dict):
            raise _unsupported(name)
        if "$ref" not in field:
            return field
        target = self._root
        for step in str(field["$ref"]).split("/")[1:]:
            target = target.get(step) if isinstance(target, dict) else None
        if not isinstance(target, dict):
            raise InputError(f"field {quote(name)}: cannot find {quote(field['$ref'])} in the schema")
        return target | field

    def _ask(self, name: str, field: Any, bare: bool) -> tuple[dict[str, Any], dict[str, Any]]:
        words = str(name).replace("_", " ")
        words = words if bare else re.sub("(?<=[a-z])[A-Z](?=[a-z])", lambda hump: f" {hump[0].lower()}", words)
        branches = [whole := self._resolve(name, field)]
        for _ in range(2):  # an optional Enum is a union within a union
            branches = [self._resolve(name, one) for b in branches for one in b.get("anyOf") or b.get("oneOf") or [b]]
        options = [(value, branch) for branch in branches for value in _values(name, branch)]
        values = [value for value, _ in options if value is not None]
        if not values:
            raise _unsupported(name)

        def question(kind: str, by_name: str, criteria: Any = None) -> dict[str, Any]:
            # The description of a type that two fields share would, on its own, make them one question.
            text = _description(field) or f"{by_name} {whole.get('description', '')}".strip()
            text = (whole.get("description") or by_name) if bare else text
            return {"type": kind, "instructions": text, "criteria": criteria}

        if len(values) == 2 and all(isinstance(value, bool) for value in values):
            return question("noul", f"{words.capitalize()}?"), {"false": False, "true": True}
        if all(type(value) is int for value in values) and not any("enum" in b or "const" in b for b in branches):
            levels = {str(index): value for index, value in enumerate(values)}
            return question("score", f"Rate the {words}.", list(map(str, values))), levels
        keys = ["none of these" if value is None else label_key(value) for value, _ in options]
        if len(set(keys)) < len(keys):
            raise InputError(f"field {quote(name)}: two of its values read the same: {quote(keys)}")
        criteria, by_key = {}, {}
        for key, (value, branch) in zip(keys, options, strict=True):
            criteria[key] = _meaning(branch, bare)
            by_key[key] = self._members[branch[_MEMBER]] if self._members and _MEMBER in branch else value
        return question("choice", f"What is the {words}?", criteria), by_key


def _schema_of(model: Any) -> tuple[dict[str, Any], list[Enum]]:
    """A model's JSON Schema with the names of Enum members, which pydantic leaves out; and those members."""
    from pydantic.json_schema import GenerateJsonSchema

    members: list[Enum] = []

    def named(plain: dict[str, Any], allowed: list[Any]) -> dict[str, Any]:
        if not all(isinstance(member, Enum) for member in allowed):
            return plain
        branches = []
        # An alias is its member again.
        for member, value in dict(zip(allowed, plain.get("enum") or [plain["const"]], strict=True)).items():
            branches.append({"const": value, "title": member.name.lower(), _MEMBER: len(members)})
            members.append(member)
        return plain | {"oneOf": branches}

    class WithNames(GenerateJsonSchema):
        def enum_schema(self, schema: Any) -> dict[str, Any]:
            return named(super().enum_schema(schema), schema["members"])

        def literal_schema(self, schema: Any) -> dict[str, Any]:
            return named(super().literal_schema(schema), schema["expected"])

    return model.model_json_schema(schema_generator=WithNames), members


def _description(field: dict[str, Any]) -> Any:
    """A field's own description. Where an annotated type is optional, pydantic writes it on that one branch."""
    branches = [branch for branch in field.get("anyOf") or [] if branch != {"type": "null"}]
    is_optional = len(branches) == 1 and "const" not in branches[0]
    return field.get("description") or (is_optional and branches[0].get("description"))


def _meaning(branch: dict[str, Any], bare: bool) -> Any:
    """What a constant stands for, unless that only spells it again."""
    if "const" not in branch:
        return None
    if bare:
        return branch.get("description")
    meaning = branch.get("description") or branch.get("title")
    spellings = {re.sub(r"[\W_]", "", str(text)).lower() for text in (meaning, branch.get("const"))}
    return meaning if len(spellings) == 2 else None


def _values(name: str, field: dict[str, Any]) -> list[Any]:
    """Every value that one branch of a field allows."""
    if "const" in field or isinstance(field.get("enum"), (list, tuple)):
        return [field["const"]] if "const" in field else list(field["enum"])
    values: list[Any] = []
    for kind in field["type"] if isinstance(field.get("type"), list) else [field.get("type")]:
        if kind not in ("null", "boolean", "integer"):
            raise _unsupported(name)
        values += [None] if kind == "null" else [False, True] if kind == "boolean" else _integers(name, field)
    return values


def _integers(name: str, field: dict[str, Any]) -> range:
    try:
        low = math.ceil(field["minimum"]) if "minimum" in field else math.floor(field["exclusiveMinimum"]) + 1
        high = math.floor(field["maximum"]) if "maximum" in field else math.ceil(field["exclusiveMaximum"]) - 1
        step = abs(Fraction(str(field.get("multipleOf") or 1)).numerator)
    except (KeyError, TypeError, ValueError):
        raise _unsupported(name) from None
    low += -low % step
    limits.check_count(f"field {quote(name)}: values", (high - low) // step + 1, limits.OPTIONS, ("schema", name))
    return range(low, high + 1, step)


def _unsupported(name: str) -> InputError:
    return InputError(
        f"field {quote(name)} must be an enum, a boolean or an integer with both bounds", ("schema", name)
    )
