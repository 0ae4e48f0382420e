"""What every back end takes and gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from yeanay.files import json_sha256
from yeanay.probability import Floats, Temperatures
from yeanay.questions import Question
from yeanay.states import plain_text, state_key

# Called between the passes of a long run. It may raise to stop the run, or answer other calls first.
Pause = Callable[[], None]


@dataclass(frozen=True)
class Job:
    """One state with its validated questions."""

    state: Any
    questions: Sequence[Question]
    fields: Any = None  # what rules see, where that is more than the state: a table's whole row


@dataclass(frozen=True)
class Reading:
    """A back end's result for one job."""

    logits: list[Floats]  # raw, one vector a question, in the question's canonical order
    vectors: list[Floats]  # if asked for, one a question: (views, width) summaries of the state, the best first
    state_tokens: int
    input_tokens: int


@dataclass(frozen=True, eq=False)
class Specialist:
    """An Ariadne map x′ = Wx + b, applied after the embedding. It never changes once made."""

    weight: Floats  # (out, in)
    bias: Floats
    base: str  # the fingerprint of the one back end that it fits
    fingerprint: str  # a hash of the weight and the bias
    temperatures: Temperatures = field(default_factory=dict)  # empty: use the base's
    trained_on: frozenset[str] = frozenset()  # the `state_key` of each training state

    @cached_property
    def identity(self) -> str:
        """A hash of all that decides its answers."""
        return json_sha256([self.fingerprint, sorted(self.temperatures.items())])

    def was_trained_on(self, state: Any) -> bool:
        """Whether this state was among its training cases."""
        # Format 1 holds hashes of the states exactly as they were typed, which no migration can undo.
        as_typed = (json_sha256(form)[:32] for form in (state, plain_text(state)))
        return not self.trained_on.isdisjoint([state_key(state), *as_typed])


class Backend(Protocol):
    """A loaded model. Any number of threads may use it."""

    @property
    def name(self) -> str:
        """What a reply's `model` says."""

    @property
    def fingerprint(self) -> str:
        """A hash of the weights and of the architecture, by which a specialist finds its base."""

    @property
    def temperatures(self) -> Temperatures:
        """The checkpoint's calibration."""

    def prepare(self, job: Job, specialist: Specialist | None = None) -> Any:
        """Turn a job into what `run` takes. This is quick, and raises `InputError` for what cannot be read whole."""

    def run(
        self,
        prepared: Sequence[Any],
        specialist: Specialist | None = None,
        vectors: bool = False,
        pause: Pause | None = None,
    ) -> list[Reading]:
        """Read jobs that were prepared for this specialist, in order. It never refuses."""


def read_jobs(
    backend: Backend,
    jobs: Sequence[Job],
    specialist: Specialist | None = None,
    vectors: bool = False,
    pause: Pause | None = None,
) -> list[Reading]:
    """Prepare and run, for callers that want a back end's raw logits."""
    return backend.run([backend.prepare(job, specialist) for job in jobs], specialist, vectors, pause)
