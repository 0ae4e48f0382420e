"""What every back end takes and gives."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from yeanay.content import check_state
from yeanay.errors import InputError
from yeanay.probability import Floats, Temperatures
from yeanay.questions import Question

# Called between the passes of a long read. It may raise to stop the read, or answer other calls first.
Pause = Callable[[], None]
T = TypeVar("T")


@dataclass(frozen=True)
class Job:
    """One validated state with its questions."""

    state: Any
    questions: Sequence[Question]

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Mark a refusal inside the block as this state's, so that a batch can say which one it was."""
        try:
            yield
        except InputError as error:
            error.state = self.state
            raise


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
    trained_on: frozenset[str] = frozenset()  # hashes of states, as profiles make them
    tidies_text: bool = True  # as its base did in training


class Backend(Protocol):
    """A loaded model. `read` may be called from many threads."""

    @property
    def name(self) -> str:
        """What a reply's `model` says."""

    @property
    def fingerprint(self) -> str:
        """A hash of the weights and of the architecture; the same at any precision."""

    @property
    def temperatures(self) -> Temperatures:
        """The checkpoint's calibration."""

    @property
    def tidies_text(self) -> bool:
        """Whether text goes through `yeanay.tidy` first."""

    def read(
        self,
        jobs: Sequence[Job],
        specialist: Specialist | None = None,
        vectors: bool = False,
        pause: Pause | None = None,
    ) -> list[Reading]:
        """Answer every job, in order. Text that does not fit raises `InputError` before any long work."""


def check_states(jobs: Sequence[Job]) -> None:
    """Validate each job's state."""
    for job in jobs:
        with job.blamed():
            check_state(job.state)


@contextmanager
def naming_the_state(jobs: Sequence[Job]) -> Iterator[None]:
    """Make a refusal inside the block say which state of the batch it is about."""
    try:
        yield
    except InputError as error:
        for index, job in enumerate(jobs if hasattr(error, "state") else ()):
            if job.state is error.state:
                raise type(error)(f"states[{index}]: {error}", ("states", index)) from None
        raise


def each_or_error(work: Callable[[Sequence[Job]], Sequence[T]], jobs: Sequence[Job]) -> list[T | InputError]:
    """Do the jobs together, but let one that is refused have its error and not stop the others."""
    try:
        return list(work(jobs)) if jobs else []
    except InputError as error:
        if len(jobs) == 1:
            return [error]
    half = len(jobs) // 2
    return each_or_error(work, jobs[:half]) + each_or_error(work, jobs[half:])
