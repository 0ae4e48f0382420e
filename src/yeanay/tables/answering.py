"""Batches of states → the values of the new columns, in this process or in a worker."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yeanay
from yeanay.adapt.profile import FILE as PROFILE_FILE
from yeanay.answers import Answer, Reply, best_key
from yeanay.backends.base import Job
from yeanay.cases import option_name
from yeanay.errors import InputError
from yeanay.files import sha256
from yeanay.questions import Question, parse_questions

Batch = list[tuple[Any, str]]  # for each row, its state or else the reason that it has none
Results = list[list[Any] | str]  # for each row, its new values or else the reason that it has none
_SPECIALIST = "specialist"


@dataclass(frozen=True)
class Settings:
    """All that a process needs to give the same answers as any other."""

    questions: dict[str, Any]
    model: str = "auto"
    profile: str | None = None
    specialist: str | None = None
    precision: str = "int8"
    min_confidence: float | None = None
    threads: int | None = None


class Answerer:
    """A loaded engine with its questions."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.questions = parse_questions(settings.questions)
        self._engine = yeanay.load(
            settings.model, profile=settings.profile, threads=settings.threads, precision=settings.precision
        )
        if settings.specialist:
            self._engine.add_specialist(_SPECIALIST, settings.specialist)
        self._options: dict[str, Any] = {
            "min_confidence": settings.min_confidence,
            "specialist": settings.specialist and _SPECIALIST,
        }
        self._gated = settings.profile is not None or settings.min_confidence is not None
        self._engine.answer([Job("", self.questions)], **self._options)  # a bad question is no row's fault

    def endings(self, question: Question) -> dict[str, type]:
        """What a question's columns add to its name, and the type of each."""
        endings: dict[str, type] = {"": bool if question.type == "noul" else str, "_confidence": float}
        endings |= {"_score": float} if question.type == "score" else {}
        return endings | ({"_abstained": bool} if self._gated else {})

    def answer(self, batch: Batch) -> Results:
        """Answer each row that has a state."""
        jobs = [Job(state, self.questions) for state, fault in batch if not fault]
        replies = iter(self._engine.answer_each(jobs, **self._options))
        return [fault or self._result(next(replies)) for _, fault in batch]

    def _result(self, reply: Reply | InputError) -> list[Any] | str:
        if isinstance(reply, InputError):
            return str(reply)
        return [value for q in self.questions for value in self._values(q, reply["answers"][q.name])]

    def _values(self, question: Question, answer: Answer) -> list[Any]:
        key = best_key(answer)
        label = key == "true" if question.type == "noul" else option_name(question, key)
        values = {"": label, "_confidence": answer["answer_confidence"], "_score": answer.get("score")}
        return [values.get(ending, answer.get("abstained", False)) for ending in self.endings(question)]

    def identity(self) -> dict[str, Any]:
        """What decides the answers, by content. Threads and the paths of folders do not."""
        models, settings = self._engine.models, self.settings
        profile, specialist = Path(settings.profile or "", PROFILE_FILE), self._engine.specialists.get(_SPECIALIST)
        return {
            "questions": [[question.name, question.fingerprint] for question in self.questions],
            "model": list(map(models.fingerprint, models.names)),
            "precision": settings.precision,
            "profile": sha256(profile) if settings.profile and profile.exists() else None,
            "specialist": specialist and [specialist.fingerprint, dict(specialist.temperatures)],
            "min-confidence": settings.min_confidence,
        }
