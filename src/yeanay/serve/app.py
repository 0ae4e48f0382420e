"""The HTTP routes."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.staticfiles import StaticFiles

from yeanay.backends.base import naming_the_state
from yeanay.engine import Engine
from yeanay.models import DESCRIPTIONS
from yeanay.presets import PRESETS
from yeanay.serve import dialects, schema, teaching
from yeanay.serve.access import Access
from yeanay.serve.batching import Batcher, Outcome
from yeanay.serve.bodies import Intake, run_sized
from yeanay.serve.calls import Call, Names, parse_call, require
from yeanay.serve.envelope import PUBLIC_PATHS, Envelope, Metrics
from yeanay.serve.openapi import Route, document
from yeanay.serve.refusals import RefusalError, json_response

_PLAYGROUND = Path(__file__).with_name("playground")
_RELEASE_DATE = "2027-01-02"


def create_app(engine: Engine, access: Access, queue: int, profile: Path | None, has_specialists: bool) -> FastAPI:
    """The whole server as an ASGI application."""
    service = Service(engine, access, queue, profile, has_specialists)
    routes = [
        Route("/v1/systemone", service.system_one, schema.JevReply | schema.LayaReply, schema.Request),
        Route("/v1/systemone/batch", service.system_one_batch, schema.BatchReply, schema.BatchRequest),
        Route("/v1/learn", service.learn, schema.Learned, schema.LearnRequest),
        Route("/v1/forget", service.forget, schema.Forgotten, schema.ForgetRequest),
        Route("/v1/models", service.list_models, schema.ModelList),
        Route("/v1/presets", service.list_presets, dict[str, schema.Questions]),
        Route("/health", service.health, schema.Health),
        Route("/metrics", service.show_metrics, None),
    ]
    app = FastAPI(docs_url=None, redoc_url=None)  # those pages load scripts from elsewhere
    for route in routes:
        app.add_route(route.path, route.handler, [route.method])
    app.add_route("/", lambda _: FileResponse(_PLAYGROUND / "index.html"))
    app.mount("/playground", StaticFiles(directory=_PLAYGROUND))
    paths = {route.path for route in routes}
    app.add_middleware(Envelope, access, service.metrics, paths)
    described = document(routes, paths - PUBLIC_PATHS if access.key else ())
    app.openapi = lambda: described  # type: ignore[method-assign]
    return app


class Service:
    """The handlers. Their docstrings are the summaries in the OpenAPI document."""

    def __init__(self, engine: Engine, access: Access, queue: int, profile: Path | None, has_specialists: bool) -> None:
        self.engine, self.access = engine, access
        self.profile = profile if access.key or access.loopback else None
        self.names = Names(engine, strict=has_specialists)
        self.intake, self.metrics = Intake(queue), Metrics()
        self.metrics.in_flight.set_function(lambda: self.intake.requests)
        self.batcher = Batcher(engine, self.metrics.batches.observe)
        self._teaching = asyncio.Lock()  # waiting on these takes no thread
        self._preparing: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def system_one(self, request: Request) -> Response:
        """Answer questions about a state."""
        return await self._answer(request, batch=False)

    async def system_one_batch(self, request: Request) -> Response:
        """Answer the same questions about each state, in order."""
        return await self._answer(request, batch=True)

    async def learn(self, request: Request) -> Response:
        """Learn from labelled examples. The reply comes once they are on disk."""
        return await self._teach(request, teaching.learn, "name", "question", "examples")

    async def forget(self, request: Request) -> Response:
        """Drop all that was learned under a question's name. The reply comes once that is on disk."""
        return await self._teach(request, teaching.forget, "name")

    async def list_models(self, _: Request) -> Response:
        """List the names that `model` takes."""
        described = {"auto": "whichever served model suits the language", "jev-latest": "the same, in Jev's dialect"}
        described |= {name: DESCRIPTIONS.get(name, "a model of your own") for name in self.engine.models.names}
        described |= dict.fromkeys(sorted(self.engine.specialists), "a specialist")
        models = [
            {"name": name, "description": text, "release_date": _RELEASE_DATE} for name, text in described.items()
        ]
        return json_response({"models": models})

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
            "learns": self.profile is not None,
        }
        return json_response({"status": "ok"} | (details if self.access.has_key(request.headers) else {}))

    async def show_metrics(self, _: Request) -> Response:
        """Give Prometheus metrics."""
        return Response(generate_latest(self.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    async def _answer(self, request: Request, batch: bool) -> Response:
        async with self.intake.admit(request) as (body, size):
            jev = request.state.jev
            call = await run_sized(size, parse_call, body, size, batch, jev, self.names)
            await self._prepare(call)
            with naming_the_state(call.jobs if batch else ()):
                outcome = await self._outcome(call, request)
            self.metrics.tokens.inc(sum(reply["usage"]["input_tokens"] for reply in outcome.replies))
            return await run_sized(call.cost, _render, outcome, batch, jev)

    async def _prepare(self, call: Call) -> None:
        """Load a second model, or fit a profile's question, here: the model's thread keeps answering meanwhile."""
        models, memory = self.engine.models, self.engine.memory
        if len(models.loaded) < len(models.names) or memory.lessons:
            only = models.base_of(call.specialist) if call.specialist else call.model
            routes = await run_sized(call.cost, models.route, call.jobs, only)
            for name, asked in {(name, id(part)): (name, part) for r in routes for name, part in r.items()}.values():
                if not memory.is_ready(name, call.specialist, asked):
                    async with self._preparing[name]:
                        await asyncio.to_thread(memory.prepare, name, call.specialist, asked)

    async def _outcome(self, call: Call, request: Request) -> Outcome:
        answered = asyncio.wrap_future(self.batcher.submit(call))
        gone: asyncio.Future[Any] = asyncio.ensure_future(request.receive())  # all that can follow a body
        try:
            await asyncio.wait([answered, gone], return_when=asyncio.FIRST_COMPLETED)
            if not answered.done():
                raise ClientDisconnect
            return answered.result()
        finally:
            answered.cancel()
            gone.cancel()

    async def _teach(self, request: Request, lesson: Callable[..., Any], *fields: str) -> Response:
        async with self.intake.admit(request) as (body, _):
            if self.profile is None:
                cause = "learning needs a server started with --profile DIR, and with a key unless it is on loopback"
                raise RefusalError(403, "permission_error", cause)
            require(body, *fields)
            async with self._teaching:
                return json_response(await asyncio.to_thread(lesson, self.engine, self.profile, *map(body.get, fields)))


def _render(outcome: Outcome, batch: bool, jev: bool) -> Response:
    results = list(map(dialects.as_jev if jev else dialects.as_laya, outcome.replies))
    usage = {count: sum(result["usage"][count] for result in results) for count in ("input_tokens", "output_tokens")}
    milliseconds = f"{1000 * outcome.seconds:.2f}"
    headers = {"Server-Timing": f"inference;dur={milliseconds}", "X-Inference-Time-Ms": milliseconds}
    return json_response({"results": results, "total_usage": usage} if batch else results[0], headers=headers)
