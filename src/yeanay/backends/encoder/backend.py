"""The encoder back end: checks the text, keeps questions in a cache, and turns the network's results into logits."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
from cachetools import LRUCache

from yeanay import limits
from yeanay.backends.base import Job, Pause, Reading, Specialist
from yeanay.backends.encoder import cache
from yeanay.backends.encoder.checkpoint import Checkpoint
from yeanay.backends.encoder.lengths import check_question_length, check_state_length
from yeanay.backends.encoder.probe import Probe, probe_file
from yeanay.backends.encoder.runtime.network import PlannedQuestion, Segment
from yeanay.backends.encoder.runtime.passes import Passes
from yeanay.backends.encoder.scripts import foreign_letters, weight_of
from yeanay.backends.encoder.text import QuestionText, render, render_question
from yeanay.errors import InputError, Location, quote
from yeanay.probability import Floats
from yeanay.questions import MODEL_TYPES, Question

_LONGEST_WORD = 100  # WordPiece has no tokens for a longer one
_CACHE_BYTES = 128 * 2**20
_PASSAGE_TOKENS = 8 * limits.STATE_TOKENS  # each passage repeats the keys above it and the short fields beside it


class Prepared(NamedTuple):
    """A job as tokens."""

    segment: Segment
    questions: Sequence[Question]


@dataclass(frozen=True)
class PassageReading(Reading):
    """A passage's result, with what helps to compare it with the other passages of its state."""

    summary: Floats  # a unit vector
    bearings: list[float]  # by question: the probe's logit


class Encoder:
    """A compiled checkpoint."""

    def __init__(self, checkpoint: Checkpoint, threads: int, precision: str = "int8", device: str = "cpu") -> None:
        self.checkpoint = checkpoint
        self.name = self.checkpoint.name
        self.fingerprint = self.checkpoint.fingerprint
        self.temperatures = self.checkpoint.config.temperatures
        loaded = cache.load(self.checkpoint, precision, threads, device)
        self._runtime, self._vocabulary, self.latin_only = loaded.runtime, loaded.vocabulary, loaded.latin_only
        self._passes = Passes(loaded.runtime, threads if device == "cpu" else 1, loaded.open_narrow)
        self._cache: LRUCache[tuple[str, QuestionText], PlannedQuestion] = LRUCache(_CACHE_BYTES, self._bytes)
        # A batch's jobs share their plans even where those are too many for the cache.
        self._in_use: WeakValueDictionary[tuple[str, QuestionText], PlannedQuestion] = WeakValueDictionary()
        self._texts: WeakKeyDictionary[Question, QuestionText] = WeakKeyDictionary()
        self._lock = threading.Lock()
        file = probe_file(self.fingerprint)
        self.probe = Probe(file) if file.exists() else None

    def prepare(self, job: Job, specialist: Specialist | None = None) -> Prepared:
        """Tokenise the state and lay out the questions."""
        planned, total = [], 0
        for question in job.questions:
            planned.append(self._planned(question, specialist))
            total += planned[-1].size
            limits.check_length("tokens in all questions", total, limits.ALL_QUESTION_TOKENS, ("questions",))
        return Prepared(self._segment(job.state, planned), job.questions)

    def prepare_passages(self, whole: Prepared, passages: Iterable[Any]) -> list[Prepared]:
        """Prepare a long state, which has passed every check, to be read one passage at a time."""
        prepared, total = [], 0
        for passage in passages:
            tokens = self._vocabulary.state(render(passage, self.checkpoint.config.tidies_text))
            total += len(tokens)
            limits.check_length("tokens in all passages, with their keys", total, _PASSAGE_TOKENS, ("state",))
            prepared.append(Prepared(Segment(tokens, whole.segment.questions, is_passage=True), whole.questions))
        return prepared

    def run(
        self,
        prepared: Sequence[Prepared],
        specialist: Specialist | None = None,
        vectors: bool = False,
        pause: Pause | None = None,
    ) -> list[Reading]:
        """Read every job, in order."""
        readings: dict[int, Reading] = {}

        def keep(index: int, segment: Segment) -> None:
            readings[index] = self._reading(segment, prepared[index], vectors)

        self._passes.read([job.segment for job in prepared], specialist, pause or (lambda: None), keep)
        return [readings[index] for index in range(len(prepared))]

    def _reading(self, segment: Segment, job: Prepared, with_vectors: bool) -> Reading:
        questions = job.questions
        state = _unit(np.sum(segment.window_sums, 0))
        logits, vectors = [], []
        if questions:
            cosines = (_unit(np.concatenate(segment.option_sums)) * state).sum(1)
            weights, first = self._runtime.tables["head.cosine"], 0
            for question, scores in zip(questions, segment.scores, strict=True):
                options = slice(first, first := first + len(scores))
                logits.append(scores + weights[MODEL_TYPES.index(question.type)] * cosines[options])
        if with_vectors:
            vectors = [np.vstack([state, _unit(readouts.sum(0))]) for readouts in segment.readouts]
        if not (job.segment.is_passage and self.probe):
            return Reading(logits, vectors, len(segment.tokens), segment.rows)
        bearings = [self.probe(state, _unit(rows.sum(0))) for rows in segment.readouts]
        return PassageReading(logits, vectors, len(segment.tokens), segment.rows, state, bearings)

    def _segment(self, state: Any, questions: list[PlannedQuestion]) -> Segment:
        config = self.checkpoint.config
        text = render(state, config.tidies_text)
        segment = Segment(self._vocabulary.state(text), questions)
        length = len(segment.tokens) - len(config.start) - len(config.end)
        check_state_length(length, segment.rows - len(segment.tokens))
        self._check_readable(text, "the state", ("state",))
        return segment

    def _planned(self, question: Question, specialist: Specialist | None) -> PlannedQuestion:
        """The question's plan, from the cache if it is there."""
        text = self._texts.get(question)
        if text is None:
            text = self._texts[question] = render_question(question, self.checkpoint.config.tidies_text)
        key = specialist.fingerprint if specialist else "", text
        with self._lock:
            planned = self._cache.get(key) or self._in_use.get(key)
        if planned is None:
            planned = self._plan(question, text)
            with self._lock:
                self._in_use[key] = planned
                if self._bytes(planned) <= _CACHE_BYTES:
                    self._cache[key] = planned
        return planned

    def _plan(self, question: Question, text: QuestionText) -> PlannedQuestion:
        layout = self._vocabulary.question(text)
        check_question_length(question.name, layout)
        for part in text.users_words:
            self._check_readable(part, f"question {quote(question.name)}", ("questions", question.name))
        return PlannedQuestion(layout, self._runtime.biases)

    def _check_readable(self, text: str, what: str, location: Location) -> None:
        if text.isascii() and max(map(len, text.split()), default=0) <= _LONGEST_WORD:
            return
        unread = max(weight_of(self._vocabulary.unknown(text)), foreign_letters(text) * self.latin_only)
        if 2 * unread > weight_of(text):
            advice = ": use the model 'auto' or 'multilingual'" if self.latin_only else ""
            raise InputError(
                f"{self.name} cannot read {what}, as {quote(text)} is mostly unknown tokens{advice}", location
            )

    def _bytes(self, question: PlannedQuestion) -> int:
        return 4 * question.size * (self._runtime.width + 16) + sum(block.bias.nbytes for block in question.blocks)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt((vectors * vectors).sum(-1, keepdims=True))
