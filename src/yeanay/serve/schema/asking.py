"""The requests that ask questions."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from yeanay import limits
from yeanay.serve.calls import BATCH_STATES

Scalar = str | float | bool
Content = str | dict[str, Any] | list[Any] | float | bool
State = Annotated[Content, Field(description="The text or JSON that the questions are about.")]
Probability = Annotated[float, Field(ge=0, le=1)]
Name = Annotated[str, Field(min_length=1)]
_OPTION_COUNT = Field(min_length=1, max_length=limits.OPTIONS)
Labels = Annotated[dict[str, Any], _OPTION_COUNT] | Annotated[list[Scalar], _OPTION_COUNT]
About = Annotated[
    Name | list[Name] | None,
    Field(description="The path, or paths, of the only parts of the state to read, such as messages[-1]."),
]


class _Read(TypedDict):
    instructions: NotRequired[Content | None]
    about: NotRequired[About]


class Choice(_Read):
    """Pick one option. `criteria` is label → description (or null), or a list of labels."""

    type: Literal["choice"]
    criteria: Labels


class Tags(_Read):
    """Pick any number of the labels, or none. `criteria` is as for a choice."""

    type: Literal["tags"]
    criteria: Labels


class Score(_Read):
    """Rate on a scale. `criteria` describes each level, lowest first."""

    type: Literal["score"]
    criteria: Annotated[list[Content], _OPTION_COUNT]


class Noul(_Read):
    """Yes or no. `criteria` may describe the two sides, under the keys "true" and "false"."""

    type: Literal["noul"]
    criteria: NotRequired[dict[str, Any] | None]


class Rule(TypedDict):
    """An exact CEL condition, such as `state.amount > 200 && answers.wants_refund`. It is answered as a noul."""

    type: Literal["rule"]
    expression: Name
    instructions: NotRequired[Content | None]


Question = Choice | Score | Noul | Tags | Rule
Questions = Annotated[
    dict[str, Question],
    Field(max_length=limits.QUESTIONS, description="A name of your choosing → a question, worded in `instructions`."),
]
MinConfidence = Annotated[
    Probability | dict[str, Probability] | None,
    Field(description="Mark an answer `abstained` when its `answer_confidence` is below this."),
]
States = Annotated[list[State], Field(min_length=1, max_length=BATCH_STATES)]


class _Asking(TypedDict):
    questions: Questions
    model: NotRequired[Annotated[str | None, Field(description="A name that starts with jev picks Jev's dialect.")]]
    min_confidence: NotRequired[MinConfidence]
    fallback: NotRequired[Annotated[bool, Field(description="false keeps this request from the server's fallback.")]]


class Request(_Asking):
    """Questions about one state."""

    state: State


class BatchRequest(_Asking):
    """The same questions about many states."""

    states: States
