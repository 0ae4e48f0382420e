"""Every size of job against its floor: its multiply-adds at this machine's int8 rate, or one read of the weights.

python benchmarks/matrix.py SUITES [--model default] [--only TEXT]

States are real passages from the suites, and a state is never used twice.
"""

import argparse
import itertools
import json
import random
import subprocess
import sys
import tempfile
import time
from bisect import bisect_left
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import yeanay
from yeanay.backends.base import Specialist
from yeanay.backends.encoder.backend import Encoder
from yeanay.backends.encoder.build.operators import FLOAT, Writer
from yeanay.backends.encoder.quantise import to_int8
from yeanay.backends.encoder.runtime.session import open_session
from yeanay.backends.encoder.text import render, render_question
from yeanay.cases import read_cases
from yeanay.evaluate.workload import median_ms
from yeanay.questions import parse_questions

# State tokens, questions, and options a question.
CELLS = [(10, 1, 2), (100, 1, 2), (1_000, 1, 2), (8_000, 1, 2), (32_000, 1, 2), (10, 10, 3), (100, 10, 3), (100, 50, 3)]
CELLS += [
    (100, 500, 3),
    (1_000, 50, 3),
    (1_000, 500, 3),
    (8_000, 50, 3),
    (10, 1, 77),
    (100, 1, 1_000),
    (8_000, 1, 1_000),
]


class Text:
    """Endless real text."""

    def __init__(self, suites: Path, encoder: Encoder) -> None:
        passages = [render(case.state) for case in read_cases(suites / "boolq.jsonl.xz")]
        words = itertools.cycle([word for passage in passages for word in passage.split() if word.isascii()])
        lots = random.Random(0)  # each lap drops other words, so that no passage is found in the model's cache
        self._words = (word for word in words if lots.random() > 0.05)
        self._tokenizer = encoder._vocabulary.tokenizer

    def words(self, count: int) -> str:
        return " ".join(itertools.islice(self._words, count))

    def state(self, tokens: int) -> str:
        text = self.words(tokens)
        return text[: bisect_left(range(len(text)), tokens, key=lambda end: len(self._tokenizer.tokens(text[:end])))]

    def questions(self, count: int, options: int) -> dict[str, Any]:
        def question() -> dict[str, Any]:
            labels = [f"{self.words(2)} {number}" for number in range(options)]
            return {"type": "choice", "instructions": self.words(6) + "?", "criteria": labels}

        return {f"q{number}": question() for number in range(count)}


