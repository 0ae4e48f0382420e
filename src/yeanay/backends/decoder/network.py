"""The decoder's weights: a chat model, and the LoRA adapter and probe that `yeanay train` adds to it."""

import json
from collections.abc import Sequence
from pathlib import Path

import torch
from peft import PeftModel
from pydantic import BaseModel
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from yeanay.backends.decoder.prompt import Prompter
from yeanay.backends.pretrained import find_folder, fingerprint_of, opening
from yeanay.errors import ModelError

FORMAT = 1
CONFIG_FILE, PROBE_FILE = "decoder.json", "probe.safetensors"
ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors")  # PEFT's own format
PATTERNS = ("*.json", "*.safetensors", "*.jinja")


class Trained(BaseModel):
    """The contents of `decoder.json`."""

    format: int = FORMAT
    base: str  # a Hugging Face name, or a path from the trained folder that starts with a dot
    revision: str | None
    base_fingerprint: str
    temperatures: dict[str, float]


class Probe(nn.Module):
    """A residual SwiGLU block that starts as the identity, then a scaled cosine. Always float32."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.RMSNorm(width)
        self.gate, self.up = (nn.Linear(width, width * 3 // 2, bias=False) for _ in range(2))
        self.down = nn.Linear(width * 3 // 2, width, bias=False)
        nn.init.zeros_(self.down.weight)
        self.tau = nn.Parameter(torch.zeros(()))

    def forward(self, hidden: Tensor, candidates: Tensor) -> Tensor:
        """One prompt's logits, from its last hidden state and its anchors' output embeddings."""
        normed = self.norm(hidden)
        probed = hidden + self.down(functional.silu(self.gate(normed)) * self.up(normed))
        return (4 + 32 * self.tau.sigmoid()) * (functional.normalize(candidates) @ functional.normalize(probed, dim=0))


class Decoder(nn.Module):
    """A chat model from a folder. Without a probe, an anchor's logit is the model's own."""

    def __init__(self, folder: Path, dtype: torch.dtype = torch.float32) -> None:
        super().__init__()
        logging.disable_progress_bar()
        with opening(f"{folder} as a chat model"):
            model = AutoModelForCausalLM.from_pretrained(folder, dtype=dtype, use_safetensors=True)
            tokenizer = AutoTokenizer.from_pretrained(folder)
            if not tokenizer.chat_template:
                raise ModelError(f"{folder} has no chat template: use a chat or instruct model")
            self.prompter = Prompter(tokenizer, model.config.max_position_embeddings)
            files = [*sorted(folder.glob("*.safetensors")), folder / "config.json", folder / "tokenizer.json"]
            self.fingerprint = fingerprint_of(files, tokenizer.chat_template)
        self.model = model.requires_grad_(False)
        self.probe: Probe | None = None
        self.temperatures: dict[str, float] = {}

    def score(self, hidden: Tensor, anchors: Sequence[int]) -> Tensor:
        """The logits of the anchors alone."""
        hidden, candidates = hidden.float(), self.model.get_output_embeddings().weight[list(anchors)].float()
        return self.probe(hidden, candidates) if self.probe else candidates @ hidden


def open_decoder(folder: Path) -> Decoder:
    """A trained folder with its adapter merged in, or a plain chat model."""
    if not (folder / CONFIG_FILE).exists():
        return Decoder(folder).eval()
    with opening(f"the decoder in {folder}"):
        fields = json.loads((folder / CONFIG_FILE).read_bytes())
        if fields["format"] > FORMAT:
            raise ModelError(f"{folder} has format {fields['format']}, which needs a newer Yeanay")
        trained = Trained.model_validate(fields)
        base = str(folder / trained.base) if trained.base.startswith(".") else trained.base
        if base != trained.base and not Path(base).is_dir():
            raise ModelError(f"{folder} needs its base at {base}: move the two together, or edit its {CONFIG_FILE}")
        decoder = Decoder(find_folder(base, PATTERNS, trained.revision))
        if decoder.fingerprint != trained.base_fingerprint:
            raise ModelError(f"{folder} was trained on other weights than {base} now holds")
        own_files = [folder / name for name in (*ADAPTER_FILES, PROBE_FILE)]
        decoder.fingerprint = fingerprint_of(own_files, decoder.fingerprint)
        decoder.model = PeftModel.from_pretrained(decoder.model, folder).merge_and_unload()
        decoder.probe = Probe(decoder.model.config.hidden_size)
        decoder.probe.load_state_dict(load_file(folder / PROBE_FILE))
    decoder.temperatures = trained.temperatures
    return decoder.eval()
