"""The engine: validate, pick the model, read, apply the profile, reply."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, overload

from yeanay import forms
from yeanay.answers import Answer, MinConfidence, Reply, build_answer, build_usage, check_min_confidence, threshold_for
from yeanay.backends.base import Job, Pause, Specialist
from yeanay.content import check_state
from yeanay.errors import InputError, quote
from yeanay.models import Models
from yeanay.probability import softmax, temperature_for
from yeanay.questions import parse_questions

if TYPE_CHECKING:
    from pydantic import BaseModel

Folder = str | os.PathLike[str]
Questions = Mapping[str, Mapping[str, Any]]
Form = TypeVar("Form", bound="BaseModel")


def load(
    model: Folder = "auto",
    *,
    profile: Folder | None = None,
    threads: int | None = None,
    precision: str = "int8",
    device: str = "cpu",
) -> Engine:
    """Load `auto`, `default`, `fast`, `multilingual`, a folder, `laya:NAME_OR_FOLDER` or `decoder:NAME_OR_FOLDER`."""
    return Engine(Models(model, threads, precision, device))


class Engine:
    """Answers questions. Any number of threads may share one."""

    def __init__(self, models: Models) -> None:
        self.models = models
        self.specialists: dict[str, Specialist] = {}

    def predict(
        self, state: Any, questions: Questions, min_confidence: MinConfidence = None, specialist: Folder | None = None
    ) -> Reply:
        """Answer questions about a state, which is text or any JSON."""
        check_state(state)
        return self.answer([Job(state, parse_questions(questions))], min_confidence, specialist)[0]

    def predict_batch(
        self,
        states: Iterable[Any],
        questions: Questions,
        min_confidence: MinConfidence = None,
        specialist: Folder | None = None,
    ) -> list[Reply]:
        """Answer the same questions about each state, in order. Each reply is the one that `predict` gives."""
        if isinstance(states, (str, bytes, Mapping)) or not isinstance(states, Iterable):
            raise InputError(f"states must be a list of states, not {quote(states)}", ("states",))
        parsed = parse_questions(questions)
        jobs = [Job(state, parsed) for state in states]
        try:
            for job in jobs:
                with job.blamed():
                    check_state(job.state)
            return self.answer(jobs, min_confidence, specialist)
        except InputError as error:
            if not hasattr(error, "state"):
                raise
            index = next(index for index, job in enumerate(jobs) if job.state is error.state)
            raise type(error)(f"states[{index}]: {error}", ("states", index)) from None

    def decide(
        self, context: Any, predicate: Any, options: Sequence[Any] | None = None, task_type: str = "CHOICE"
    ) -> forms.Decision:
        """AES's call: one CHOICE, SCORE or NOUL question, answered with `decision`, `confidence` and `distribution`."""
        question, labels = forms.decision_question(context, predicate, options, task_type)
        return forms.decision(self.predict(context, {"decision": question})["answers"]["decision"], labels)

    @overload
    def extract(self, state: Any, schema: type[Form]) -> Form: ...
    @overload
    def extract(self, state: Any, schema: Mapping[str, Any]) -> dict[str, Any]: ...
    def extract(self, state: Any, schema: Any) -> Any:
        """Fill in a pydantic model, or a JSON Schema, whose fields are enums, booleans and bounded integers."""
        form = forms.Form(schema)
        return form.fill(self.predict(state, form.questions)["answers"])

    def add_specialist(self, name: str, folder: Folder) -> None:
        """Add or replace a named specialist. Calls under way finish with the version that they began with."""
        self.specialists[name] = self._read_specialist(folder)

    def answer(
        self,
        jobs: Sequence[Job],
        min_confidence: MinConfidence = None,
        specialist: Folder | Specialist | None = None,
        model: str | None = None,
        pause: Pause | None = None,
    ) -> list[Reply]:
        """Answer validated jobs, which may each have their own questions. `model` is one of `models.names`."""
        check_min_confidence(min_confidence)
        chosen = self._specialist(specialist)
        routes = self.models.route(jobs, self.models.base_of(chosen) if chosen else model)
        answers: list[dict[str, Answer]] = [{} for _ in jobs]
        tokens = [[0, 0] for _ in jobs]
        for name in dict.fromkeys(name for route in routes for name in route):
            backend = self.models.get(name)
            temperatures = (chosen and chosen.temperatures) or backend.temperatures
            parts = {i: Job(jobs[i].state, route[name]) for i, route in enumerate(routes) if name in route}
            for (i, part), reading in zip(
                parts.items(), backend.read(list(parts.values()), chosen, False, pause), strict=True
            ):
                for question, logits in zip(part.questions, reading.logits, strict=True):
                    probabilities = softmax(logits / temperature_for(question, temperatures))
                    answers[i][question.name] = build_answer(
                        question, probabilities, threshold_for(question, min_confidence)
                    )
                tokens[i] = [tokens[i][0] + reading.input_tokens, max(tokens[i][1], reading.state_tokens)]
        return [
            {
                "model": "+".join(self.models.get(name).name for name in sorted(route)),
                "answers": {question.name: found[question.name] for question in job.questions},
                "usage": build_usage(*counts),
            }
            for job, route, found, counts in zip(jobs, routes, answers, tokens, strict=True)
        ]

    def answer_each(self, jobs: Sequence[Job], **settings: Any) -> list[Reply | InputError]:
        """Like `answer`, but a job that is refused gets its error and does not stop the others."""
        try:
            return list(self.answer(jobs, **settings))
        except InputError as error:
            if len(jobs) <= 1:
                return [error] * len(jobs)
        half = len(jobs) // 2
        return self.answer_each(jobs[:half], **settings) + self.answer_each(jobs[half:], **settings)

    def _specialist(self, given: Folder | Specialist | None) -> Specialist | None:
        if given is None or isinstance(given, Specialist):
            return given
        if isinstance(given, str) and given in self.specialists:
            return self.specialists[given]
        return self._read_specialist(given)

    def _read_specialist(self, folder: Folder) -> Specialist:
        from yeanay.adapt.specialist import read_specialist

        if not isinstance(folder, (str, os.PathLike)) or not os.path.isdir(folder):  # noqa: PTH112
            known = f" nor one of {', '.join(self.specialists)}" if self.specialists else ""
            raise InputError(f"specialist {quote(folder)} is not a folder{known}", ("specialist",))
        specialist = read_specialist(Path(folder))
        self.models.base_of(specialist)
        return specialist
