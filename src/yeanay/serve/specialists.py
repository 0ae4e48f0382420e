"""Hot swap: keep the engine's specialists in step with the folders that the operator named."""

import logging
import threading
import time
from collections.abc import Mapping
from pathlib import Path

from yeanay.engine import Engine
from yeanay.errors import InputError, YeanayError, quote
from yeanay.routing.names import DESCRIPTIONS
from yeanay.serve.names import GENERAL_NAMES

_POLL_SECONDS = 0.5
log = logging.getLogger("yeanay")


class Watcher:
    """Serves each named folder, and each folder inside `parent` under its own name, until the process ends."""

    def __init__(self, engine: Engine, named: Mapping[str, Path], parent: Path | None) -> None:
        self._engine, self._named, self._parent = engine, named, parent
        self._seen: dict[str, object] = {}
        if parent and not parent.is_dir():
            raise InputError(f"{parent} is not a folder")
        for name, folder in named.items():
            self._load(name, folder)
        self._refresh()
        threading.Thread(target=self._watch, name="yeanay-specialists", daemon=True).start()

    def _watch(self) -> None:
        while True:
            time.sleep(_POLL_SECONDS)
            self._refresh()

    def _refresh(self) -> None:
        try:
            inside = [path for path in self._parent.iterdir() if path.is_dir()] if self._parent else []
        except OSError:  # a volume that is away for a moment withdraws nothing
            return
        folders = {path.name: path for path in inside if not path.name.startswith(".")} | dict(self._named)
        for name in self._seen.keys() - folders.keys():
            del self._seen[name]
            self._engine.specialists.pop(name, None)
            log.info("specialist %s is withdrawn", quote(name))
        for name, folder in folders.items():
            try:
                self._load(name, folder)
            except Exception as error:  # no damaged file may end the watch
                kept = "keeps its last version" if name in self._engine.specialists else "is not served"
                cause = error if isinstance(error, YeanayError) else repr(error)
                log.warning("specialist %s %s: %s", quote(name), kept, cause)

    def _load(self, name: str, folder: Path) -> None:
        """Read a folder if it has changed. The stamp is taken first, so a write during the read is read again."""
        if self._seen.get(name, ()) == (stamp := _stamp(folder)):
            return
        self._seen[name] = stamp
        taken = {*GENERAL_NAMES, *DESCRIPTIONS, *self._engine.models.names}
        if name.lower().startswith("jev") or name.lower().removeprefix("yeanay-") in taken:
            raise InputError(f"{quote(name)} is a model's name: call the specialist something else")
        self._engine.add_specialist(name, folder)
        log.info("specialist %s is loaded", quote(name))


def _stamp(folder: Path) -> object:
    try:
        files = {path.name: path.stat() for path in folder.iterdir()}
    except OSError:
        return None
    return {name: (facts.st_ino, facts.st_size, facts.st_ctime_ns, facts.st_mtime_ns) for name, facts in files.items()}
