"""A back end as the profile sees it: logits and, for learned questions, the vectors that a head reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from yeanay.backends.base import Backend, Job, Pause, Reading, Specialist, each_or_error
from yeanay.errors import InputError
from yeanay.probability import Floats, temperature_for
from yeanay.questions import Question

_VECTOR_RECIPE = "2"  # raise it when vectors change meaning, so that stored ones are computed anew
_MANY_OPTIONS = 8
BARE = Question("vectors", "noul", None, ("false", "true"), (None, None))  # gets the vectors for one with many options


def has_many_options(question: Question) -> bool:
    """Such a question is slow to ask of every example, and its options need finer vectors to tell apart."""
    return len(question.keys) >= _MANY_OPTIONS


@dataclass(frozen=True)
class Reader:
    """One back end with one specialist or none."""

    name: str
    backend: Backend
    specialist: Specialist | None
    precision: str
    partner: Callable[[], Backend] | None  # a second model, whose vectors stand beside the first's

    @cached_property
    def key(self) -> tuple[str, ...]:
        """All that a fit depends on."""
        specialist = self.specialist and (self.specialist.fingerprint, self.specialist.temperatures)
        parts = self.backend.fingerprint, self.precision, specialist, (self.specialist or self.backend).tidies_text
        return _VECTOR_RECIPE, *map(str, parts), str(self.partner is not None)

    def temperature(self, question: Question) -> float:
        """The temperature that the model came with."""
        return temperature_for(
            question, (self.specialist and self.specialist.temperatures) or self.backend.temperatures
        )

    def read(
        self, jobs: Sequence[Job], learned: Callable[[Question], bool], pause: Pause | None = None
    ) -> list[Reading]:
        """Read the jobs. Where any question is `learned`, the readings' vectors are ready for its head."""
        lists = {id(job.questions): job.questions for job in jobs}  # the jobs of a batch share one
        wanted = {key: [q for q in questions if learned(q)] for key, questions in lists.items()}
        if not any(wanted.values()):
            return self.backend.read(jobs, self.specialist, False, pause)
        extended = {key: (*lists[key], BARE) for key in lists if any(map(has_many_options, wanted[key]))}
        asked = [Job(job.state, extended.get(id(job.questions), job.questions)) for job in jobs]
        readings = self.backend.read(asked, self.specialist, True, pause)
        large = [index for index, job in enumerate(jobs) if id(job.questions) in extended]
        joined = self.join([jobs[i].state for i in large], [readings[i].vectors[-1] for i in large], pause)
        for index, vectors in zip(large, joined, strict=True):
            reading, questions = readings[index], jobs[index].questions
            own = [vectors if has_many_options(q) else v for q, v in zip(questions, reading.vectors, strict=False)]
            readings[index] = replace(reading, logits=reading.logits[:-1], vectors=own)
        return readings

    def join(self, states: Sequence[object], vectors: Sequence[Floats], pause: Pause | None = None) -> list[Floats]:
        """From the bare question's vectors: each state's own view, with the partner's beside it."""
        if not (self.partner and states):
            return [views[:1] for views in vectors]
        partner, asked = self.partner(), (BARE,)
        readings = each_or_error(lambda jobs: partner.read(jobs, None, True, pause), [Job(s, asked) for s in states])
        joined = []
        for views, reading in zip(vectors, readings, strict=True):
            pair = np.zeros((2, views.shape[1]), np.float32)
            second = np.full(views.shape[1], np.nan) if isinstance(reading, InputError) else reading.vectors[0][0]
            pair[0], pair[1, : len(second)] = views[0], second
            joined.append(pair)
        return joined
