"""What surrounds every request: the access checks, a request id, errors in the caller's dialect, and metrics."""

import asyncio
import logging
import secrets
import time
import traceback
from contextlib import suppress

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from yeanay.errors import YeanayError
from yeanay.serve.access import Access
from yeanay.serve.dialects import speaks_jev
from yeanay.serve.gateways import OPENAI_PATH
from yeanay.serve.metrics import Metrics
from yeanay.serve.refusals import RefusalError, error_response, openai_error_response

PUBLIC_PATHS = {"/", "/health", "/openapi.json", "/v1/presets"}
_PUBLIC_FOLDERS = ("/page/", "/pages/")
_CLIENT_GONE = 499
_SAFETY_HEADERS = [
    (b"cache-control", b"no-cache"),  # the same port may serve another page, or another version, tomorrow
    (b"x-content-type-options", b"nosniff"),
    (b"content-security-policy", b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"),
]
log = logging.getLogger("yeanay")


class Envelope:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, access: Access, metrics: Metrics, paths: set[str]) -> None:
        self.app, self.access, self.metrics, self.paths = app, access, metrics, paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Serve one request."""
        request, identity = Request(scope, receive), secrets.token_hex(12).encode()
        request.state.jev = True  # until a body shows otherwise
        start, status = time.perf_counter(), _CLIENT_GONE

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                marks = [(b"x-typesafe-request-id", identity), (b"x-request-id", identity), *_SAFETY_HEADERS]
                message["headers"] = [*message["headers"], *marks]
            await send(message)

        async def refuse(error: YeanayError) -> None:
            is_openais = scope["path"] == OPENAI_PATH
            response = openai_error_response(error) if is_openais else error_response(error, request.state.jev)
            await response(scope, receive, send_marked)

        try:
            await self._check(request)
            await self.app(scope, receive, send_marked)
        except ClientDisconnect:
            pass
        except YeanayError as error:
            await refuse(error)
        except asyncio.CancelledError:  # a second Ctrl-C
            await refuse(RefusalError(503, "api_error", "the server was stopped"))
        except Exception as error:
            # The error's own text may quote a state, so only its type and place are logged.
            place = "".join(traceback.format_tb(error.__traceback__))
            log.error("request %s failed with %s\n%s", identity.decode(), type(error).__name__, place)
            await refuse(YeanayError(f"internal error; the server's log has it as request {identity.decode()}"))
        route = scope["path"] if scope["path"] in self.paths else "other"
        self.metrics.requests.labels(route, status).inc()
        self.metrics.seconds.labels(route).observe(time.perf_counter() - start)

    async def _check(self, request: Request) -> None:
        try:
            self.access.check_site(request.headers)
            path = request.scope["path"]
            if path not in PUBLIC_PATHS and not path.startswith(_PUBLIC_FOLDERS):
                self.access.check_key(request.headers)
        except RefusalError:
            # A stranger's body is not worth receiving, but its first piece usually shows the dialect.
            with suppress(TimeoutError):
                piece = await asyncio.wait_for(request.receive(), 1)
                if piece.get("body") and not piece.get("more_body") and "content-encoding" not in request.headers:
                    request.state.jev = speaks_jev(request.headers, piece["body"])
            raise
