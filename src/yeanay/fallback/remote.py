"""What the two kinds of remote model have in common, and `connect`, which picks one by its address."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Protocol, runtime_checkable

import numpy as np

from yeanay.errors import InputError, needs_extra, quote
from yeanay.probability import Floats
from yeanay.questions import Question

CHAT_PREFIX = "openai:"


@dataclass(frozen=True)
class Opinion:
    """A remote model's answer to one question: probabilities in the options' canonical order, or else the cause."""

    probabilities: Floats | None = None
    failure: str = ""
    abstained: bool | None = None  # only another gated server says


@runtime_checkable
class Remote(Protocol):
    """A model behind an HTTP API. Threads may share one."""

    name: str  # safe to show: it holds no key, password or query

    def ask(self, state: Any, questions: Sequence[Question]) -> list[Opinion]:
        """Send one request, and give one opinion a question. Raises `RemoteError` if the request as a whole fails."""

    def close(self) -> None:
        """Close the connections."""


def connect(address: str, *, key_variable: str, model: str = "jev-latest", timeout: float = 30.0) -> Remote:
    """A client for a remote model. Nothing is sent yet.

    Args:
        address: The URL of a `/v1/systemone` server, or `openai:MODEL`, which follows `OPENAI_BASE_URL` and
            `OPENAI_API_KEY`.
        key_variable: The environment variable that holds a `/v1/systemone` server's key.
        model: The model that a `/v1/systemone` server is asked for.
        timeout: The seconds that one request may take, with all its tries and the waits between them.
    """
    if not isinstance(address, str):
        raise InputError(f"a remote model's address must be text, not {quote(type(address).__name__)}")
    if address.startswith(CHAT_PREFIX):
        with needs_extra("openai"):
            from yeanay.fallback.chat import ChatModel
        return ChatModel(address.removeprefix(CHAT_PREFIX).strip(), timeout)
    from yeanay.fallback.systemone import SystemOneServer

    return SystemOneServer(address, key_variable, model, timeout)


def instructions_of(question: Question) -> Any:
    """A state goes whole, for all its questions, so one that is `about` a part of it must say so in words."""
    if not question.about:
        return question.instructions
    return {"question": question.instructions, "judge only these parts of the data": list(question.about)}


def ask_whole(remote: Remote, state: Any, questions: Sequence[Question]) -> list[Opinion]:
    """Like `Remote.ask`, for questions of any kind. Probabilities are by part and option, as a verdict's are."""
    # A tag's name could be another question's, so the request has names of its own where they clash.
    parts: dict[str, Question] = {}
    for part in (part for question in questions for part in question.parts):
        name = part.name
        while name in parts:
            name += "_"
        parts[name] = replace(part, name=name)
    opinions = iter(remote.ask(state, list(parts.values())))
    return [_joined(list(islice(opinions, len(question.parts)))) for question in questions]


def _joined(opinions: Sequence[Opinion]) -> Opinion:
    for opinion in opinions:
        if opinion.failure:
            return opinion
    said = [opinion.abstained for opinion in opinions if opinion.abstained is not None]
    return Opinion(np.array([opinion.probabilities for opinion in opinions]), abstained=any(said) if said else None)