class Floor:
    """The least time that a job could take here."""

    def __init__(self, encoder: Encoder, threads: int) -> None:
        self._encoder, self._config = encoder, encoder.checkpoint.config
        self._width = encoder._runtime.width
        self._layer = 12 * self._width**2  # weights in a layer, in both families
        writer, matrix = Writer(), to_int8(np.random.default_rng(0).normal(size=(2_048, 768)))
        rows = writer.input("rows", FLOAT)
        small, _ = writer.quantised(rows, 768, writer.zero_points(rows))
        for number in range(8):
            writer.output(f"product{number}", writer.op("ReduceMax", writer.int8_product(small, *matrix), [1]))
        self._session = open_session(writer.model().SerializeToString(), threads)
        self._weights = np.ones(self._layer * self._config.layers // 8, np.int64)

    def rate(self) -> float:
        """Multiply-adds a millisecond. It is measured anew for each cell, as a shared machine's speed drifts."""
        rows = np.ones((512, 768), np.float32)
        return 8 * 512 * 768 * 2_048 / median_ms(lambda: self._session.run(None, {"rows": rows}), 0.1)

    def ms(self, states: list[str], questions: dict[str, Any], new: bool) -> float:
        config, vocabulary, work = self._config, self._encoder._vocabulary, 0
        rows = sum(len(vocabulary.question(render_question(q, True)).token) for q in parse_questions(questions))
        for state in states:
            tokens = len(vocabulary.state(state))
            work += tokens * config.layers * (self._layer + 2 * self._width * min(tokens, config.window))
            work += rows * config.fused_layers * (self._layer + 2 * self._width * tokens)
        work += new * rows * (config.layers - config.fused_layers) * self._layer
        return max(work / self.rate(), median_ms(self._weights.max, 0.02))


def timed(make: Callable[[], tuple[Any, ...]], call: Callable[..., object]) -> float:
    """The median over about a second, not counting the making of the input."""
    times: list[float] = []
    while sum(times) < 1:
        arguments = make()
        start = time.perf_counter()
        call(*arguments)
        times.append(time.perf_counter() - start)
    return 1000 * float(np.median(times))


def cells(
    engine: yeanay.Engine, encoder: Encoder, text: Text
) -> Iterator[tuple[str, int, int, dict[str, Any], bool, Any]]:
    """Name, state tokens, states, questions, whether they are new on each call, and the specialist."""
    for tokens, count, options in CELLS:
        yield (
            f"{tokens:,} tokens, {count} × {options:,} options",
            tokens,
            1,
            text.questions(count, options),
            False,
            None,
        )
    for count, options in ((1, 2), (10, 3), (50, 3), (1, 77)):
        yield f"100 tokens, {count} × {options} options, new", 100, 1, text.questions(count, options), True, None
    yield "batch of 500 × 30 tokens", 30, 500, text.questions(1, 3), False, None
    rng, width = np.random.default_rng(0), encoder._runtime.width
    specialist = Specialist(
        np.eye(width) + rng.normal(0, 1e-3, (width, width)), np.zeros(width), encoder.fingerprint, "x"
    )
    yield "100 tokens, 1 × 2 options, specialist", 100, 1, text.questions(1, 2), False, specialist
    [(name, question)] = (asked := text.questions(1, 2)).items()
    engine.learn(name, question, [(text.state(20), label) for label in question["criteria"] * 32])
    yield "100 tokens, 1 × 2 options, profile", 100, 1, asked, False, None


def start_up(model: str) -> None:
    """A new process, to its first answer."""
    program = (
        f"import yeanay; yeanay.load({model!r}).predict('My parcel is late', yeanay.preset('triage')); "
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "q.json").write_text(json.dumps(yeanay.preset("triage")))
        ask = ["-m", "yeanay", "ask", "My parcel is late", "--questions", f"{folder}/q.json", "--model", model]
        for name, command in (("Python", ["-c", program]), ("CLI", ask)):
            ms = median_ms(lambda command=command: subprocess.check_output([sys.executable, *command]), 1)
            print(f"{name}: {ms:.0f} ms from process start to exit")
    print(f"peak resident memory: {int(subprocess.check_output([sys.executable, '-c', program])) / 1024:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--only", default="", help="run the cells whose name holds this")
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    engine = yeanay.load(args.model, threads=args.threads)
    encoder = engine.models.get(args.model)
    text, floor = Text(args.suites, encoder), Floor(encoder, engine.models.threads)
    print(f"int8 rate: {2 * floor.rate() / 1e6:,.0f} GOP/s\n| job | ms | floor | ratio |")
    for name, tokens, count, asked, new, specialist in cells(engine, encoder, text):
        if args.only not in name:
            continue

        def make(tokens: int = tokens, count: int = count, asked: Any = asked, new: bool = new) -> tuple[Any, ...]:
            fresh = text.questions(len(asked), len(asked["q0"]["criteria"])) if new else asked
            return [text.state(tokens) for _ in range(count)], fresh

        engine.predict_batch(*make(), specialist=specialist)  # to warm up
        ms = timed(make, lambda states, questions, s=specialist: engine.predict_batch(states, questions, specialist=s))
        least = floor.ms(*make(), new)
        print(f"| {name} | {ms:,.1f} | {least:,.1f} | {ms / least:.2f} |", flush=True)
    if args.only in "start-up":
        start_up(args.model)


if __name__ == "__main__":
    main()
