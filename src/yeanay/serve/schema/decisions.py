"""OpenAI's Decisions API, as its `openai` package describes it. Unlike our own shapes, these also validate."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

Content = str | list[dict[str, Any]]


class _Asked(TypedDict):
    name: NotRequired[str | None]
    instructions: Content


class PredicateQuestion(_Asked):
    """Yes or no."""

    type: Literal["predicate"]


class ChoiceOption(TypedDict):
    """One of a choice's options."""

    value: str | bool
    description: NotRequired[str | None]


class ChoiceQuestion(_Asked):
    """Pick one option."""

    type: Literal["choice"]
    choices: list[ChoiceOption]


class ScoreLevel(TypedDict):
    """One of a score's levels."""

    label: str
    description: NotRequired[str | None]


class ScoreQuestion(_Asked):
    """Rate on a scale, lowest level first."""

    type: Literal["score"]
    levels: list[ScoreLevel]


DecisionQuestion = PredicateQuestion | ChoiceQuestion | ScoreQuestion


class DecisionRequest(TypedDict):
    """Questions about a text, or about a list of messages and tool calls."""

    input: Content
    questions: list[Annotated[DecisionQuestion, Field(discriminator="type")]]
    model: NotRequired[str]


class DecisionFault(TypedDict):
    """What went wrong."""

    message: str
    type: str


class DecisionError(TypedDict):
    """An error, in OpenAI's form."""

    error: DecisionFault


class Decision(TypedDict):
    """The answers, in the order of the questions. One that abstains has the type `refusal`."""

    model: str
    answers: list[dict[str, Any]]
    usage: dict[str, Any]
