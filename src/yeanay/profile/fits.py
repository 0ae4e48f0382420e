"""Each lesson's fit to each model that uses it."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from yeanay.backends.base import Specialist
from yeanay.profile.encodings import Encodings, encode
from yeanay.profile.fit import Fit
from yeanay.profile.lesson import Example, Lesson, LessonKey, Lessons, lesson_key
from yeanay.questions import Question
from yeanay.reading import route
from yeanay.routing.models import Model, Models


class Fits:
    """Any thread may `get` a fit at any time. Every other call needs the profile's lock."""

    def __init__(self, models: Models, folder: Path | None) -> None:
        self._models, self._folder = models, folder
        self._fits: dict[str, dict[LessonKey, Fit]] = {}  # by the model's identity; replaced whole, never changed
        self._specialists: WeakValueDictionary[str, Specialist] = WeakValueDictionary()  # likewise by identity
        self._routes: dict[LessonKey, dict[str, str]] = {}  # which model answers each example

    def __copy__(self) -> "Fits":
        """A snapshot, which later fits do not change."""
        snapshot = Fits(self._models, self._folder)
        vars(snapshot).update(vars(self))
        return snapshot

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_specialists": None, "_routes": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _specialists=WeakValueDictionary())

    def get(self, identity: str, key: LessonKey) -> Fit | None:
        """A lesson's fit to the model with that identity, if it has been made."""
        return self._fits.get(identity, {}).get(key)

    def add(self, model: Model, lesson: Lesson) -> Fit:
        """Fit a lesson for its first use on a model."""
        if model.specialist:
            self._specialists[model.identity] = model.specialist
        new = self._fit_all([lesson], model)
        fits = {used.identity: self._fits.get(used.identity, {}) for used in self._in_use()}
        self._fits = fits | {model.identity: fits[model.identity] | new}
        return new[lesson.key]

    def follow(self, lessons: Lessons, first_uses: Collection[tuple[str, LessonKey]] = ()) -> None:
        """Refit what has changed, and drop what is gone. `first_uses` names further (model, lesson) pairs to fit."""
        fits = {}
        for model in self._in_use():
            earlier = self._fits.get(model.identity, {})
            kept = {key: fit for key, fit in earlier.items() if fit.lesson is lessons.get(key)}
            wanted = {key for name, key in first_uses if name == model.name and not model.specialist} | earlier.keys()
            stale = [lesson for key, lesson in lessons.items() if key in wanted and key not in kept]
            fits[model.identity] = kept | self._fit_all(stale, model)
        self._fits = fits
        self._routes = {key: routes for key, routes in self._routes.items() if key in lessons}

    def trim(self, lesson: Lesson) -> None:
        """Forget the rows that a lesson no longer has, or one that keeps turning over would fill the memory."""
        kept = {row.key for row in lesson.rows}
        routes = self._routes.get(lesson.key, {})
        self._routes[lesson.key] = {key: name for key, name in routes.items() if key in kept}
        for fits in self._fits.values():
            if lesson.key in fits:
                fits[lesson.key].encodings.keep_only(kept)

    def store(self, folder: Path, lessons: Lessons) -> None:
        """Write the encodings, except those of specialists, whose files would pile up with each swap."""
        for name in self._models.loaded.copy():
            for key, fit in self._fits.get(self._models.identity(name), {}).items():
                if key in lessons:
                    fit.encodings.store(folder, [row.key for row in lessons[key].rows])

    def route(self, question: Question, row: Example) -> str:
        """The name of the model that would answer the question about this row."""
        routes = self._routes.setdefault(lesson_key(question), {})
        if row.key not in routes:
            routes[row.key] = route(self._models, row.state, question)
        return routes[row.key]

    def _in_use(self) -> list[Model]:
        """The loaded models, and the specialists that have not been replaced."""
        models = self._models
        plain = [models.model(name) for name in models.loaded.copy()]
        return plain + [models.model(models.base_of(one), one) for one in list(self._specialists.values())]

    def _fit_all(self, lessons: Sequence[Lesson], model: Model) -> dict[LessonKey, Fit]:
        earlier = {lesson: self.get(model.identity, lesson.key) for lesson in lessons}
        encodings = {
            lesson: fit.encodings if fit else Encodings(lesson.question, model, self._folder)
            for lesson, fit in earlier.items()
        }
        encode(self._models, model, {encodings[lesson]: lesson.rows for lesson in lessons})
        fits = {}
        for lesson in lessons:
            answers = partial(self._answers, model, lesson.question)
            fits[lesson.key] = Fit(lesson, model, encodings[lesson], answers, earlier[lesson])
        return fits

    def _answers(self, model: Model, question: Question, row: Example) -> bool:
        return model.specialist is not None or self.route(question, row) == model.name
