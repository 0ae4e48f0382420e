"""The part of a state that each question is about: what its `about` lists, the items that it names, or the whole."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from yeanay import limits
from yeanay.errors import InputError, quote
from yeanay.focus.paths import Place, children, follow, text_of, value_at
from yeanay.focus.pieces import Piece, as_state, passages_in, pieces_of, size_of
from yeanay.focus.references import Collections, not_found
from yeanay.focus.words import word_matches
from yeanay.questions import Question
from yeanay.states import strings_in

LONG = 2_000  # characters; beyond them, a state is read by passages
_PASSAGES_BESIDE_AN_ITEM = 2
_ALL_PARTS = 4 * limits.STATE_CHARACTERS  # parts may overlap, and each is read on its own


class Selection(NamedTuple):
    """What some questions read of a state."""

    state: Any  # as a model reads it
    pieces: Sequence[Piece]
    evidence: Sequence[Piece] = ()  # none if it is the whole


def select(state: Any, questions: Sequence[Question]) -> list[tuple[Selection, list[Question]]]:
    """Group the questions by what they read. No question sways what another reads."""
    collections = Collections(state)
    groups: dict[tuple[bool, tuple[Place, ...]], list[Question]] = {}
    for question in questions:
        try:
            places = _listed(state, question) if question.about else _named(collections, question)
        except InputError as error:
            field = "about" if question.about else "instructions"
            raise InputError(f"question {quote(question.name)}: {error}", ("questions", question.name, field)) from None
        groups.setdefault((bool(question.about), places), []).append(question)
    selections, total = [], 0
    for (listed, places), group in groups.items():
        selection = _only(state, places) if listed else _without_siblings(state, places, collections)
        if selection.evidence and size_of(selection.pieces) - size_of(selection.evidence) > LONG:
            found = [(_with_less_beside(state, selection, question), [question]) for question in group]
        else:
            found = [(selection, group)]
        total += sum(size_of(selection.pieces) for selection, _ in found) if places else 0
        limits.check_length("characters in all the parts that are read", total, _ALL_PARTS, ("questions",))
        selections += found
    return selections


def words_of(question: Question) -> str:
    """All the text of a question."""
    return "\n".join(strings_in([question.instructions, question.keys, question.descriptions]))


def text_in(pieces: Sequence[Piece]) -> str:
    """All the text of some pieces."""
    return " ".join(text_of(piece.value) for piece in pieces)


def _listed(state: Any, question: Question) -> tuple[Place, ...]:
    places = []
    for path in question.about:
        found, reached = follow(state, path)
        if not found:
            raise InputError(not_found(state, path, reached))
        places += found
    return _outermost(places)


def _named(collections: Collections, question: Question) -> tuple[Place, ...]:
    if not collections.items:
        return ()
    places = collections.named_in("\n".join(strings_in(question.instructions)))
    if places:  # options that name items add to them, but alone they are just labels
        places += collections.named_in(words_of(question))
    return _outermost(places)


def _outermost(places: Sequence[Place]) -> tuple[Place, ...]:
    """Each place once, without those that lie within another."""
    known = dict.fromkeys(places)
    return tuple(place for place in known if not any(place[:depth] in known for depth in range(len(place))))


def _only(state: Any, places: Sequence[Place]) -> Selection:
    if places == ((),):
        return Selection(state, list(pieces_of(state)))
    pieces = [piece for place in places for piece in pieces_of(value_at(state, place), place)]
    return Selection(value_at(state, places[0]) if len(places) == 1 else as_state(state, pieces), pieces, pieces)


def _without_siblings(state: Any, items: Sequence[Place], collections: Collections) -> Selection:
    wanted: dict[Place, set[Any]] = defaultdict(set)  # for each place on the way to an item, the keys that lead on
    for item in items:
        for depth, key in enumerate(item):
            wanted[item[:depth]].add(key)
    dropped = {}
    for place, keys in wanted.items():
        siblings = collections.items.get(place, set())
        dropped[place] = siblings - keys if siblings & keys else set()
    pieces = list(_pieces_kept(state, (), dropped))
    if not any(dropped.values()):
        return Selection(state, pieces)
    evidence = [piece for item in items for piece in pieces_of(value_at(state, item), item)]
    return Selection(as_state(state, pieces), pieces, evidence)


def _pieces_kept(value: Any, place: Place, dropped: dict[Place, set[Any]]) -> Iterator[Piece]:
    if place not in dropped:
        yield from pieces_of(value, place)
        return
    for key, child in children(value):
        if key not in dropped[place]:
            yield from _pieces_kept(child, (*place, key), dropped)


def _with_less_beside(state: Any, selection: Selection, question: Question) -> Selection:
    """Of a long rest, keep the passages that match the item and the question best.

    Reading all of it again beside each item would cost its length times the count of items.
    """
    pieces, items = selection.pieces, selection.evidence
    kept = {(piece.place, piece.start) for piece in items}
    passages = passages_in(state, [piece for piece in pieces if (piece.place, piece.start) not in kept])
    scores = word_matches(f"{words_of(question)} {text_in(items)}", [text_in(passage.pieces) for passage in passages])
    best = [passages[index] for index in sorted(np.argsort(-scores, stable=True)[:_PASSAGES_BESIDE_AN_ITEM])]
    kept |= {(piece.place, piece.start) for passage in best for piece in (*passage.pieces, *passage.context)}
    pieces = [piece for piece in pieces if (piece.place, piece.start) in kept]
    evidence = [*items, *(piece for passage in best for piece in passage.pieces)]
    return Selection(as_state(state, pieces), pieces, evidence)
