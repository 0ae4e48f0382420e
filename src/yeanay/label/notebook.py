"""What the page remembers beside the profile: its chart, and the labels that had a second look. It holds no text."""

import json
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from yeanay.files import replacing
from yeanay.label.standing import Standing
from yeanay.profile.storage import file_prefix
from yeanay.questions import DECIMALS, Question

_FILE = "labelling.json"
_LABELS_A_POINT = 10


class Notebook:
    """Losing it loses no label, so one that cannot be read is begun again."""

    def __init__(self, folder: Path) -> None:
        self._path, self._lock = folder / _FILE, threading.Lock()
        self._pages: dict[str, dict[str, Any]] = {}
        with suppress(OSError, ValueError):
            self._pages = json.loads(self._path.read_bytes())

    def history(self, question: Question) -> list[list[float]]:
        """The number of labels, the accuracy and the share that could be automated, from time to time."""
        return self._page(question)["history"]

    def checked(self, question: Question) -> list[str]:
        """The keys of the rows whose label a person has looked at again."""
        return self._page(question)["checked"]

    def note_progress(self, question: Question, standing: Standing) -> None:
        """Add a point to the chart every few labels, and drop those that an undo or a removal has left behind."""
        history = [point for point in self.history(question) if point[0] <= standing.labels]
        if standing.accuracy is not None and (not history or standing.labels >= history[-1][0] + _LABELS_A_POINT):
            history.append([standing.labels, round(standing.accuracy, DECIMALS), round(standing.share, DECIMALS)])
        self._write(question, "history", history)

    def note_checked(self, question: Question, key: str, checked: bool) -> None:
        """Record whether a row's label has had a second look."""
        others = [other for other in self.checked(question) if other != key]
        self._write(question, "checked", [*others, key] if checked else others)

    def _page(self, question: Question) -> dict[str, Any]:
        return self._pages.get(file_prefix(question), {"history": [], "checked": []})

    def _write(self, question: Question, topic: str, content: list[Any]) -> None:
        if content == self._page(question)[topic]:
            return
        with self._lock:
            self._pages[file_prefix(question)] = self._page(question) | {topic: content}
            with suppress(OSError), replacing(self._path) as draft:  # the profile's own failure is the one to show
                draft.write_text(json.dumps(self._pages), "utf-8")
