"""The model store: compile once into the user's cache, atomically and under a lock, and verify on every load."""

import json
import os
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import platformdirs

from yeanay.backends.encoder.checkpoint import CONFIG_FILE, DELTA_FILE, NAME_FILE, Checkpoint
from yeanay.backends.encoder.layout import Vocabulary
from yeanay.backends.encoder.runtime.network import Runtime
from yeanay.backends.encoder.runtime.session import IS_OLD_RUNTIME, open_session
from yeanay.errors import ModelError
from yeanay.files import flush, sha256

GRAPH_VERSION = 7  # raise it whenever the compiled files change; old ones are then compiled anew
_MANIFEST = "manifest.json"


class Loaded(NamedTuple):
    """A compiled model, ready to run."""

    runtime: Runtime
    vocabulary: Vocabulary
    latin_only: bool
    open_narrow: Callable[[], Runtime]  # loads the graph again, for one thread


def cache_folder() -> Path:
    """Where compiled models are kept."""
    return Path(os.environ.get("YEANAY_CACHE") or platformdirs.user_cache_dir("yeanay"))


def compiled_folder(checkpoint: Checkpoint, precision: str, root: Path | None = None) -> Path:
    """Where a checkpoint's compiled files belong: in the cache, or in an export's own folder."""
    version = f"v{GRAPH_VERSION}-old" if IS_OLD_RUNTIME else f"v{GRAPH_VERSION}"
    return (root or cache_folder()) / f"compiled-{checkpoint.fingerprint[:16]}-{precision}-{version}"


def load(checkpoint: Checkpoint, precision: str, threads: int, device: str) -> Loaded:
    """Open the compiled model, compiling it first if it is missing or damaged."""
    cached = compiled_folder(checkpoint, precision)
    for folder in (compiled_folder(checkpoint, precision, checkpoint.folder), cached):
        if loaded := _open(folder, checkpoint, threads, device):
            return loaded
    from filelock import FileLock

    try:
        cached.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{cached}.lock"):
            if not _whole(cached):  # another process may have compiled it meanwhile
                _compile(cached, checkpoint, precision, threads)
    except OSError as error:
        raise ModelError(
            f"cannot write the compiled model to {cached.parent} ({error}): free some space, or set YEANAY_CACHE to a "
            "folder that you can write to"
        ) from error
    if loaded := _open(cached, checkpoint, threads, device):
        return loaded
    raise ModelError(f"{cached} was damaged as soon as it was written: check the disk")


def export(checkpoint: Checkpoint, folder: Path, precision: str, threads: int) -> None:
    """Write a folder that loads with no network and no cache. It keeps the full weights, for later releases."""
    checkpoint.copy_backbone(folder)
    (folder / NAME_FILE).write_text(checkpoint.name + "\n", "utf-8")
    shutil.copyfile(checkpoint.folder / DELTA_FILE, folder / DELTA_FILE)
    compiled = compiled_folder(checkpoint, precision, folder)
    if _whole(cached := compiled_folder(checkpoint, precision)):
        shutil.copytree(cached, compiled)
    else:
        _compile(compiled, checkpoint, precision, threads)
    shutil.copyfile(checkpoint.folder / CONFIG_FILE, folder / CONFIG_FILE)  # last: without it, this is no model


def _compile(folder: Path, checkpoint: Checkpoint, precision: str, threads: int) -> None:
    from yeanay.backends.encoder.build.compile import compile_into

    print(f"Preparing {checkpoint.name} ({precision}); this happens once.", file=sys.stderr)  # noqa: T201
    draft = folder.with_name(folder.name + ".draft")
    for stale in (draft, folder):
        shutil.rmtree(stale, ignore_errors=True)
    draft.mkdir()
    try:
        facts = compile_into(draft, checkpoint, precision, threads)
        hashes = {path.name: sha256(path) for path in draft.iterdir()}
        (draft / _MANIFEST).write_text(json.dumps({**facts, "sha256": hashes}), "utf-8")
        for path in draft.iterdir():
            shutil.copymode(draft / _MANIFEST, path)  # onnx writes its weights for the owner only
            flush(path)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _whole(folder: Path) -> bool:
    try:
        hashes = json.loads((folder / _MANIFEST).read_bytes())["sha256"]
        return all(sha256(folder / name) == digest for name, digest in hashes.items())
    except (OSError, ValueError, KeyError):
        return False


def _open(folder: Path, checkpoint: Checkpoint, threads: int, device: str) -> Loaded | None:
    """The model, or None if its files are missing or damaged. They are hashed while they load."""
    graph = (folder / "graph.onnx").resolve()
    if (folder / "weights.bin").resolve() != graph.with_name("weights.bin"):
        return None  # ONNX Runtime refuses weights that links have parted from their graph, as in a hub's cache
    with ThreadPoolExecutor(1) as pool:
        whole = pool.submit(_whole, folder)
        try:
            manifest = json.loads((folder / _MANIFEST).read_bytes())
            # Mapped, so that only the embeddings of tokens really seen take memory.
            tables = {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in folder.glob("*.npy")}
            vocabulary = Vocabulary((folder / "tokenizer").read_bytes(), checkpoint.config)
            session = open_session(str(graph), threads, device)
            runtime = Runtime(session, tables, checkpoint.config)
        except Exception:  # each library has its own errors for a damaged file
            if whole.result():
                raise
            return None
        if not whole.result():
            return None

    def open_narrow() -> Runtime:
        if not folder.is_dir():  # the cache was cleared meanwhile; the loaded graph gives the same results
            return runtime
        return Runtime(open_session(str(graph), 1, device), tables, checkpoint.config)

    return Loaded(runtime, vocabulary, manifest["latin_only"], open_narrow)
