"""Batches of rows → the values of the new columns, in this process or in a worker."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import yeanay
from yeanay.answers import Answer, Reply
from yeanay.backends.base import Job
from yeanay.errors import InputError
from yeanay.files import sha256
from yeanay.profile.storage import FILE as PROFILE_FILE
from yeanay.questions import Question, parse_questions
from yeanay.tables.answer_columns import ABSTAINED, CHECKED, CONFIDENCE, SCORE, SOURCE
from yeanay.tables.label_column import unchecked_mark

# A row's state with the fields that rules see, or else why it has no state. It is plain JSON, as it travels to workers.
RowInput = list[Any] | str
_SPECIALIST = "specialist"


class Result(NamedTuple):
    """What became of one row."""

    values: list[Any] | None  # those of the new columns
    error: str | None = None  # why there are none, or else why the fallback gave no answer
    from_fallback: bool = False
    abstained: Sequence[str] = ()  # the names of those questions

    @property
    def may_be_retried(self) -> bool:
        """Whether it is the fallback that failed."""
        return bool(self.values and self.error)


@dataclass(frozen=True)
class JobSettings:
    """All that a process needs to give the same answers as any other."""

    questions: dict[str, Any]
    model: str = "auto"
    profile: str | None = None
    specialist: str | None = None
    precision: str = "int8"
    min_confidence: float | None = None
    threads: int | None = None
    fallback: str | None = None
    target_accuracy: float | None = None


class Answerer:
    """A loaded engine with its questions. The replies of a fallback are kept in the file `receipts`."""

    def __init__(self, settings: JobSettings, receipts: Path | None = None) -> None:
        self.settings = settings
        self.questions = parse_questions(settings.questions)
        fallback = None
        if settings.fallback and receipts:
            from yeanay.batch.receipts import Receipts  # only now, as they load an HTTP client
            from yeanay.fallback.calls import connect_fallback

            fallback = Receipts(connect_fallback(settings.fallback), receipts)
        self._engine = yeanay.load(
            settings.model,
            profile=settings.profile,
            threads=settings.threads,
            precision=settings.precision,
            fallback=fallback,
            target_accuracy=settings.target_accuracy,
        )
        if settings.specialist:
            self._engine.add_specialist(_SPECIALIST, settings.specialist)
        self._specialist = self._engine.specialists.get(_SPECIALIST)
        self.endings = {question.name: self._endings(question) for question in self.questions}

    def _endings(self, question: Question) -> dict[str, type]:
        """What a question's columns add to its name, and the type of each."""
        endings: dict[str, type] = {"": bool if question.answer_type == "noul" else str, CONFIDENCE: float}
        if question.ordered:
            endings[SCORE] = float
        if self.settings.profile is not None or self.settings.min_confidence is not None:
            endings[ABSTAINED] = bool
        if self.settings.fallback:
            endings[SOURCE] = str
        if question.parts:  # a rule has nothing to learn from a person's check
            endings[CHECKED] = str
        return endings

    def check(self, rows: Iterable[RowInput]) -> None:
        """Refuse questions that fit none of these rows, as that is no row's fault."""
        names_fields = any(question.about or not question.parts for question in self.questions)  # perhaps misspelt
        first_error = None
        for job in self._jobs(rows):
            try:
                self._engine.prepare(job, self.settings.min_confidence, self._specialist)
                return
            except InputError as error:
                if names_fields or error.location[:1] in (("questions",), ("min_confidence",)):
                    first_error = first_error or error
        if first_error:
            raise first_error

    def answer(self, batch: list[RowInput]) -> list[Result]:
        """Answer each row that has a state."""
        jobs = list(self._jobs(batch))
        replies = iter(self._engine.answer_each(jobs, self.settings.min_confidence, self._specialist))
        if self._engine.fallback:
            self._engine.fallback.flush()  # once the batch is journalled, nothing would teach its lessons again
        return [Result(None, row) if isinstance(row, str) else self._result(next(replies)) for row in batch]

    def close(self) -> None:
        """Let the fallback go."""
        self._engine.close()

    def _jobs(self, rows: Iterable[RowInput]) -> Iterable[Job]:
        return (Job(row[0], self.questions, row[1]) for row in rows if not isinstance(row, str))

    def _result(self, reply: Reply | InputError) -> Result:
        if isinstance(reply, InputError):
            return Result(None, str(reply))
        answers = reply["answers"]
        values = [value for question in self.questions for value in self._values(question, answers[question.name])]
        failures = [answer["fallback_error"] for answer in answers.values() if "fallback_error" in answer]
        from_fallback = any(answer.get("source") == "fallback" for answer in answers.values())
        abstained = [name for name, answer in answers.items() if answer.get("abstained")]
        return Result(values, f"the fallback failed: {failures[0]}" if failures else None, from_fallback, abstained)

    def _values(self, question: Question, answer: Answer) -> list[Any]:
        cell = question.cell_of(answer)
        values = {
            "": cell,
            CONFIDENCE: answer["answer_confidence"],
            SCORE: answer.get("score"),
            ABSTAINED: answer.get("abstained"),  # empty where no threshold applies, as false would claim a pass
            SOURCE: answer.get("source"),
            CHECKED: unchecked_mark(cell),
        }
        return [values[ending] for ending in self.endings[question.name]]

    def identity(self) -> dict[str, Any]:
        """What decides the answers, by content. The number of threads does not."""
        models, settings = self._engine.models, self.settings
        profile = settings.profile  # a hand-over changes it as the run goes, so there it is known by its place
        if profile and settings.target_accuracy is None:
            stored = Path(profile, PROFILE_FILE)
            profile = sha256(stored) if stored.exists() else None
        return {
            "questions": [[question.name, question.fingerprint] for question in self.questions],
            "model": list(map(models.identity, models.names)),
            "precision": settings.precision,
            "profile": profile,
            "specialist": self._specialist and self._specialist.identity,
            "min-confidence": settings.min_confidence,
            "fallback": self._engine.fallback and self._engine.fallback.name,
            "target-accuracy": settings.target_accuracy,
        }
