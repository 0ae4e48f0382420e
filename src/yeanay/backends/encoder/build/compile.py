"""Turn a checkpoint into the files that the runtime loads."""

import json
from pathlib import Path

import numpy as np
import onnx

from yeanay.backends.encoder.build.graph import build_graph
from yeanay.backends.encoder.checkpoint import Checkpoint, Weights
from yeanay.backends.encoder.layout import Vocabulary
from yeanay.backends.encoder.quantise import PRODUCTS, smooth
from yeanay.backends.encoder.runtime.network import TABLES, PlannedQuestion, Runtime, Segment
from yeanay.backends.encoder.runtime.session import open_session
from yeanay.backends.encoder.text import render, render_question
from yeanay.questions import parse_questions

# Everyday input, only to see which channels run large. A change to it changes every int8 answer a little.
_SAMPLES = Path(__file__).with_name("samples.jsonl")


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
    for sample in map(json.loads, _SAMPLES.read_bytes().splitlines()):
        texts = [render_question(question, False) for question in parse_questions(sample["questions"])]
        planned = [PlannedQuestion(vocabulary.question(text), runtime.biases) for text in texts]
        segments.append(Segment(vocabulary.state(render(sample["state"])), planned))
    names = [f"layers.{layer}.{product}" for layer in range(config.layers) for product in PRODUCTS]
    return dict(zip(names, runtime.run(segments, also=names), strict=True))
