"""Teaches a profile the fallback's answers, and saves it, on a thread of its own."""

import atexit
import logging
import threading
import time
from functools import partial

from yeanay.fallback import room
from yeanay.fallback.record import Record
from yeanay.profile.lesson import Example, Lesson, LessonKey, Lessons, lesson_key
from yeanay.profile.profile import Profile
from yeanay.questions import Question

_FEWEST_AT_ONCE = 10
_GROWTH = 0.1  # a refit is due once a lesson would grow by this share
_SHORTEST_REST = 2.0  # seconds, after which whatever waits is learned anyway
_REST_BY_WORK = 30  # so refits that are not due take about 3% of the time at most

Waiting = dict[LessonKey, tuple[Question, list[Example]]]


class Learner:
    """`add` and `restart` return at once. What they bring is learned in batches, at the latest when Python exits."""

    def __init__(self, profile: Profile, target: float, record: Record) -> None:
        self._profile, self._target, self._record = profile, target, record
        self.restarting: set[LessonKey] = set()  # their traffic has drifted, and their gates do not know it yet
        self._waiting: Waiting = {}
        self._saved, self._stopping = profile.lessons, False
        self._waiting_lock, self._work_lock, self._wake = threading.Lock(), threading.Lock(), threading.Event()
        threading.Thread(target=self._work, name="yeanay-learner", daemon=True).start()
        atexit.register(self._try_flush)

    def add(self, question: Question, example: Example) -> None:
        """Take one of the fallback's answers."""
        key = lesson_key(question)
        with self._waiting_lock:
            _, rows = self._waiting.setdefault(key, (question, []))
            rows.append(example)
        lesson = self._profile.lessons.get(key)
        if len(rows) >= max(_FEWEST_AT_ONCE, _GROWTH * len(lesson.examples) if lesson else 0):
            self._wake.set()

    def restart(self, key: LessonKey) -> None:
        """Begin a question's hand-over anew."""
        self.restarting.add(key)
        self._wake.set()

    def forget(self, name: str) -> None:
        """Drop what waits under a name, once any refit under way has ended."""
        with self._work_lock, self._waiting_lock:
            self._waiting = {key: waiting for key, waiting in self._waiting.items() if key[0] != name}

    def flush(self) -> None:
        """Learn and save all that waits."""
        with self._work_lock:
            with self._waiting_lock:
                waiting, self._waiting = self._waiting, {}
            restarted = set(self.restarting)
            if waiting or restarted:
                self._profile.revise(partial(self._revised, waiting, restarted))
                self.restarting.difference_update(restarted)
            if self._profile.folder and self._profile.lessons is not self._saved:
                self._profile.save(self._profile.folder)
                self._saved = self._profile.lessons
            self._record.save(self._profile.lessons)

    def stop(self) -> None:
        """Let the thread end, after a last flush. This does not wait for it."""
        self._stopping = True
        self._wake.set()

    def _revised(self, waiting: Waiting, restarted: set[LessonKey], before: Lessons) -> Lessons:
        lessons = {key: room.after_drift(lesson) if key in restarted else lesson for key, lesson in before.items()}
        for key, (question, rows) in waiting.items():
            taught = lessons.get(key, Lesson(question)).with_examples(rows, self._target)
            lessons[key] = room.within_caps(taught, self._target)
        last_asked = {key: tally.last_asked for key, tally in self._record.totals().items()}
        for key in room.surplus(lessons, last_asked):
            del lessons[key]
        return lessons

    def _work(self) -> None:
        rest, is_last = _SHORTEST_REST, False
        while not is_last:
            self._wake.wait(rest)
            self._wake.clear()
            is_last, start = self._stopping, time.monotonic()
            self._try_flush()
            rest = max(_SHORTEST_REST, _REST_BY_WORK * (time.monotonic() - start))
        atexit.unregister(self._try_flush)

    def _try_flush(self) -> None:
        """No caller is there to hear of a fault, such as a full disk, and the next round may succeed."""
        try:
            self.flush()
        except Exception as error:
            logging.getLogger("yeanay").error("the fallback's answers could not be learned or saved: %s", error)
