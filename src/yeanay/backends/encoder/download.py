"""Download a backbone's file, or only the tensors that we use: resumably, under a lock, and against a pinned hash."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from yeanay.backends import hub
from yeanay.backends.remote_file import WHOLE, RemoteFile, after
from yeanay.errors import ModelError
from yeanay.files import flush, sha256

_LONGEST_HEADER = 100_000_000  # the limit of the safetensors format
_DAMAGED = "what arrived does not have the recorded SHA-256; try again, and then check HF_ENDPOINT and proxies"


class Excerpt(NamedTuple):
    """A safetensors file that holds some of another's tensors."""

    prefixes: tuple[str, ...]  # of their names
    sha256: str


# By the whole file's hash. These are not in config.json, where they would change every checkpoint's fingerprint.
EXCERPTS = {
    "1dfb70afdcedceb9f9fae2f9b68e004ad934361fb35b9b2bd50b45ea90790fc8": Excerpt(  # google/flan-t5-base
        ("encoder.", "shared."), "f285b753fec8f7dcb38f36595252545f1fbf092e7f8dcc6a3687dde6be32f37d"
    ),
}


def verified_copy(remote: RemoteFile, whole_sha256: str, tensors: Iterable[str]) -> Path:
    """The file, or an excerpt of it that has these tensors. It is downloaded unless this machine holds it."""
    from filelock import FileLock

    excerpt = EXCERPTS.get(whole_sha256)
    if excerpt and not all(name.startswith(excerpt.prefixes) for name in tensors):
        excerpt = None
    expected = excerpt.sha256 if excerpt else whole_sha256
    path = hub.assets_folder() / f"{expected[:16]}-{remote.name}"
    if _has_hash(path, expected):
        return path
    cached = hub.cached_file(remote.repo, remote.name, remote.revision)
    if cached and _has_hash(cached, whole_sha256):
        return cached
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            if not _has_hash(path, expected):  # another process may have downloaded it meanwhile
                _download(remote, excerpt, path, expected)
    except OSError as error:
        raise ModelError(
            f"cannot write {remote.name} of {remote.repo} to {path.parent} ({error}): free some space, or set HF_HOME "
            "to a folder that you can write to"
        ) from error
    except ModelError as error:
        raise ModelError(
            f"cannot download {remote.name} of {remote.repo}: {error}. For a closed network, run `yeanay export DIR` on "
            "a connected machine and load that folder here"
        ) from error
    return path


def _has_hash(path: Path, expected: str) -> bool:
    return path.is_file() and sha256(path) == expected


def _download(remote: RemoteFile, excerpt: Excerpt | None, path: Path, expected: str) -> None:
    """Bytes are only ever appended, so the length of an unfinished file says where to go on."""
    from huggingface_hub.utils import tqdm

    header, spans = _plan(remote, excerpt.prefixes) if excerpt else (b"", WHOLE)
    unfinished = path.with_name(path.name + ".part")
    with unfinished.open("ab") as out:
        out.write(header[out.tell() :])
        done = out.tell() - len(header)
        print(f"Downloading {remote.name} of {remote.repo}.", file=sys.stderr)  # noqa: T201
        with tqdm(initial=done, unit="B", unit_scale=True, disable=None) as bar:  # a log gets no bar

            def set_total(size: int) -> None:
                bar.total = sum(map(len, spans)) if excerpt else size

            for piece in remote.read(after(spans, done), set_total):
                bar.update(out.write(piece))
    if sha256(unfinished) != expected:
        unfinished.unlink()
        raise ModelError(_DAMAGED)
    flush(unfinished)
    unfinished.replace(path)


def _plan(remote: RemoteFile, prefixes: tuple[str, ...]) -> tuple[bytes, list[range]]:
    """An excerpt's header, and the spans of the remote file that follow it. The pinned hashes depend on this recipe."""
    length = int.from_bytes(b"".join(remote.read([range(8)])), "little")
    if length > _LONGEST_HEADER:
        raise ModelError(_DAMAGED)
    entries, size = {}, 0
    spans: list[range] = []
    try:
        listed = json.loads(b"".join(remote.read([range(8, 8 + length)])))
        names = [name for name in listed if name.startswith(prefixes)]
        for name in sorted(names, key=lambda name: listed[name]["data_offsets"]):
            start, stop = (8 + length + offset for offset in listed[name]["data_offsets"])
            entries[name] = listed[name] | {"data_offsets": [size, size := size + stop - start]}
            if spans and spans[-1].stop == start:  # neighbours share a request
                start = spans.pop().start
            spans.append(range(start, stop))
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(_DAMAGED) from error
    header = json.dumps(entries, sort_keys=True).encode()
    header += b" " * (-len(header) % 8)  # which aligns the tensors
    return len(header).to_bytes(8, "little") + header, spans
