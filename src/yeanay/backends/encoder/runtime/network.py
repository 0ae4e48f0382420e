"""One pass of the compiled network over packed states and questions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol
from weakref import WeakKeyDictionary

import numpy as np
import onnxruntime

from yeanay.backends.base import Specialist
from yeanay.backends.encoder.checkpoint import Config, Weights
from yeanay.backends.encoder.layout import OPTION, READOUT, STATE, Ints, QuestionLayout
from yeanay.backends.encoder.quantise import to_int8
from yeanay.backends.encoder.runtime.blocks import Biases, Stage
from yeanay.probability import Floats

TABLES = ("embedding", "role", "position", "token_type", "relative_bias", "head.cosine")  # read outside the graph


class Past(Protocol):
    """The keys and values of states that were read before: one state for each segment of a pass."""

    near_rows: list[int]

    def feed(self, rows: int, kept_rows: int) -> dict[str, Any]:
        """The graph's inputs, for a pass with so many rows in the top layers and in the last one."""


class PlannedQuestion:
    """All that a question needs before it meets a state. This is what the cache holds."""

    def __init__(self, layout: QuestionLayout, biases: Biases) -> None:
        self.layout = layout
        self.size = len(layout.token)
        self.blocks = biases.blocks(layout, top=True)
        self.option_rows = np.flatnonzero(layout.role >= OPTION)
        self.readouts = np.flatnonzero(layout.role[self.option_rows] == READOUT)  # among the option rows
        self.lower: Floats | None = None  # its rows after the lower layers, once a pass has computed them


@dataclass
class Segment:
    """A state, or some whole windows of one, with the questions that read it. A pass fills in the results."""

    tokens: Ints
    questions: Sequence[PlannedQuestion]
    is_passage: bool = False  # of a long state, and so worth keeping
    window_sums: list[Floats] = field(default_factory=list)  # for each window, the sum of its rows
    scores: list[Floats] = field(default_factory=list)  # for each question, by option: the head's score
    option_sums: list[Floats] = field(default_factory=list)  # likewise: the sum of the option's rows
    readouts: list[Floats] = field(default_factory=list)  # likewise: the readout's row

    @property
    def rows(self) -> int:
        """Its rows in the top layers."""
        return len(self.tokens) + sum(question.size for question in self.questions)


