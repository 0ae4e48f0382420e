"""Turn a checkpoint into the files that the runtime loads."""

from pathlib import Path

import numpy as np
import onnx

from yeanay.backends.encoder.checkpoint import Checkpoint, Weights
from yeanay.backends.encoder.graph import build_graph, build_probe
from yeanay.backends.encoder.layout import Vocabulary
from yeanay.backends.encoder.quantise import PRODUCTS, smooth
from yeanay.backends.encoder.runtime import TABLES, PlannedQuestion, Runtime, Segment
from yeanay.backends.encoder.session import open_session
from yeanay.backends.encoder.text import render, render_question
from yeanay.presets import preset
from yeanay.questions import parse_questions

# Everyday input, only to see which channels run large.
_SAMPLES = {
    "triage": "Hi, my order #58213 still hasn't arrived and I was charged twice ($49.90). Can you sort it out by Friday?",
    "email": {"from": "ana@example.com", "sent": "2024-03-05", "body": "Minutes attached.\nThe board meets in Lisbon."},
    "guard": "def total(rows):\n    return sum(r['price'] * 2 for r in rows)  # why does this raise KeyError?",
    "moderation": "lol no. worst film of the year, the critics who praised it must be asleep",
    "routing": [
        "Der Zug fällt heute aus.",
        "¿Dónde está mi pedido?",
        "The central bank held rates as inflation eased.",
    ],
}


def compile_into(folder: Path, checkpoint: Checkpoint, precision: str, threads: int) -> dict[str, bool]:
    """Write the graph, the tables and the tokenizer; return the facts that the manifest keeps."""
    config = checkpoint.config
    (folder / "tokenizer").write_bytes(form := checkpoint.tokenizer())
    vocabulary = Vocabulary(form, config)
    weights = checkpoint.merged(vocabulary.first_extra_token)
    for name in weights.keys() & TABLES:
        np.save(folder / f"{name}.npy", weights[name])
    if config.family == "bert":
        _fold_attention_biases(weights, config.layers)
    if precision == "int8":
        smooth(weights, _peaks(weights, checkpoint, vocabulary, threads), config)
    graph = build_graph(weights, config, int8=precision == "int8")
    onnx.save(graph, folder / "graph.onnx", save_as_external_data=True, location="weights.bin")
    onnx.save(build_probe(), folder / "probe.onnx")
    return {"latin_only": vocabulary.is_latin_only()}


def _fold_attention_biases(weights: Weights, layers: int) -> None:
    """Save two steps a layer: softmax ignores the keys' bias, and the values' passes through it unchanged."""
    for at in (f"layers.{layer}." for layer in range(layers)):
        _, key, value = np.split(weights[at + "qkv_bias"], 3)
        weights[at + "out_bias"] += (weights[at + "out"] * value).sum(1)
        key[:] = value[:] = 0


def _peaks(weights: Weights, checkpoint: Checkpoint, vocabulary: Vocabulary, threads: int) -> Weights:
    config = checkpoint.config
    graph = build_graph(weights, config, int8=False, report_peaks=True).SerializeToString()
    runtime = Runtime(open_session(graph, threads), weights, config)
    segments = []
    for name, state in _SAMPLES.items():
        layouts = [
            vocabulary.question(render_question(question, False)) for question in parse_questions(preset(name))[:3]
        ]
        segments.append(Segment(vocabulary.state(render(state)), [PlannedQuestion(q, runtime.biases) for q in layouts]))
    names = [f"layers.{layer}.{product}" for layer in range(config.layers) for product in PRODUCTS]
    return dict(zip(names, runtime.run(segments, also=names), strict=True))
