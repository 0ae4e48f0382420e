"""A profile in use: its lessons, each fitted to whichever model is asked, and saving it."""

import logging
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NotRequired, TypedDict
from weakref import WeakKeyDictionary, ref

from yeanay import limits
from yeanay.adapt import encodings as encoding_files
from yeanay.adapt import profile
from yeanay.adapt.encodings import Encodings
from yeanay.adapt.fit import Calibration, Fit, check_target, learned_keys
from yeanay.adapt.profile import Examples, Lesson, Lessons, distinct, lesson_for, lesson_key, parse_examples
from yeanay.adapt.reader import Reader
from yeanay.backends.base import Job, Specialist
from yeanay.errors import InputError, quote
from yeanay.files import remove_drafts
from yeanay.models import Models
from yeanay.questions import Question

_ONLY_CORRECTIONS = (
    "Nearly all of these examples are the model's mistakes, which alone change only very similar texts: "
    "add as many ordinary ones, that it gets right."
)


class Learned(TypedDict):
    """What `learn` reports."""

    examples: int  # in all, for this question
    options_without_examples: list[str]
    held_out_accuracy: float | None  # among the options that have examples; None until each has two
    advice: NotRequired[str]  # where these examples can teach little
    calibration: NotRequired[Calibration | None]  # redone, if there was one


