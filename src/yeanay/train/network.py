"""The shared-state encoder in torch. It reads cases through the rendering and layout that inference uses."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from cachetools import LRUCache
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint as recomputed

from yeanay import limits
from yeanay.backends.encoder.checkpoint import Checkpoint, Weights
from yeanay.backends.encoder.layout import READOUT, STATE, QuestionLayout, Vocabulary
from yeanay.backends.encoder.lengths import check_question_length, check_state_length
from yeanay.backends.encoder.text import QuestionText, render, render_question
from yeanay.cases import Case
from yeanay.questions import MODEL_TYPES
from yeanay.train import layers
from yeanay.train.layers import MATRICES, Block, Precision, Tensors
from yeanay.train.loss import pad_logits
from yeanay.train.packing import Blocks, joined
from yeanay.train.passes import KEPT_ROWS, characters

_CACHED_ROWS = 400_000
_BIAS_CELLS = 2**28  # for one case: attention's bias is dense here, with one for each head in T5
_SURELY_SMALL = 2_000  # characters
_ROW_MULTIPLE = 32  # the CPU's matrix library compiles a kernel for each shape that it meets


def best_precision(device: torch.device) -> Precision:
    """bfloat16 where the processor has it."""
    fast = torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return "bfloat16" if fast else "float32"


class Network(nn.Module):
    """Maps cases to padded logits. `delta` replaces the checkpoint's own; the lowest `frozen` layers are not trained.

    A trained tensor is its start plus a unit times a parameter that starts at zero, so one rate suits them all and
    weight decay pulls toward the start. Set `affine` to a module to map the rows just before layer 0.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        delta: Weights | None = None,
        frozen: int = 0,
        precision: Precision = "float32",
        dropout: float = 0.0,
        compiled: bool = False,
        device: torch.device | str = "cpu",
    ) -> None:
        super().__init__()
        self.config, self.dropout, self.device = checkpoint.config, dropout, torch.device(device)
        self.vocabulary = Vocabulary(checkpoint.tokenizer(), self.config)
        self.affine: nn.Module | None = None
        self.tokens_read = 0
        self._t5, self._frozen = self.config.family == "t5", frozen
        self._start = {name: torch.tensor(t, device=device) for name, t in (delta or checkpoint.delta()).items()}
        self.fixed = {name: torch.from_numpy(t).to(device) for name, t in checkpoint.backbone().items()}
        self._units = {name: self._unit(name) for name in sorted(self._start) if self._is_trained(name)}
        self.changes = nn.ParameterList(torch.zeros_like(self._start[name]) for name in self._units)
        self.fixed |= {name: t for name, t in self._start.items() if name not in self._units}
        for name in [f"layers.{layer}.{matrix}" for layer in range(self.config.layers) for matrix in MATRICES]:
            if f"{name}.lora_a" in self.fixed:
                self.fixed[name] += self.fixed.pop(f"{name}.lora_b") @ self.fixed.pop(f"{name}.lora_a")
            self.fixed |= layers.prepare(name, self.fixed[name], precision)
        self._cache: LRUCache[QuestionText, Tensor] = LRUCache(_CACHED_ROWS, len)
        self._layouts: LRUCache[QuestionText, QuestionLayout] = LRUCache(50_000)
        halves: list[Any] = [layers.before_attention, layers.after_attention]
        self._before, self._after = (torch.compile(half) if compiled else half for half in halves)

    def _is_trained(self, name: str) -> bool:
        if name.startswith("layers."):
            return int(name.split(".")[1]) >= self._frozen
        return not self._frozen or name.startswith(("head.", "final_norm"))

    def _unit(self, name: str) -> Tensor | float:
        if name.endswith(".lora_b"):
            matrix, rank = self.fixed[name.removesuffix(".lora_b")], self._start[name].shape[1]
            return matrix.std(1, keepdim=True) * (32 * matrix.shape[1] / rank) ** 0.5
        if name in ("role", "extra_embedding"):
            return self.fixed["embedding"].std() * (3 if name == "role" else 1)
        if self._t5 and "norm" in name:
            return self._start[name]
        return {"head.out": 2.0, "head.cosine": 10.0}.get(name, 1.0)

    def _trained(self) -> Tensors:
        units = zip(self._units.items(), self.changes, strict=True)
        return {name: self._start[name] + unit * change for (name, unit), change in units}

    def delta(self) -> Weights:
        """The tensors of `delta.safetensors` as they are now."""
        return {name: tensor.detach().cpu().numpy() for name, tensor in (self._start | self._trained()).items()}

    def check(self, case: Case) -> None:
        """Refuse a case that inference would find too long, or that would exhaust the memory here."""
        if characters(case) <= _SURELY_SMALL:
            return
        sizes = []
        for question, text in zip(case.questions, self._texts(case), strict=True):
            layout = self._lay_out_question(text)
            check_question_length(question.name, layout)
            sizes.append(len(layout.token))
        limits.check_length("tokens in all questions", sum(sizes), limits.ALL_QUESTION_TOKENS, ("questions",))
        [state] = self.vocabulary.tokens(render(case.state, self.config.tidies_text))
        check_state_length(len(state), sum(sizes))
        cells = sum(size * (size + len(state)) for size in sizes)
        what = "too large to train on; ask fewer options or questions in a case. Question tokens × tokens read"
        limits.check_length(what, cells, _BIAS_CELLS // (self.config.heads if self._t5 else 1), ("questions",))

    def forward(self, cases: Sequence[Case]) -> Tensor:
        """The logits, one row a question."""
        w, config = self.fixed | self._trained(), self.config
        states = [self._lay_out_state(case.state) for case in cases]
        texts = list(map(self._texts, cases))
        questions = {text: self._lay_out_question(text) for asked in texts for text in asked}
        state_rows, question_rows = self._lower_layers(states, questions, w)

        top, rows, layouts = self._blocks(), [], []
        for state, own_rows, asked in zip(states, state_rows, texts, strict=True):
            top.add_questions([questions[text] for text in asked], top.add_state(len(state.token)))
            rows += [own_rows, *(question_rows[text] for text in asked)]
            layouts += [state, *(questions[text] for text in asked)]
        x = self._run(torch.cat(rows), top.blocks, w, range(config.layers - config.fused_layers, config.layers))
        self.tokens_read += len(x) * self.training
        return self._head(layers.norm(x, w, "final_norm") if self._t5 else x, joined(layouts), cases, w)

    def _texts(self, case: Case) -> list[QuestionText]:
        return [render_question(question, self.config.tidies_text) for question in case.questions]

    def _lay_out_state(self, state: Any) -> QuestionLayout:
        """A state in a question's shape, so that the two can be packed together."""
        token = self.vocabulary.state(render(state, self.config.tidies_text))
        position = np.arange(len(token)) % self.config.window
        return QuestionLayout(token, np.full_like(token, STATE), np.zeros_like(token), position)

    def _lay_out_question(self, text: QuestionText) -> QuestionLayout:
        if text not in self._layouts:
            self._layouts[text] = self.vocabulary.question(text)
        return self._layouts[text]

    def _blocks(self) -> Blocks:
        return Blocks(self.fixed.get("relative_bias"), self.config.window, self.device)

    def _lower_layers(
        self, states: list[QuestionLayout], questions: dict[QuestionText, QuestionLayout], w: Tensors
    ) -> tuple[Sequence[Tensor], dict[QuestionText, Tensor]]:
        """No question reads a state here, so while these layers are fixed, its rows are computed only once."""
        count = self.config.layers - self.config.fused_layers
        fixed = self._frozen >= max(count, 1) and self.affine is None
        known = {text: self._cache[text] for text in questions if fixed and text in self._cache}
        new = {text: layout for text, layout in questions.items() if text not in known}
        lower = self._blocks()
        for state in states:
            lower.add_state(len(state.token))
        for layout in new.values():  # one to a block, so that cached rows do not depend on their neighbours
            lower.add_questions([layout])
        layouts = [*states, *new.values()]
        x = self._run(self._embed(joined(layouts), w), lower.blocks, w, range(count))
        rows = x.split([len(layout.token) for layout in layouts])
        computed = dict(zip(new, rows[len(states) :], strict=True))
        if fixed:
            self._cache.update({text: own.clone() for text, own in computed.items() if len(own) < _CACHED_ROWS})
        return rows[: len(states)], known | computed

    def _embed(self, rows: QuestionLayout, w: Tensors) -> Tensor:
        token, role, position = (torch.from_numpy(a).to(self.device) for a in (rows.token, rows.role, rows.position))
        x = w["embedding"][token]
        if self.vocabulary.first_extra_token is not None:
            index = token - self.vocabulary.first_extra_token
            x = torch.where(index[:, None] >= 0, functional.embedding(index.clamp_min(0), w["extra_embedding"]), x)
        x = x + functional.embedding(role, w["role"])
        if not self._t5:
            position = position % len(w["position"])  # a long question's positions start again, as in inference
            x = layers.norm(x + w["position"][position] + w["token_type"][0], w, "embedding_norm")
        return x if self.affine is None else self.affine(x)

    def _run(self, x: Tensor, blocks: list[Block], w: Tensors, numbers: range) -> Tensor:
        count = len(x)
        x = functional.pad(x, (0, 0, 0, -count % _ROW_MULTIPLE))
        for number in numbers:
            if count > KEPT_ROWS and torch.is_grad_enabled():
                x = recomputed(self._layer, x, blocks, w, number, use_reentrant=False)
            else:
                x = self._layer(x, blocks, w, number)
        return x[:count]

    def _layer(self, x: Tensor, blocks: list[Block], w: Tensors, number: int) -> Tensor:
        prefix = f"layers.{number}."
        own = {name.removeprefix(prefix): tensor for name, tensor in w.items() if name.startswith(prefix)}
        torch._dynamo.maybe_mark_dynamic(x, 0)
        mixed = layers.attend(self._before(x, own, self._t5), blocks, self.config.heads, 1.0 if self._t5 else None)
        return self._after(x, mixed, own, self._t5, self.dropout if self.training and number >= self._frozen else 0.0)

    def _head(self, x: Tensor, rows: QuestionLayout, cases: Sequence[Case], w: Tensors) -> Tensor:
        questions = [question for case in cases for question in case.questions]
        options = [
            (i, MODEL_TYPES.index(q.type)) for i, case in enumerate(cases) for q in case.questions for _ in q.keys
        ]
        case_of, type_of = torch.tensor(options, device=self.device).T
        # Sum the rows of each state, then of each option; the questions' own lines go to a last, unused group.
        in_state, is_readout = rows.role == STATE, rows.role == READOUT
        state = np.cumsum(np.diff(in_state, prepend=False) & in_state) - 1
        option = np.where(rows.option < 0, len(options), np.cumsum(is_readout) - is_readout)
        group = torch.from_numpy(np.where(in_state, state, len(cases) + option)).to(self.device)
        means = functional.normalize(x.new_zeros(len(cases) + len(options) + 1, x.shape[1]).index_add(0, group, x))
        cosine = (means.index_select(0, case_of) * means[len(cases) : -1]).sum(1)
        readouts = functional.layer_norm(x[torch.from_numpy(is_readout)], x.shape[1:])
        hidden = functional.gelu(functional.linear(readouts, w["head.hidden"], w["head.hidden_bias"]))
        logits = hidden @ w["head.out"] + w["head.cosine"].index_select(0, type_of) * cosine
        return pad_logits(logits.split([len(question.keys) for question in questions]))
