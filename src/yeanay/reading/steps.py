"""The three ways in which a model reads what focus selected: whole, by passages, or only its foreign sentences."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np

from yeanay.backends.base import Job, Reading
from yeanay.backends.encoder.backend import Encoder, PassageReading
from yeanay.backends.encoder.scripts import foreign_letters, weight_of
from yeanay.errors import InputError, quote
from yeanay.focus.pieces import Passage, Piece, as_state, passages_in, size_of
from yeanay.focus.selection import LONG, Selection, text_in, words_of
from yeanay.focus.weighing import deciding_sentence, strangeness, weigh
from yeanay.focus.words import word_matches
from yeanay.probability import Floats
from yeanay.questions import Question
from yeanay.routing.language import foreign_sentences
from yeanay.routing.models import Model, Models

_LARGEST_QUESTION = 1_024  # tokens; repeating more for every passage would cost many times the state itself
_FOREIGN_TEXTS = 64  # more sentences than this share their readings


class Result(NamedTuple):
    """What a model made of one part of a question."""

    model: Model
    logits: Floats  # divided by the model's temperature
    vectors: Floats | None
    evidence: Sequence[Piece]


@dataclass
class Step:
    """Some questions about one state, made ready for one model, which reads it in one go."""

    model: Model
    parts: Mapping[Question, Question]  # what the model reads, and the question that each belongs to
    prepared: Sequence[Any]  # by the model's back end: one for each text
    texts: Sequence[Sequence[Piece]]  # what to quote for each
    evidence: Sequence[Piece] = ()  # what to quote where no text stands out

    @property
    def questions(self) -> list[Question]:
        """The questions that this step may answer."""
        return list(dict.fromkeys(self.parts.values()))

    def add_results(self, readings: Sequence[Reading], results: dict[Question, Result]) -> None:
        """Note the result of each part, given a reading for each prepared text."""
        for index, part in enumerate(self.parts):
            results[part] = self._result(readings[0], index, part, self.evidence)

    def _result(self, reading: Reading, index: int, part: Question, evidence: Sequence[Piece]) -> Result:
        vectors = reading.vectors[index] if reading.vectors else None
        return Result(self.model, reading.logits[index] / self.model.temperature(part), vectors, evidence)


class PassageStep(Step):
    """Every question reads every passage, and its answer comes from those that bear on it."""

    def add_results(self, readings: Sequence[Reading], results: dict[Question, Result]) -> None:
        """Average the passages' logits and vectors, by their weights."""
        passages = cast(Sequence[PassageReading], readings)
        texts = list(map(text_in, self.texts))
        summaries = np.array([passage.summary for passage in passages])
        strange = strangeness(summaries)
        lengths = np.array([passage.state_tokens for passage in passages])
        for index, part in enumerate(self.parts):
            logits = np.array([passage.logits[index] for passage in passages])
            bearings = [passage.bearings[index] for passage in passages]
            weights, is_clear = weigh(logits, bearings, word_matches(words_of(part), texts), strange)
            vectors = None
            if passages[0].vectors:
                # What examples teach need not lie in the passages that the wording picks, so the whole counts as much.
                shares = weights + lengths / lengths.sum()
                vectors = np.einsum("p,pvw->vw", shares, [passage.vectors[index] for passage in passages])
                vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
            chosen = [piece for text, weight in zip(self.texts, weights, strict=True) if weight for piece in text]
            mean = np.einsum("p,po->o", weights, logits).astype(np.float32) / self.model.temperature(part)
            results[part] = Result(self.model, mean, vectors, chosen if is_clear else self.evidence)


class ForeignStep(Step):
    """The multilingual model reads an empty text, and then each foreign sentence within English."""

    def add_results(self, readings: Sequence[Reading], results: dict[Question, Result]) -> None:
        """Replace the English model's result wherever a sentence decides the answer."""
        for index, (part, question) in enumerate(self.parts.items()):
            pairs = zip(readings, self.texts, strict=True)
            nothing, *sentences = (self._result(reading, index, part, text) for reading, text in pairs)
            english = results[part]
            best = deciding_sentence(english.logits, np.array([found.logits for found in sentences]), nothing.logits)
            if best is not None and len(question.parts) == 1:
                results[part] = sentences[best]
            elif best is not None:  # all the tags of a question must have their vectors from one model
                results[part] = english._replace(logits=sentences[best].logits, evidence=sentences[best].evidence)


def main_steps(model: Model, state: Any, selection: Selection, parts: Mapping[Question, Question]) -> list[Step]:
    """Prepare a selection. Reading by passages takes a probe, which fits only the weights that it was trained on."""
    backend = model.backend

    def prepared(some: Mapping[Question, Question]) -> Any:
        return backend.prepare(Job(selection.state, list(some)), model.specialist)

    whole = prepared(parts)
    in_one_go = [Step(model, parts, [whole], [()], selection.evidence)]
    if not (isinstance(backend, Encoder) and backend.probe) or model.specialist or size_of(selection.pieces) <= LONG:
        return in_one_go
    sizes = zip(parts, whole.segment.questions, strict=True)
    huge = {part: parts[part] for part, planned in sizes if planned.size > _LARGEST_QUESTION}
    others = {part: question for part, question in parts.items() if part not in huge}
    passages = [passage for passage in passages_in(state, selection.pieces) if _is_worth_reading(passage, backend)]
    if not others or len(passages) < 2:
        return in_one_go
    states = (as_state(state, [*passage.context, *passage.pieces]) for passage in passages)
    by_passage = backend.prepare_passages(prepared(others) if huge else whole, states)
    steps: list[Step] = [PassageStep(model, others, by_passage, [one.pieces for one in passages], selection.evidence)]
    if huge:
        steps.append(Step(model, huge, [prepared(huge)], [()], selection.evidence))
    return steps


def foreign_step(
    models: Models, main: Model, selection: Selection, parts: Mapping[Question, Question], is_named: bool
) -> Step | None:
    """Prepare the sentences that an English model cannot read, or refuse them if no model here can.

    A model that the caller named keeps every sentence in its own script, whatever the language.
    """
    if not (parts and isinstance(main.backend, Encoder) and main.backend.latin_only):
        return None
    has_help = len(models.names) > 1
    sentences = [
        Piece(piece.place, match[0], piece.start + match.start())
        for piece in selection.pieces
        if isinstance(piece.value, str)
        for match in foreign_sentences(piece.value, latin_too=has_help and not is_named)
    ]
    if not sentences:
        return None
    if not has_help:
        cause = f"{main.backend.name} cannot read the sentence {quote(sentences[0].value)} in the state"
        raise InputError(f"{cause}: use the model 'auto' or 'multilingual'", ("state",))
    model = models.model(models.names[1])
    together = math.ceil(len(sentences) / _FOREIGN_TEXTS)
    texts = [[], *(sentences[start : start + together] for start in range(0, len(sentences), together))]
    prepared = [model.backend.prepare(Job(text_in(text), list(parts))) for text in texts]
    return ForeignStep(model, parts, prepared, texts)


def _is_worth_reading(passage: Passage, encoder: Encoder) -> bool:
    """Blank passages are not, and those that an English model must leave to `foreign_step`."""
    text = text_in(passage.pieces)
    is_foreign = encoder.latin_only and not text.isascii() and 2 * foreign_letters(text) > weight_of(text)
    return not (text.isspace() or is_foreign)