class Runtime:
    """A loaded graph with the tables that feed it."""

    def __init__(self, session: onnxruntime.InferenceSession, tables: Weights, config: Config) -> None:
        self.session, self.tables, self.config = session, tables, config
        self.biases = Biases(tables.get("relative_bias"), config.window)
        self.width = tables["role"].shape[1]
        top = range(config.layers - config.fused_layers, config.layers)
        self.past_names = [f"{part}{layer}" for layer in top for part in ("key", "value")]
        self._int8 = any(item.type == "tensor(int8)" for item in session.get_inputs())
        self._nothing = nothing = np.zeros((0, self.width), np.float32)
        self._idle: dict[str, Any] = {f"{at}_{name}": nothing for at in ("near", "far") for name in self.past_names}
        self._idle |= {flag: np.array(False) for flag in ("has_past", "has_far", "has_map")}
        self._idle |= {"far_readers": [], "far_kept_readers": [], "map_scales": nothing, "map_bias": nothing}
        self._idle["map"] = nothing.astype(np.int8) if self._int8 else nothing
        self._maps: WeakKeyDictionary[Specialist, dict[str, Any]] = WeakKeyDictionary()

    def run(
        self,
        segments: Sequence[Segment],
        specialist: Specialist | None = None,
        past: Past | None = None,
        also: Sequence[str] = (),
    ) -> list[Floats]:
        """Fill in the segments' results, and return the outputs named in `also`.

        With a `past`, each segment's questions read their state from it instead.
        """
        new = list(dict.fromkeys(q for segment in segments for q in segment.questions if q.lower is None))
        feed = self._idle | self._lower_feed(segments, new) | self._top_feed(segments, new, past)
        if past:
            feed |= past.feed(len(feed["order"]), len(feed["kept"]))
        if specialist:
            feed |= self._map_feed(specialist)
        lower, hidden, scored, *extra = self.session.run(["lower", "hidden", "scored", *also], feed)
        row = self._collect(segments, hidden, scored.sum(1), feed["readouts"])
        for question in new:
            question.lower = lower[row : row + question.size].copy()
            row += question.size
        return extra

    def _windows(self, segments: Sequence[Segment]) -> list[tuple[Segment, int, int]]:
        windows, row = [], 0
        for segment in segments:
            end = row + len(segment.tokens)
            windows += [(segment, at, min(self.config.window, end - at)) for at in range(row, end, self.config.window)]
            row = end
        return windows

    def _stage(self, name: str, segments: Sequence[Segment]) -> Stage:
        stage = Stage(name, self.biases)
        for _, start, length in self._windows(segments):
            stage.add_window(start, length)
        return stage

    def _lower_feed(self, segments: Sequence[Segment], new: list[PlannedQuestion]) -> dict[str, Any]:
        """Rows: every state, then each question that the cache does not hold."""
        stage = self._stage("lower", segments)
        row = state_rows = sum(len(segment.tokens) for segment in segments)
        for question in new:
            stage.add_question(row, self.biases.blocks(question.layout, top=False))
            row += question.size
        tokens = np.concatenate([segment.tokens for segment in segments] + [q.layout.token for q in new])
        rows = self.tables["embedding"][tokens]
        rows[:state_rows] += self.tables["role"][STATE]
        if new:
            rows[state_rows:] += self.tables["role"][np.concatenate([q.layout.role for q in new])]
        if "position" in self.tables:
            places = [np.arange(len(segment.tokens)) % self.config.window for segment in segments]
            places += [question.layout.position % len(self.tables["position"]) for question in new]
            rows += self.tables["position"][np.concatenate(places)]
            rows += self.tables["token_type"][0]
        return stage.feed() | {"embedded": rows}

    def _top_feed(self, segments: Sequence[Segment], new: list[PlannedQuestion], past: Past | None) -> dict[str, Any]:
        """Rows: every state, then each state's questions, then the near part of the past."""
        stage = self._stage("top", segments)
        row = source = kept_row = sum(len(segment.tokens) for segment in segments)
        asked = [question for segment in segments for question in segment.questions]
        end = row + sum(question.size for question in asked)
        sources = {}
        for question in dict.fromkeys(new + asked):
            sources[question] = np.arange(source, source + question.size)
            source += question.size
        order, kept, readouts = [np.arange(row)], [np.arange(row)], [np.arange(0)]
        start, lengths = (end, past.near_rows) if past else (0, [len(segment.tokens) for segment in segments])
        for segment, length in zip(segments, lengths, strict=True):
            state = np.arange(start, start + length)
            start += length
            for question in segment.questions:
                stage.add_question(row, question.blocks, state)
                order.append(sources[question])
                kept.append(question.option_rows + row)
                readouts.append(question.readouts + kept_row)
                row, kept_row = row + question.size, kept_row + len(question.option_rows)
        cached = [self._nothing, *(q.lower for q in list(sources)[len(new) :] if q.lower is not None)]
        parts: dict[str, list[Any]] = {"order": order, "kept": kept, "readouts": readouts, "cached": cached}
        return stage.feed() | {name: np.concatenate(arrays) for name, arrays in parts.items()}

    def _map_feed(self, specialist: Specialist) -> dict[str, Any]:
        if specialist not in self._maps:
            change = (specialist.weight - np.eye(self.width)).astype(np.float32)
            matrix, scales = to_int8(change) if self._int8 else (change.T.copy(), self._nothing)
            bias = specialist.bias.astype(np.float32)
            self._maps[specialist] = {"has_map": np.array(True), "map": matrix, "map_scales": scales, "map_bias": bias}
        return self._maps[specialist]

    def _collect(self, segments: Sequence[Segment], hidden: Floats, scores: Floats, ends: Ints) -> int:
        """Hand each segment its results; return the count of state rows."""
        row = 0
        for segment, start, length in self._windows(segments):
            row = start + length
            segment.window_sums.append(hidden[start:row].sum(0))
        if len(ends):
            sums, readouts = _run_sums(hidden, np.concatenate([[row], ends[:-1] + 1]), ends + 1), hidden[ends]
            first = 0
            for segment in segments:
                for question in segment.questions:
                    options = slice(first, first := first + len(question.readouts))
                    segment.scores.append(scores[options])
                    segment.option_sums.append(sums[options])
                    segment.readouts.append(readouts[options])
        return row


def _run_sums(rows: Floats, starts: Ints, ends: Ints) -> Floats:
    """The sum of each run of rows, added first to last. Several times quicker than `np.add.reduceat` on short runs."""
    sums, lengths = rows[starts], ends - starts
    for step in range(1, lengths.max()):
        longer = np.flatnonzero(lengths > step)
        sums[longer] += rows[starts[longer] + step]
    return sums
