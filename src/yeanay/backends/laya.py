"""A Laya checkpoint, on the `laya` package's own network. What Laya would cut to fit is refused."""

import json
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
from laya import common
from laya.revisions import PINNED_REVISIONS
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from yeanay import limits
from yeanay.backends.base import Job, Pause, Reading, Specialist
from yeanay.backends.pretrained import find_folder, fingerprint_of, opening, unit_views, use_device
from yeanay.errors import InputError, quote
from yeanay.questions import MODEL_TYPES, Question

_REPOSITORY = "convaiinnovations/laya"
_PUBLISHED = {"english": "", "typed-decisions": "typed-decisions/", "multilingual": "multilingual/"}
_FILES = ("rl_agent_config.json", "model.safetensors", "tokenizer/*", "encoder/*")
_OPTION_TOKENS = 48
_ARIADNE_BUDGETS = 1_024, 256  # the least that a specialist gets: for the sequence, and for the question in it

Item = dict[str, Any]  # one question's sequence, as `laya.common.collate_items` takes it
Affine = Callable[[Tensor], Tensor]


class QuestionHead(NamedTuple):
    """The start of a question's sequence, and where its options' markers stand in it."""

    type: str
    tokens: list[int]
    markers: list[int]


class Prepared(NamedTuple):
    """A job as tokens."""

    state: list[int]
    heads: list[QuestionHead]


def _find(name: str) -> Path:
    if name in _PUBLISHED and not Path(name).is_dir():
        prefix = _PUBLISHED[name]
        return find_folder(_REPOSITORY, [prefix + file for file in _FILES], PINNED_REVISIONS[_REPOSITORY]) / prefix
    return find_folder(name, _FILES, PINNED_REVISIONS.get(name))


