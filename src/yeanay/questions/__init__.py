"""Questions, validated once into typed objects. The accepted shapes are the union of Jev's, Laya's and our own."""

from collections.abc import Mapping
from typing import Any

from yeanay import limits
from yeanay.errors import InputError, quote
from yeanay.keys import check_keys
from yeanay.questions.base import DECIMALS, Question, QuestionType, Shares, refusal
from yeanay.questions.choice import Choice
from yeanay.questions.noul import NOUL_KEYS, Noul
from yeanay.questions.rule import Rule
from yeanay.questions.score import Score
from yeanay.questions.tags import Tags
from yeanay.states import as_content, check_content

__all__ = [
    "DECIMALS",
    "KINDS",
    "MODEL_TYPES",
    "NOUL_KEYS",
    "Choice",
    "Noul",
    "Question",
    "QuestionType",
    "Rule",
    "Score",
    "Shares",
    "Tags",
    "parse_question",
    "parse_questions",
]

KINDS: dict[str, type[Question]] = {kind.type: kind for kind in (Choice, Score, Noul, Tags, Rule)}
MODEL_TYPES = (Choice.type, Score.type, Noul.type)  # those that models read, in the order of their weights
_ALL = ("questions",)


def parse_questions(questions: Any) -> tuple[Question, ...]:
    """Validate a request's `questions` object."""
    if not isinstance(questions, Mapping):
        raise InputError(f"questions must be an object of name → question, not {quote(questions)}", _ALL)
    limits.check_count("questions", len(questions), limits.QUESTIONS, _ALL)
    parsed = []
    characters = parts = 0
    for name, given in questions.items():
        if not isinstance(name, str) or not name:
            raise InputError(f"a question's name must be non-empty text, not {quote(name)}", _ALL)
        given = as_content(given)
        characters += check_content(name, "a question's name", _ALL, limits.ALL_QUESTION_CHARACTERS)
        characters += check_content(given, f"question {quote(name)}", (*_ALL, name), limits.ALL_QUESTION_CHARACTERS)
        limits.check_length("characters in all questions", characters, limits.ALL_QUESTION_CHARACTERS, _ALL)
        parsed.append(_parse(name, given))
        parts += len(parsed[-1].parts)
        limits.check_count("questions, with each tag as one", parts, limits.QUESTIONS, _ALL)
    return tuple(parsed)


def parse_question(name: str, question: Any) -> Question:
    """Validate one question."""
    return parse_questions({name: question})[0]


def _parse(name: str, given: Any) -> Question:
    if not isinstance(given, dict):
        raise refusal(name, "type", f"must be an object with a type, not {quote(given)}")
    kind = given.get("type")
    if not isinstance(kind, str) or kind not in KINDS:
        raise refusal(name, "type", f"type must be one of {', '.join(KINDS)}, not {quote(kind)}")
    check_keys(given, KINDS[kind].fields, f"question {quote(name)}", (*_ALL, name))
    question = KINDS[kind].parse(name, given, _paths(name, given.get("about")))
    _check_option_order(question, given.get("option_order"))
    return question


def _paths(name: str, about: Any) -> tuple[str, ...]:
    if about is None:
        return ()
    paths = about if isinstance(about, list) else [about]
    if not paths or not all(isinstance(path, str) and path.strip() for path in paths):
        raise refusal(
            name, "about", f"about must be a path such as messages[-1], or a list of them, not {quote(about)}"
        )
    return tuple(path.strip() for path in paths)


def _check_option_order(question: Question, order: Any) -> None:
    """Laya's clients may send it. It changes nothing here, where order cannot matter."""
    if order is None:
        return
    is_numbers = isinstance(order, list) and all(type(index) is int for index in order)
    if not is_numbers or sorted(order) != list(range(len(question.keys))):
        cause = f"option_order must be a permutation of the options, not {quote(order)}"
        raise refusal(question.name, "option_order", cause)
