"""The last step: answering the whole file, beside the page."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import asdict
from itertools import chain, count
from pathlib import Path
from typing import Any

from yeanay.batch.answering import JobSettings
from yeanay.batch.job import run_file
from yeanay.batch.journal import Journal
from yeanay.errors import InputError, YeanayError
from yeanay.tables.read import format_of


class Finisher:
    """Runs what `yeanay run` would, into a new file beside `out` or beside the input. `status` is for the page."""

    def __init__(
        self, source: Path, out: Path | None, settings: JobSettings, text: Sequence[str], sheet: str | None
    ) -> None:
        self._source, self.settings, self._text, self._sheet = source, settings, text, sheet
        ending = ".parquet" if source.is_dir() else source.suffix
        named = source if source.name not in ("", "..") else source.resolve()
        self._out = out or named.parent / f"{named.stem}.answered{ending}"
        format_of(self._out)
        self.status: dict[str, Any] = {"stage": "waiting"}
        self._thread, self._stopping, self._lock = threading.Thread(), threading.Event(), threading.Lock()

    def free_paths(self) -> Iterator[Path]:
        """The output's name and then numbered ones like it, without those that files have."""
        numbered = (self._out.with_stem(f"{self._out.stem}-{number}") for number in count(2))
        return (path for path in chain([self._out], numbered) if not os.path.lexists(path))

    def start(self) -> None:
        """Begin, unless a run is under way."""
        with self._lock:
            if not self._thread.is_alive():
                self._stopping.clear()
                self.status = {"stage": "running", "done": 0, "rows": 0}
                self._thread = threading.Thread(target=self._run, name="finisher", daemon=True)
                self._thread.start()

    def stop(self) -> None:
        """Break off a run after its present batch. The next one resumes it, unless the labels have changed."""
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        ending: dict[str, Any] = {"stage": "failed", "cause": "an internal error, which the terminal shows"}
        try:
            ending = self._answer()
        except CancelledError:
            ending = {"stage": "waiting"}
        except (YeanayError, OSError) as error:
            ending = {"stage": "failed", "cause": str(error)}
        finally:
            self.status = ending

    def _answer(self) -> dict[str, Any]:
        paths = self.free_paths()
        while True:
            path = next(paths)
            has_progress = Journal(path).path.exists()
            self.status = self.status | {"path": str(path)}
            try:
                done = run_file(self._source, path, self.settings, text=self._text, sheet=self._sheet, show=self._show)
                return {"stage": "done", "path": str(path), **asdict(done)}
            except InputError:
                if not has_progress:  # else the progress of a different run is in the way, and is left alone
                    raise

    def _show(self, done: int, rows: int) -> None:
        if self._stopping.is_set():
            raise CancelledError
        self.status = self.status | {"done": done, "rows": rows}
