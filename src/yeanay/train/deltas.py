"""The delta that a run starts from, and the checkpoint folder that it ends in."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from yeanay.backends.encoder.checkpoint import CONFIG_FILE, DELTA_FILE, Checkpoint, Config, Weights
from yeanay.errors import InputError
from yeanay.files import replacing
from yeanay.train.layers import MATRICES

# Where each family's backbone keeps the vectors that a delta stores whole.
_T5_NORMS = {
    "layers.{}.norm1": "encoder.block.{}.layer.0.layer_norm.weight",
    "layers.{}.norm2": "encoder.block.{}.layer.1.layer_norm.weight",
    "final_norm": "encoder.final_layer_norm.weight",
}
_BERT_NORMS = {
    "layers.{}.norm1": "encoder.layer.{}.attention.output.LayerNorm.weight",
    "layers.{}.norm2": "encoder.layer.{}.output.LayerNorm.weight",
    "embedding_norm": "embeddings.LayerNorm.weight",
}


def _backbone_vectors(checkpoint: Checkpoint) -> Weights:
    config = checkpoint.config
    names = {name: [part] for name, part in (_T5_NORMS if config.family == "t5" else _BERT_NORMS).items()}
    if config.family == "bert":
        biased = names | {name: parts for name, parts in config.backbone["tensors"].items() if "{}" in name}
        names |= {f"{name}_bias": [p.replace(".weight", ".bias") for p in parts] for name, parts in biased.items()}
    with safe_open(checkpoint.backbone_file("model.safetensors"), "numpy") as stored:
        return {
            name.format(layer): np.concatenate([stored.get_tensor(part.format(layer)) for part in parts])
            for name, parts in names.items()
            for layer in range(config.layers)
        }


def untrained(checkpoint: Checkpoint, rank: int, seed: int) -> Weights:
    """A delta that leaves the backbone as it is, with a new head."""
    backbone, normal = checkpoint.backbone(), np.random.default_rng(seed).normal
    width = backbone["embedding"].shape[1]
    delta: dict[str, Any] = _backbone_vectors(checkpoint) | {
        "role": np.zeros((4, width)),
        "head.hidden": normal(0, (3 * width) ** -0.5, (width, width)),
        "head.hidden_bias": np.zeros(width),
        "head.out": normal(0, 0.02, width),
        "head.cosine": np.array([10.0, 3.0, 0.0]),  # likeness to the state says much of a choice, nothing of a noul
    }
    extra = checkpoint.config.extra_tokens
    if extra:
        delta["extra_embedding"] = normal(0, backbone["embedding"].std() / 2, (len(extra), width))
    for name in [name for name in backbone if name.endswith(MATRICES)]:
        rows, columns = backbone[name].shape
        delta[f"{name}.lora_a"] = normal(0, columns**-0.5, (rank, columns))
        delta[f"{name}.lora_b"] = np.zeros((rows, rank))
    return {name: tensor.astype(np.float32) for name, tensor in delta.items()}


def heat(checkpoint: Checkpoint) -> float:
    """A checkpoint's typical temperature."""
    return float(np.median([*checkpoint.config.temperatures.values()] or [1]))


def averaged(checkpoints: Sequence[Checkpoint], shrink: float, cool: bool) -> Weights:
    """The mean of deltas that share an ancestor, with the matrices' changes scaled by `shrink`.

    `cool` folds each one's temperature into its head, so that training need not first unlearn over-confidence.
    """
    deltas = [checkpoint.delta() for checkpoint in checkpoints]
    shapes = [{name: tensor.shape for name, tensor in delta.items()} for delta in deltas]
    for checkpoint, delta, shape in zip(checkpoints, deltas, shapes, strict=True):
        if shape != shapes[0] or checkpoint.config.backbone != checkpoints[0].config.backbone:
            raise InputError(f"{checkpoint.folder} has another backbone or rank than {checkpoints[0].folder}")
        if cool:
            for name in ("head.out", "head.cosine"):
                delta[name] /= np.float64(heat(checkpoint))
    return {
        name: np.mean([delta[name] for delta in deltas], 0) * (shrink if name.endswith(".lora_b") else 1)
        for name in deltas[0]
    }


def write_checkpoint(folder: Path, config: Config, delta: Weights) -> None:
    """Write a folder that `yeanay.load` opens. Large matrices are stored in half precision."""
    halved = (".lora_a", ".lora_b", "head.hidden")
    stored = {name: tensor.astype(np.float16) if name.endswith(halved) else tensor for name, tensor in delta.items()}
    with replacing(folder / DELTA_FILE) as draft:
        draft.write_bytes(save(stored))
    with replacing(folder / CONFIG_FILE) as draft:
        draft.write_text(json.dumps(asdict(config), indent=1) + "\n")
