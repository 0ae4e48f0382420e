"""What one model made of one question's examples. It saves reading them again, and can always be rebuilt."""

import contextlib
import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from yeanay.backends.base import Job
from yeanay.errors import InputError
from yeanay.files import json_sha256, replacing
from yeanay.focus.selection import select
from yeanay.probability import Floats
from yeanay.profile.features import Features, features_of, near_copy_key
from yeanay.profile.lesson import Example
from yeanay.profile.storage import ENCODINGS, file_prefix
from yeanay.questions import Question
from yeanay.reading import prepare_steps, read_steps
from yeanay.routing.models import Model, Models

_RECIPE = "5"  # raise it when vectors change meaning, so that stored ones are computed anew
_CHECKSUM = "checksum"


class Encodings:
    """By `state_key`: the model's vector of a state, and its zero-shot logits for every part of the question."""

    def __init__(self, question: Question, model: Model, profile: Path | None) -> None:
        self.question = question
        self.file_name = f"{file_prefix(question)}-{json_sha256([_RECIPE, model.identity])[:16]}.safetensors"
        self.vectors: dict[str, Floats] = {}
        self.logits: dict[str, Floats] = {}
        self.refused: dict[str, InputError] = {}  # the states that this model cannot read
        self._features: dict[str, Features] = {}  # these two are worked out on first use
        self._near_copy_keys: dict[str, str] = {}
        self._stored_in: set[Path] = set()
        if profile:
            with contextlib.suppress(OSError, SafetensorError, KeyError, ValueError):
                self._load(profile)

    def store(self, profile: Path, keep: Iterable[str]) -> None:
        """Write the encodings of these states, unless the profile has them."""
        if profile in self._stored_in:
            return
        keys = sorted(self.logits.keys() & keep)
        tensors: dict[str, Any] = {
            "keys": np.frombuffer(bytes.fromhex("".join(keys)), np.uint8),
            "vectors": np.array([self.vectors[key] for key in keys], np.float32),
            "logits": np.array([self.logits[key] for key in keys], np.float32),
        }
        with replacing(profile / ENCODINGS / self.file_name) as draft:
            draft.write_bytes(save(tensors | {_CHECKSUM: _checksum(tensors)}))
        self._stored_in.add(profile)

    def add(self, key: str, vectors: Sequence[Floats] | Floats, logits: Sequence[Floats] | Floats) -> None:
        """Keep what the model found for one state."""
        self.vectors[key], self.logits[key] = state_vector(vectors), np.array(logits, np.float32)
        self._stored_in.clear()

    def features(self, row: Example) -> Features:
        """What a head knows of a row."""
        if row.key not in self._features:
            state = self.focused(row.state)
            self._features[row.key] = features_of(state, self.vectors[row.key], self.logits[row.key][0])
        return self._features[row.key]

    def focused(self, state: Any) -> Any:
        """The part of a state that the question is about. A head learns from the words of no other part."""
        [(selection, _)] = select(state, self.question.parts[:1])
        return selection.state

    def near_copy_keys(self, rows: Sequence[Example]) -> list[str]:
        """Each row's `near_copy_key`."""
        known = self._near_copy_keys
        known.update({row.key: near_copy_key(self.focused(row.state)) for row in rows if row.key not in known})
        return [known[row.key] for row in rows]

    def keep_only(self, keys: Collection[str]) -> None:
        """Drop the encodings of every other state."""
        for by_key in (self.vectors, self.logits, self.refused, self._features, self._near_copy_keys):
            for key in by_key.keys() - keys:
                del by_key[key]

    def _load(self, profile: Path) -> None:
        tensors = load((profile / ENCODINGS / self.file_name).read_bytes())
        if np.array_equal(tensors.pop(_CHECKSUM), _checksum(tensors)):
            keys = [key.tobytes().hex() for key in tensors["keys"].reshape(-1, 16)]
            self.vectors.update(zip(keys, tensors["vectors"], strict=True))
            self.logits.update(zip(keys, tensors["logits"], strict=True))
            self._stored_in.add(profile)


def state_vector(vectors: Sequence[Floats] | Floats) -> Floats:
    """Of a finding's vectors, the one that a head reads: the state's own. The other views gained nothing."""
    return np.array(vectors[0][0], np.float32)


def encode(models: Models, model: Model, wanted: Mapping[Encodings, Iterable[Example]]) -> None:
    """Read the examples that each of these encodings lacks. A state is read once, however many questions it teaches."""
    by_state: dict[str, tuple[Example, dict[Question, Encodings]]] = {}
    for encodings, examples in wanted.items():
        for example in examples:
            if example.key not in encodings.logits and example.key not in encodings.refused:
                _, asking = by_state.setdefault(example.key, (example, {}))
                asking[encodings.question] = encodings
    readable = {}
    for key, (example, asking) in by_state.items():
        try:
            readable[key] = prepare_steps(
                models, Job(example.state, list(asking)), model.name, model.specialist, alone=True
            )
        except InputError as error:
            for encodings in asking.values():
                encodings.refused[key] = error
    for key, findings in zip(readable, read_steps(list(readable.values()), vectors=True), strict=True):
        for question, encodings in by_state[key][1].items():
            finding = findings.by_question[question]
            encodings.add(key, finding.vectors, finding.logits)


def _checksum(tensors: dict[str, Floats]) -> Floats:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].tobytes())
    return np.frombuffer(digest.digest(), np.uint8)
