"""A profile in use: teaching it, changing it and saving it."""

import copy
import logging
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from yeanay.backends.base import Job
from yeanay.errors import InputError, located_at, quote
from yeanay.profile import reports, rewording
from yeanay.profile.calibration import Calibration, check_enough, check_target, copy_key
from yeanay.profile.fit import Fit
from yeanay.profile.fits import Fits
from yeanay.profile.lesson import Example, Lesson, LessonKey, Lessons, distinct, lesson_key
from yeanay.profile.merging import merge
from yeanay.profile.reports import Learned
from yeanay.profile.storage import FILE, Store
from yeanay.questions import Question
from yeanay.reading import prepare_steps
from yeanay.routing.models import Model, Models

Rows = Mapping[Question, Sequence[Example]]


class Profile:
    """Answers never wait for a change: new lessons are fitted first, and then swapped in.

    With `hands_over`, a reworded question that only the fallback has taught is no error: the fallback teaches it anew.
    """

    def __init__(self, models: Models, folder: Path | None, hands_over: bool = False) -> None:
        if folder and not folder.is_dir():
            cause = f"there is no profile folder at {folder}; `yeanay learn` or `save` makes one"
            raise InputError(cause, ("profile",))
        self._models, self._hands_over = models, hands_over
        self.folder = folder.resolve() if folder else None
        self._stores = {self.folder: Store(self.folder)} if self.folder else {}
        self.lessons: Lessons = self._stores[self.folder].read() if self.folder else {}
        self._saved = {self.folder: self.lessons}  # what each folder held when we last read or wrote it
        self._forgotten: dict[LessonKey, Lesson] = {}  # since the last save, which may be to a new folder
        self._fits = Fits(models, self.folder)
        self._lock = threading.RLock()

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            return vars(self) | {"_lock": None, "_fits": copy.copy(self._fits)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    def lesson_for(self, question: Question) -> Lesson | None:
        """The question's lesson, if it has one. A reworded question raises `RewordedError`."""
        lessons = self.lessons
        if not lessons:
            return None
        if self._hands_over and lesson_key(question) not in lessons:
            lessons = {old.key: old for old in rewording.namesakes(question, lessons) if old.has_own_labels}
        return rewording.lesson_for(question, lessons, self.folder)

    def fit(self, question: Question, model: Model) -> Fit | None:
        """The question's lesson, fitted to a model. Only the first use on that model takes time."""
        lesson = self.lesson_for(question)
        if lesson is None:
            return None
        fit = self._fits.get(model.identity, lesson.key)
        if fit:
            return fit
        with self._lock:
            lesson = self.lessons.get(lesson.key)  # it may have changed while we waited
            if lesson is None:
                return None
            fit = self._fits.get(model.identity, lesson.key) or self._fits.add(model, lesson)
        if fit.encodings.refused and len(self._models.names) == 1:
            message = "%s cannot read %d of the examples of %r, and answers without them"
            logging.getLogger("yeanay").warning(message, model.backend.name, len(fit.encodings.refused), question.name)
        return fit

    def learn(self, rows: Rows, target_accuracy: float | None = None) -> list[Learned]:
        """Add examples to one question or several: to all of them or, if any is refused, to none."""
        check_target(target_accuracy)
        with self._lock:
            lessons = [
                self._own_lesson(question, rows).with_examples(rows[question], target_accuracy) for question in rows
            ]
            return [reports.learned(fits, self._models.names) for fits in self._teach(lessons, list(rows.values()))]

    def calibrate(self, rows: Rows, target_accuracy: float | None = None) -> list[Calibration]:
        """Replace the calibration of one question or several. With no target, a question keeps the one that it has."""
        check_target(target_accuracy)
        with self._lock:
            lessons = []
            for question, sample in rows.items():
                lesson = self._own_lesson(question, rows)
                target = target_accuracy or lesson.target_accuracy
                unseen = set(map(copy_key, sample)) - set(map(copy_key, lesson.examples.values()))
                check_enough(question.name, len(unseen), target)
                lessons.append(
                    replace(lesson, calibration=distinct(sample), target_accuracy=target, gated_by_examples=False)
                )
            found = [reports.calibrated(fits, self._models.names) for fits in self._teach(lessons, list(rows.values()))]
            return [report for report in found if report]

    def revise(self, change: Callable[[Lessons], Lessons]) -> None:
        """Make any change to the lessons, with one refit, so that no answer has a first fit to wait for."""
        with self._lock:
            lessons = change(self.lessons)
            changed = [lesson for key, lesson in lessons.items() if lesson is not self.lessons.get(key)]
            routes = {(self._fits.route(lesson.question, row), lesson.key) for lesson in changed for row in lesson.rows}
            self._swap(lessons, routes)
            for lesson in changed:
                self._fits.trim(lesson)

    def remove(self, question: Question, keys: Collection[str]) -> None:
        """Drop the examples that have these `state_key`s."""
        with self._lock:
            lesson = self.lesson_for(question)
            if lesson:
                self._swap({**self.lessons, lesson.key: lesson.without(keys)})

    def put(self, lesson: Lesson) -> None:
        """Make this the question's lesson, exactly as it is."""
        with self._lock:
            self._swap({**self.lessons, lesson.key: lesson})

    def carry_over(self, question: Question, rename: Mapping[Any, Any], drop: Collection[Any]) -> None:
        """Move what was taught under this question's name to its present wording."""
        with self._lock:
            self._swap(rewording.carry_over(self.lessons, question, rename, drop))

    def forget(self, name: str) -> bool:
        """Drop every lesson of that name; say whether there were any."""
        with self._lock:
            count = len(self.lessons)
            self._swap({key: lesson for key, lesson in self.lessons.items() if lesson.question.name != name})
            return len(self.lessons) < count

    def save(self, folder: Path) -> None:
        """Merge our changes into the folder's profile, and take on what others wrote there."""
        folder = folder.resolve()
        with self._lock:
            with self._stores.setdefault(folder, Store(folder)).editing() as lessons:
                before = self._saved.get(folder, self._forgotten) if (folder / FILE).exists() else {}
                merged = merge(before, self.lessons, lessons)
                lessons.clear()
                lessons.update(merged)
                self._fits.store(folder, merged)
            self._saved[folder] = merged
            self._swap(merged)
            self._forgotten = {}

    def reload(self) -> None:
        """Take on what the profile's folder holds now, in place of any unsaved changes. It holds no writer up."""
        if self.folder:
            with self._lock:
                stored = merge(self.lessons, self.lessons, self._stores[self.folder].read())
                self._swap(stored)
                self._saved[self.folder] = stored

    @contextmanager
    def saving(self, folder: Path) -> Iterator[None]:
        """Save the changes that the block makes or, if it or the save fails, undo them."""
        with self._lock:
            before = self.lessons, copy.copy(self._fits), self._forgotten.copy()
            try:
                yield
                self.save(folder)
            except BaseException:
                self.lessons, self._fits, self._forgotten = before
                raise

    def _own_lesson(self, question: Question, rows: Rows) -> Lesson:
        """The lesson to which these rows will be added."""
        if not question.parts:
            raise InputError(f"question {quote(question.name)} is a rule: it is computed, so it cannot be taught")
        if not rows[question]:
            raise InputError(f"question {quote(question.name)}: there are no examples to learn", ("examples",))
        if not self._hands_over and any(other is not question and other.name == question.name for other in rows):
            raise InputError(f"different questions have the name {quote(question.name)}: give each its own")
        return self.lesson_for(question) or Lesson(question)

    def _teach(self, lessons: Sequence[Lesson], new: Sequence[Sequence[Example]]) -> list[dict[str, Fit]]:
        """Take the lessons on, and give each one's fits to the models that answer its new rows, the busiest first."""
        routes = []
        for lesson, rows in zip(lessons, new, strict=True):
            counts = Counter(self._fits.route(lesson.question, row) for row in rows)
            routes.append([name for name, _ in counts.most_common()])
            for row in rows:  # refuse before any long work
                with located_at(row.origin or f"the example {quote(row.state)}", ("examples",)):
                    prepare_steps(self._models, Job(row.state, [lesson.question]))
        first_uses = {(name, lesson.key) for lesson, names in zip(lessons, routes, strict=True) for name in names}
        self._swap({**self.lessons, **{lesson.key: lesson for lesson in lessons}}, first_uses)
        fits = []
        for lesson, names in zip(lessons, routes, strict=True):
            found = {name: self._fits.get(self._models.identity(name), lesson.key) for name in names}
            fits.append({name: fit for name, fit in found.items() if fit})
        return fits

    def _swap(self, lessons: Lessons, first_uses: Collection[tuple[str, LessonKey]] = ()) -> None:
        """Refit the changed lessons to the models that use them, and only then change anything."""
        lessons = {key: lesson for key, lesson in lessons.items() if not lesson.is_empty}
        self._fits.follow(lessons, first_uses)
        self._forgotten |= {key: lesson for key, lesson in self.lessons.items() if key not in lessons}
        self.lessons = lessons
