"""The MCP tools. Their docstrings are all that a calling model knows of them."""
# mypy: disable-error-code="valid-type"

import inspect
import os
import signal
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import asynccontextmanager, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field, SkipValidation, TypeAdapter, WithJsonSchema

from yeanay import presets
from yeanay.engine import Engine
from yeanay.errors import InputError, RewordedError, YeanayError, quote
from yeanay.files import from_home
from yeanay.keys import check_keys
from yeanay.questions import parse_questions
from yeanay.serve.calls import check_batch
from yeanay.serve.schema import asking, lessons, replies
from yeanay.serve.teaching import Teacher
from yeanay.states import from_text

# The engine validates these: pydantic would drop a misspelt field in silence, and turn the label 1 into 1.0.
# The SDK would parse JSON text in a lone state but not in a list of them, so it is told to expect text.
State = Annotated[str, SkipValidation, WithJsonSchema(TypeAdapter(asking.State).json_schema())]
States = SkipValidation[asking.States]
Questions = SkipValidation[asking.Questions]
MinConfidence = SkipValidation[asking.MinConfidence]
Question = SkipValidation[asking.Question]
Examples = SkipValidation[lessons.Examples]
TargetAccuracy = SkipValidation[lessons.TargetAccuracy]
Rename = SkipValidation[lessons.Rename]
Drop = SkipValidation[lessons.Drop]
RunFile = Callable[..., dict[str, Any]]  # takes the arguments of `decide_file`, and gives its summary
_PRESET_LIST = "; ".join(f"{name}: {', '.join(questions)}" for name, questions in presets.PRESETS.items())
Preset = Annotated[str, Field(description=_PRESET_LIST, json_schema_extra={"enum": list(presets.PRESETS)})]

_PATIENCE_SECONDS = 45  # clients commonly give up on a call after 60
_READING = ("decide", "decide_many", "run_preset")
_FILES = ("decide_file",)
_TEACHING = ("learn", "carry_over", "forget")
_INSTRUCTIONS = (
    "Yeanay is a small local classifier. It answers multiple-choice, rating, tagging and yes-or-no questions about "
    "text or JSON in milliseconds, with calibrated probabilities. Use it to label, route, filter or screen, above all "
    "in bulk. It writes no text, and is weak at reasoning in several steps. For numbers and dates, ask it a rule."
)


@contextmanager
def _as_tool_error() -> Iterator[None]:
    try:
        yield
    except RewordedError as error:
        raise ToolError(f"{error} (while this server runs, call the carry_over tool instead)") from None
    except (YeanayError, OSError) as error:
        raise ToolError(str(error)) from None


def _absolute(place: str) -> Path:
    path = from_home(place)
    if not path.is_absolute():
        raise InputError(f"give an absolute path, as this server may run in another folder than you: {quote(place)}")
    return path


