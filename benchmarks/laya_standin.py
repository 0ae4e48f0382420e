"""Write a Laya checkpoint with random weights: `python benchmarks/laya_standin.py tiny|full FOLDER`.

Its answers mean nothing. Its files are laid out as Laya's are, and `full` does the arithmetic of the English model.
Needs the `laya` extra, and downloads ModernBERT's tokenizer.
"""

import argparse
import json
from pathlib import Path

import torch
from laya.common import build_model
from safetensors.torch import save_file
from transformers import AutoTokenizer, ModernBertConfig

_DIMENSIONS = ("hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size", "local_attention")
SHAPES = {
    "tiny": (128, 4, 2, 192, 16),  # both kinds of attention, with a window that short inputs exceed
    "full": (1024, 28, 16, 2624, 128),
}
SETTINGS = {  # the English checkpoint's, with its temperature for choice:11+ that Laya clamps
    "encoder": "answerdotai/ModernBERT-large",
    "model_name": "random-weight-standin",
    "head_layers": 2,
    "max_len": 512,
    "head_max_len": 192,
    "act_costs": {"escalate": 0.5},
    "amp_dtype": "bf16",
    "temperature": [1.6369, 1.2514, 1.9834],
    "temperature_by_options": {
        "choice:2": 1.9064,
        "choice:3-5": 1.7602,
        "choice:6-10": 1.0,
        "choice:11+": 0.1006,
        "score:3-5": 1.2514,
        "noul:2": 1.9834,
    },
}


def _random_tensor(name: str, size: torch.Size, chance: torch.Generator) -> torch.Tensor:
    """No gain is 1 and no bias is 0, so a loader that skips one is caught."""
    if name == "temperature":
        return torch.ones(size)
    noise = torch.randn(size, generator=chance)
    if len(size) == 1:
        return 0.1 * noise + (not name.endswith("bias"))
    gain = 8 if name == "scorer.3.weight" else 1  # keeps the answers far from uniform
    return noise.mul_(gain * size[-1] ** -0.5)


def write_standin(folder: Path, shape: str = "tiny", seed: int = 0, **settings: object) -> Path:
    """Write the checkpoint into a new folder, and return that. `settings` go into rl_agent_config.json."""
    folder.mkdir(parents=True)
    AutoTokenizer.from_pretrained("answerdotai/ModernBERT-base").save_pretrained(folder / "tokenizer")
    ModernBertConfig(**dict(zip(_DIMENSIONS, SHAPES[shape], strict=True))).save_pretrained(folder / "encoder")
    skeleton = build_model(SETTINGS | settings, encoder_dir=str(folder / "encoder"), pretrained=False).state_dict()
    chance = torch.Generator().manual_seed(seed)
    tensors = {name: _random_tensor(name, skeleton[name].shape, chance).half() for name in sorted(skeleton)}
    save_file(tensors, folder / "model.safetensors")
    (folder / "rl_agent_config.json").write_text(json.dumps(SETTINGS | settings, indent=2) + "\n")
    return folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("folder", type=Path, help="a folder that does not exist yet")
    arguments = parser.parse_args()
    print(write_standin(arguments.folder, arguments.shape))
