"""The OpenAPI document. Routes parse their own bodies, so FastAPI cannot infer it."""

from collections.abc import Iterable
from importlib.metadata import version
from typing import Any, NamedTuple

from yeanay.serve import schema

_ANY_ERRORS = {401: "The key is missing or wrong", 403: "A foreign Host or Origin, or learning is not allowed"}
_BODY_ERRORS = {
    400: "Not a request; in Jev's dialect, an unknown model or too much text",
    408: "The upload was too slow",
    413: "Past a limit",
    415: "An encoding or media type that is not read",
    422: "A field is not valid",
    503: "Busy, or a model cannot be loaded; see Retry-After",
    529: "Busy, in Jev's dialect; see Retry-After",
}


class Route(NamedTuple):
    """A route: POST if it takes a body, else GET. A reply with no shape is plain text."""

    path: str
    handler: Any
    reply: Any
    body: Any = None

    @property
    def method(self) -> str:
        """The HTTP method."""
        return "POST" if self.body else "GET"


def document(routes: Iterable[Route], keyed: Iterable[str]) -> dict[str, Any]:
    """Describe the routes. Those whose paths are in `keyed` need the key."""
    shapes: dict[str, Any] = {}

    def content(shape: Any) -> dict[str, Any]:
        if shape is None:
            return {"content": {"text/plain": {"schema": {"type": "string"}}}}
        return {"content": {"application/json": {"schema": schema.json_schema(shape, shapes)}}}

    error, paths = content(schema.Error), {}
    for route in routes:
        errors = _ANY_ERRORS | (_BODY_ERRORS if route.body else {})
        operation = {
            "operationId": route.handler.__name__,
            "summary": route.handler.__doc__,
            "security": [{"key": []}] if route.path in keyed else [],
            "responses": {"200": {"description": "Success", **content(route.reply)}}
            | {str(status): {"description": cause, **error} for status, cause in sorted(errors.items())},
        }
        if route.body:
            operation["requestBody"] = {"required": True, **content(route.body)}
        paths[route.path] = {route.method.lower(): operation}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Yeanay", "version": version("yeanay")},
        "paths": paths,
        "components": {"schemas": shapes, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    }