class Memory:
    """Readers see `lessons` as a snapshot: a change fits a new lesson first, and then swaps it in."""

    def __init__(self, models: Models, folder: Path | None) -> None:
        if folder and not folder.is_dir():
            raise InputError(
                f"there is no profile folder at {folder}; `yeanay learn` or `save` makes one", ("profile",)
            )
        self._models, self._folder = models, folder and folder.resolve()
        self.lessons: Lessons = profile.read_lessons(folder) if folder else {}
        self._saved: dict[Path | None, Lessons] = {self._folder: self.lessons}
        self._forgotten: dict[profile.LessonKey, Lesson] = {}  # since the last save, which may be to a new folder
        self._fits: WeakKeyDictionary[Lesson, dict[tuple[str, ...], Fit]] = WeakKeyDictionary()
        self._encodings: dict[tuple[profile.LessonKey, tuple[str, ...]], Encodings] = {}
        self._specialists: dict[tuple[str, ...], ref[Specialist]] = {}  # those that have fits, by reader's key
        self._lock = threading.RLock()

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            copies = {"_fits": dict(self._fits), "_encodings": dict(self._encodings)}
            return vars(self) | copies | {"_lock": None, "_specialists": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock(), _fits=WeakKeyDictionary(state["_fits"]))

    def reader(self, name: str, specialist: Specialist | None = None) -> Reader:
        """One of the engine's models."""
        return Reader(name, self._models.get(name), specialist, self._models.precision, self._models.partner_of(name))

    def finder(self, reader: Reader) -> Callable[[Question], Fit | None]:
        """A look-up from question to fit, over the lessons as they stand now."""
        lessons = self.lessons
        names = {name for name, _ in lessons}

        def find(question: Question) -> Fit | None:
            lesson = lesson_for(question, lessons) if question.name in names else None
            return (self._fits.get(lesson, {}).get(reader.key) or self._refit(lesson, reader)) if lesson else None

        return find

    def is_ready(self, name: str, specialist: Specialist | None, questions: Iterable[Question]) -> bool:
        """Whether a model can answer these with no loading or fitting first."""
        if name not in self._models.loaded:
            return False
        key, lessons = self.reader(name, specialist).key, self.lessons
        asked = (lesson_for(question, lessons) for question in questions) if lessons else ()
        return all(key in self._fits.get(lesson, ()) for lesson in asked if lesson)

    def prepare(self, name: str, specialist: Specialist | None, questions: Iterable[Question]) -> None:
        """Do that loading and fitting."""
        list(map(self.finder(self.reader(name, specialist)), questions))

    def learn(self, question: Question, pairs: Iterable[Any]) -> Learned:
        """Add examples."""
        new = distinct(parse_examples(question, pairs))
        if not new:
            raise InputError(f"question {quote(question.name)}: there are no examples to learn", ("examples",))
        with self._lock:
            lesson = lesson_for(question, self.lessons) or Lesson(question)
            lesson = replace(lesson, examples={**lesson.examples, **new})
            limits.check_count(f"question {quote(question.name)}: examples", len(lesson.examples), limits.EXAMPLES, ())
            fit, *_ = self._adopt(lesson, new, with_logits=False).values()
        taught = {example.label for example in lesson.examples.values()}
        report: Learned = {
            "examples": len(lesson.examples),
            "options_without_examples": [key for index, key in enumerate(question.keys) if index not in taught],
            "held_out_accuracy": fit.head.held_out_accuracy if fit.head else None,
        }
        if fit.head and fit.head.only_corrections:
            report["advice"] = _ONLY_CORRECTIONS
        if lesson.calibration:
            report["calibration"] = fit.report
        return report

    def calibrate(self, question: Question, pairs: Iterable[Any], target: float | None) -> Calibration:
        """Replace the question's calibration."""
        given = parse_examples(question, pairs)
        with self._lock:
            lesson = lesson_for(question, self.lessons) or Lesson(question)
            learned = learned_keys(given, lesson)
            unseen = distinct(row for row in given if row.key not in learned)
            if not unseen:
                raise InputError(f"question {quote(question.name)}: calibration needs examples that were not learned")
            if target is not None:
                check_target(target, len(unseen), question.name)
            fits = self._adopt(replace(lesson, calibration=given, target_accuracy=target), unseen, with_logits=True)
        (_, report), *others = ((name, fit.report) for name, fit in fits.items() if fit.report)
        notes = [f"{name}: {other['message']}" for name, other in others]
        notes += [
            f"{name} has no rows, so its answers abstain." for name in self._models.names if target and name not in fits
        ]
        return {**report, "message": " ".join([report["message"], *notes])}

    def forget(self, name: str) -> bool:
        """Drop every lesson of that name."""
        with self._lock:
            before = self.lessons
            self._forgotten |= {key: lesson for key, lesson in before.items() if key[0] == name}
            self._swap({key: lesson for key, lesson in before.items() if key[0] != name})
            return len(self.lessons) < len(before)

    def save(self, folder: Path) -> None:
        """Merge this memory's changes into the folder's profile, and take on what others wrote there."""
        from filelock import FileLock

        folder = folder.resolve()
        folder.mkdir(parents=True, exist_ok=True)
        with self._lock, FileLock(folder / ".lock"):
            before = self._saved.get(folder, self._forgotten) if (folder / profile.FILE).exists() else {}
            merged = profile.merge(before, self.lessons, profile.read_lessons(folder))
            for (key, reader_key), encodings in self._encodings.items():
                if key in merged and reader_key not in self._specialists:  # their files would pile up with each swap
                    encodings.store(folder, {*merged[key].examples, *distinct(merged[key].calibration)})
            profile.write_lessons(folder, merged)
            self._saved[folder], self._forgotten = merged, {}
            self._swap(merged)
            # What was forgotten leaves nothing behind, and nor does a writer that was killed.
            in_use = tuple(encoding_files.file_prefix(lesson.question) for lesson in merged.values())
            remove_drafts(folder / profile.FILE)
            for path in folder.glob(f"{encoding_files.FOLDER}/*.safetensors"):
                if not path.name.startswith(in_use):
                    path.unlink()

    def _swap(self, lessons: Lessons) -> None:
        self.lessons = lessons
        self._encodings = {key: encodings for key, encodings in self._encodings.items() if key[0] in lessons}

    def _routes(self, question: Question, examples: Examples) -> dict[str, str]:
        asked = (question,)
        routes = self._models.route([Job(example.state, asked) for example in examples.values()])
        return {key: next(iter(route)) for key, route in zip(examples, routes, strict=True)}

    def _adopt(self, lesson: Lesson, new: Examples, with_logits: bool) -> dict[str, Fit]:
        """Fit the models that answer the new examples, the busiest first, and only then change anything."""
        routes, fits = self._routes(lesson.question, new), {}
        for name, _ in Counter(routes.values()).most_common():
            reader, own = self.reader(name), {key: example for key, example in new.items() if routes[key] == name}
            try:
                self._encodings_of(lesson, reader).add(reader, own, with_logits, strict=True)
            except InputError as error:
                if hasattr(error, "state"):
                    error.args, error.location = (f"the example {quote(error.state)}: {error}",), ("examples",)
                raise
            fits[name] = self._fit(lesson, reader)
        self._swap({**self.lessons, lesson_key(lesson.question): lesson})
        return fits

    def _refit(self, lesson: Lesson, reader: Reader) -> Fit:
        with self._lock:
            fit = self._fits.get(lesson, {}).get(reader.key) or self._fit(lesson, reader)
        if fit.refused and len(self._models.names) == 1:
            message = "%s cannot read %d of the examples of %r, and answers without them"
            logging.getLogger("yeanay").warning(message, reader.backend.name, len(fit.refused), lesson.question.name)
        return fit

    def _encodings_of(self, lesson: Lesson, reader: Reader) -> Encodings:
        key = lesson_key(lesson.question), reader.key
        if key not in self._encodings:
            self._encodings[key] = Encodings(lesson.question, reader, self._folder)
        return self._encodings[key]

    def _fit(self, lesson: Lesson, reader: Reader) -> Fit:
        if reader.specialist:
            self._specialists[reader.key] = ref(reader.specialist)
            self._drop_replaced_specialists()
        routes = self._routes(lesson.question, distinct(lesson.calibration))
        own = tuple(row for row in lesson.calibration if reader.specialist or routes[row.key] == reader.name)
        fit = Fit(lesson, reader, self._encodings_of(lesson, reader), own)
        self._fits.setdefault(lesson, {})[reader.key] = fit
        return fit

    def _drop_replaced_specialists(self) -> None:
        for gone in [key for key, specialist in self._specialists.items() if specialist() is None]:
            del self._specialists[gone]
            self._encodings = {key: encodings for key, encodings in self._encodings.items() if key[1] != gone}
            for fits in self._fits.values():
                fits.pop(gone, None)
