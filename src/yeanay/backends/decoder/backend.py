"""The decoder back end: prefill the state once, then let each question continue from a copy of that cache."""

import copy
import inspect
import threading
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from transformers import DynamicCache

from yeanay.backends.base import Job, Pause, Reading, Specialist
from yeanay.backends.decoder.network import PATTERNS, open_decoder
from yeanay.backends.decoder.prompt import Prepared
from yeanay.backends.pretrained import find_folder, unit_views, use_device
from yeanay.errors import InputError

_PASS_TOKENS = 512


class DecoderBackend:
    """A chat model, plain or trained, by its folder or its Hugging Face name."""

    def __init__(self, name: str, threads: int, device: str = "cpu") -> None:
        self._device = use_device(device, threads)
        self.decoder = open_decoder(find_folder(name, PATTERNS)).to(self._device)
        self.name = f"decoder:{Path(name).absolute().name}"
        self.fingerprint = self.decoder.fingerprint
        self.temperatures = self.decoder.temperatures
        self._lock = threading.Lock()
        self._body = self.decoder.model.base_model
        # Releases of transformers 5 differ in the name of this argument, and a model ignores a name that it does not know.
        self._cache_name = "cache" if "cache" in inspect.signature(self._body.forward).parameters else "past_key_values"

    def prepare(self, job: Job, specialist: Specialist | None = None) -> Prepared:
        """Lay out the prompts."""
        if specialist:
            raise InputError("a decoder takes no specialist: adapt it with `yeanay train`", ("specialist",))
        return self.decoder.prompter.lay_out(job)

    @torch.no_grad()
    def run(
        self,
        prepared: Sequence[Prepared],
        specialist: Specialist | None = None,
        vectors: bool = False,
        pause: Pause | None = None,
    ) -> list[Reading]:
        """Read every job, in order. No pass mixes prompts, so that no neighbour changes a bit of an answer."""
        return [self._read_one(job, vectors, pause) for job in prepared]

    def _read_one(self, job: Prepared, with_vectors: bool, pause: Pause | None) -> Reading:
        shared, asked = job
        cache = DynamicCache(config=self.decoder.model.config)
        state = self._prefill(shared, cache, pause).mean(0)
        logits, vectors = [], []
        for tokens, anchors in asked:
            last = self._prefill(tokens, copy.deepcopy(cache), pause)[-1]
            logits.append(self.decoder.score(last, anchors).cpu().numpy())
            if with_vectors:
                vectors.append(unit_views(state, last))
        return Reading(logits, vectors, len(shared), len(shared) + sum(len(tokens) for tokens, _ in asked))

    def _prefill(self, tokens: list[int], cache: DynamicCache, pause: Pause | None) -> Tensor:
        """Add the tokens to the cache; return their final hidden states."""
        rows = []
        for part in torch.tensor([tokens], device=self._device).split(_PASS_TOKENS, 1):
            if pause:
                pause()
            with self._lock:
                rows.append(self._body(part, use_cache=True, **{self._cache_name: cache}).last_hidden_state[0])
        return torch.cat(rows)
