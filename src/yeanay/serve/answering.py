"""A request's way through the pipeline: parse, queue for the model, escalate, reply in the caller's dialect."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import Executor
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from yeanay.answers import Draft
from yeanay.engine import Engine
from yeanay.serve import dialects, gateways
from yeanay.serve.batching import Batcher, Drafted
from yeanay.serve.bodies import Intake, run_sized
from yeanay.serve.calls import Call, parse_call
from yeanay.serve.metrics import Metrics
from yeanay.serve.names import Names
from yeanay.serve.refusals import json_response

_ESCALATED_AT_ONCE = 32  # of one batch's states, so that it cannot fill the fallback's queue


class Answerer:
    """Answers `/v1/systemone`, its batch form and its other spellings."""

    def __init__(self, engine: Engine, names: Names, intake: Intake, workers: Executor, metrics: Metrics) -> None:
        self._engine, self._names, self._intake, self._metrics = engine, names, intake, metrics
        self._batcher = Batcher(engine, workers, metrics.batches.observe)

    async def system_one(self, request: Request) -> Response:
        """Answer questions about a state."""
        return await self._answer(request, batch=False)

    async def system_one_batch(self, request: Request) -> Response:
        """Answer the same questions about each state, in order."""
        return await self._answer(request, batch=True)

    async def decisions(self, request: Request) -> Response:
        """Answer questions about an input, as OpenAI's Decisions API does."""
        async with self._intake.admit(request) as (body, size):
            request.state.jev = False
            return await self._respond(request, await run_sized(size, gateways.from_openai, body), size, batch=False)

    async def _answer(self, request: Request, batch: bool) -> Response:
        async with self._intake.admit(request) as (body, size):
            return await self._respond(request, await run_sized(size, gateways.from_system_one, body), size, batch)

    async def _respond(self, request: Request, translation: gateways.Translation, size: int, batch: bool) -> Response:
        jev = request.state.jev
        call = await run_sized(size, parse_call, translation.body, size, batch, jev, self._names)
        drafted = await _while_connected(request, self._drafted(call))
        self._metrics.tokens.inc(sum(draft.usage["input_tokens"] for draft in drafted.drafts))
        return await run_sized(call.cost, self._render, drafted, batch, jev, translation.restore)

    async def _drafted(self, call: Call) -> Drafted:
        drafts, seconds = await asyncio.wrap_future(self._batcher.submit(call))
        return Drafted(await self._escalated(drafts) if call.may_escalate else drafts, seconds)

    async def _escalated(self, drafts: list[Draft]) -> list[Draft]:
        """The wait takes no thread and no place in the queue, so a slow fallback costs local answers nothing."""
        fallback = self._engine.fallback
        if fallback is None:
            return drafts
        escalated: list[Draft] = []
        for start in range(0, len(drafts), _ESCALATED_AT_ONCE):
            futures = [fallback.submit(draft) for draft in drafts[start : start + _ESCALATED_AT_ONCE]]
            if not all(future.done() for future in futures):
                with self._intake.stepping_aside():
                    await asyncio.gather(*map(asyncio.wrap_future, futures))
            escalated += [future.result() for future in futures]
        return escalated

    def _render(self, drafted: Drafted, batch: bool, jev: bool, restore: Callable[[Any], Any]) -> Response:
        in_dialect = dialects.as_jev if jev else dialects.as_laya
        results = [restore(in_dialect(self._engine.reply(draft))) for draft in drafted.drafts]
        usage = {kind: sum(result["usage"][kind] for result in results) for kind in ("input_tokens", "output_tokens")}
        milliseconds = f"{1000 * drafted.seconds:.2f}"
        headers = {"Server-Timing": f"inference;dur={milliseconds}", "X-Inference-Time-Ms": milliseconds}
        return json_response({"results": results, "total_usage": usage} if batch else results[0], headers=headers)


async def _while_connected(request: Request, work: Coroutine[Any, Any, Drafted]) -> Drafted:
    """The result of some work, which is cancelled if the client leaves first."""
    done = asyncio.create_task(work)
    gone: asyncio.Future[Any] = asyncio.ensure_future(request.receive())  # all that can follow a body
    try:
        await asyncio.wait([done, gone], return_when=asyncio.FIRST_COMPLETED)
        if not done.done():
            raise ClientDisconnect
        return done.result()
    finally:
        done.cancel()
        gone.cancel()
