"""Small file jobs that several parts share."""

import glob
import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path of the same name; once the block ends, it replaces `path` durably and in one step.

    The file keeps its permissions and owner, and a symbolic link keeps pointing at it. The draft lies in a private
    folder, where the caller may put scratch files too.
    """
    target = real_path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    folder = target.with_name(f".draft-{secrets.token_hex(4)}-{target.name}")
    folder.mkdir(mode=0o700)
    draft = folder / path.name
    try:
        yield draft
        flush(draft)
        if target.exists():
            _copy_access(target, draft)
        draft.replace(target)
        flush(target.parent)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _copy_access(source: Path, target: Path) -> None:
    if os.name != "nt":
        known = source.stat()
        with suppress(OSError):  # any member may set the group, but only root the owner
            os.chown(target, -1, known.st_gid)
            os.chown(target, known.st_uid, -1)
    shutil.copymode(source, target)


def remove_drafts(path: Path) -> None:
    """Delete the drafts that killed writers of `path` left behind. The caller must hold the lock on it."""
    target = real_path(path)
    for draft in target.parent.glob(f".draft-????????-{glob.escape(target.name)}"):
        if draft.is_dir():
            shutil.rmtree(draft)
        else:
            draft.unlink()


def real_path(path: Path) -> Path:
    """Where a path leads through any symbolic links. Unlike pathlib's, this never raises on a loop of them."""
    return Path(os.path.realpath(path))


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
