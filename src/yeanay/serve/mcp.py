"""The MCP tools. Their docstrings are all that a calling model knows of them."""
# mypy: disable-error-code="valid-type"

import inspect
import os
import signal
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field, SkipValidation, TypeAdapter, WithJsonSchema

from yeanay import presets
from yeanay.content import from_text
from yeanay.engine import Engine
from yeanay.errors import YeanayError
from yeanay.questions import parse_questions
from yeanay.serve import schema, teaching
from yeanay.serve.calls import check_batch, check_gate_spelling

# The engine validates these: pydantic would drop a misspelt field in silence, and turn the label 1 into 1.0.
# The SDK would parse JSON text in a lone state but not in a list of them, so it is told to expect text.
State = Annotated[str, SkipValidation, WithJsonSchema(TypeAdapter(schema.State).json_schema())]
States = SkipValidation[schema.States]
Questions = SkipValidation[schema.Questions]
MinConfidence = SkipValidation[schema.MinConfidence]
Question = SkipValidation[schema.Question]
Examples = SkipValidation[schema.Examples]
_PRESET_LIST = "; ".join(f"{name}: {', '.join(questions)}" for name, questions in presets.PRESETS.items())
Preset = Annotated[str, Field(description=_PRESET_LIST, json_schema_extra={"enum": list(presets.PRESETS)})]

_INSTRUCTIONS = (
    "Yeanay is a small local classifier. It answers multiple-choice, rating and yes-or-no questions about text or JSON "
    "in milliseconds, with calibrated probabilities. Use it to label, route, filter or screen, above all in bulk. "
    "It writes no text, and is weak at arithmetic and at reasoning in several steps."
)


@contextmanager
def _as_tool_error() -> Iterator[None]:
    try:
        yield
    except YeanayError as error:
        raise ToolError(str(error)) from None


class Tools:
    """The engine loads beside the handshake, because a first download outlasts a client's patience."""

    def __init__(self, load: Callable[[], Engine], profile: Path | None) -> None:
        self._load, self._profile = load, profile
        self._loaded: Engine | None = None
        self._loading = threading.Lock()

    @contextmanager
    def _engine(self) -> Iterator[Engine]:
        with _as_tool_error():
            with self._loading:
                self._loaded = self._loaded or self._load()
            yield self._loaded

    def warm_up(self) -> None:
        """Load the model. A failure is left for the first call, which tries again and can report it."""
        with suppress(ToolError, YeanayError), self._engine() as engine:
            engine.models.get(engine.models.names[0])

    def decide(self, state: State, questions: Questions, min_confidence: MinConfidence = None) -> schema.Reply:
        """Answer typed questions about one text or JSON value. Ask all of them in one call: the state is read once.

        Example `questions`:
        {"team": {"type": "choice", "instructions": "Which team?", "criteria": {"billing": "payments", "sales": null}},
         "anger": {"type": "score", "instructions": "How angry?", "criteria": ["calm", "annoyed", "furious"]},
         "urgent": {"type": "noul", "instructions": "Is it urgent?"}}

        Each answer has `choice` (the likeliest label), `score` (the expected level, from 0) or `noul` (the probability
        of yes), with `probabilities`. `answer_confidence` is the chance that the answer is right: check low ones.
        """
        with self._engine() as engine:
            return engine.predict(from_text(state), questions, min_confidence)

    def decide_many(self, states: States, questions: Questions, min_confidence: MinConfidence = None) -> schema.Replies:
        """Answer the same questions about each of many texts or JSON values, quicker than one call for each.

        `questions` is as for `decide`, such as {"spam": {"type": "noul", "instructions": "Is this spam?"}}.
        `results` has one reply for each state, in order.
        """
        with self._engine() as engine:
            check_batch(states, parse_questions(questions))
            return {"results": engine.predict_batch(map(from_text, states), questions, min_confidence)}

    def run_preset(self, preset: Preset, state: State, min_confidence: MinConfidence = None) -> schema.Reply:
        """Answer a ready-made set of questions about one text. The reply is as for `decide`.

        The sets: triage (a support ticket), email, guard (a prompt that may be an attack), moderation (a post) and
        routing (how hard a request to a model is).
        """
        with self._engine() as engine:
            return engine.predict(from_text(state), presets.preset(preset), min_confidence)

    def learn(self, name: schema.Name, question: Question, examples: Examples) -> schema.Learned:
        """Teach one question from labelled examples, or correct a wrong answer. The examples are saved to disk.

        They apply to later calls that ask exactly this `question` under this `name`. Examples accumulate, and a new
        label for the same state replaces the old one. A few for each option already help.
        """
        assert self._profile
        with self._engine() as engine:
            return teaching.learn(engine, self._profile, name, question, examples, from_text)

    def forget(self, name: schema.Name) -> schema.Forgotten:
        """Delete every example and calibration saved under a question's name. This cannot be undone."""
        assert self._profile
        with self._engine() as engine:
            return teaching.forget(engine, self._profile, name)


class _Server(MCPServer):
    async def call_tool(self, name: str, arguments: dict[str, Any], *rest: Any, **named: Any) -> Any:
        with _as_tool_error():
            check_gate_spelling(arguments)
        return await super().call_tool(name, arguments, *rest, **named)


def serve(load: Callable[[], Engine], profile: Path | None) -> None:
    """Speak MCP on standard input and output until the client leaves."""
    tools = Tools(load, profile)
    warm_up = threading.Thread(target=tools.warm_up, daemon=True)

    @asynccontextmanager
    async def warming(_: Any) -> AsyncIterator[None]:
        # By now the SDK has pointed standard output at standard error, so no library's print reaches the client.
        warm_up.start()
        yield

    server = _Server(
        "yeanay", instructions=_INSTRUCTIONS, version=version("yeanay"), lifespan=warming, log_level="WARNING"
    )
    reading: list[Callable[..., Any]] = [tools.decide, tools.decide_many, tools.run_preset]
    for tool in reading + ([tools.learn, tools.forget] if profile else []):
        hints = ToolAnnotations(read_only_hint=tool in reading, idempotent_hint=True, open_world_hint=False)
        server.add_tool(tool, description=inspect.getdoc(tool), annotations=hints)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # or Ctrl-C would wait for the next line of input; saves are atomic
    server.run()
    if warm_up.is_alive():
        os._exit(0)  # an orderly exit would wait for the download, or abort inside ONNX Runtime
