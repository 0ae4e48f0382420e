"""Some spans of a file on Hugging Face, read as one stream that outlasts a dropped connection."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from yeanay.backends import hub
from yeanay.errors import ModelError

END = sys.maxsize  # as a span's stop: up to the end of the file
WHOLE = [range(END)]


@dataclass(frozen=True)
class RemoteFile:
    """A file at one revision of a repository."""

    repo: str
    name: str
    revision: str

    def read(self, spans: Sequence[range], on_size: Callable[[int], object] = lambda _: None) -> Iterator[bytes]:
        """The bytes of spans that are in rising order. `on_size` is told the file's size, if the server gives it."""
        while spans:
            before = spans
            try:
                for piece in self._request(spans, on_size):
                    spans = after(spans, len(piece))
                    yield piece
            except ModelError:
                if spans == before:
                    raise
            else:
                if spans == before or (spans and spans[0].stop == END):
                    return  # the file has ended

    def _request(self, spans: Sequence[range], on_size: Callable[[int], object]) -> Iterator[bytes]:
        """Ask for the first span. A server that ignores ranges sends the whole file, which then serves all of them."""
        first = spans[0]
        stop = None if first.stop == END else first.stop
        with hub.open_range(self.repo, self.name, self.revision, first.start, stop) as response:
            if not response.is_success:  # the span starts past the end
                return
            size = response.headers.get("Content-Range", response.headers.get("Content-Length", "")).rpartition("/")[2]
            if size.isdecimal():
                on_size(int(size))
            at = first.start if response.status_code == 206 else 0
            for chunk in response.iter_bytes():
                yield b"".join(chunk[max(span.start - at, 0) : max(span.stop - at, 0)] for span in spans)
                at += len(chunk)
                if at >= spans[-1].stop:
                    return


def after(spans: Sequence[range], count: int) -> list[range]:
    """What is left of spans once their first `count` bytes are taken."""
    left = []
    for span in spans:
        if count < len(span):
            left.append(span[count:])
        count = max(count - len(span), 0)
    return left
