"""The shapes that the OpenAPI document and the MCP tools publish. They describe; the engine does the validating."""
# mypy: disable-error-code="valid-type"

from typing import Annotated, Any, Literal, NotRequired, get_type_hints

from pydantic import Field, TypeAdapter
from typing_extensions import TypedDict

from yeanay import answers, limits
from yeanay.adapt import memory
from yeanay.adapt.fit import Calibration
from yeanay.serve.calls import BATCH_STATES

Scalar = str | float | bool
Content = str | dict[str, Any] | list[Any] | float | bool
State = Annotated[Content, Field(description="The text or JSON that the questions are about.")]
Probability = Annotated[float, Field(ge=0, le=1)]
Name = Annotated[str, Field(min_length=1)]
_OPTION_COUNT = Field(min_length=1, max_length=limits.OPTIONS)


class Choice(TypedDict):
    """Pick one option. `criteria` is label → description (or null), or a list of labels."""

    type: Literal["choice"]
    instructions: NotRequired[Content | None]
    criteria: Annotated[dict[str, Any], _OPTION_COUNT] | Annotated[list[Scalar], _OPTION_COUNT]


class Score(TypedDict):
    """Rate on a scale. `criteria` describes each level, lowest first."""

    type: Literal["score"]
    instructions: NotRequired[Content | None]
    criteria: Annotated[list[Content], _OPTION_COUNT]


class Noul(TypedDict):
    """Yes or no. `criteria` may describe the two sides, under the keys "true" and "false"."""

    type: Literal["noul"]
    instructions: NotRequired[Content | None]
    criteria: NotRequired[dict[str, Any] | None]


Question = Choice | Score | Noul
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


class Request(_Asking):
    """Questions about one state."""

    state: State


class BatchRequest(_Asking):
    """The same questions about many states."""

    states: States


class Example(TypedDict):
    """A state with its right answer: a choice's label, a score's level from 0, or true or false."""

    state: State
    label: Scalar


Examples = Annotated[list[Example], Field(min_length=1)]


class ForgetRequest(TypedDict):
    """A question's name."""

    name: Name


class LearnRequest(ForgetRequest):
    """Examples for one question. They apply wherever both its name and its content match."""

    question: Question
    examples: Examples


class Forgotten(TypedDict):
    """Whether anything had been learned under the name."""

    forgotten: bool


def _derive(name: str, base: type | None = None, /, **fields: Any) -> Any:
    """A typed dict with the fields of `base` and more. Before Python 3.12, pydantic cannot read the engine's own."""
    return TypedDict(name, (get_type_hints(base, include_extras=True) if base else {}) | fields)  # type: ignore[operator]


Answer = _derive("Answer", answers.Answer)
Reply = _derive("Reply", answers.Reply, answers=dict[str, Answer], usage=_derive("Usage", answers.Usage))
_Calibration = _derive("Calibration", Calibration)
Learned = _derive("Learned", memory.Learned, calibration=NotRequired[_Calibration | None])
Replies = _derive("Replies", results=list[Reply])
_LayaAnswer = _derive(
    "LayaAnswer",
    Answer,
    legend=NotRequired[dict[str, str]],
    action=_derive("Action", act_probability=Probability),
    x_jev_confidence=NotRequired[Probability],
)


class JevAnswer(TypedDict):
    """An answer in Jev's dialect. A noul has no `probabilities` and no `confidence`."""

    type: Literal["choice", "score", "noul"]
    choice: NotRequired[str]
    score: NotRequired[float]
    noul: NotRequired[Probability]
    legend: NotRequired[dict[str, str | dict[str, Any] | list[Any]]]
    probabilities: NotRequired[dict[str, Probability]]
    confidence: NotRequired[Probability]
    x_answer_confidence: Probability
    x_abstained: NotRequired[bool]
    x_abstention_threshold: NotRequired[Probability]


JevReply = _derive("JevReply", Reply, answers=dict[str, JevAnswer])
LayaReply = _derive("LayaReply", Reply, answers=dict[str, _LayaAnswer], routing=_derive("Routing", model=str))
BatchReply = _derive(
    "BatchReply",
    results=list[JevReply | LayaReply],
    total_usage=_derive("TotalUsage", input_tokens=int, output_tokens=int),
)
_Model = _derive("Model", name=str, description=str, release_date=str)
ModelList = _derive("ModelList", models=list[_Model])
Health = _derive(
    "Health",
    status=Literal["ok"],
    loaded=NotRequired[list[str]],
    revisions=NotRequired[dict[str, str]],
    specialists=NotRequired[dict[str, str]],
    device=NotRequired[str],
    learns=NotRequired[bool],
)
_Violation = _derive("Violation", loc=list[str | int], msg=str, type=str)
Error = _derive("Error", detail=str | _derive("Fault", error_type=str, message=str) | list[_Violation])


def json_schema(shape: Any, components: dict[str, Any]) -> dict[str, Any]:
    """A reference to a shape, whose definitions are added to an OpenAPI document's `components`."""
    found, definitions = TypeAdapter.json_schemas(
        [(0, "validation", TypeAdapter(shape))], ref_template="#/components/schemas/{model}"
    )
    components |= definitions.get("$defs", {})
    return found[0, "validation"]
