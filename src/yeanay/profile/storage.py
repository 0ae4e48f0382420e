"""A profile on disk: the user's examples, in one JSON file that is replaced whole, under a lock."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from yeanay.errors import InputError
from yeanay.files import json_sha256, remove_drafts, replacing
from yeanay.profile.lesson import Example, Examples, Lesson, LessonKey, Lessons, distinct, lesson_key, no_label
from yeanay.questions import Question, parse_question
from yeanay.states import as_text, check_state, state_key

FORMAT = 2
FILE = "profile.json"
ENCODINGS = "encodings"  # a folder of what can be rebuilt
HANDOVER = "handover"  # a folder of counts
_ROW_DEFAULTS = {"sampled": False, "source": "person", "repeats": 1}


class Store:
    """One profile's folder. It needs no model, and any number of processes may edit it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._last: tuple[bytes, Lessons] = b"", {}  # spares parsing a file that has not changed

    def read(self) -> Lessons:
        """The lessons as they are now. A folder with no profile in it yet holds none."""
        try:
            data = (self.folder / FILE).read_bytes()
            last = self._last
            if not data or data != last[0]:
                last = self._last = data, _parse(json.loads(data))
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(f"cannot read the profile {self.folder / FILE}: {error}", ("profile",)) from error
        return last[1]

    @contextmanager
    def editing(self) -> Iterator[dict[LessonKey, Lesson]]:
        """Lock the profile and give its lessons to change. They are on disk once the block has ended without an error."""
        from filelock import FileLock

        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / ".lock"):
            lessons = dict(self.read())
            yield lessons
            lessons = {key: lesson for key, lesson in lessons.items() if not lesson.is_empty}
            entries = list(map(_entry, lessons.values()))
            data = json.dumps({"format": FORMAT, "lessons": entries}, ensure_ascii=False).encode()
            with replacing(self.folder / FILE) as draft:
                draft.write_bytes(data)
            self._last = data, lessons
            self._clear_up(lessons)

    def _clear_up(self, lessons: Lessons) -> None:
        """What was forgotten leaves nothing behind, and nor does a writer that was killed."""
        remove_drafts(self.folder / FILE)
        in_use = tuple(file_prefix(lesson.question) for lesson in lessons.values())
        for path in self.folder.glob(f"{ENCODINGS}/*.safetensors"):
            if not path.name.startswith(in_use):
                path.unlink()
        gated = {file_prefix(lesson.question) for lesson in lessons.values() if lesson.target_accuracy}
        for path in self.folder.glob(f"{HANDOVER}/[!.]*.json"):
            if path.stem not in gated:
                path.unlink()


def file_prefix(question: Question) -> str:
    """How the files of a question's encodings begin."""
    return json_sha256(lesson_key(question))[:16]


def _entry(lesson: Lesson) -> dict[str, Any]:
    def written(row: Example) -> dict[str, Any]:
        return {"state": row.state, "label": lesson.question.by_key(row.shares), **_unusual(row)}

    return {
        "name": lesson.question.name,
        "question": lesson.question.to_dict(),
        "examples": list(map(written, lesson.examples.values())),
        "calibration": list(map(written, lesson.calibration.values())),
        "skipped": [{"state": row.state, **_unusual(row)} for row in lesson.skipped.values()],
        "target_accuracy": lesson.target_accuracy,
        "gated_by_examples": lesson.gated_by_examples,
    }


def _unusual(row: Example) -> dict[str, Any]:
    return {name: getattr(row, name) for name, usual in _ROW_DEFAULTS.items() if getattr(row, name) != usual}


def _parse(stored: dict[str, Any]) -> Lessons:
    if stored["format"] > FORMAT:
        raise InputError(f"it has format {stored['format']}, which needs a newer Yeanay")
    lessons: dict[LessonKey, Lesson] = {}
    for entry in stored["lessons"]:
        if stored["format"] == 1:
            entry = _from_format_1(entry)
        question = parse_question(entry["name"], entry["question"])
        examples, calibration = _rows(question, entry["examples"]), _rows(question, entry["calibration"])
        skipped = _rows(question, entry.get("skipped", []), labelled=False)
        lesson = Lesson(question, examples, calibration, entry["target_accuracy"], entry["gated_by_examples"], skipped)
        if lesson.key in lessons:  # format 1 told apart wordings that differ only in spacing
            twin = lessons[lesson.key]
            lesson = replace(lesson if calibration else twin, examples={**twin.examples, **examples})
        lessons[lesson.key] = lesson
    return lessons


def _rows(question: Question, entries: list[dict[str, Any]], labelled: bool = True) -> Examples:
    rows = []
    for entry in entries:
        check_state(entry["state"])
        facts: dict[str, Any] = {name: entry.get(name, usual) for name, usual in _ROW_DEFAULTS.items()}
        shares = question.from_keys(entry["label"]) if labelled else no_label(question)
        rows.append(Example(state_key(entry["state"]), entry["state"], shares, **facts))
    return distinct(rows)


def _from_format_1(entry: dict[str, Any]) -> dict[str, Any]:
    """Its rows are [state, label], and nothing says how its examples were drawn, so they count as picked."""
    examples = [{"state": state, "label": {as_text(label): 1}} for state, label in entry["examples"]]
    calibration = [
        {"state": state, "label": {as_text(label): 1}, "sampled": True} for state, label in entry["calibration"]
    ]
    return entry | {"examples": examples, "calibration": calibration, "gated_by_examples": False}
