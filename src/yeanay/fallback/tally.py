"""What has become of one question's answers."""

from dataclasses import asdict, dataclass, replace
from typing import TypedDict


class Statistics(TypedDict):
    """One question's answers so far."""

    answers: int
    share_local: float  # answered by our own model, without abstaining
    calls: int  # answers that were asked of the fallback, checks included
    calls_saved: int
    failures: int
    checks: int
    agreement: float | None  # of the local answers that were checked, the share on which the fallback agreed
    drifts: int


@dataclass
class Tally:
    """Counts for one question. They add up, so that several processes can each add their own to the file."""

    answers: int = 0
    local: int = 0
    calls: int = 0
    failures: int = 0
    checks: int = 0
    agreed: int = 0
    drifts: int = 0
    # These two are the latest writer's.
    suspicion: float = 0.0
    last_asked: float = 0.0

    def count_answer(self, local: bool, sent: bool) -> None:
        """Note one answer. One that is checked is both local and sent."""
        self.answers += 1
        self.local += local
        self.calls += sent

    def plus(self, other: "Tally") -> "Tally":
        """The two together."""
        latest = max(other, self, key=lambda tally: tally.last_asked)
        sums = {name: value + getattr(other, name) for name, value in asdict(self).items()}
        return replace(Tally(**sums), suspicion=latest.suspicion, last_asked=latest.last_asked)

    def statistics(self) -> Statistics:
        """The figures that users see."""
        return {
            "answers": self.answers,
            "share_local": round(self.local / max(self.answers, 1), 4),
            "calls": self.calls,
            "calls_saved": self.answers - self.calls,
            "failures": self.failures,
            "checks": self.checks,
            "agreement": round(self.agreed / self.checks, 4) if self.checks else None,
            "drifts": self.drifts,
        }
