"""A fallback that does the labelling. It gets the rows that a person would, and stops when a person should."""

import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from yeanay.errors import YeanayError
from yeanay.fallback.connection import RemoteError
from yeanay.fallback.remote import Opinion, Remote, ask_whole
from yeanay.label.session import Session
from yeanay.questions import Question

_RANDOM_ROWS_A_ROUND = 8
_CALLS_AT_ONCE = 4


class Delegate:
    """Labels in rounds on a thread of its own, until there are enough labels, it is paused or the fallback fails."""

    def __init__(self, session: Session, remote: Remote) -> None:
        self.remote, self.failure = remote, ""
        self._session, self._thread = session, threading.Thread()
        self._paused, self._lock = threading.Event(), threading.Lock()

    @property
    def is_running(self) -> bool:
        """Whether it is at work."""
        return self._thread.is_alive()

    def start(self) -> None:
        """Begin, or go on after a pause or a failure."""
        with self._lock:
            if not self.is_running:
                self._paused.clear()
                self.failure = ""
                self._thread = threading.Thread(target=self._run, name="delegate", daemon=True)
                self._thread.start()

    def stop(self) -> None:
        """Pause, once the answers that were asked for are on disk."""
        self._paused.set()
        if self.is_running:
            self._thread.join()

    def _run(self) -> None:
        try:
            while not self._paused.is_set() and (rows := self._next_round()):
                self._label(rows)
        except (YeanayError, OSError) as error:
            self.failure = str(error)

    def _next_round(self) -> dict[str, list[Question]]:
        """The questions to ask about each row, by its key."""
        session, rows = self._session, defaultdict(list)
        session.learner.step()  # a label costs money, so none is chosen on figures that are out of date
        for question in session.questions:
            if not session.learner.standings[question].enough:
                for task in session.upcoming(question, _RANDOM_ROWS_A_ROUND):
                    rows[task.key].append(question)
        return rows

    def _label(self, rows: dict[str, list[Question]]) -> None:
        """A row that gets no usable answer is skipped, unless no row gets one: then the fault is not the rows'."""
        with ThreadPoolExecutor(_CALLS_AT_ONCE) as pool:
            failed = [failure for failures in pool.map(self._ask, rows, rows.values()) for failure in failures]
        if len(failed) == sum(map(len, rows.values())):
            raise YeanayError(failed[0][2])
        for question, key, _ in failed:
            self._session.answer(question, key, None, "fallback")

    def _ask(self, key: str, questions: list[Question]) -> list[tuple[Question, str, str]]:
        """Store one row's answers, and give the question, the key and the cause of each that failed."""
        try:
            opinions = ask_whole(self.remote, self._session.draw.rows[key].state, questions)
        except RemoteError as error:
            if not error.is_refusal:
                raise
            opinions = [Opinion(failure=str(error))] * len(questions)
        failures = []
        for question, opinion in zip(questions, opinions, strict=True):
            if opinion.probabilities is None or opinion.abstained:
                failures.append((question, key, opinion.failure or "it abstained"))
            else:
                self._session.answer(question, key, tuple(map(tuple, opinion.probabilities.tolist())), "fallback")
        return failures
