"""The headline latency workload: a 100-token ticket, new on every call, and up to 51 distinct questions."""

import itertools
import statistics
import time
from collections.abc import Callable
from typing import Any

_BODY = (
    "My payouts failed for 3 days, please help ASAP. The dashboard shows error {code} each time I retry, "
    "although my bank details have not changed since March. I have staff wages due on Friday and about "
    "4,800 dollars is stuck. I already wrote twice and nobody answered. If this is not fixed today I "
    "will move our shop to another provider. Please call me back on the number in my profile."
)
_TEAMS = {"billing": "payments", "technical": "bugs and integrations", "sales": "pricing"}
_TOPICS = [
    "payout", "error", "bank account", "deadline", "complaint", "refund", "retry", "dashboard",
    "delay", "contract", "reply", "balance", "outage", "transfer", "follow-up", "cancellation",
]  # fmt: skip
_codes = itertools.count(100)


def new_state() -> dict[str, Any]:
    """A ticket that differs on every call, so that no cache of states could help."""
    return {"ticket": {"subject": "Payout failing", "body": _BODY.format(code=next(_codes))}}


def questions(count: int) -> dict[str, Any]:
    """The first `count` questions: a choice, a noul and a score in turn."""
    wordings = [("Which team should handle this?", "Does the customer express urgency?", "How severe is the problem?")]
    wordings += [
        (f"Which team should handle the {t}?", f"Does the customer mention a {t}?", f"How severe is the {t} problem?")
        for t in _TOPICS
    ]
    rows: list[dict[str, Any]] = []
    for choice, noul, score in wordings:
        rows += [
            {"type": "choice", "instructions": choice, "criteria": _TEAMS},
            {"type": "noul", "instructions": noul},
            {"type": "score", "instructions": score, "criteria": ["minor", "moderate", "severe"]},
        ]
    return {f"q{number}": row for number, row in enumerate(rows[:count])}


def median_ms(call: Callable[[], object], seconds: float = 2.0, least: int = 3) -> float:
    """The median time of a call, after one to warm up."""
    call()
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < least or time.perf_counter() < end:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def latency_ms(predict: Callable[[Any, Any], object], count: int, seconds: float = 2.0, least: int = 3) -> float:
    """The median time to answer `count` questions about a new ticket."""
    asked = questions(count)
    return median_ms(lambda: predict(new_state(), asked), seconds, least)