class Tools:
    """The engine loads beside the handshake, because a first download outlasts a client's patience."""

    def __init__(self, load: Callable[[], Engine], run_file: RunFile, profile: Path | None) -> None:
        self._load, self._run_file, self._profile = load, run_file, profile
        self._loaded: Engine | None = None
        self._ready: Future[Engine] | None = None
        self._loader, self._starting = ThreadPoolExecutor(1), threading.Lock()

    @contextmanager
    def _engine(self) -> Iterator[Engine]:
        ready = self.warm_up()
        if not wait([ready], _PATIENCE_SECONDS).done:
            raise ToolError("the models are still being downloaded, which happens once: call again in a minute")
        with _as_tool_error():
            yield ready.result()

    @contextmanager
    def _teacher(self) -> Iterator[Teacher]:
        assert self._profile
        with self._engine() as engine:
            yield Teacher(engine, self._profile, from_text)

    def warm_up(self) -> Future[Engine]:
        """Load the models in the background, unless that is under way or done. After a failure, try again."""
        with self._starting:
            if self._ready is None or (self._ready.done() and self._ready.exception()):
                self._ready = self._loader.submit(self._load_models)
            return self._ready

    def _load_models(self) -> Engine:
        self._loaded = self._loaded or self._load()
        self._loaded.models.load_all()
        return self._loaded

    @property
    def is_loading(self) -> bool:
        """Whether the background is still at work."""
        return self._ready is not None and not self._ready.done()

    def close(self) -> None:
        """Save what the fallback has taught."""
        if self._loaded:
            self._loaded.close()

    def decide(self, state: State, questions: Questions, min_confidence: MinConfidence = None) -> replies.Reply:
        """Answer typed questions about one text or JSON value. Ask all of them in one call: the state is read once.

        Example `questions`:
        {"team": {"type": "choice", "instructions": "Which team?", "criteria": {"billing": "payments", "sales": null}},
         "anger": {"type": "score", "instructions": "How angry?", "criteria": ["calm", "annoyed", "furious"]},
         "urgent": {"type": "noul", "instructions": "Is it urgent?", "about": "messages[-1]"},
         "topics": {"type": "tags", "instructions": "What is mentioned?", "criteria": ["price", "delivery"]},
         "escalate": {"type": "rule", "expression": "state.amount > 200 && answers.urgent"}}

        Each answer has `choice` (the likeliest label), `score` (the expected level, from 0), `noul` (the probability of
        yes, also for a rule) or `tags`, with `probabilities`. `answer_confidence` is the chance that the answer is
        right: check low ones. `about` is optional. Where only a part of the state was read, `evidence` quotes it.
        """
        with self._engine() as engine:
            return engine.predict(from_text(state), questions, min_confidence)

    def decide_many(
        self, states: States, questions: Questions, min_confidence: MinConfidence = None
    ) -> replies.Replies:
        """Answer the same questions about each of many texts or JSON values, quicker than one call for each.

        `questions` is as for `decide`, such as {"spam": {"type": "noul", "instructions": "Is this spam?"}}.
        `results` has one reply for each state, in order. It is long, so for over 50 states use `decide_file`.
        """
        with self._engine() as engine:
            check_batch(states, parse_questions(questions))
            return {"results": engine.predict_batch(map(from_text, states), questions, min_confidence=min_confidence)}

    def decide_file(
        self,
        source: str,
        out: str,
        questions: Questions,
        text: list[str] | None = None,
        min_confidence: float | None = None,
    ) -> dict[str, Any]:
        """Answer questions for every row of a CSV, TSV, JSON Lines, Parquet or xlsx file, without reading it yourself.

        `source` and `out` are absolute paths. `out` must not exist yet: it gets the rows with a few more columns for
        each question. `text` names the columns to read, and `questions` is as for `decide`. The result is a short
        summary. If the call times out, the work goes on; if it was stopped, the same call resumes it.
        """
        with _as_tool_error():
            return self._run_file(_absolute(source), _absolute(out), questions, text or (), min_confidence)

    def run_preset(self, preset: Preset, state: State, min_confidence: MinConfidence = None) -> replies.Reply:
        """Answer a ready-made set of questions about one state. The reply is as for `decide`.

        For any text: triage (a support ticket), email, guard (a prompt that may be an attack), moderation (a post) and
        routing (how hard a request to a model is). For an object with two fields: tool_call (`request`, `call`),
        grounding (`source`, `answer`) and relevance (`query`, `passage`).
        """
        with self._engine() as engine:
            return engine.predict(from_text(state), presets.preset(preset), min_confidence)

    def learn(
        self,
        name: asking.Name,
        question: Question,
        examples: Examples,
        target_accuracy: TargetAccuracy = None,
        sampled: lessons.Sampled = False,
    ) -> replies.Learned:
        """Teach one question from labelled examples, or correct a wrong answer. The examples are saved to disk.

        They apply to later calls that ask this `question` under this `name`. Examples accumulate, and a new label for
        the same state replaces the old one. A few for each option already help. Give `sampled` or `target_accuracy`
        only if the examples were drawn at random from real traffic, never for ones that you wrote or picked.
        """
        with self._teacher() as teacher:
            report = teacher.learn(name, question, examples, target_accuracy, sampled)
        del report["undo"]  # only HTTP takes it
        return report

    def carry_over(
        self, name: asking.Name, question: Question, rename: Rename = None, drop: Drop = None
    ) -> lessons.Total:
        """Move what was taught under `name` to a new wording of the same `question`, which is refused until then.

        If it is another question, do not call this: ask it under another name.
        """
        with self._teacher() as teacher:
            return teacher.carry_over(name, question, rename, drop)

    def forget(self, name: asking.Name) -> lessons.Forgotten:
        """Delete every example and calibration saved under a question's name. This cannot be undone."""
        with self._teacher() as teacher:
            return teacher.forget(name)


class _Server(MCPServer):
    """The SDK would drop an unknown argument, such as a misspelt `min_confidence`, in silence."""

    async def call_tool(self, name: str, arguments: dict[str, Any], *rest: Any, **named: Any) -> Any:
        if name in _READING + _FILES + _TEACHING:
            _, *parameters = inspect.signature(getattr(Tools, name)).parameters
            with _as_tool_error():
                check_keys(arguments, parameters, name, ())
        return await super().call_tool(name, arguments, *rest, **named)


def serve(load: Callable[[], Engine], run_file: RunFile, profile: Path | None, has_fallback: bool) -> None:
    """Speak MCP on standard input and output until the client leaves."""
    tools = Tools(load, run_file, profile)

    @asynccontextmanager
    async def warming(_: Any) -> AsyncIterator[None]:
        # By now the SDK has pointed standard output at standard error, so no library's print reaches the client.
        tools.warm_up()
        yield

    server = _Server(
        "yeanay", instructions=_INSTRUCTIONS, version=version("yeanay"), lifespan=warming, log_level="WARNING"
    )
    for name in _READING + _FILES + (_TEACHING if profile else ()):
        tool = getattr(tools, name)
        hints = ToolAnnotations(read_only_hint=name in _READING, idempotent_hint=True, open_world_hint=has_fallback)
        server.add_tool(tool, description=inspect.getdoc(tool), annotations=hints)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # or Ctrl-C would wait for the next line of input; saves are atomic
    server.run()
    tools.close()
    if tools.is_loading:
        os._exit(0)  # an orderly exit would wait for the download, or abort inside ONNX Runtime
