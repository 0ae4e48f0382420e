"""One thread runs the model. Calls that arrive while it is busy form the next batch, so a lone call never waits."""

import atexit
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from yeanay.answers import Reply
from yeanay.engine import Engine
from yeanay.serve.calls import Call

_BATCH_COST = 2**13  # a few passes: a larger batch is no quicker, and its first reply is later
_OVERTAKING = 4  # a long call gives way to calls this many times smaller, which also bounds the recursion


class Outcome(NamedTuple):
    """A call's replies, and how long the engine took over their batch."""

    replies: list[Reply]
    seconds: float


Batch = dict[Call, Future[Outcome]]


class _AbandonedError(Exception):
    """Nobody waits for this batch any more."""


class Batcher:
    """First come, first served, except that a long call lets one batch of short ones through after each pass."""

    def __init__(self, engine: Engine, on_batch: Callable[[int], None]) -> None:
        self._engine, self._on_batch = engine, on_batch
        self._waiting: Batch = {}
        self._changed = threading.Condition()
        self._running = threading.Lock()
        atexit.register(self._running.acquire)  # ONNX Runtime aborts if Python exits in the middle of a pass
        threading.Thread(target=self._work, name="yeanay-model", daemon=True).start()

    def submit(self, call: Call) -> Future[Outcome]:
        """Queue a call. Cancelling the future drops it, or stops it after the pass under way."""
        future: Future[Outcome] = Future()
        future.add_done_callback(lambda _: self._drop(call))
        with self._changed:
            self._waiting[call] = future
            self._changed.notify()
        return future

    def _drop(self, call: Call) -> None:
        with self._changed:
            self._waiting.pop(call, None)

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
            with self._running:
                self._run(self._take(math.inf))

    def _take(self, dearest: float) -> Batch:
        """The oldest call that costs at most `dearest`, and the later ones that fit beside it."""
        calls: list[Call] = []
        room = _BATCH_COST
        with self._changed:
            for call in self._waiting:
                if call.cost <= dearest and (not calls or (call.cost <= room and call.settings == calls[0].settings)):
                    calls.append(call)
                    room -= call.cost
            return {call: self._waiting.pop(call) for call in calls}

    def _run(self, batch: Batch) -> None:
        if not batch or _abandoned(batch):
            return
        first, start = next(iter(batch)), time.perf_counter()
        jobs, pause = [job for call in batch for job in call.jobs], partial(self._pause, batch)
        try:
            replies = iter(self._engine.answer(jobs, first.min_confidence, first.specialist, first.model, pause))
        except Exception as error:
            if len(batch) == 1:
                with suppress(InvalidStateError):
                    batch[first].set_exception(error)
            else:  # one call's fault is not its neighbours'
                for call, future in batch.items():
                    self._run({call: future})
            return
        seconds = time.perf_counter() - start
        self._on_batch(len(batch))
        for call, future in batch.items():
            with suppress(InvalidStateError):
                future.set_result(Outcome([next(replies) for _ in call.jobs], seconds))

    def _pause(self, batch: Batch) -> None:
        if (cost := next(iter(batch)).cost) > _BATCH_COST:
            self._run(self._take(cost / _OVERTAKING))
        if _abandoned(batch):
            raise _AbandonedError


def _abandoned(batch: Batch) -> bool:
    return all(future.cancelled() for future in batch.values())
