"""Reading and changing a profile, for HTTP and MCP alike. Every argument is a caller's JSON, as yet unchecked."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cachetools import LRUCache

from yeanay.engine import Engine
from yeanay.errors import InputError, YeanayError, quote
from yeanay.keys import check_keys
from yeanay.profile.lesson import Example, Lesson
from yeanay.questions import Question, parse_question
from yeanay.serve.schema import lessons
from yeanay.serve.undo import Undo
from yeanay.states import check_state, state_key

_UNDOABLE_CHANGES = 100


class Teacher:
    """A change returns once it is on disk, and one that cannot be saved is not made.

    `read_state` is applied to each state that is taught, for callers that can send JSON only as text.
    """

    def __init__(self, engine: Engine, folder: Path, read_state: Callable[[Any], Any] = lambda state: state) -> None:
        self._engine, self._folder, self._read_state = engine, folder, read_state
        self._undoable: LRUCache[str, Undo] = LRUCache(_UNDOABLE_CHANGES)  # used only under the profile's lock

    def list_lessons(self) -> lessons.LessonList:
        """List the questions that the profile holds."""
        return {"lessons": [_described(lesson) for lesson in self._engine.profile.lessons.values()]}

    def list_examples(
        self, name: Any, question: Any, state: Any = None, offset: Any = 0, limit: Any = 100
    ) -> lessons.ExampleList:
        """List a question's examples, the newest first."""
        _check("offset", offset, type(offset) is int and offset >= 0, "a whole number")
        most = lessons.LISTED_EXAMPLES
        _check("limit", limit, type(limit) is int and 0 <= limit <= most, f"a whole number up to {most:,}")
        lesson = self._lesson(name, question)
        rows = list(lesson.examples.values())[::-1]
        if state is not None:
            check_state(state)
            key = state_key(state)
            rows = [row for row in rows if row.key == key]
        listed = rows[offset : offset + limit]
        return {"count": len(rows), "examples": [_listed(lesson.question, row) for row in listed]}

    def learn(self, name: Any, question: Any, examples: Any, target_accuracy: Any = None, sampled: Any = False) -> Any:
        """Learn from labelled examples."""
        _check("sampled", sampled, isinstance(sampled, bool), "true or false")
        _check("examples", examples, isinstance(examples, list) and examples, "a list of one or more examples")
        pairs = [self._pair(index, example) for index, example in enumerate(examples)]
        with self._saving():
            before = self._lesson(name, question)
            report = self._engine.learn(name, question, pairs, target_accuracy, sampled=sampled)
            return {**report, "undo": self._remember(before)}

    def remove_examples(self, name: Any, question: Any, ids: Any) -> lessons.Removed:
        """Remove some of a question's examples."""
        _check("ids", ids, isinstance(ids, list) and all(isinstance(key, str) for key in ids), "a list of ids")
        with self._saving():
            before = self._lesson(name, question)
            self._engine.profile.remove(before.question, set(ids))
            removed = len(before.examples.keys() & ids)
            return {"removed": removed, "examples": len(before.examples) - removed, "undo": self._remember(before)}

    def undo(self, undo: Any) -> lessons.Total:
        """Reverse a recent change. An example that it replaced or removed comes back as it was."""
        with self._saving():
            change = self._undoable.get(undo) if isinstance(undo, str) else None
            if change is None:
                cause = f"only the last {_UNDOABLE_CHANGES} changes since the server started can be undone, each once"
                raise InputError(cause, ("undo",))
            lesson = change.applied_to(self._current(change.earlier.question))
            self._engine.profile.put(lesson)
            self._engine.profile.save(self._folder)  # before the token is spent, so that a failure can be tried again
            del self._undoable[undo]
        return {"examples": len(lesson.examples)}

    def carry_over(self, name: Any, question: Any, rename: Any = None, drop: Any = None) -> lessons.Total:
        """Move what was taught under a name to the question's new wording."""
        _check("rename", rename, isinstance(rename, dict | None), "an object of old label → new label")
        _check("drop", drop, isinstance(drop, list | None), "a list of labels")
        with self._saving():
            self._engine.carry_over(_checked_name(name), question, rename=rename, drop=drop or ())
            return {"examples": len(self._lesson(name, question).examples)}

    def forget(self, name: Any) -> lessons.Forgotten:
        """Drop all that was learned under a question's name."""
        _checked_name(name)
        if self._engine.fallback:  # this waits for its learner, which needs the lock that saving takes
            self._engine.fallback.forget(name)
        with self._saving():
            self._engine.profile.save(self._folder)  # first take on what other processes learned under this name
            for token, change in list(self._undoable.items()):
                if change.earlier.question.name == name:
                    del self._undoable[token]
            return {"forgotten": self._engine.profile.forget(name)}

    @contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            with self._engine.profile.saving(self._folder):
                yield
        except (OSError, InputError) as error:
            if isinstance(error, InputError) and error.location != ("profile",):
                raise
            raise YeanayError(f"the change is not on disk, so it was not made: {error}") from error

    def _lesson(self, name: Any, question: Any) -> Lesson:
        return self._current(parse_question(_checked_name(name), question))

    def _current(self, question: Question) -> Lesson:
        return self._engine.profile.lesson_for(question) or Lesson(question)

    def _remember(self, before: Lesson) -> str:
        token = secrets.token_hex(8)
        self._undoable[token] = Undo.between(before, self._current(before.question))
        return token

    def _pair(self, index: int, example: Any) -> tuple[Any, Any]:
        what, location = f"examples[{index}]", ("examples", index)
        if not isinstance(example, dict) or not {"state", "label"} <= example.keys():
            raise InputError(f"{what} needs a state and a label: {quote(example)}", location)
        check_keys(example, ("state", "label"), what, location)
        return self._read_state(example["state"]), example["label"]


def _check(field: str, value: Any, is_right: object, expected: str) -> None:
    if not is_right:
        raise InputError(f"{field} must be {expected}, not {quote(value)}", (field,))


def _checked_name(name: Any) -> str:
    _check("name", name, isinstance(name, str) and name, "the question's name")
    return name


def _described(lesson: Lesson) -> lessons.Lesson:
    question: Any = lesson.question.to_dict()
    return {
        "name": lesson.question.name,
        "question": question,
        "option_names": list(lesson.question.option_names),
        "examples": len(lesson.examples),
        "target_accuracy": lesson.target_accuracy,
    }


def _listed(question: Question, row: Example) -> lessons.ListedExample:
    return {
        "id": row.key,
        "state": row.state,
        "label": question.label_of(row.shares),
        "label_text": question.cell_of(question.answer_fields(row.shares)),
        "sampled": row.sampled,
        "source": row.source,
    }
