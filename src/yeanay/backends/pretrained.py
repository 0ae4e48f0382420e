"""What the two torch back ends share: finding a checkpoint, hashing it, and choosing the device."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from yeanay.backends import hub
from yeanay.errors import InputError, ModelError, YeanayError, quote
from yeanay.files import existing_folder, json_sha256, sha256
from yeanay.probability import Floats


def find_folder(name: str, patterns: Sequence[str], revision: str | None = None) -> Path:
    """A local folder, or else the matching files of a Hugging Face repository."""
    if folder := existing_folder(name):
        return folder
    if name.count("/") != 1 or name.startswith((".", "/", "~")):
        raise InputError(f"{quote(name)} is neither a folder nor a Hugging Face name such as OWNER/MODEL", ("model",))
    try:
        return hub.download_folder(name, patterns, revision)
    except ModelError as error:
        raise ModelError(f"{quote(name)} is no folder, and cannot be downloaded from Hugging Face: {error}") from error


@contextmanager
def opening(what: str) -> Iterator[None]:
    """Turn the many ways in which a missing or damaged file fails into one message."""
    try:
        yield
    except YeanayError:
        raise
    except Exception as error:  # tokenizers raises a bare Exception, and a chat template whatever it likes
        raise ModelError(f"cannot open {what}: {error}") from error


def fingerprint_of(files: Iterable[Path], *settings: object) -> str:
    """A hash of files and settings. Users' files record it, so its recipe must never change."""
    return json_sha256([*map(sha256, files), *settings])


def use_device(device: str, threads: int) -> torch.device:
    """Check the device, and set torch's thread count, which holds for the whole process."""
    if device not in (usable := ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]):
        raise InputError(f"device is {quote(device)}, but torch finds only {' and '.join(usable)}")
    torch.set_num_threads(threads)
    return torch.device(device)


def unit_views(*views: Tensor) -> Floats:
    """A reading's vectors: one row of length 1 for each view."""
    return functional.normalize(torch.stack(views).float()).cpu().numpy()
