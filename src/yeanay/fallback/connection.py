"""The HTTP client under both kinds of remote model. It waits, tries again, bounds the reply and keeps the secrets."""

import email.utils
import os
import time
from contextlib import closing, suppress
from typing import Any

import httpx2

from yeanay.errors import InputError, YeanayError, quote

_WAITS = (0.5, 2.0)  # seconds before each new try
_LARGEST_REPLY = 2**24
_REFUSALS = (400, 413, 422, 500)  # a fault with one request, and not with the address, the key or the load


class RemoteError(YeanayError):
    """A request got no usable reply. `status` is the HTTP status, or 0; `text` is the reply, without secrets."""

    def __init__(self, message: str, status: int = 0, text: str = "") -> None:
        super().__init__(message)
        self.status, self.text = status, text

    @property
    def is_refusal(self) -> bool:
        """Whether the server is well and only this request was at fault, so that others may succeed."""
        return self.status in _REFUSALS


class Connection(httpx2.Client):
    """Talks to one address. No redirect is followed, so the key goes nowhere else. Threads may share it."""

    def __init__(self, address: str, key_variable: str, timeout: float) -> None:
        url = _checked_url(address, key_variable)
        self.key = os.environ.get(key_variable, "").strip()
        if not (self.key.isascii() and self.key.isprintable()):
            raise InputError(f"{key_variable} holds characters that a key cannot have")
        # A proxy only tunnels HTTPS, but it would read the key in plain HTTP.
        super().__init__(trust_env=url.scheme == "https", limits=httpx2.Limits(max_connections=None))
        self.address = str(url.copy_with(query=None, fragment=None)).rstrip("/")  # a query may hold a secret
        self._query, self._key_variable, self._seconds = url.query, key_variable, timeout
        self._secrets = [secret for secret in (self.key, url.query.decode()) if secret]
        self._busy_until = 0.0  # from Retry-After, which holds for every thread

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        """The reply, with status 200 and read whole, or a `RemoteError`. All tries together keep to the timeout."""
        deadline = time.monotonic() + self._seconds
        error = RemoteError(f"{self.address} is busy, and asked us to wait (HTTP 429)", 429)
        for wait in (0.0, *_WAITS):
            start = max(time.monotonic() + wait, self._busy_until)
            if start >= deadline:
                break
            time.sleep(max(0.0, start - time.monotonic()))
            try:
                return self._send_once(request, deadline)
            except RemoteError as failure:
                error = failure
            if error.status not in (0, 408, 429) and error.status < 500:
                break
        raise error

    def without_secrets(self, text: str) -> str:
        """A server's words, which may repeat what it was sent."""
        for secret in self._secrets:
            text = text.replace(secret, "…")
        return text

    def _send_once(self, request: httpx2.Request, deadline: float) -> httpx2.Response:
        request.headers["Accept-Encoding"] = "identity"  # so that the limit on size is one on memory too
        request.extensions["timeout"] = httpx2.Timeout(max(deadline - time.monotonic(), 0.001)).as_dict()
        if self._query:  # kept out of the request's URL, which httpx2 logs
            request.extensions["target"] = request.url.raw_path + b"?" + self._query
        try:
            with closing(super().send(request, stream=True, follow_redirects=False)) as response:
                body = self._read(response, deadline)
        except httpx2.TimeoutException:
            raise RemoteError(f"{self.address} timed out after {self._seconds:g} seconds") from None
        except httpx2.HTTPError as error:
            raise RemoteError(f"{self.address} gave no reply: {quote(self.without_secrets(str(error)))}") from None
        if response.status_code == 200:
            return httpx2.Response(200, content=body, headers={"Content-Type": "application/json"}, request=request)
        self._busy_until = max(self._busy_until, time.monotonic() + _asked_wait(response.headers))
        text = self.without_secrets(body.decode(errors="replace"))
        advice = f"; put its key in {self._key_variable}" if response.status_code in (401, 403) else ""
        message = f"{self.address} gave HTTP {response.status_code}: {_shortened(text)}{advice}"
        raise RemoteError(message, response.status_code, text)

    def _read(self, response: httpx2.Response, deadline: float) -> bytes:
        body = bytearray()
        for chunk in response.iter_raw():
            body += chunk
            if len(body) > _LARGEST_REPLY:
                raise RemoteError(f"{self.address} gave a reply of over {_LARGEST_REPLY // 2**20} MiB", 200)
            if time.monotonic() > deadline:
                raise httpx2.ReadTimeout("the reply is still arriving")
        return bytes(body)


def _checked_url(address: str, key_variable: str) -> httpx2.URL:
    """The address is never quoted here, as it may hold a password."""
    with suppress(httpx2.InvalidURL, UnicodeError):
        url = httpx2.URL(address)
        if url.scheme in ("http", "https") and url.host and not url.userinfo and (url.port or 0) < 2**16:
            return url
    raise InputError(
        "a remote model is openai:MODEL, or a valid http:// or https:// URL with a host and no password; "
        f"the key goes in {key_variable}"
    )


def _asked_wait(headers: httpx2.Headers) -> float:
    """The seconds in Retry-After, which may be a number or a date. An hour at most, lest one reply stop us for good."""
    given = headers.get("Retry-After", "")
    with suppress(ValueError, OverflowError):
        is_number = given.replace(".", "", 1).isdecimal()
        return min(
            float(given) if is_number else email.utils.parsedate_to_datetime(given).timestamp() - time.time(), 3600
        )
    return 0.0


def _shortened(text: str) -> str:
    """Longer than `quote` allows, since an API's cause comes after its wrapping."""
    line = " ".join(text[:2000].split())
    return repr(line[:240] + "…" * (len(line) > 240))
