"""The stages behind every call: prepare, run, escalate and reply."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from yeanay import rules
from yeanay.answers import (
    Draft,
    MinConfidence,
    Reply,
    Verdict,
    build_answer,
    build_usage,
    check_min_confidence,
    threshold_for,
)
from yeanay.backends.base import Job, Pause, Specialist
from yeanay.errors import InputError, located_at, quote
from yeanay.files import existing_folder
from yeanay.probability import softmax
from yeanay.profile.calibration import check_target
from yeanay.profile.fit import Fit
from yeanay.profile.profile import Profile
from yeanay.questions import Question
from yeanay.reading import Finding, Findings, Step, prepare_steps, read_steps
from yeanay.routing.models import Model, Models
from yeanay.states import as_content, check_state, state_key

if TYPE_CHECKING:
    from yeanay.fallback.fallback import Fallback
    from yeanay.fallback.remote import Remote

Folder = str | os.PathLike[str]
_SLICE = 32  # states that are read at a time where there is a fallback


@dataclass(frozen=True)
class Plan:
    """A job that nothing can refuse any more. It holds its models and fits itself, so no later change reaches it."""

    job: Job
    steps: Sequence[Step]
    fits: Mapping[tuple[Question, Model], Fit]
    rules: rules.Prepared
    min_confidence: MinConfidence


class Pipeline:
    """The models, the profile and the fallback, and the way of a job through them."""

    def __init__(
        self,
        models: Models,
        profile: Path | None = None,
        fallback: str | Remote | None = None,
        target_accuracy: float | None = None,
    ) -> None:
        check_target(target_accuracy)
        if target_accuracy and fallback is None:
            cause = "target_accuracy needs a fallback to learn from; for your own labels, give it to `learn`"
            raise InputError(cause, ("target_accuracy",))
        if target_accuracy and profile and not profile.exists():
            profile.mkdir(parents=True, exist_ok=True)
        self.models = models
        self.profile = Profile(models, profile, hands_over=target_accuracy is not None)
        self.specialists: dict[str, Specialist] = {}
        self.fallback: Fallback | None = None
        if fallback is not None:
            from yeanay.fallback import fallback as stage  # only now, as it loads an HTTP client

            self.fallback = stage.Fallback(fallback, self.profile, target_accuracy)

    def close(self) -> None:
        """Wait for the fallback's calls under way, save what they taught, and let it go. Python's exit does this too."""
        if self.fallback:
            self.fallback.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def answer(
        self,
        jobs: Sequence[Job],
        min_confidence: MinConfidence = None,
        specialist: Folder | Specialist | None = None,
        model: str | None = None,
    ) -> list[Reply]:
        """Answer jobs that may each have their own questions. If one is refused, none is read."""
        chosen = self.specialist(specialist)
        plans = []
        for index, job in enumerate(jobs):
            with located_at(f"states[{index}]", ("states", index)):
                plans.append(self.prepare(job, min_confidence, chosen, model))
        return self._finish(plans)

    def answer_each(
        self, jobs: Sequence[Job], min_confidence: MinConfidence = None, specialist: Folder | Specialist | None = None
    ) -> list[Reply | InputError]:
        """Like `answer`, but a job that is refused gets its error and does not stop the others."""
        chosen = self.specialist(specialist)
        plans: list[Plan | InputError] = []
        for job in jobs:
            try:
                plans.append(self.prepare(job, min_confidence, chosen))
            except InputError as error:
                plans.append(error)
        replies = iter(self._finish([plan for plan in plans if isinstance(plan, Plan)]))
        return [next(replies) if isinstance(plan, Plan) else plan for plan in plans]

    def _finish(self, plans: Sequence[Plan]) -> list[Reply]:
        drafts = self._run_in_slices(plans) if self.fallback else self.run(plans)
        drafts = self.escalate(drafts)
        return [self.reply(draft) for draft in drafts]

    def _run_in_slices(self, plans: Sequence[Plan]) -> Iterator[Draft]:
        """The fallback works while the next slice is read, and each slice gains from what has been learned by then."""
        for start in range(0, len(plans), _SLICE):
            some = plans[start : start + _SLICE]
            yield from self.run([replace(plan, fits=self._fits(plan.steps)) for plan in some] if start else some)

    def prepare(
        self,
        job: Job,
        min_confidence: MinConfidence = None,
        specialist: Folder | Specialist | None = None,
        model: str | None = None,
    ) -> Plan:
        """Validate, compute the rules, focus and route. Only this stage refuses, loads a model or fits a lesson."""
        check_state(job.state)
        min_confidence = as_content(min_confidence)
        check_min_confidence(min_confidence)
        chosen = self.specialist(specialist)
        for question in job.questions:
            self.profile.lesson_for(question)  # refuses one that was taught in other words, even if it is now a rule
        computed = rules.prepare(job.state if job.fields is None else job.fields, job.questions, min_confidence)
        steps = prepare_steps(self.models, job, self.models.base_of(chosen) if chosen else model, chosen)
        return Plan(job, steps, self._fits(steps), computed, min_confidence)

    def _fits(self, steps: Sequence[Step]) -> dict[tuple[Question, Model], Fit]:
        fits = {}
        for step in steps:
            for question in step.questions:
                fit = self.profile.fit(question, step.model)
                if fit:
                    fits[question, step.model] = fit
        return fits

    def run(self, plans: Sequence[Plan], pause: Pause | None = None) -> list[Draft]:
        """Read and adapt. Any plans may share a run, and none changes another's answers."""
        with_vectors = any(plan.fits for plan in plans)
        findings = read_steps([plan.steps for plan in plans], with_vectors, pause)
        return list(map(_adapt, plans, findings))

    def escalate(self, drafts: Iterable[Draft]) -> list[Draft]:
        """Send what the gate holds back to the fallback."""
        return self.fallback.escalate(drafts) if self.fallback else list(drafts)

    def reply(self, draft: Draft) -> Reply:
        """Decide the rules, and give the answers their shape."""
        verdicts = draft.with_rules(draft.verdicts)
        answers = {question.name: build_answer(verdicts[question.name]) for question in draft.questions}
        return {"model": "+".join(draft.models) or "rules", "answers": answers, "usage": draft.usage}

    def specialist(self, given: Folder | Specialist | None) -> Specialist | None:
        """The specialist that a name or a folder stands for now."""
        if given is None or isinstance(given, Specialist):
            return given
        if isinstance(given, str) and given in self.specialists:
            return self.specialists[given]
        return self._read_specialist(given)

    def _read_specialist(self, name: Folder) -> Specialist:
        from yeanay.backends.specialist import read_specialist

        folder = existing_folder(name)
        if folder is None:
            known = f" nor one of {', '.join(self.specialists)}" if self.specialists else ""
            raise InputError(f"specialist {quote(name)} is not a folder{known}", ("specialist",))
        specialist = read_specialist(folder)
        self.models.get(self.models.base_of(specialist))  # now, so that no request waits for its download
        return specialist


def _adapt(plan: Plan, findings: Findings) -> Draft:
    """Apply the profile and the caller's threshold to what the models found."""
    verdicts = {}
    for question, finding in findings.by_question.items():
        fit = plan.fits.get((question, finding.model))
        threshold = threshold_for(question, plan.min_confidence)
        if fit:
            verdicts[question.name] = _taught_verdict(fit, plan.job.state, question, finding, threshold)
        else:
            verdicts[question.name] = Verdict(question, softmax(np.array(finding.logits)), threshold, finding.evidence)
    usage = build_usage(findings.input_tokens, findings.state_tokens)
    return Draft(
        plan.job.state, plan.job.questions, verdicts, findings.models, usage, plan.min_confidence, plan.rules.decide
    )


def _taught_verdict(fit: Fit, state: Any, question: Question, finding: Finding, threshold: float | None) -> Verdict:
    lesson = fit.lesson
    if fit.threshold is not None:
        threshold = max(0.0 if lesson.settles(state) else fit.threshold, threshold or 0.0)
    example = lesson.examples.get(state_key(state))
    return Verdict(
        question,
        fit.probabilities(state, finding),
        threshold,
        finding.evidence,
        target=lesson.target_accuracy,
        labelled_by=example.source if example else None,
    )
