"""Errors on the wire, with the status and body that each dialect's clients expect."""

import json
from typing import Any

from starlette.responses import Response

from yeanay.errors import InputError, LimitError, ModelError, RewordedError, TooLongError, YeanayError

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 408: {"Connection": "close"}, 503: {"Retry-After": "1"}}


class RefusalError(YeanayError):
    """A request that is turned away for something other than its content. `kind` is Jev's `error_type`."""

    def __init__(self, status: int, kind: str, message: str) -> None:
        super().__init__(message)
        self.status, self.kind = status, kind


class BusyError(RefusalError):
    """The queue is full."""

    def __init__(self) -> None:
        super().__init__(503, "overloaded_error", "the server's queue is full: try again in a second")


class MalformedError(InputError):
    """A body that is no request at all."""


class UnknownModelError(InputError):
    """A model that this server does not have."""


def json_response(content: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    """Compact JSON, escaped to ASCII so that even a message that quotes broken Unicode can be sent."""
    return Response(json.dumps(content, separators=(",", ":")), status, headers, "application/json")


def error_response(error: YeanayError, jev: bool) -> Response:
    """An error as Jev would send it, or else as Laya would."""
    status, kind = _classify(error)
    headers = _HEADERS.get(status)
    detail: Any = _message(error)
    if jev and isinstance(error, InputError) and not isinstance(error, (TooLongError, UnknownModelError)):
        status, detail = 422, [{"loc": ["body", *error.location], "msg": detail, "type": kind}]
    elif jev:
        status = 400 if isinstance(error, InputError) else 529 if isinstance(error, BusyError) else status
        # Clients look for this word in the SDK's exception, which shows only the message, and retry with less text.
        detail = {"error_type": kind, "message": f"{kind}: {detail}" if kind == "max_tokens_exceeded" else detail}
    return json_response({"detail": detail}, status, headers)


def openai_error_response(error: YeanayError) -> Response:
    """An error in the form whose message OpenAI's clients show."""
    status, kind = _classify(error)
    return json_response({"error": {"message": _message(error), "type": kind}}, status, _HEADERS.get(status))


def _message(error: YeanayError) -> str:
    if isinstance(error, RewordedError):
        return f"{error} (while this server runs, POST the name and question to /v1/carry-over instead)"
    return str(error)


def _classify(error: YeanayError) -> tuple[int, str]:
    """Laya's status and Jev's name for an error."""
    if isinstance(error, RefusalError):
        return error.status, error.kind
    kinds = [
        (TooLongError, 413, "max_tokens_exceeded"),
        (LimitError, 413, "too_long"),
        (RewordedError, 409, "value_error"),
        (MalformedError, 400, "value_error"),
        (UnknownModelError, 422, "api_usage_error"),
        (InputError, 422, "value_error"),
        (ModelError, 503, "api_error"),
    ]
    return next(((status, kind) for cause, status, kind in kinds if isinstance(error, cause)), (500, "api_error"))
