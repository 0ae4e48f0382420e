"""The requests that read and change a profile, and the replies that only they give."""

from typing import Annotated, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from yeanay.serve.schema.asking import Name, Probability, Question, Scalar, State

LISTED_EXAMPLES = 1_000
Label = Annotated[
    Scalar | list[Scalar] | dict[str, float],
    Field(description="A choice's label, a score's level, true or false, a list of tags, or option → probability."),
]
TargetAccuracy = Annotated[
    Probability | None,
    Field(description="Abstain as needed to be this accurate. The examples must be a random sample of the traffic."),
]
Sampled = Annotated[bool, Field(description="Whether the examples are a random sample, and not picked corrections.")]
Rename = Annotated[dict[str, Scalar] | None, Field(description="For each option that was renamed, its new label.")]
Drop = Annotated[list[Scalar] | None, Field(description="Options that are gone, whose examples are discarded.")]
UndoToken = Annotated[str, Field(description="What /v1/undo takes to reverse the change.")]


class Example(TypedDict):
    """A state with its right answer."""

    state: State
    label: Label


Examples = Annotated[list[Example], Field(min_length=1)]


class ForgetRequest(TypedDict):
    """A question's name."""

    name: Name


class _Taught(ForgetRequest):
    question: Question


class LearnRequest(_Taught):
    """Examples for one question."""

    examples: Examples
    target_accuracy: NotRequired[TargetAccuracy]
    sampled: NotRequired[Sampled]


class CarryOverRequest(_Taught):
    """A taught question's new wording."""

    rename: NotRequired[Rename]
    drop: NotRequired[Drop]


class ExamplesRequest(_Taught):
    """Which of a question's examples to list. With a `state`, only that state's."""

    state: NotRequired[State]
    offset: NotRequired[Annotated[int, Field(ge=0)]]
    limit: NotRequired[Annotated[int, Field(ge=0, le=LISTED_EXAMPLES)]]


class RemoveRequest(_Taught):
    """Examples to remove, by the ids that /v1/examples gives."""

    ids: list[str]


class UndoRequest(TypedDict):
    """The `undo` of an earlier reply."""

    undo: UndoToken


class ListedExample(Example):
    """A stored example."""

    id: str
    label_text: Annotated[str | bool, Field(description="The label as a table's cell would hold it.")]
    sampled: bool
    source: Literal["person", "fallback"]


class ExampleList(TypedDict):
    """Some examples, the newest first, and how many there are in all."""

    count: int
    examples: list[ListedExample]


class Lesson(_Taught):
    """What the profile holds for one question."""

    option_names: list[str]
    examples: int
    target_accuracy: float | None


class LessonList(TypedDict):
    """The profile's questions."""

    lessons: list[Lesson]


class Total(TypedDict):
    """How many examples the question has now."""

    examples: int


class Removed(Total):
    """How many examples were found and removed."""

    removed: int
    undo: UndoToken


class Forgotten(TypedDict):
    """Whether anything had been learned under the name."""

    forgotten: bool
