"""What one model made of one question's examples. It saves reading them again, and can always be rebuilt."""

import contextlib
import hashlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from yeanay.adapt.profile import Examples
from yeanay.adapt.reader import BARE, Reader, has_many_options
from yeanay.backends.base import Job, Reading, each_or_error
from yeanay.errors import InputError
from yeanay.files import json_sha256, replacing
from yeanay.probability import Floats
from yeanay.questions import Question

FOLDER = "encodings"
_CHECKSUM = "checksum"


def file_prefix(question: Question) -> str:
    """How the files of a question's encodings begin."""
    return json_sha256([question.name, question.fingerprint])[:16]


class Encodings:
    """Vectors and raw logits by `state_key`."""

    def __init__(self, question: Question, reader: Reader, profile: Path | None) -> None:
        self.question = question
        self.file_name = f"{file_prefix(question)}-{json_sha256(reader.key)[:16]}.safetensors"
        self.vectors: dict[str, Floats] = {}
        self.logits: dict[str, Floats] = {}
        self._stored_in: set[Path] = set()
        if profile:
            with contextlib.suppress(OSError, SafetensorError, KeyError, ValueError):
                self._load(profile)

    def add(self, reader: Reader, examples: Examples, with_logits: bool, strict: bool = False) -> dict[str, InputError]:
        """Read those of the examples that are new; return the refusal of each that this model cannot read.

        If `strict`, the first refusal is raised instead, before any long work.
        """
        asked = (BARE if has_many_options(self.question) and not with_logits else self.question,)
        new = [key for key in examples if key not in (self.logits if with_logits else self.vectors)]
        jobs = [Job(examples[key].state, asked) for key in new]
        read = partial(reader.read, learned=lambda _: True)
        outcomes: Sequence[Reading | InputError] = read(jobs) if strict else each_or_error(read, jobs)
        results = dict(zip(new, outcomes, strict=True))
        readings = {key: result for key, result in results.items() if not isinstance(result, InputError)}
        vectors = [reading.vectors[0] for reading in readings.values()]
        if asked[0] is self.question:
            self.logits |= {key: reading.logits[0] for key, reading in readings.items()}
        else:
            vectors = reader.join([examples[key].state for key in readings], vectors)
        self.vectors |= dict(zip(readings, vectors, strict=True))
        if readings:
            self._stored_in.clear()
        return {key: result for key, result in results.items() if isinstance(result, InputError)}

    def store(self, profile: Path, keep: set[str]) -> None:
        """Write those of the encodings that are in `keep`, unless the profile has them."""
        if profile in self._stored_in:
            return
        tensors = {}
        for name, table in (("vectors", self.vectors), ("logits", self.logits)):
            keys = sorted(keep & table.keys())
            tensors[name] = np.array([table[key] for key in keys], np.float32)
            tensors[f"{name}_keys"] = np.frombuffer(bytes.fromhex("".join(keys)), np.uint8)
        with replacing(profile / FOLDER / self.file_name) as draft:
            draft.write_bytes(save(tensors | {_CHECKSUM: _checksum(tensors)}))
        self._stored_in.add(profile)

    def _load(self, profile: Path) -> None:
        tensors = load((profile / FOLDER / self.file_name).read_bytes())
        if np.array_equal(tensors.pop(_CHECKSUM), _checksum(tensors)):
            for name, table in (("vectors", self.vectors), ("logits", self.logits)):
                keys = [key.tobytes().hex() for key in tensors[f"{name}_keys"].reshape(-1, 16)]
                table.update(zip(keys, tensors[name], strict=True))
            self._stored_in.add(profile)


def _checksum(tensors: dict[str, Floats]) -> Floats:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].tobytes())
    return np.frombuffer(digest.digest(), np.uint8)
