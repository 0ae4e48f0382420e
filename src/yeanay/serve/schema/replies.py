"""The replies, most of them derived from the engine's own types."""
# mypy: disable-error-code="valid-type"

from typing import Any, Literal, NotRequired, get_type_hints

from typing_extensions import TypedDict

from yeanay import answers
from yeanay.fallback.tally import Statistics
from yeanay.profile import reports
from yeanay.profile.calibration import Calibration
from yeanay.serve.schema.asking import Probability, Scalar
from yeanay.serve.schema.lessons import UndoToken


def _derive(name: str, base: type | None = None, /, **fields: Any) -> Any:
    """A typed dict with the fields of `base` and more. Before Python 3.12, pydantic cannot read the engine's own."""
    return TypedDict(name, (get_type_hints(base, include_extras=True) if base else {}) | fields)  # type: ignore[operator]


_Evidence = _derive("Evidence", answers.Evidence)
Answer = _derive("Answer", answers.Answer, evidence=NotRequired[list[_Evidence]])
Reply = _derive("Reply", answers.Reply, answers=dict[str, Answer], usage=_derive("Usage", answers.Usage))
_Calibration = _derive("Calibration", Calibration)
Learned = _derive("Learned", reports.Learned, calibration=NotRequired[_Calibration | None])
UndoablyLearned = _derive("UndoablyLearned", Learned, undo=UndoToken)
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

    type: Literal["choice", "score", "noul", "tags"]
    choice: NotRequired[str]
    score: NotRequired[float]
    noul: NotRequired[Probability]
    legend: NotRequired[dict[str, str | dict[str, Any] | list[Any]]]
    probabilities: NotRequired[dict[str, Probability]]
    confidence: NotRequired[Probability]
    x_answer_confidence: Probability
    x_abstained: NotRequired[bool]
    x_abstention_threshold: NotRequired[Probability]
    x_tags: NotRequired[list[Scalar]]
    x_evidence: NotRequired[list[_Evidence]]
    x_source: NotRequired[answers.Source]
    x_fallback_error: NotRequired[str]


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
    has_fallback=NotRequired[bool],
)
_Statistics = _derive("Statistics", Statistics)
FallbackReport = _derive(
    "FallbackReport",
    name=str | None,
    target_accuracy=float | None,
    questions=dict[str, _Statistics],
)
_Violation = _derive("Violation", loc=list[str | int], msg=str, type=str)
Error = _derive("Error", detail=str | _derive("Fault", error_type=str, message=str) | list[_Violation])
