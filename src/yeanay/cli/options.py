"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from yeanay.errors import InputError

Model = Annotated[
    str,
    typer.Option(help="auto, default, fast, multilingual, a folder, laya:NAME_OR_FOLDER or decoder:NAME_OR_FOLDER."),
]
Profile = Annotated[Path | None, typer.Option(help="A folder of learned examples and calibrations.")]
Threads = Annotated[int | None, typer.Option(min=1, help="CPU threads.", show_default="the cores this process may use")]
Precision = Annotated[str, typer.Option(help="int8 or float32.")]
Specialist = Annotated[str | None, typer.Option(help="A specialist's folder.")]
QuestionsFile = Annotated[Path | None, typer.Option("--questions", help="A JSON or YAML file of questions.")]
Text = Annotated[
    list[str] | None, typer.Option(help="A column to read; repeat for several.", show_default="all but the labels")
]
Sheet = Annotated[str | None, typer.Option(help="The sheet to read, where a workbook has several tables.")]
Preset = Annotated[
    str | None,
    typer.Option(help="Ready questions: triage, email, guard, moderation, routing, tool_call, grounding or relevance."),
]
MinConfidence = Annotated[float | None, typer.Option(help="Abstain where the answer's probability is below this.")]
Fallback = Annotated[
    str | None, typer.Option(help="Who answers where we would abstain: a /v1/systemone URL, or openai:MODEL.")
]
TargetAccuracy = Annotated[
    float | None,
    typer.Option(help="Learn from the fallback into the profile, and answer in its place what agrees this often."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def check_handover(profile: Path | None, target_accuracy: float | None) -> None:
    """Refuse a hand-over whose lessons would be paid for, and lost when the command ends."""
    if target_accuracy is not None and profile is None:
        raise InputError("--target-accuracy needs --profile FOLDER, in which to keep what the fallback teaches")
