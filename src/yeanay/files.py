"""Small file jobs that several parts share."""

import glob
import hashlib
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path with the same ending; once the block ends, it replaces `path` durably and in one step."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{secrets.token_hex(4)}-{path.name}")
    try:
        yield draft
        flush(draft)
        draft.replace(path)
        flush(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(path: Path) -> None:
    """Delete the drafts that killed writers of `path` left behind. The caller must hold the lock on it."""
    for draft in path.parent.glob(f".draft-????????-{glob.escape(path.name)}"):
        draft.unlink()


def flush(path: Path) -> None:
    """Push a file, or a folder's list of names, to the disk."""
    if os.name == "nt" and path.is_dir():  # Windows cannot open a folder
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def from_home(name: str | os.PathLike[str]) -> Path:
    """A path in which ~ is the home folder. Unlike pathlib's, this never raises on a name such as ~$tickets.xlsx."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def existing_folder(name: object) -> Path | None:
    """The folder that a caller names, if there is one. Unlike pathlib's, this check never raises on an odd name."""
    path = from_home(name) if name and isinstance(name, (str, os.PathLike)) else None
    return path if path and os.path.isdir(path) else None  # noqa: PTH112


def sha256(path: Path) -> str:
    """A file's hash."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def json_sha256(value: object) -> str:
    """A JSON value's hash. Users' files record these, so its recipe must never change."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
