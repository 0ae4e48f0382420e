"""The model runs one batch at a time. Calls that arrive meanwhile form the next, so a lone call never waits."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, InvalidStateError
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from yeanay.answers import Draft
from yeanay.engine import Engine
from yeanay.pipeline import Plan
from yeanay.serve.calls import Call

_BATCH_COST = 2**14  # cores idle at the end of each batch, but a larger one makes its first reply later
_LONG_COST = 2**13  # above a few passes, a call that leads its batch gives way to small ones
_OVERTAKING = 4  # a long call gives way to calls this many times smaller, which also bounds the recursion


class Drafted(NamedTuple):
    """A call's drafts, and how long the model took over their batch."""

    drafts: list[Draft]
    seconds: float


class _Ready(NamedTuple):
    """A call that nothing can refuse any more."""

    plans: Sequence[Plan]
    cost: int


_Batch = dict[Future[Drafted], _Ready]


class _AbandonedError(Exception):
    """Nobody waits for this batch any more."""


class Batcher:
    """First come, first served, except that a long call lets one batch of short ones through after each pass.

    Each call is first prepared by one of `workers`, so one that loads a model or fits a lesson holds up no other.
    That worker then runs the model itself if nobody else does, which spares a lone call the change of threads.
    """

    def __init__(self, engine: Engine, workers: Executor, on_batch: Callable[[int], None]) -> None:
        self._engine, self._workers, self._on_batch = engine, workers, on_batch
        self._waiting: _Batch = {}
        self._waiting_lock = threading.Lock()
        self._running = threading.Lock()

    def submit(self, call: Call) -> Future[Drafted]:
        """Queue a call. Cancelling the future drops it, or stops it after the pass under way."""
        future: Future[Drafted] = Future()
        self._workers.submit(self._prepare, call, future)
        return future

    def _prepare(self, call: Call, future: Future[Drafted]) -> None:
        plans = []
        try:
            for plan in call.plans(self._engine):
                if future.cancelled():
                    return
                plans.append(plan)
        except Exception as error:
            _fail(future, error)
            return
        with self._waiting_lock:
            self._waiting[future] = _Ready(plans, call.cost)
        future.add_done_callback(self._drop)
        self._work()

    def _drop(self, future: Future[Drafted]) -> None:
        with self._waiting_lock:
            self._waiting.pop(future, None)

    def _work(self) -> None:
        """Whoever holds the model looks at the queue again after letting go, so no call is left behind."""
        while self._waiting and self._running.acquire(blocking=False):
            try:
                self._run(self._take(math.inf))
            finally:
                self._running.release()

    def _take(self, dearest: float) -> _Batch:
        """The oldest call that costs at most `dearest`, and the later ones that fit beside it."""
        taken: list[Future[Drafted]] = []
        room = _BATCH_COST
        with self._waiting_lock:
            for future, call in self._waiting.items():
                if call.cost <= dearest and (not taken or call.cost <= room):
                    taken.append(future)
                    room -= call.cost
            return {future: self._waiting.pop(future) for future in taken}

    def _run(self, batch: _Batch) -> None:
        if _abandoned(batch):
            return
        start = time.perf_counter()
        plans = [plan for call in batch.values() for plan in call.plans]
        try:
            drafts = iter(self._engine.run(plans, partial(self._pause, batch)))
        except Exception as error:  # a bug, or everyone has left: a run refuses nothing
            for future in batch:
                _fail(future, error)
            return
        seconds = time.perf_counter() - start
        self._on_batch(len(batch))
        for future, call in batch.items():
            own = list(islice(drafts, len(call.plans)))
            with suppress(InvalidStateError):
                future.set_result(Drafted(own, seconds))

    def _pause(self, batch: _Batch) -> None:
        cost = next(iter(batch.values())).cost
        if cost > _LONG_COST:
            self._run(self._take(cost / _OVERTAKING))
        if _abandoned(batch):
            raise _AbandonedError


def _abandoned(batch: _Batch) -> bool:
    return all(future.cancelled() for future in batch)


def _fail(future: Future[Drafted], error: Exception) -> None:
    with suppress(InvalidStateError):  # its caller has left
        future.set_exception(error)
