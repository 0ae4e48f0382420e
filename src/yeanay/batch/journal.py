"""A run's progress: a line that says which run it is, then a line for each batch of answers."""

import json
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from yeanay.batch.answering import Result
from yeanay.errors import InputError
from yeanay.files import real_path

_FORMAT = 2


class Journal:
    """Lines are only ever added, so a kill can spoil none but the last."""

    def __init__(self, output: Path) -> None:
        self._output = real_path(output)  # two links to one file are one output
        self.path = self._output.with_name(f"{self._output.name}.progress")
        self.receipts = self.path.with_name(f".{self.path.name}.receipts")  # the fallback's replies

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs off this output."""
        lock = FileLock(self.path.with_name(f".{self.path.name}.lock"), timeout=0)
        try:
            held = lock.acquire()
        except Timeout:
            raise InputError(f"another run is writing {self._output}") from None
        except OSError as error:
            raise InputError(f"cannot write {self._output}: {error.strerror}") from error
        try:
            with held:
                yield
        finally:
            if not self.path.exists():
                Path(lock.lock_file).unlink(missing_ok=True)

    def resume(self, identity: dict[str, Any], overwrite: bool) -> int:
        """How many rows this run has answered already. Another run's progress is dropped only with `overwrite`."""
        header = {"format": _FORMAT} | identity
        lines = self._whole_lines()
        saved, end = next(lines, (None, 0))
        if saved != header:
            lines.close()
            if not overwrite:
                self._refuse_to_drop(saved, header)
            self.remove()
            self.path.touch(mode=0o600)  # the output may be private
            self.path.write_text(json.dumps(header) + "\n", "utf-8")
            return 0
        done = 0
        for results, line_end in lines:
            if any(Result(*result).may_be_retried for result in results):
                break
            done, end = done + len(results), line_end
        lines.close()
        with self.path.open("r+b") as stream:
            stream.truncate(end)
        return done

    def _refuse_to_drop(self, saved: Any, header: dict[str, Any]) -> None:
        if isinstance(saved, dict) and "format" in saved:
            changed = " and ".join(key for key in header if saved.get(key) != header[key])
            advice = "go back to that, or start again with --overwrite"
            raise InputError(f"cannot resume from {self.path}: the {changed} changed; {advice}")
        if self.path.exists() and self.path.stat().st_size:
            raise InputError(f"{self.path} is in the way, and holds no run's progress: move it, or use --overwrite")

    def add(self, results: list[Result]) -> None:
        """Record the next batch."""
        with self.path.open("ab") as stream:
            stream.write(json.dumps(results).encode() + b"\n")

    def results(self) -> Iterator[Result]:
        """Every row's result, in order."""
        for results, _ in islice(self._whole_lines(), 1, None):
            yield from (Result(*result) for result in results)

    def remove(self) -> None:
        """Delete the progress."""
        self.receipts.unlink(missing_ok=True)
        self.path.unlink(missing_ok=True)

    def _whole_lines(self) -> Generator[tuple[Any, int]]:
        """Each line up to the first torn one, with the offset of its end."""
        with suppress(FileNotFoundError, ValueError), self.path.open("rb") as stream:
            for line in takewhile(lambda line: line.endswith(b"\n"), stream):
                yield json.loads(line), stream.tell()
