"""The encoder back end: checks the text, keeps questions in a cache, and turns the network's results into logits."""

import threading
from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache

from yeanay import limits
from yeanay.backends.base import Job, Pause, Reading, Specialist
from yeanay.backends.encoder import store
from yeanay.backends.encoder.checkpoint import Checkpoint
from yeanay.backends.encoder.layout import QUESTION
from yeanay.backends.encoder.passes import Passes
from yeanay.backends.encoder.runtime import PlannedQuestion, Segment
from yeanay.backends.encoder.text import QuestionText, render, render_question
from yeanay.errors import InputError, Location, quote
from yeanay.language import foreign_letters, weight_of
from yeanay.probability import Floats
from yeanay.questions import TYPES, Question

_TOKENISED_AT_ONCE = 16_384  # takes about as long as a pass
_LONGEST_WORD = 100  # WordPiece has no tokens for a longer one
_CACHE_BYTES = 128 * 2**20


class Encoder:
    """A compiled checkpoint."""

    def __init__(self, checkpoint: Checkpoint, threads: int, precision: str = "int8", device: str = "cpu") -> None:
        self.checkpoint = checkpoint
        self.name = self.checkpoint.name
        self.fingerprint = self.checkpoint.fingerprint
        self.temperatures = self.checkpoint.config.temperatures
        self.tidies_text = self.checkpoint.config.tidies_text
        loaded = store.load(self.checkpoint, precision, threads, device)
        self._runtime, self._vocabulary, self._latin_only = loaded.runtime, loaded.vocabulary, loaded.latin_only
        self._passes = Passes(loaded.runtime, threads if device == "cpu" else 1, loaded.open_narrow)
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
        segments, unbroken, tidy = [], 0, (specialist or self).tidies_text
        for job in jobs:
            if pause and unbroken > _TOKENISED_AT_ONCE:
                pause()
                unbroken = 0
            if id(job.questions) not in planned:
                planned[id(job.questions)] = self._plan_all(job.questions, specialist, tidy)
            with job.blamed():
                segments.append(self._segment(job, planned[id(job.questions)], tidy))
            unbroken += len(segments[-1].tokens)

        readings: dict[int, Reading] = {}

        def keep(index: int, segment: Segment) -> None:
            readings[index] = self._reading(segment, jobs[index].questions, vectors)

        self._passes.read(segments, specialist, pause or (lambda: None), keep)
        return [readings[index] for index in range(len(jobs))]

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
        return Reading(logits, vectors, len(segment.tokens), segment.rows)

    def _segment(self, job: Job, questions: list[PlannedQuestion], tidy: bool) -> Segment:
        text = render(job.state, tidy)
        segment = Segment(self._vocabulary.state(text), questions)
        config = self.checkpoint.config
        length = len(segment.tokens) - len(config.start) - len(config.end)
        limits.check_length("tokens in the state", length, limits.STATE_TOKENS, ("state",))
        product = length * (segment.rows - len(segment.tokens))
        limits.check_length("state tokens × question tokens", product, limits.STATE_BY_QUESTION_TOKENS, ("state",))
        self._check_readable(text, "the state", ("state",))
        return segment

    def _plan_all(
        self, questions: Sequence[Question], specialist: Specialist | None, tidy: bool
    ) -> list[PlannedQuestion]:
        planned, total = [], 0
        for question in questions:
            key = specialist.fingerprint if specialist else "", render_question(question, tidy)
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
        if text.isascii() and max(map(len, text.split()), default=0) <= _LONGEST_WORD:
            return
        unread = max(weight_of(self._vocabulary.unknown(text)), foreign_letters(text) * self._latin_only)
        if 2 * unread > weight_of(text):
            advice = ": use the model 'auto' or 'multilingual'" if self._latin_only else ""
            raise InputError(
                f"{self.name} cannot read {what}, as {quote(text)} is mostly unknown tokens{advice}", location
            )

    def _bytes(self, question: PlannedQuestion) -> int:
        return 4 * question.size * (self._runtime.width + 16) + sum(block.bias.nbytes for block in question.blocks)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt((vectors * vectors).sum(-1, keepdims=True))
