"""Filling in a schema: each field becomes an ordinary question."""

import math
import re
from collections.abc import Mapping
from enum import Enum
from fractions import Fraction
from typing import Any

from yeanay import limits
from yeanay.answers import Answer, best_key
from yeanay.errors import AbstainedError, InputError, quote
from yeanay.states import as_text, check_content

_MEMBER = "x-yeanay-member"  # which Enum member a constant stands for: a Literal takes only the member itself


class Form:
    """A pydantic model or a JSON Schema as questions, one for each field."""

    def __init__(self, schema: Any) -> None:
        self._model = schema if hasattr(schema, "model_json_schema") else None
        self._root: Any
        self._root, self._members = _schema_of(schema) if self._model else (schema, [])
        if not isinstance(self._root, dict) or not isinstance(self._root.get("properties"), dict):
            raise InputError(f"schema must be a pydantic model or a JSON Schema with properties, not {quote(schema)}")
        check_content(self._root, "schema", ("schema",), limits.ALL_QUESTION_CHARACTERS)
        self.questions: dict[str, dict[str, Any]] = {}
        self._values: dict[str, dict[str, Any]] = {}
        for name, field in self._root["properties"].items():
            self.questions[name], self._values[name] = self._ask(name, field)

    def fill(self, answers: Mapping[str, Answer]) -> Any:
        """An instance of the model, or a dict for a JSON Schema, with each field's most probable value."""
        values = {}
        for name, answer in answers.items():
            by_key = self._values[name]
            values[name] = [by_key[tag] for tag in answer["tags"]] if "tags" in answer else by_key[best_key(answer)]
        filled = self._model.model_validate(values, strict=False, by_name=True) if self._model else values
        unsure = [name for name, answer in answers.items() if answer.get("abstained")]
        if unsure:
            raise AbstainedError(unsure, filled)
        return filled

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

    def _branches(self, name: str, field: Any) -> list[dict[str, Any]]:
        """The alternatives that a field allows."""
        branches = [self._resolve(name, field)]
        for _ in range(2):  # an optional Enum is a union within a union
            alternatives = [
                one for branch in branches for one in branch.get("anyOf") or branch.get("oneOf") or [branch]
            ]
            branches = [self._resolve(name, one) for one in alternatives]
        return branches

    def _ask(self, name: str, field: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """A field's question, and the field's value for each of its options."""
        branches = self._branches(name, field)
        lists = [branch for branch in branches if branch.get("type") == "array"]
        if lists:
            branches = self._branches(name, lists[0].get("items"))
        options = [(value, branch) for branch in branches for value in _values(name, branch)]
        values = [value for value, _ in options if value is not None]
        if not values or len(lists) > 1:
            raise _unsupported(name)
        words = re.sub("(?<=[a-z])[A-Z](?=[a-z])", lambda hump: f" {hump[0].lower()}", str(name).replace("_", " "))

        def question(kind: str, by_name: str, criteria: Any = None) -> dict[str, Any]:
            # The description of a type that two fields share would, on its own, make them one question.
            text = _description(field) or f"{by_name} {self._resolve(name, field).get('description', '')}".strip()
            return {"type": kind, "instructions": text, "criteria": criteria}

        if lists:
            criteria, by_key = self._labels(name, [option for option in options if option[0] is not None])
            return question("tags", f"What are the {words}?", criteria), by_key
        if len(values) == 2 and all(isinstance(value, bool) for value in values):
            return question("noul", f"{words.capitalize()}?"), {"false": False, "true": True}
        is_listed = any("enum" in branch or "const" in branch for branch in branches)
        if all(type(value) is int for value in values) and not is_listed:
            levels = {str(index): value for index, value in enumerate(values)}
            return question("score", f"Rate the {words}.", list(map(str, values))), levels
        criteria, by_key = self._labels(name, options)
        return question("choice", f"What is the {words}?", criteria), by_key

    def _labels(self, name: str, options: list[tuple[Any, dict[str, Any]]]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Each label's description, and its value."""
        criteria, by_key = {}, {}
        for value, branch in options:
            key = "none of these" if value is None else as_text(value)
            if key in criteria:
                raise InputError(f"field {quote(name)}: two of its values read the same: {quote(key)}")
            criteria[key] = _meaning(branch)
            by_key[key] = self._members[branch[_MEMBER]] if self._members and _MEMBER in branch else value
        return criteria, by_key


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


def _meaning(branch: dict[str, Any]) -> Any:
    """What a constant stands for, unless that only spells it again."""
    if "const" not in branch:
        return None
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
        f"field {quote(name)} must be an enum, a list of enums, a boolean or an integer with both bounds",
        ("schema", name),
    )
