"""A request's `questions` object from a JSON or YAML file."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import yaml

from yeanay.content import unique_keys
from yeanay.errors import InputError, quote


class TextLoader(yaml.SafeLoader):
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


def read_questions(path: Path) -> dict[str, Any]:
    """Read the file. A whole request, with the questions inside it, is accepted too."""
    try:
        data = path.read_bytes()
        if path.suffix.lower() == ".json":
            content = json.loads(data, object_pairs_hook=unique_keys)
        else:
            content = yaml.load(data, TextLoader)
    except (OSError, ValueError, yaml.YAMLError, RecursionError) as error:
        cause = str(error)
        if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
            cause = f"line {error.problem_mark.line + 1}: {error.problem}; text that holds ':' or '?' may need quotes"
        raise InputError(f"cannot read the questions in {path}: {cause}") from error
    if not isinstance(content, dict) or not content:
        raise InputError(f"{path} must hold an object of name → question, not {quote(content)}")
    inner = content.get("questions")
    return inner if isinstance(inner, dict) and not isinstance(inner.get("type"), str) else content
