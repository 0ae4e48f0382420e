"""The HTTP routes."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial, wraps
from pathlib import Path
from typing import Any

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from yeanay.engine import Engine
from yeanay.keys import check_keys
from yeanay.presets import PRESETS
from yeanay.serve.access import Access
from yeanay.serve.answering import Answerer
from yeanay.serve.bodies import Intake
from yeanay.serve.calls import require
from yeanay.serve.envelope import PUBLIC_PATHS
from yeanay.serve.gateways import OPENAI_PATH, OPENROUTER_PATHS
from yeanay.serve.metrics import FallbackMetrics, Metrics
from yeanay.serve.names import Names
from yeanay.serve.openapi import Endpoint, document
from yeanay.serve.refusals import RefusalError, json_response
from yeanay.serve.schema import asking, decisions, lessons, replies
from yeanay.serve.site import create_site
from yeanay.serve.teaching import Teacher

_PLAYGROUND = Path(__file__).with_name("playground")
_RELEASE_DATE = "2027-01-02"


def create_app(engine: Engine, access: Access, queue: int, profile: Path | None, has_specialists: bool) -> Starlette:
    """The whole server as an ASGI application."""
    service = Service(engine, access, queue, profile, has_specialists)
    teaching = service.teaching_endpoint
    endpoints = [
        Endpoint("/v1/systemone", service.answerer.system_one, replies.JevReply | replies.LayaReply, asking.Request),
        Endpoint("/v1/systemone/batch", service.answerer.system_one_batch, replies.BatchReply, asking.BatchRequest),
        Endpoint(
            OPENAI_PATH,
            service.answerer.decisions,
            decisions.Decision,
            decisions.DecisionRequest,
            decisions.DecisionError,
        ),
        teaching("/v1/learn", Teacher.learn, replies.UndoablyLearned, lessons.LearnRequest),
        teaching("/v1/profile", Teacher.list_lessons, lessons.LessonList),
        teaching("/v1/examples", Teacher.list_examples, lessons.ExampleList, lessons.ExamplesRequest),
        teaching("/v1/examples/remove", Teacher.remove_examples, lessons.Removed, lessons.RemoveRequest),
        teaching("/v1/undo", Teacher.undo, lessons.Total, lessons.UndoRequest),
        teaching("/v1/carry-over", Teacher.carry_over, lessons.Total, lessons.CarryOverRequest),
        teaching("/v1/forget", Teacher.forget, lessons.Forgotten, lessons.ForgetRequest),
        Endpoint("/v1/fallback", service.show_fallback, replies.FallbackReport),
        Endpoint("/v1/models", service.list_models, replies.ModelList),
        Endpoint("/v1/presets", service.list_presets, dict[str, asking.Questions]),
        Endpoint("/health", service.health, replies.Health),
        Endpoint("/metrics", service.show_metrics, None),
    ]
    keyed = {endpoint.path for endpoint in endpoints} - PUBLIC_PATHS if access.key else set()
    described = document(endpoints, keyed)
    routes = [Route(endpoint.path, endpoint.handler, methods=[endpoint.method]) for endpoint in endpoints]
    routes += [Route(path, service.answerer.system_one, methods=["POST"]) for path in OPENROUTER_PATHS]
    routes.append(Route("/openapi.json", lambda _: json_response(described)))
    return create_site(routes, _PLAYGROUND, access, service.metrics)


class Service:
    """The handlers. Their docstrings are the summaries in the OpenAPI document."""

    def __init__(self, engine: Engine, access: Access, queue: int, profile: Path | None, has_specialists: bool) -> None:
        self.engine, self.access = engine, access
        may_teach = access.key or access.loopback
        self.teacher = Teacher(engine, profile) if profile and may_teach else None
        self.names = Names(engine, strict=has_specialists)
        self.intake = Intake(queue)
        self.metrics = Metrics()
        self.metrics.in_flight.set_function(lambda: self.intake.requests)
        self.workers = ThreadPoolExecutor(queue + 1)  # one for each request, and one to run the model
        self.answerer = Answerer(engine, self.names, self.intake, self.workers, self.metrics)
        if engine.fallback:
            self.metrics.registry.register(FallbackMetrics(engine.fallback.statistics))

    async def list_models(self, _: Request) -> Response:
        """List the names that `model` takes."""
        described = self.names.described().items()
        models = [{"name": name, "description": text, "release_date": _RELEASE_DATE} for name, text in described]
        return json_response({"models": models})

    async def show_fallback(self, _: Request) -> Response:
        """Say how each question's work is shared with the fallback. Without one, `name` is null."""
        fallback = self.engine.fallback
        if fallback is None:
            return json_response({"name": None, "target_accuracy": None, "questions": {}})
        questions = fallback.statistics()
        return json_response(
            {"name": fallback.name, "target_accuracy": fallback.target_accuracy, "questions": questions}
        )

    async def list_presets(self, _: Request) -> Response:
        """List the ready-made sets of questions."""
        return json_response(PRESETS)

    async def health(self, request: Request) -> Response:
        """Say that the server is up and, to a caller with the key, what it has loaded."""
        loaded = self.engine.models.loaded.copy()
        details = {
            "loaded": list(loaded),
            "revisions": {name: backend.fingerprint for name, backend in loaded.items()},
            "specialists": {name: found.fingerprint for name, found in self.engine.specialists.copy().items()},
            "device": self.engine.models.device,
            "learns": self.teacher is not None,
            "has_fallback": self.engine.fallback is not None,
        }
        return json_response({"status": "ok"} | (details if self.access.has_key(request.headers) else {}))

    async def show_metrics(self, _: Request) -> Response:
        """Give Prometheus metrics."""
        return Response(generate_latest(self.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    def teaching_endpoint(self, path: str, method: Callable[..., Any], reply: Any, body: Any = None) -> Endpoint:
        """An endpoint that calls a method of `Teacher`, with the fields of the shape `body` as its arguments."""

        @wraps(method)
        async def handler(request: Request) -> Response:
            if body is None:
                return json_response(method(self._allowed_teacher()))
            async with self.intake.admit(request) as (given, _):
                work = partial(method, self._allowed_teacher(), **_arguments(given, body))
                return await asyncio.wrap_future(self.workers.submit(lambda: json_response(work())))

        return Endpoint(path, handler, reply, body)

    def _allowed_teacher(self) -> Teacher:
        if self.teacher is None:
            cause = "learning needs a server started with --profile DIR, and with a key unless it is on loopback"
            raise RefusalError(403, "permission_error", cause)
        return self.teacher


def _arguments(body: dict[str, Any], shape: Any) -> dict[str, Any]:
    """The fields of a body that its shape names. Any body may have a `model`, which picks the dialect of errors."""
    fields = list(shape.__annotations__)
    check_keys(body, [*fields, "model"], "the request", ())
    require(body, *(field for field in fields if field in shape.__required_keys__))
    return {field: body[field] for field in fields if body.get(field) is not None}
