"""The engine: validate, pick the model, read, apply the profile, reply."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, overload

from yeanay import forms
from yeanay.adapt.fit import Calibration
from yeanay.adapt.memory import Learned, Memory
from yeanay.adapt.profile import state_key
from yeanay.adapt.reader import Reader
from yeanay.answers import Answer, MinConfidence, Reply, build_answer, build_usage, check_min_confidence, threshold_for
from yeanay.backends.base import Job, Pause, Reading, Specialist, check_states, each_or_error, naming_the_state
from yeanay.content import as_content, check_list, check_state
from yeanay.errors import InputError, quote
from yeanay.files import existing_folder, from_home
from yeanay.models import Models
from yeanay.probability import softmax
from yeanay.questions import Question, parse_question, parse_questions

if TYPE_CHECKING:
    from pydantic import BaseModel

Folder = str | os.PathLike[str]
Questions = Mapping[str, Any]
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
    models = Models(model, as_content(threads), precision, device)
    return Engine(models, None if profile is None else from_home(profile))


class Engine:
    """Answers questions. Any number of threads may share one."""

    def __init__(self, models: Models, profile: Path | None = None) -> None:
        self.models = models
        self.memory = Memory(models, profile)
        self.specialists: dict[str, Specialist] = {}

    def predict(
        self, state: Any, questions: Questions, min_confidence: MinConfidence = None, specialist: Folder | None = None
    ) -> Reply:
        """Answer questions about a state, which is text or any JSON."""
        check_state(state := as_content(state))
        return self.answer([Job(state, parse_questions(questions))], min_confidence, specialist)[0]

    def predict_batch(
        self,
        states: Iterable[Any],
        questions: Questions,
        min_confidence: MinConfidence = None,
        specialist: Folder | None = None,
    ) -> list[Reply]:
        """Answer the same questions about each state, in order. Each reply is the one that `predict` gives."""
        check_list(states, "states", "states")
        parsed = parse_questions(questions)
        jobs = [Job(as_content(state), parsed) for state in states]
        with naming_the_state(jobs):
            check_states(jobs)
            return self.answer(jobs, min_confidence, specialist)

    def decide(
        self, context: Any, predicate: Any, options: Sequence[Any] | None = None, task_type: str = "CHOICE"
    ) -> forms.Decision:
        """AES's call: one CHOICE, SCORE or NOUL question, answered with `decision`, `confidence` and `distribution`."""
        state, question, labels = forms.decision_question(context, predicate, as_content(options), task_type)
        return forms.decision(self.predict(state, {"decision": question})["answers"]["decision"], labels)

    @overload
    def extract(self, state: Any, schema: type[Form]) -> Form: ...
    @overload
    def extract(self, state: Any, schema: Mapping[str, Any]) -> dict[str, Any]: ...
    def extract(self, state: Any, schema: Any) -> Any:
        """Fill in a pydantic model, or a JSON Schema, whose fields are enums, booleans and bounded integers."""
        form = forms.Form(schema, self.memory.lessons)
        return form.fill(self.predict(state, form.questions)["answers"])

    def learn(self, name: str, question: Mapping[str, Any], examples: Iterable[tuple[Any, Any]]) -> Learned:
        """Learn (state, label) pairs at once. They add to earlier ones, and a new label for a state replaces the old."""
        return self.memory.learn(_own_copy(name, question), examples)

    def calibrate(
        self,
        name: str,
        question: Mapping[str, Any],
        examples: Iterable[tuple[Any, Any]],
        target_accuracy: float | None = None,
    ) -> Calibration:
        """Fit the question's temperature and, for a target, a threshold below which its answers abstain."""
        return self.memory.calibrate(_own_copy(name, question), examples, as_content(target_accuracy))

    def forget(self, name: str) -> bool:
        """Drop the examples and calibration of every question of that name; say whether there were any."""
        return self.memory.forget(name)

    def save(self, folder: Folder) -> None:
        """Write the profile, atomically. What other processes have saved to the folder is kept, and taken on."""
        self.memory.save(from_home(folder))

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
        check_min_confidence(min_confidence := as_content(min_confidence))
        chosen = self._specialist(specialist)
        routes = self.models.route(jobs, self.models.base_of(chosen) if chosen else model)
        answers: list[dict[str, Answer]] = [{} for _ in jobs]
        tokens = [[0, 0] for _ in jobs]
        for name in dict.fromkeys(name for route in routes for name in route):
            parts = {i: Job(jobs[i].state, route[name]) for i, route in enumerate(routes) if name in route}
            results = self._read(self.memory.reader(name, chosen), list(parts.values()), min_confidence, pause)
            for i, (found, reading) in zip(parts, results, strict=True):
                answers[i] |= found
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
        return each_or_error(lambda some: self.answer(some, **settings), jobs)

    def _read(
        self, reader: Reader, jobs: Sequence[Job], min_confidence: MinConfidence, pause: Pause | None
    ) -> Iterator[tuple[dict[str, Answer], Reading]]:
        """One model's answers, with the profile applied."""
        fit_of = cache(self.memory.finder(reader))
        readings = reader.read(jobs, lambda question: bool((fit := fit_of(question)) and fit.head), pause)
        for job, reading in zip(jobs, readings, strict=True):
            answers, key = {}, ""
            for index, (question, logits) in enumerate(zip(job.questions, reading.logits, strict=True)):
                threshold = threshold_for(question, min_confidence)
                if fit := fit_of(question):
                    key = key or state_key(job.state)
                    probabilities = fit.probabilities(logits, reading.vectors[index] if fit.head else None, key)
                    threshold = threshold if fit.threshold is None else max(fit.threshold, threshold or 0)
                else:
                    probabilities = softmax(logits / reader.temperature(question))
                answers[question.name] = build_answer(question, probabilities, threshold)
            yield answers, reading

    def _specialist(self, given: Folder | Specialist | None) -> Specialist | None:
        if given is None or isinstance(given, Specialist):
            return given
        if isinstance(given, str) and given in self.specialists:
            return self.specialists[given]
        return self._read_specialist(given)

    def _read_specialist(self, folder: Folder) -> Specialist:
        from yeanay.adapt.specialist import read_specialist

        if not (found := existing_folder(folder)):
            known = f" nor one of {', '.join(self.specialists)}" if self.specialists else ""
            raise InputError(f"specialist {quote(folder)} is not a folder{known}", ("specialist",))
        specialist = read_specialist(found)
        self.models.base_of(specialist)
        return specialist


def _own_copy(name: str, question: Mapping[str, Any]) -> Question:
    """The question as a profile will read it back, out of reach of the caller's later changes."""
    return parse_question(name, json.loads(json.dumps(parse_question(name, question).to_dict())))
