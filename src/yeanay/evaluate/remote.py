"""Cases answered by any server of the System One protocol."""

import http.client
import json
import os
import time
from collections.abc import Sequence
from contextlib import closing
from typing import Any
from urllib.parse import urlsplit

from yeanay.cases import Case
from yeanay.errors import InputError, YeanayError, quote
from yeanay.evaluate.outcomes import Advance, Outcome, outcomes_of

KEY_VARIABLE = "YEANAY_AGAINST_KEY"
_ROUTE = "/v1/systemone"
_WAITS = (0.5, 2, 8)  # seconds before each new try
_LONGEST_WAIT = 60
_REFUSALS = (400, 413, 422, 500)  # a fault with one case, and not with the address, the key or the load
_LARGEST_REPLY = 2**26


class Remote:
    """A server. `http.client` follows no redirect and uses no proxy, so the key goes to this address alone."""

    def __init__(self, url: str, model: str) -> None:
        try:
            parts = urlsplit(url)
            connect = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
            self._connection = connect(parts.hostname or "", parts.port or connect.default_port, timeout=120)
        except (ValueError, http.client.InvalidURL) as error:
            raise InputError(f"--against is not a valid URL: {error}") from error
        if not parts.hostname or parts.username:
            raise InputError(f"--against needs a URL with a host and no password; the key goes in {KEY_VARIABLE}")
        path = parts.path.rstrip("/").removesuffix(_ROUTE).removesuffix("/v1") + _ROUTE
        self.name = f"{parts.scheme}://{parts.netloc}{path}"  # without the query, which may hold a secret
        self._target = f"{path}?{parts.query}" if parts.query else path
        self._model = model
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds characters that a key cannot have")

    def score_cases(self, cases: Sequence[Case], advance: Advance) -> list[Outcome]:
        """Send each case, without its labels. A case that the server refuses counts as failed."""
        outcomes = []
        with closing(self._connection):
            for case in cases:
                questions = {question.name: case.record["questions"][question.name] for question in case.questions}
                outcomes += outcomes_of(case, self._ask(case.state, questions))
                advance(1)
        if all(outcome.failure for outcome in outcomes):
            raise YeanayError(f"{self.name} answered no case: {outcomes[0].failure}")
        return outcomes

    def _ask(self, state: Any, questions: dict[str, Any]) -> Any:
        # Jev takes a choice's labels only as an object's keys.
        listed = {n: q for n, q in questions.items() if q["type"] == "choice" and isinstance(q["criteria"], list)}
        questions |= {name: q | {"criteria": dict.fromkeys(q["criteria"])} for name, q in listed.items()}
        body = json.dumps({"model": self._model, "state": state, "questions": questions}).encode()
        for wait in (*_WAITS, None):
            status, text, asked_wait = self._post(body)
            if wait is None or not (status in (0, 408, 429) or status > 500):
                break
            time.sleep(min(max(wait, asked_wait), _LONGEST_WAIT))
        if status == 200:
            try:
                return json.loads(text)
            except (ValueError, RecursionError):
                pass
        shown = quote(text.replace(self._key, "…") if self._key else text)
        if status in _REFUSALS:
            return f"HTTP {status}: {shown}"
        advice = f"; put its key in {KEY_VARIABLE}" if status in (401, 403) else ""
        raise YeanayError(f"{self.name} gave {f'HTTP {status}' if status else 'no reply'}: {shown}{advice}")

    def _post(self, body: bytes) -> tuple[int, str, int]:
        """The status (0 if there is no reply), the text, and the seconds that the server asks us to wait."""
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {self._key}"} if self._key else {})
        try:
            self._connection.request("POST", self._target, body, headers)
            response = self._connection.getresponse()
            text, wait = response.read(_LARGEST_REPLY).decode(errors="replace"), response.getheader("Retry-After", "")
        except (OSError, http.client.HTTPException) as error:
            self._connection.close()
            return 0, str(error), 0
        return response.status, text, int(wait) if wait.isdecimal() else 0
