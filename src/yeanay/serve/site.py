"""A page with its API as one ASGI application. The playground and the labelling page are both served this way."""

import mimetypes
from collections.abc import Sequence
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from yeanay import pages
from yeanay.serve.access import Access
from yeanay.serve.envelope import Envelope
from yeanay.serve.metrics import Metrics
from yeanay.serve.refusals import json_response

_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def create_site(routes: Sequence[Route], page: Path, access: Access, metrics: Metrics | None = None) -> Starlette:
    """Serve `routes` under the rules of `access`. A `YeanayError` that a handler raises becomes a JSON error.

    The folder `page` is served at /page/, with its index.html at /, and the parts that all pages share at /pages/.
    """

    # Windows takes these types from its registry, where a wrong one would make browsers refuse the files.
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)

    async def index(_: Request) -> Response:
        return FileResponse(page / "index.html")

    files = [
        Route("/", index),
        Mount("/page", StaticFiles(directory=page)),
        Mount("/pages", StaticFiles(directory=pages.STATIC)),
    ]
    envelope = Middleware(Envelope, access, metrics or Metrics(), {route.path for route in routes})
    return Starlette(routes=[*routes, *files], middleware=[envelope], exception_handlers={HTTPException: _no_route})


async def _no_route(_: Request, error: Exception) -> Response:
    """An unknown path or method gets JSON, like every other error."""
    assert isinstance(error, HTTPException)
    return json_response({"detail": error.detail}, error.status_code, dict(error.headers or {}))
