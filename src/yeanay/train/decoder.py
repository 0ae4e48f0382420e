"""A decoder's part in `yeanay train`: LoRA on every linear layer of a chat model, and the probe."""

import math
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from pydantic import Field
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint as recomputed

from yeanay.backends.base import Job
from yeanay.backends.decoder.network import ADAPTER_FILES, CONFIG_FILE, PATTERNS, PROBE_FILE, Decoder, Probe, Trained
from yeanay.backends.pretrained import find_folder
from yeanay.cases import Case
from yeanay.configs import place
from yeanay.errors import InputError
from yeanay.files import flush, replacing
from yeanay.train.data import DataSettings
from yeanay.train.layers import Precision
from yeanay.train.loss import pad_logits
from yeanay.train.passes import KEPT_ROWS
from yeanay.train.settings import Settings
from yeanay.train.trainer import Learner, run

_LENGTH_MULTIPLE = 8  # the CPU's matrix library compiles a kernel for each shape that it meets


class Config(DataSettings):
    """The keys of a config of kind `decoder`; docs/backends.md explains them."""

    kind: Literal["decoder"] = Field("decoder", exclude=True)
    out: str
    base: str = "Qwen/Qwen2.5-1.5B-Instruct"
    rank: int = Field(16, ge=1)
    alpha: int = Field(32, ge=1)
    precision: Literal["float32", "bfloat16"] | None = None
    device: Literal["cpu", "cuda"] = "cpu"
    optimiser: Settings = Settings(batch=16)


class Trainable(nn.Module):
    """Maps cases to padded logits by one left-padded prefill, with a whole prompt for each question."""

    def __init__(self, decoder: Decoder, rank: int, alpha: int) -> None:
        super().__init__()
        self.decoder, self.tokens_read, self._long = decoder, 0, False
        for layer in getattr(decoder.model.base_model, "layers", ()):
            layer.forward = partial(self._layer, layer.forward)
        lora = LoraConfig(r=rank, lora_alpha=alpha, target_modules="all-linear")
        self.adapter = get_peft_model(decoder.model, lora)  # which changes `decoder.model` in place
        decoder.probe = self.probe = Probe(decoder.model.config.hidden_size)

    def _layer(self, forward: Callable[..., Any], *inputs: Any, **named: Any) -> Any:
        return recomputed(forward, *inputs, use_reentrant=False, **named) if self._long else forward(*inputs, **named)

    def check(self, case: Case) -> None:
        """Refuse a case that does not fit."""
        self.decoder.prompter.lay_out(Job(case.state, case.questions))

    def forward(self, cases: Sequence[Case]) -> Tensor:
        """The logits, one row a question."""
        model = self.decoder.model
        laid_out = [self.decoder.prompter.lay_out(Job(case.state, case.questions)) for case in cases]
        prompts = [torch.tensor(shared + tokens) for shared, asked in laid_out for tokens, _ in asked]
        length = math.ceil(max(map(len, prompts)) / _LENGTH_MULTIPLE) * _LENGTH_MULTIPLE
        ids = torch.stack([functional.pad(p, (length - len(p), 0), value=-1) for p in prompts]).to(model.device)
        self.tokens_read += sum(map(len, prompts)) * self.training
        self._long = ids.numel() > KEPT_ROWS
        with torch.autocast(model.device.type, torch.bfloat16, enabled=model.dtype == torch.bfloat16):
            hidden = model.base_model(
                input_ids=ids.clamp_min(0),
                attention_mask=ids >= 0,
                position_ids=((ids >= 0).cumsum(1) - 1).clamp_min(0),
                use_cache=False,
            ).last_hidden_state[:, -1]
        anchors = [one.anchors for _, asked in laid_out for one in asked]
        return pad_logits([self.decoder.score(row, own) for row, own in zip(hidden, anchors, strict=True)])


def train(config: Config, folder: Path) -> Path:
    """Run a config whose paths start at `folder`; return the trained folder."""
    return run(config, folder, partial(_begin, config, place(folder, config.base)))


def _begin(config: Config, beside: Path, device: torch.device, precision: Precision) -> Learner:
    local = beside.is_dir() or Path(config.base).is_dir()
    base = beside if beside.is_dir() else find_folder(config.base, PATTERNS)
    if (base / CONFIG_FILE).exists():
        raise InputError(f"{base} is a trained decoder, which cannot be continued: `base` must be a chat model")
    torch.manual_seed(config.optimiser.seed)
    decoder = Decoder(base, getattr(torch, precision))
    network = Trainable(decoder, config.rank, config.alpha).to(device)

    def write(out: Path, temperatures: dict[str, float]) -> None:
        name = f"./{Path(os.path.relpath(base.resolve(), out.resolve())).as_posix()}" if local else config.base
        revision = None if local else base.name
        trained = Trained(base=name, revision=revision, base_fingerprint=decoder.fingerprint, temperatures=temperatures)
        lora: Any = network.adapter.peft_config["default"]
        lora.base_model_name_or_path = name
        lora.target_modules = sorted(lora.target_modules)  # a set would be written in a random order
        lora.save_pretrained(str(out))  # the model's own method would also rewrite any README.md there
        flush(out / ADAPTER_FILES[0])
        for file, content in {  # the config comes last, since it is what makes the folder a model
            ADAPTER_FILES[1]: save(get_peft_model_state_dict(network.adapter, save_embedding_layers=False)),
            PROBE_FILE: save(network.probe.state_dict()),
            CONFIG_FILE: f"{trained.model_dump_json(indent=1)}\n".encode(),
        }.items():
            with replacing(out / file) as draft:
                draft.write_bytes(content)

    return Learner(network, decoder.fingerprint, write)
