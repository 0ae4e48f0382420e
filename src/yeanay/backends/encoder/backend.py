"""The encoder back end: checks the text, keeps questions in a cache, and divides the work into passes."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from cachetools import LRUCache

from yeanay import limits
from yeanay.backends.base import Job, Pause, Reading, Specialist
from yeanay.backends.encoder import store
from yeanay.backends.encoder.checkpoint import Checkpoint
from yeanay.backends.encoder.layout import QUESTION
from yeanay.backends.encoder.past import LONG_STATE, Past
from yeanay.backends.encoder.runtime import PlannedQuestion, Segment
from yeanay.backends.encoder.text import QuestionText, render, render_question
from yeanay.errors import InputError, Location, quote
from yeanay.language import foreign_letters, weight_of
from yeanay.probability import Floats
from yeanay.questions import TYPES, Question

_PASS_ROWS = 512  # enough to pay for reading the weights; few enough to stay in the processor's cache
_LONGEST_SINGLE_PASS = 1_536
_TOKENISED_AT_ONCE = 16_384  # takes about as long as a pass
_CACHE_BYTES = 128 * 2**20
T = TypeVar("T")


class Encoder:
    """A compiled checkpoint."""

    def __init__(self, folder: Path, threads: int, precision: str = "int8", device: str = "cpu") -> None:
        self.checkpoint = Checkpoint(folder)
        self.name = self.checkpoint.name
        self.fingerprint = self.checkpoint.fingerprint
        self.temperatures = self.checkpoint.config.temperatures
        self._runtime, self._vocabulary, self._latin_only = store.load(self.checkpoint, precision, threads, device)
        self._cache: LRUCache[tuple[str, QuestionText], PlannedQuestion] = LRUCache(_CACHE_BYTES, self._bytes)
        self._lock = threading.Lock()

    def read(
        self,
        jobs: Sequence[Job],
        specialist: Specialist | None = None,
        vectors: bool = False,
        pause: Pause | None = None,
    ) -> list[Reading]:
        """Answer every job, in order."""
        planned: dict[int, list[PlannedQuestion]] = {}  # the jobs of a batch share one list of questions
        segments, unbroken = [], 0
        for job in jobs:
            if pause and unbroken > _TOKENISED_AT_ONCE:
                pause()
                unbroken = 0
            if id(job.questions) not in planned:
                planned[id(job.questions)] = self._plan_all(job.questions, specialist)
            with job.blamed():
                segments.append(self._segment(job, planned[id(job.questions)]))
            unbroken += len(segments[-1].tokens)

        readings: dict[int, Reading] = {}
        # States of one length share their attention step, so sort them.
        by_length = sorted(range(len(jobs)), key=lambda index: len(segments[index].tokens))
        for indices in _fill_passes((index, _cost(segments[index])) for index in by_length):
            if pause and readings:
                pause()
            # Copies take the results, so that a long batch holds only one pass's worth of them.
            batch = [Segment(segments[index].tokens, segments[index].questions) for index in indices]
            if _cost(batch[0]) > _LONGEST_SINGLE_PASS:
                self._read_in_parts(batch[0], specialist, pause or (lambda: None))
            else:
                self._runtime.run(batch, specialist)
            for index, segment in zip(indices, batch, strict=True):
                readings[index] = self._reading(segment, jobs[index].questions, vectors)
        return [readings[index] for index in range(len(jobs))]

    def _read_in_parts(self, whole: Segment, specialist: Specialist | None, pause: Pause) -> None:
        """Read the state's windows, keep their keys and values, and then let the questions read those."""
        runtime, config = self._runtime, self.checkpoint.config
        past, step = Past(runtime.past_names, len(whole.tokens), config.heads, runtime.width), 2 * config.window
        for start in range(0, len(whole.tokens), step):
            part = Segment(whole.tokens[start : start + step], ())
            past.add(start, runtime.run([part], specialist, also=runtime.past_names))
            whole.window_sums += part.window_sums
            pause()
        for questions in _fill_passes((question, question.size) for question in whole.questions):
            part = Segment(whole.tokens[-1:], questions)  # a pass needs one state row; nothing reads this one
            runtime.run([part], specialist, past)
            whole.scores += part.scores
            whole.option_sums += part.option_sums
            whole.readouts += part.readouts
            pause()

    def _reading(self, segment: Segment, questions: Sequence[Question], with_vectors: bool) -> Reading:
        state = _unit(np.sum(segment.window_sums, 0))
        logits, vectors = [], []
        if questions:
            cosines = (_unit(np.concatenate(segment.option_sums)) * state).sum(1)
            weights, first = self._runtime.tables["head.cosine"], 0
            for question, scores in zip(questions, segment.scores, strict=True):
                options = slice(first, first := first + len(scores))
                logits.append(scores + weights[TYPES.index(question.type)] * cosines[options])
        if with_vectors:
            vectors = [np.vstack([state, _unit(readouts.sum(0))]) for readouts in segment.readouts]
        return Reading(logits, vectors, len(segment.tokens), _rows(segment))

    def _segment(self, job: Job, questions: list[PlannedQuestion]) -> Segment:
        text = render(job.state)
        segment = Segment(self._vocabulary.state(text), questions)
        config = self.checkpoint.config
        length = len(segment.tokens) - len(config.start) - len(config.end)
        limits.check_length("tokens in the state", length, limits.STATE_TOKENS, ("state",))
        product = length * (_rows(segment) - len(segment.tokens))
        limits.check_length("state tokens × question tokens", product, limits.STATE_BY_QUESTION_TOKENS, ("state",))
        self._check_readable(text, "the state", ("state",))
        return segment

    def _plan_all(self, questions: Sequence[Question], specialist: Specialist | None) -> list[PlannedQuestion]:
        planned, total = [], 0
        for question in questions:
            key = specialist.fingerprint if specialist else "", render_question(question)
            with self._lock:
                found = self._cache.get(key)
            if found is None:
                found = self._plan(question, key[1])
                if self._bytes(found) <= _CACHE_BYTES:
                    with self._lock:
                        self._cache[key] = found
            total += found.size
            limits.check_length("tokens in all questions", total, limits.ALL_QUESTION_TOKENS, ("questions",))
            planned.append(found)
        return planned

    def _plan(self, question: Question, text: QuestionText) -> PlannedQuestion:
        layout = self._vocabulary.question(text)
        what, location = f"question {quote(question.name)}", ("questions", question.name)
        line, size = int((layout.role == QUESTION).sum()), len(layout.token)
        limits.check_length(f"{what}: tokens in the instructions", line, limits.INSTRUCTION_TOKENS, location)
        limits.check_length(f"{what}: tokens with all options", size, limits.QUESTION_TOKENS, location)
        longest = int(layout.position.max()) + 1 - line
        limits.check_length(f"{what}: tokens in one option", longest, limits.OPTION_TOKENS, location)
        product = (line + longest) * size
        limits.check_length(f"{what}: longest text × all tokens", product, limits.TEXT_BY_QUESTION_TOKENS, location)
        for part in text.users_words:
            self._check_readable(part, what, location)
        return PlannedQuestion(layout, self._runtime.biases)

    def _check_readable(self, text: str, what: str, location: Location) -> None:
        if text.isascii():
            return
        unread = max(weight_of(self._vocabulary.unknown(text)), foreign_letters(text) * self._latin_only)
        if 2 * unread > weight_of(text):
            advice = ": use the model 'auto' or 'multilingual'" if self._latin_only else ""
            raise InputError(
                f"{self.name} cannot read {what}, as {quote(text)} is mostly unknown tokens{advice}", location
            )

    def _bytes(self, question: PlannedQuestion) -> int:
        return 4 * question.size * (self._runtime.width + 16) + sum(block.bias.nbytes for block in question.blocks)


def _rows(segment: Segment) -> int:
    return len(segment.tokens) + sum(question.size for question in segment.questions)


def _cost(segment: Segment) -> int:
    """Its room in a pass. A long state is always read in parts, so that its sums never depend on its questions."""
    return _LONGEST_SINGLE_PASS + 1 if len(segment.tokens) > LONG_STATE else _rows(segment)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt((vectors * vectors).sum(-1, keepdims=True))


def _fill_passes(sized: Iterable[tuple[T, int]]) -> Iterator[list[T]]:
    """Group items, in order, into passes of about `_PASS_ROWS` rows."""
    batch: list[T] = []
    rows = 0
    for item, size in sized:
        if batch and (rows >= _PASS_ROWS or rows + size > _LONGEST_SINGLE_PASS):
            yield batch
            batch, rows = [], 0
        batch.append(item)
        rows += size
    if batch:
        yield batch
