"""The JSON and YAML files that users write: questions, configs and recipes."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from yeanay.errors import InputError, quote
from yeanay.keys import check_keys
from yeanay.states import unique_keys

_REQUEST_FIELDS = ("questions", "state", "states", "model")
_COMMENT = re.compile(r"([ \t]+)#([^\r\n]*)")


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

    def compose_scalar_node(self, anchor: Any) -> yaml.ScalarNode:
        """Refuse text without quotes that seems to run on past a #, where YAML would cut it."""
        node = super().compose_scalar_node(anchor)
        end: Any = node.end_mark
        comment = _COMMENT.match(end.buffer, end.pointer) if node.style is None else None
        if comment and _runs_on(node.value, *comment.groups()):
            raise InputError(
                f"line {end.line + 1}: YAML reads {quote('#' + comment[2])} as a comment. If it belongs to the text, put "
                "the text in quotes; if it is a comment, put two spaces before the # and one after"
            )
        return node


class _AllTextLoader(_TextLoader):
    yaml_implicit_resolvers = {}  # noqa: RUF012


def _runs_on(text: str, gap: str, comment: str) -> bool:
    is_unfinished_sentence = " " in text and not text.endswith((".", "?", "!"))
    return comment[:1].strip(" #") != "" or (is_unfinished_sentence and gap == " ")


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
    if not isinstance(inner, dict) or isinstance(inner.get("type"), str):  # a question may itself be named so
        return content
    check_keys(content, _REQUEST_FIELDS, str(path), ())
    return inner