class LayaBackend:
    """A checkpoint by its folder, its Hugging Face name, or `english`, `typed-decisions` or `multilingual`."""

    def __init__(self, name: str, threads: int, device: str = "cpu") -> None:
        self.device, folder = use_device(device, threads), _find(name)
        self.name = f"laya:{Path(name).absolute().name}"
        self._lock = threading.Lock()
        # `laya.load` rewrites the tokenizer's settings in the user's folder, so the parts are opened here.
        with opening(f"{folder} as a Laya checkpoint"):
            config = json.loads((folder / _FILES[0]).read_bytes())
            encoder, tokenizer = (
                folder / part if (folder / part).is_dir() else find_folder(config["encoder"], ["*.json"])
                for part in ("encoder", "tokenizer")
            )
            self._parallel = common.uses_parallel_layout(config)
            files = [folder / "model.safetensors", encoder / "config.json", tokenizer / "tokenizer.json"]
            self.fingerprint = fingerprint_of(files, self._parallel)
            self._open_tokenizer(tokenizer)
            self._model = common.build_model(config, encoder_dir=str(encoder), pretrained=False)
            self._model.load_state_dict(load_file(files[0]))
            self._budgets = config.get("max_len", 512), config.get("head_max_len", 192)
            by_type = dict(zip(MODEL_TYPES, config.get("temperature", [1, 1, 1]), strict=True))
            given = by_type | config.get("temperature_by_options", {})
            self.temperatures = {key: common.clamp_temperature(value) for key, value in given.items()}
        self._model.to(self.device).eval().requires_grad_(False)

    def _open_tokenizer(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        settings = json.loads((folder / "tokenizer_config.json").read_bytes())
        named = [settings[f"{role}_token"] for role in ("cls", "sep", "pad", "mask")]
        texts = [token["content"] if isinstance(token, dict) else token for token in named]
        self._cls, self._sep, self._pad, self._mask = map(self._tokenizer.get_vocab().__getitem__, texts)
        self._mask_text = texts[-1]

    def tensors(self) -> dict[str, Tensor]:
        """The network's weights."""
        return self._model.state_dict()

    def prepare(self, job: Job, specialist: Specialist | None = None) -> Prepared:
        """Tokenise the state and the questions."""
        room, head_room = map(max, self._budgets, _ARIADNE_BUDGETS) if specialist else self._budgets
        heads = [self._head(question, head_room) for question in job.questions]
        state = self._encode(common.serialize_state(job.state))
        for question, head in zip(job.questions, heads, strict=True):
            what = f"tokens in the state with question {quote(question.name)}, on {self.name}"
            limits.check_length(what, len(head.tokens) + len(state) + 1, room, ("state",))
        return Prepared(state, heads)

    @torch.no_grad()
    def run(
        self,
        prepared: Sequence[Prepared],
        specialist: Specialist | None = None,
        vectors: bool = False,
        pause: Pause | None = None,
    ) -> list[Reading]:
        """Read every job, in order. Each question is a pass of its own, so no neighbour changes a bit of it."""
        affine = None
        if specialist:
            weight, bias = (torch.from_numpy(part).to(self.device) for part in (specialist.weight, specialist.bias))
            affine = partial(functional.linear, weight=weight, bias=bias)
        return [self._read_one(job, affine, vectors, pause) for job in prepared]

    def _read_one(self, job: Prepared, affine: Affine | None, with_vectors: bool, pause: Pause | None) -> Reading:
        state_tokens, items = len(job.state), self.items(job)
        logits, vectors = [], []
        for item in items:
            if pause:
                pause()
            scores, encoded, markers = self.forward([item], affine)
            logits.append(scores[0].cpu().numpy())
            if with_vectors:
                vectors.append(unit_views(encoded[0, -state_tokens - 1 :].mean(0), markers[0].mean(0)))
        return Reading(logits, vectors, state_tokens, sum(len(item["ids"]) for item in items))

    def forward(self, items: Sequence[Item], affine: Affine | None) -> tuple[Tensor, Tensor, Tensor]:
        """One pass: the padded logits, the encoder's rows, and the head's rows at the options' markers."""
        batch = common.collate_items([items], self._pad)
        inputs = {name: tensor.to(self.device) for name, tensor in batch.items() if name not in ("label", "meta")}
        model, seen = self._model, []
        with self._lock, ExitStack() as hooks:  # a hook belongs to the module, so one pass runs at a time
            if affine:
                hooks.enter_context(model.encoder.embeddings.register_forward_hook(lambda _, __, rows: affine(rows)))
            hooks.enter_context(model.encoder.register_forward_hook(lambda _, __, result: seen.append(result[0])))
            hooks.enter_context(model.scorer.register_forward_pre_hook(lambda _, given: seen.append(given[0])))
            return model(**inputs)[0], seen[0], seen[1]

    def items(self, job: Prepared) -> list[Item]:
        """A sequence for each question."""
        items = []
        for head in job.heads:
            ids = [*head.tokens, *job.state, self._sep]
            item = {"ids": ids, "markers": head.markers, "qtype": common.QTYPES[head.type]}
            if self._parallel:
                item["layout"] = common.parallel_layout(head.markers, len(head.tokens), len(ids))
            items.append(item)
        return items

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text.replace(self._mask_text, " "), add_special_tokens=False).ids

    def _head(self, question: Question, room: int) -> QuestionHead:
        what, location = f"question {quote(question.name)} on {self.name}", ("questions", question.name)
        fields = question.to_dict()
        try:
            texts = common.render_options({"t": question.type, "crit": fields["criteria"], **fields})
        except ValueError as error:
            raise InputError(f"{what}: {error}", location) from error
        options = [[self._mask, *self._encode(f" {text}")] for text in texts]
        longest, total = max(map(len, options)), sum(map(len, options))
        limits.check_length(f"{what}: tokens in one option", longest - 1, _OPTION_TOKENS, location)
        if longest > max(4, (room - 16) // len(options)):  # Laya trims every option to this share if they crowd
            limits.check_length(f"{what}: tokens in all options", total, room - 16, location)
        instructions = "" if question.instructions is None else common.serialize_state(question.instructions)
        line = self._encode(f"{question.type} question: {instructions}")
        limits.check_length(f"{what}: tokens in the instructions", len(line), max(8, room - total), location)
        head, markers = [self._cls, *line, self._sep], []
        for option in options:
            markers.append(len(head))
            head += option
        return QuestionHead(question.type, [*head, self._sep], markers)
