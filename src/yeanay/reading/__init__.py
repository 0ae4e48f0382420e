"""Focus, route and read: how a model comes to its logits, for a question and for a profile's example alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from yeanay.answers import Evidence
from yeanay.backends.base import Job, Pause, Reading, Specialist
from yeanay.focus.pieces import quoted
from yeanay.focus.selection import Selection, select
from yeanay.probability import Floats
from yeanay.questions import Question
from yeanay.reading.steps import Result, Step, foreign_step, main_steps
from yeanay.routing.models import Model, Models

__all__ = ["Finding", "Findings", "Step", "prepare_steps", "read_steps", "route"]


class Finding(NamedTuple):
    """What one model made of one question."""

    model: Model
    logits: Sequence[Floats]  # one vector a part, divided by the model's temperature
    vectors: Sequence[Floats]  # if asked for, (views, width) a part
    evidence: Sequence[Evidence] = ()


@dataclass
class Findings:
    """What the models made of one job."""

    by_question: dict[Question, Finding] = field(default_factory=dict)
    models: Sequence[str] = ()  # the names of those that gave the answers
    input_tokens: int = 0
    state_tokens: int = 0


def prepare_steps(
    models: Models, job: Job, only: str | None = None, specialist: Specialist | None = None, alone: bool = False
) -> list[Step]:
    """Choose what each question reads and which model reads it, and refuse what that model cannot read whole.

    Args:
        models: The engine's models.
        job: The state and its questions.
        only: The name of the model to use, whatever the language.
        specialist: The specialist on that model.
        alone: Leave foreign sentences unread, to learn what this one model makes of an example.
    """
    owners = {part: question for question in job.questions for part in question.parts}
    if job.questions and not owners:
        return []
    selections = select(job.state, list(owners)) or [(Selection(job.state, ()), [])]
    names = _routes(models, selections, owners, only)
    is_named = only is not None and specialist is None
    steps = []
    for selection, parts in selections:
        for name in dict.fromkeys(names[owners[part]] for part in parts) or models.route(job.state, [], only):
            routed = {part: owners[part] for part in parts if names[owners[part]] == name}
            model = models.model(name, specialist)
            steps += main_steps(model, job.state, selection, routed)
            if not alone and (step := foreign_step(models, model, selection, routed, is_named)):
                steps.append(step)
    return steps


def route(models: Models, state: Any, question: Question) -> str:
    """The name of the model that answers a question, by the language of what it reads."""
    owners = dict.fromkeys(question.parts, question)
    return _routes(models, select(state, question.parts), owners, None)[question]


def _routes(
    models: Models,
    selections: Sequence[tuple[Selection, list[Question]]],
    owners: dict[Question, Question],
    only: str | None,
) -> dict[Question, str]:
    """One model reads all the parts of a question: the English one only if it can read every part."""
    names: dict[Question, str] = {}
    for selection, parts in selections:
        questions = list(dict.fromkeys(owners[part] for part in parts))
        for name, routed in models.route(selection.state, questions, only).items():
            names |= {question: name for question in routed if question not in names or name != models.names[0]}
    return names


def read_steps(jobs: Sequence[Sequence[Step]], vectors: bool = False, pause: Pause | None = None) -> list[Findings]:
    """Run the steps of many jobs, each model's together."""
    by_model: dict[Model, list[Any]] = {}
    for steps in jobs:
        for step in steps:
            by_model.setdefault(step.model, []).extend(step.prepared)
    readings = {
        model: iter(model.backend.run(prepared, model.specialist, vectors, pause))
        for model, prepared in by_model.items()
    }
    return [_findings(steps, readings) for steps in jobs]


def _findings(steps: Sequence[Step], readings: dict[Model, Iterator[Reading]]) -> Findings:
    findings = Findings()
    results: dict[Question, Result] = {}
    for step in steps:
        own = list(islice(readings[step.model], len(step.prepared)))
        step.add_results(own, results)
        state_tokens = sum(reading.state_tokens for reading in own)
        findings.state_tokens = max(findings.state_tokens, state_tokens)
        findings.input_tokens += state_tokens + own[0].input_tokens - own[0].state_tokens
    for question in dict.fromkeys(question for step in steps for question in step.questions):
        parts = [results[part] for part in question.parts]
        quotes = dict.fromkeys(quote for part in parts if part.evidence for quote in quoted(part.evidence))
        findings.by_question[question] = Finding(
            parts[0].model,
            [part.logits for part in parts],
            [part.vectors for part in parts if part.vectors is not None],
            [Evidence(path=path, text=text) for path, text in quotes],
        )
    answered = [finding.model for finding in findings.by_question.values()] or [step.model for step in steps]
    findings.models = sorted({model.backend.name for model in answered})
    return findings
