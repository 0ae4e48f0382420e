"""A run's progress: a line that says which run it is, then a line for each batch of answers."""

import json
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from yeanay.errors import InputError
from yeanay.tables.answering import Results

_FORMAT = 1


class Journal:
    """Lines are only ever added, so a kill can spoil none but the last."""

    def __init__(self, output: Path) -> None:
        self.path = output.with_name(f"{output.name}.progress")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs off this output."""
        lock, output = FileLock(self.path.with_name(f".{self.path.name}.lock"), timeout=0), self.path.with_suffix("")
        try:
            held = lock.acquire()
        except Timeout:
            raise InputError(f"another run is writing {output}") from None
        except OSError as error:
            raise InputError(f"cannot write {output}: {error.strerror}") from error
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
        is_journal = isinstance(saved, dict) and "format" in saved
        if not (is_journal or overwrite) and self.path.exists() and self.path.stat().st_size:
            raise InputError(f"{self.path} is in the way, and holds no run's progress: move it, or use --overwrite")
        if saved != header:
            lines.close()
            if saved and not overwrite:
                changed = " and ".join(key for key in header if saved.get(key) != header[key])
                raise InputError(
                    f"cannot resume from {self.path}: the {changed} changed; "
                    "go back to that, or start again with --overwrite"
                )
            self.path.write_text(json.dumps(header) + "\n", "utf-8")
            return 0
        done = 0
        for results, end in lines:  # noqa: B007
            done += len(results)
        with self.path.open("r+b") as stream:
            stream.truncate(end)
        return done

    def add(self, results: Results) -> None:
        """Record the next batch."""
        with self.path.open("ab") as stream:
            stream.write(json.dumps(results).encode() + b"\n")

    def results(self) -> Iterator[list[Any] | str]:
        """Every row's result, in order."""
        for results, _ in islice(self._whole_lines(), 1, None):
            yield from results

    def _whole_lines(self) -> Generator[tuple[Any, int]]:
        """Each line up to the first torn one, with the offset of its end."""
        with suppress(FileNotFoundError, ValueError), self.path.open("rb") as stream:
            for line in takewhile(lambda line: line.endswith(b"\n"), stream):
                yield json.loads(line), stream.tell()
