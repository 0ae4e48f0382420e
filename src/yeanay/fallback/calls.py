"""Calls to the fallback, side by side up to a limit. They never raise: a failure is an opinion with a cause."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

from yeanay.answers import Draft
from yeanay.errors import InputError, quote
from yeanay.fallback.connection import RemoteError
from yeanay.fallback.remote import Opinion, Remote, ask_whole, connect
from yeanay.questions import Question

KEY_VARIABLE = "YEANAY_FALLBACK_KEY"
_WAITING_BY_CALL = 32  # how many may queue for each call that may run
_FAILURES_IN_A_ROW, _PAUSE = 16, 5.0  # after so many, the fallback is left alone for so many seconds

Finish = Callable[[Sequence[Opinion]], Draft]


def connect_fallback(address: str) -> Remote:
    """A client for a fallback, with the key and the settings in the environment."""
    model = os.environ.get("YEANAY_FALLBACK_MODEL") or "jev-latest"
    timeout = _setting("YEANAY_FALLBACK_TIMEOUT", 30, float)
    return connect(address, key_variable=KEY_VARIABLE, model=model, timeout=timeout)


class Calls:
    """A pool of threads in front of one remote model."""

    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        self._limit = int(_setting("YEANAY_FALLBACK_CALLS", 8, int))
        self._pool = ThreadPoolExecutor(self._limit, "yeanay-fallback")
        self._under_way: set[Future[Draft]] = set()
        self._lock = threading.Lock()
        self._failures, self._last_failure, self._paused_until = 0, "", 0.0

    @property
    def is_crowded(self) -> bool:
        """Whether the queue is full."""
        return len(self._under_way) >= self._limit * (1 + _WAITING_BY_CALL)

    def start(self, state: Any, questions: Sequence[Question], finish: Finish, may_refuse: bool) -> Future[Draft]:
        """Ask, and pass the opinions to `finish`. With `may_refuse`, a call fails at once if the queue is full."""
        if may_refuse and self.is_crowded:
            future: Future[Draft] = Future()
            future.set_result(finish([Opinion(failure="too many calls are waiting for the fallback")] * len(questions)))
            return future
        future = self._pool.submit(lambda: finish(self._ask(state, questions)))
        self._under_way.add(future)
        future.add_done_callback(self._under_way.discard)
        return future

    def wait_for_room(self) -> None:
        """Wait until the queue is short: just long enough to keep every thread busy."""
        while len(under_way := self._under_way.copy()) > 4 * self._limit:
            wait(under_way, return_when=FIRST_COMPLETED)

    def wait(self) -> None:
        """Wait for the calls that are under way now."""
        wait(self._under_way.copy())

    def close(self) -> None:
        """End the threads and connections."""
        self._pool.shutdown()
        self._remote.close()

    def _ask(self, state: Any, questions: Sequence[Question]) -> list[Opinion]:
        if time.monotonic() < self._paused_until:  # or every caller in the queue would sit out its own timeout
            return [Opinion(failure=self._last_failure)] * len(questions)
        try:
            opinions = ask_whole(self._remote, state, questions)
        except RemoteError as error:
            if not error.is_refusal:
                self._note_failure(str(error))
            return [Opinion(failure=str(error))] * len(questions)
        self._failures = 0
        return opinions

    def _note_failure(self, cause: str) -> None:
        with self._lock:
            self._failures += 1
            if self._failures >= _FAILURES_IN_A_ROW:
                self._last_failure, self._paused_until = cause, time.monotonic() + _PAUSE


def _setting(variable: str, default: float, kind: Callable[[str], float]) -> float:
    given = os.environ.get(variable, "").strip()
    with suppress(ValueError):
        if 0 < (value := kind(given) if given else default) < 100_000:
            return value
    raise InputError(f"{variable} must be a positive number, such as {default}, not {quote(given)}")
