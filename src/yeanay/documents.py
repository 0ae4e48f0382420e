"""The JSON and YAML files that users write: questions, configs and recipes."""

import json
from pathlib import Path
from typing import Any

import yaml

from yeanay.content import unique_keys
from yeanay.errors import InputError, quote
from yeanay.questions import TYPES

_CONTENT_FIELDS = ("state", "instructions", "criteria")  # these may hold any JSON


class _TextLoader(yaml.SafeLoader):
    """Keeps labels as typed: plain YAML would turn `no` into false and `010` into 8."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, form) for tag, form in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """Refuse a repeated key."""
        node = super().compose_mapping_node(anchor)
        unique_keys((key.value, None) for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        return node


class _AllTextLoader(_TextLoader):
    yaml_implicit_resolvers = {}  # noqa: RUF012


def read_document(path: Path, nulls: bool = True) -> Any:
    """A JSON or YAML file's content. In YAML every value stays text, and without `nulls` even null does."""
    try:
        if path.suffix.lower() == ".json":
            return json.loads(path.read_bytes(), object_pairs_hook=unique_keys)
        return yaml.load(path.read_bytes(), _TextLoader if nulls else _AllTextLoader)
    except (OSError, ValueError, yaml.YAMLError, RecursionError) as error:
        cause = str(error)
        if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
            cause = f"line {error.problem_mark.line + 1}: {error.problem}; text that holds ':' or '?' may need quotes"
        raise InputError(f"cannot read {path}: {cause}") from error


def read_questions(path: Path) -> dict[str, Any]:
    """Read a request's `questions` object. A whole request, with the questions inside it, is accepted too."""
    content = read_document(path)
    if not isinstance(content, dict) or not content:
        raise InputError(f"{path} must hold an object of name → question, not {quote(content)}")
    inner = content.get("questions")
    is_request = isinstance(inner, dict) and not isinstance(inner.get("type"), str)
    questions: Any = inner if is_request else content
    # Unknown fields are ignored, but a question that is wrongly indented must not vanish with them.
    for holder in [*questions.values(), *([content] if is_request else [])]:
        for name, field in holder.items() if isinstance(holder, dict) else ():
            if isinstance(field, dict) and field.get("type") in TYPES and name not in _CONTENT_FIELDS:
                raise InputError(f"{path}: the question {quote(name)} is not beside the others: check its indentation")
    return questions
