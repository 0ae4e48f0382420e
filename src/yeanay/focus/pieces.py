"""A state as a flat list of pieces, so that any choice of them can be read as a state and quoted as evidence."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from yeanay.focus import seams
from yeanay.focus.paths import Place, children, path_of, text_of

_CONTEXT = 1_000  # characters of a record's short fields that go with each passage of its long ones


class Piece(NamedTuple):
    """A value that holds nothing further, or a stretch of a long text."""

    place: Place
    value: Any
    start: int = 0  # in the text

    @property
    def size(self) -> int:
        """About how many characters a model reads for it."""
        key = self.place[-1] if self.place and not self.start else ""
        return len(text_of(self.value)) + (len(key) + 2 if isinstance(key, str) else 2)


class Passage(NamedTuple):
    """A stretch of a long state."""

    pieces: Sequence[Piece]
    context: Sequence[Piece] = ()  # such as the claim beside a long source, or the speaker of a long turn


def pieces_of(value: Any, place: Place = ()) -> Iterator[Piece]:
    """Every piece of a value, in order."""
    if inner := children(value):
        for key, child in inner:
            yield from pieces_of(child, (*place, key))
    elif isinstance(value, str):
        start = 0
        for text in seams.cut(value):
            yield Piece(place, text, start)
            start += len(text)
    else:
        yield Piece(place, value)


def size_of(pieces: Iterable[Piece]) -> int:
    """About how many characters a model reads for them."""
    return sum(piece.size for piece in pieces)


def passages_in(state: Any, pieces: Sequence[Piece], context: Sequence[Piece] = (), depth: int = 0) -> list[Passage]:
    """Divide pieces along the state's structure: between items, then between fields, then within a text."""
    if size_of(pieces) <= seams.LONGEST:
        return [Passage(pieces, context)]
    if len(pieces[0].place) == depth:
        return [Passage([piece], context) for piece in pieces]
    members = [list(member) for _, member in groupby(pieces, lambda piece: piece.place[depth])]
    short = [member for member in members if size_of(member) <= seams.LONGEST]
    beside = [*context, *(piece for member in short for piece in member)]
    if isinstance(state, dict) and len(short) < len(members) and size_of(beside) <= _CONTEXT:
        members, context = [member for member in members if size_of(member) > seams.LONGEST], beside
    passages = []
    for run in seams.group([size_of(member) for member in members]):
        joined = [piece for member in members[run] for piece in member]
        if size_of(joined) <= seams.LONGEST:
            passages.append(Passage(joined, context))
            continue
        for member in members[run]:
            passages += passages_in(state[member[0].place[depth]], member, context, depth + 1)
    return passages


def as_state(state: Any, pieces: Sequence[Piece], depth: int = 0) -> Any:
    """The state with nothing but these pieces in it."""
    if len(pieces[0].place) == depth:
        return "".join(piece.value for piece in pieces) if isinstance(state, str) else state
    members: dict[Any, list[Piece]] = {}
    for piece in pieces:
        members.setdefault(piece.place[depth], []).append(piece)
    if isinstance(state, dict):
        return {key: as_state(state[key], members[key], depth + 1) for key in state if key in members}
    return [as_state(state[position], members[position], depth + 1) for position in sorted(members)]


def quoted(pieces: Iterable[Piece]) -> list[tuple[str, str]]:
    """Paths with their texts, exactly as the state has them. Neighbouring stretches of a text are joined."""
    quotes: list[Piece] = []
    for place, value, start in pieces:
        if quotes and quotes[-1].place == place and quotes[-1].start + len(quotes[-1].value) == start:
            quotes[-1] = quotes[-1]._replace(value=quotes[-1].value + value)
        else:
            quotes.append(Piece(place, text_of(value), start))
    return [(path_of(place), text) for place, text, _ in quotes]
