"""One run of `yeanay train` for a decoder: LoRA on every linear layer of a chat model, and the probe."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Literal

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from pydantic import Field
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from yeanay.backends.base import Job
from yeanay.backends.decoder.network import ADAPTER_FILES, CONFIG_FILE, PATTERNS, PROBE_FILE, Decoder, Probe, Trained
from yeanay.backends.pretrained import find_folder
from yeanay.cases import Case
from yeanay.errors import InputError, quote
from yeanay.files import flush, json_sha256, replacing
from yeanay.train.data import DataSettings, gather
from yeanay.train.encoder import RECORD_FILE, RESUME_FILE
from yeanay.train.loop import fit
from yeanay.train.loss import pad_logits
from yeanay.train.network import best_precision
from yeanay.train.processes import processes, rank_and_count, report
from yeanay.train.settings import Settings
from yeanay.train.validation import answer, fit_temperatures, scores

_LENGTH_MULTIPLE = 8  # the CPU's matrix library compiles a kernel for each shape that it meets


class Config(DataSettings):
    """The keys of a config of kind `decoder`; docs/backends.md explains them."""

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
        self.decoder = decoder
        lora = LoraConfig(r=rank, lora_alpha=alpha, target_modules="all-linear")
        self.adapter = get_peft_model(decoder.model, lora)  # which changes `decoder.model` in place
        decoder.probe = self.probe = Probe(decoder.model.config.hidden_size)

    def forward(self, cases: Sequence[Case]) -> Tensor:
        """The logits, one row a question."""
        model, laid_out = self.decoder.model, [self.decoder.prompter.lay_out(Job(c.state, c.questions)) for c in cases]
        prompts = [torch.tensor(shared + tokens) for shared, asked in laid_out for tokens, _ in asked]
        length = -(-max(map(len, prompts)) // _LENGTH_MULTIPLE) * _LENGTH_MULTIPLE
        ids = torch.stack([functional.pad(p, (length - len(p), 0), value=-1) for p in prompts]).to(model.device)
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
    out, settings, local = folder / config.out, config.optimiser, (folder / config.base).is_dir()
    if (out / "config.json").exists() or ((out / CONFIG_FILE).exists() and not (out / RESUME_FILE).exists()):
        raise InputError(f"{out} already holds a model: delete it, or choose another `out`")
    with processes(config.device) as device:
        corpus = gather(config, folder, settings.seed)
        held_out = [case for own in corpus.validation.values() for case in own]
        if not (corpus.training and held_out):
            raise InputError("a run needs cases in `data`, and other tasks in `validation` or `hold_out`")
        base = folder / config.base if local else find_folder(config.base, PATTERNS)
        torch.manual_seed(settings.seed)
        decoder = Decoder(base, getattr(torch, config.precision or best_precision(device)))
        _check_fit(decoder, [*corpus.training, *held_out])
        network = Trainable(decoder, config.rank, config.alpha).to(device)
        inputs = [config.model_dump(), decoder.fingerprint, list(corpus.record["sha256"].values())]
        identity = json_sha256(inputs)
        progress = fit(network, corpus.training, settings, held_out, out / RESUME_FILE, identity)
        if rank_and_count()[0] == 0:
            answers = answer(network, held_out, settings.chunk)
            trained = Trained(
                base=f"./{Path(os.path.relpath(base.resolve(), out.resolve())).as_posix()}" if local else config.base,
                revision=None if local else base.name,
                base_fingerprint=decoder.fingerprint,
                temperatures=fit_temperatures(answers),
            )
            validation = scores(answers, trained.temperatures)
            report(f"validation: {validation}")
            record = {"config": inputs[0], "data": corpus.record, "progress": asdict(progress)}
            _write(network, trained, record | {"validation": validation}, out)
    return out


def _check_fit(decoder: Decoder, cases: Sequence[Case]) -> None:
    for case in cases:
        try:
            decoder.prompter.lay_out(Job(case.state, case.questions))
        except InputError as error:
            raise InputError(f"case {quote(case.id)} of {quote(case.task)}: {error}") from error


def _write(network: Trainable, trained: Trained, record: dict[str, object], out: Path) -> None:
    """The config comes last, since it is what makes the folder a model."""
    lora = network.adapter.peft_config["default"]
    lora.base_model_name_or_path = trained.base
    lora.save_pretrained(str(out))  # the model's own method would also rewrite any README.md there
    save_file(get_peft_model_state_dict(network.adapter, save_embedding_layers=False), out / ADAPTER_FILES[1])
    save_file(network.probe.state_dict(), out / PROBE_FILE)
    (out / RECORD_FILE).write_text(json.dumps(record, indent=1) + "\n")
    for name in (*ADAPTER_FILES, PROBE_FILE):
        flush(out / name)
    with replacing(out / CONFIG_FILE) as draft:
        draft.write_text(trained.model_dump_json(indent=1) + "\n")
    (out / RESUME_FILE).unlink(missing_ok=True)
