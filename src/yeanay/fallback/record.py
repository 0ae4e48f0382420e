"""What the hand-over has done so far: one small file a question, in the profile's folder. They hold counts, no text."""

import json
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from cachetools import LRUCache
from filelock import FileLock

from yeanay import limits
from yeanay.errors import InputError
from yeanay.fallback.tally import Tally
from yeanay.files import remove_drafts, replacing
from yeanay.profile.lesson import LessonKey, Lessons
from yeanay.profile.storage import HANDOVER, file_prefix
from yeanay.questions import Question

FORMAT = 1

Tallies = dict[LessonKey, Tally]


class Record:
    """The tallies in a profile's folder, if there is one, and those of this process that are not there yet."""

    def __init__(self, folder: Path | None, lessons: Lessons) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._new: LRUCache[LessonKey, Tally] = LRUCache(2 * limits.QUESTIONS)
        self._stored: Tallies = {}
        if folder:
            with _locked(folder):  # which also finds a read-only folder before anything is paid for
                self._stored = read_tallies(folder, lessons)

    @contextmanager
    def editing(self, key: LessonKey) -> Iterator[Tally]:
        """A question's unsaved tally, to add to."""
        with self._lock:
            if key not in self._new:
                self._new[key] = Tally(suspicion=self._stored.get(key, Tally()).suspicion)
            tally = self._new[key]
            tally.last_asked = time.time()
            yield tally

    def totals(self) -> Tallies:
        """Each question's whole tally."""
        with self._lock:
            return _summed(self._stored, self._new)

    def forget(self, name: str) -> None:
        """Drop the tallies of a name. Their files go with their lessons."""
        with self._lock:
            for tallies in (self._new, self._stored):
                for key in [key for key in tallies if key[0] == name]:
                    del tallies[key]

    def save(self, lessons: Lessons) -> None:
        """Add the unsaved tallies of these lessons to their files. Answers do not wait for the disk meanwhile."""
        if not self._folder:
            return
        with self._lock:
            new = {key: self._new.pop(key) for key in lessons if key in self._new}
            self._stored = _summed({key: tally for key, tally in self._stored.items() if key in lessons}, new)
        for key, tally in new.items():
            path = _path(self._folder, lessons[key].question)
            with _locked(self._folder):
                total = _read(path).plus(tally)
                with replacing(path) as draft:
                    draft.write_text(json.dumps({"format": FORMAT, "tally": asdict(total)}))
                remove_drafts(path)
            with self._lock:
                self._stored[key] = total


def read_tallies(folder: Path, lessons: Lessons) -> Tallies:
    """The tallies that a profile's folder holds for these lessons."""
    tallies = {key: _read(_path(folder, lesson.question)) for key, lesson in lessons.items()}
    return {key: tally for key, tally in tallies.items() if tally != Tally()}


def _path(folder: Path, question: Question) -> Path:
    return folder / HANDOVER / f"{file_prefix(question)}.json"


def _locked(folder: Path) -> FileLock:
    return FileLock(folder / ".handover.lock")


def _read(path: Path) -> Tally:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"it has format {stored['format']}, which needs a newer Yeanay")
        return Tally().plus(Tally(**stored["tally"]))  # adding proves that they are numbers
    except FileNotFoundError:
        return Tally()
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(f"cannot read the hand-over's counts in {path}: {error}", ("profile",)) from error


def _summed(*groups: Mapping[LessonKey, Tally]) -> Tallies:
    totals: Tallies = {}
    for group in groups:
        for key, tally in group.items():
            totals[key] = totals.get(key, Tally()).plus(tally)
    return totals
