"""Cutting a long text at its own seams: between paragraphs if that is enough, else between lines or sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise

LONGEST = 900  # characters in a passage; the models were trained on texts of up to about twice that
_TYPICAL = 400  # the least mean length: each passage costs every question one more reading
_HEADING = 40  # anything shorter stays with what follows it

_SEAMS = [
    re.compile(r"\n[^\S\n]*\n\s*"),  # a blank line
    re.compile(r"(?<=[.!?;。！？])[\"'”’)]?[^\S\n]*\n\s*"),  # the end of a line that ends a sentence
    re.compile(r"(?<=[.!?])[\"'”’)]?\s+|[。！？]\s*"),  # the end of a sentence
    re.compile(r"\n\s*"),
    re.compile(r"\s+"),
    re.compile(rf".{{{_TYPICAL}}}", re.DOTALL),  # no seam at all
]


def cut(text: str, seam: int = 0) -> list[str]:
    """Pieces of at most `LONGEST` characters, which add up to the text exactly."""
    if len(text) <= LONGEST:
        return [text]
    places = [0, *(match.end() for match in _SEAMS[seam].finditer(text)), len(text)]
    pieces = [text[start:end] for start, end in pairwise(places) if start < end]
    runs = group([len(piece) for piece in pieces])
    return [smaller for run in runs for smaller in cut("".join(pieces[run]), seam + 1)]


def group(sizes: list[int]) -> list[slice]:
    """Join small neighbours into runs, but no more than it takes to make the mean run a typical passage."""
    shortest = _HEADING
    while len(runs := _runs(sizes, shortest)) * _TYPICAL > sum(sizes) and shortest < _TYPICAL:
        shortest *= 2
    return runs


def _runs(sizes: list[int], shortest: int) -> list[slice]:
    """Each run takes in what follows it until it is `shortest` long, or would grow too long."""
    starts, length = [0], 0
    for start, end in _with_headings(sizes):
        size = sum(sizes[start:end])
        if length and (length >= shortest or length + size > LONGEST):
            starts.append(start)
            length = 0
        length += size
    return [slice(start, end) for start, end in pairwise([*starts, len(sizes)])]


def _with_headings(sizes: list[int]) -> Iterator[tuple[int, int]]:
    start, length = 0, 0
    for end, size in enumerate(sizes, 1):
        length += size
        if length >= _HEADING or end == len(sizes):
            yield start, end
            start, length = end, 0
