"""A chat completion read as probabilities. What is not one of the options is a failure, never a guess."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from yeanay.errors import InputError, quote
from yeanay.fallback.remote import Opinion
from yeanay.probability import Floats
from yeanay.questions import Question
from yeanay.states import unique_keys

Token = dict[str, Any]  # `token`, `logprob`, and its rivals in `top_logprobs`


def read_completion(
    choice: dict[str, Any], questions: Sequence[Question], clean: Callable[[str], str]
) -> list[Opinion]:
    """One opinion a question, from the completion's first choice. `clean` takes secrets out of a failure's text."""
    text = choice["message"].get("content") or choice["message"].get("refusal") or ""
    written = _written_answers(text, questions)
    tokens = (choice.get("logprobs") or {}).get("content") or []
    opinions = []
    for question in questions:
        index = _option_index(question, written.get(question.name))
        if index is None:
            opinions.append(Opinion(failure=f"the reply names none of the options: {quote(clean(text))}"))
        else:
            opinions.append(Opinion(_probabilities(question, index, tokens)))
    return opinions


def _written_answers(text: str, questions: Sequence[Question]) -> dict[str, Any]:
    """Without constrained output, a model may think aloud first, fence its JSON, or give a lone question's bare option."""
    text = text.rpartition("</think>")[2].strip()
    text = text.removeprefix("```json").strip("`").strip()
    with suppress(ValueError):
        if isinstance(answers := json.loads(text, object_pairs_hook=unique_keys), dict):
            return answers
    return {questions[0].name: text.strip('".')} if len(questions) == 1 else {}


def _option_index(question: Question, value: Any) -> int | None:
    if value in question.keys:
        return question.keys.index(value)
    with suppress(InputError):
        return question.index_of(value) if isinstance(value, (str, int)) else None
    return None


def _probabilities(question: Question, index: int, tokens: list[Token]) -> Floats:
    """Follow the written option token by token. A rival token's chance goes to the options that it could begin."""
    endings = [_spelled(key)[1:] for key in question.keys]  # with the closing quote, so that none begins another
    shares, written, chance = np.zeros(len(endings)), b"", 1.0
    for token, skipped in _value_tokens(question.name, tokens):
        own = _bytes_of(token)
        for rival in token.get("top_logprobs") or []:
            begun = written + _bytes_of(rival)[skipped:]
            fitting = [i for i, ending in enumerate(endings) if ending.startswith(begun) or begun.startswith(ending)]
            if begun != written and _bytes_of(rival) != own and fitting:
                shares[fitting] += chance * _chance_of(rival) / len(fitting)
        written, chance = written + own[skipped:], chance * _chance_of(token)
        if written.startswith(endings[index]):
            shares[index] += chance
            break
    if shares[index] > 0 and shares.argmax() == index:
        return shares / shares.sum()
    return np.eye(len(endings))[index]  # there are no log-probabilities that fit what was written


def _value_tokens(name: str, tokens: list[Token]) -> Iterator[tuple[Token, int]]:
    """The tokens from the start of a question's value, each with how many of its bytes come before that start."""
    pieces = list(map(_bytes_of, tokens))
    starts = [found.end() for found in re.finditer(re.escape(_spelled(name)) + rb'\s*:\s*"', b"".join(pieces))]
    position = 0
    for token, piece in zip(tokens, pieces, strict=True):
        if starts and position + len(piece) > starts[-1]:
            yield token, max(0, starts[-1] - position)
        position += len(piece)


def _spelled(text: str) -> bytes:
    return json.dumps(text, ensure_ascii=False).encode()


def _bytes_of(token: Token) -> bytes:
    """A token may hold part of a character, which only `bytes` can show."""
    return bytes(list(token["bytes"])) if token.get("bytes") else token["token"].encode()


def _chance_of(token: Token) -> float:
    logprob = token["logprob"]
    return math.exp(min(logprob, 0)) if logprob is not None and math.isfinite(logprob) else 0.0
