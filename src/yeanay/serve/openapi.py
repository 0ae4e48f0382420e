"""The OpenAPI document, made from the table of routes and the shapes in `schema`."""

from collections.abc import Iterable
from importlib.metadata import version
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from yeanay.serve.schema import replies

_ANY_ERRORS = {401: "The key is missing or wrong", 403: "A foreign Host or Origin, or learning is not allowed"}
_BODY_ERRORS = {
    400: "Not a request; in Jev's dialect, an unknown model or too much text",
    408: "The upload was too slow",
    409: "A question has the name of a taught one, and other content",
    413: "Past a limit",
    415: "An encoding or media type that is not read",
    422: "A field is not valid",
    503: "Busy, or a model cannot be loaded; see Retry-After",
    529: "Busy, in Jev's dialect; see Retry-After",
}


class Endpoint(NamedTuple):
    """A route with its shapes: POST if it takes a body, else GET. A reply with no shape is plain text."""

    path: str
    handler: Any
    reply: Any
    body: Any = None
    error: Any = replies.Error

    @property
    def method(self) -> str:
        """The HTTP method."""
        return "POST" if self.body else "GET"


def document(routes: Iterable[Endpoint], keyed: Iterable[str]) -> dict[str, Any]:
    """Describe the routes. Those whose paths are in `keyed` need the key."""
    shapes: dict[str, Any] = {}

    def content(shape: Any) -> dict[str, Any]:
        if shape is None:
            return {"content": {"text/plain": {"schema": {"type": "string"}}}}
        return {"content": {"application/json": {"schema": _json_schema(shape, shapes)}}}

    paths = {}
    for route in routes:
        error = content(route.error)
        errors = _ANY_ERRORS | (_BODY_ERRORS if route.body else {})
        operation = {
            "operationId": route.handler.__name__,
            "summary": route.handler.__doc__.partition("\n")[0],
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


def _json_schema(shape: Any, components: dict[str, Any]) -> dict[str, Any]:
    """A reference to a shape, whose definitions are added to an OpenAPI document's `components`."""
    found, definitions = TypeAdapter.json_schemas(
        [(0, "validation", TypeAdapter(shape))], ref_template="#/components/schemas/{model}"
    )
    components |= definitions.get("$defs", {})
    return found[0, "validation"]
