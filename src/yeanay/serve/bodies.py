"""Request bodies: received, decompressed and parsed in bounded time and memory."""

import asyncio
import gzip
import io
import json
import sys
import zlib
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any, TypeVar

from starlette.requests import Request

from yeanay import limits
from yeanay.errors import LimitError, quote
from yeanay.serve.dialects import speaks_jev
from yeanay.serve.refusals import BusyError, MalformedError, RefusalError
from yeanay.states import unique_keys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

UPLOAD_SECONDS = 60
_SMALL_BYTES = 2**16
_ALL_BODY_BYTES = 4 * limits.BODY_BYTES
_OPENERS: dict[str, Any] = {"gzip": gzip.open, "x-gzip": gzip.open, "zstd": zstd.open}
T = TypeVar("T")


async def run_sized(size: int, work: Callable[..., T], *arguments: Any) -> T:
    """Do small work at once, and large work on a thread, where it holds up no other request."""
    return work(*arguments) if size <= _SMALL_BYTES else await asyncio.to_thread(work, *arguments)


class Intake:
    """Bounds the requests in the server, by count and by bytes. Large bodies cannot crowd out small ones."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.requests = 0
        self._sizes: dict[int, int] = {}  # of the large bodies

    @asynccontextmanager
    async def admit(self, request: Request) -> AsyncIterator[tuple[dict[str, Any], int]]:
        """Hold a place for the length of the block, and give the body with its size. A slow upload holds none."""
        try:
            data = await self._receive(request)
            if self.requests >= self.capacity:
                raise BusyError
            self.requests += 1
            try:
                encoding = _encoding(request)
                if encoding:
                    data = await run_sized(len(data), _decompress, data, encoding)
                    request.state.jev = speaks_jev(request.headers, data)
                    self._hold(request, len(data))
                body = await run_sized(len(data), _parse, data)
                request.state.jev = speaks_jev(request.headers, body)
                yield body, len(data)
            finally:
                self.requests -= 1
        finally:
            self._sizes.pop(id(request), None)

    @contextmanager
    def stepping_aside(self) -> Iterator[None]:
        """Give up an admitted request's place while it waits in another queue. Its bytes still count."""
        self.requests -= 1
        try:
            yield
        finally:
            self.requests += 1

    def _hold(self, request: Request, size: int) -> None:
        _check_size(size)
        if size > _SMALL_BYTES:
            self._sizes[id(request)] = size
            if sum(self._sizes.values()) > _ALL_BODY_BYTES:
                raise BusyError

    async def _receive(self, request: Request) -> bytes:
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            raise RefusalError(415, "api_usage_error", "multipart bodies carry images, and this server reads only text")
        _check_size(int(request.headers.get("content-length", 0)))
        data = bytearray()
        try:
            async with asyncio.timeout(UPLOAD_SECONDS):
                async for chunk in request.stream():
                    data += chunk
                    self._hold(request, len(data))
        except TimeoutError:
            raise RefusalError(408, "timeout_error", f"the body took over {UPLOAD_SECONDS} seconds to arrive") from None
        whole = bytes(data)
        request.state.jev = bool(_encoding(request)) or speaks_jev(request.headers, whole)
        return whole


def _check_size(size: int) -> None:
    if size > limits.BODY_BYTES:
        cause = f"the body is over the limit of {limits.BODY_BYTES:,} bytes, counted after decompression"
        raise RefusalError(413, "max_tokens_exceeded", cause)


def _encoding(request: Request) -> str:
    encoding = request.headers.get("content-encoding", "").strip().lower()
    if encoding not in ("", "identity", *_OPENERS):
        raise RefusalError(415, "api_usage_error", f"Content-Encoding must be gzip or zstd, not {quote(encoding)}")
    return encoding.removeprefix("identity")


def _decompress(data: bytes, encoding: str) -> bytes:
    try:
        with _OPENERS[encoding](io.BytesIO(data)) as stream:
            return stream.read(limits.BODY_BYTES + 1)
    except (OSError, EOFError, zlib.error, zstd.ZstdError) as error:
        raise MalformedError(f"the body is not valid {encoding}: {error}") from None


def _parse(data: bytes) -> dict[str, Any]:
    try:
        body = json.loads(data.decode("utf-8-sig"), object_pairs_hook=unique_keys)
    except RecursionError:
        raise LimitError(f"the body is nested deeper than the limit of {limits.NESTING} levels") from None
    except ValueError as error:
        raise MalformedError(f"the body is not valid JSON in UTF-8: {error}") from None
    if not isinstance(body, dict):
        raise MalformedError(f"the body must be a JSON object, not {quote(body)}")
    return body
