"""The page's calls. Each takes and gives a JSON object, and a change is on disk before its reply is sent."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from yeanay.errors import InputError, quote
from yeanay.files import json_sha256
from yeanay.label import views
from yeanay.label.delegate import Delegate
from yeanay.label.finishing import Finisher
from yeanay.label.ledger import Entry
from yeanay.label.session import Session
from yeanay.profile.lesson import lesson_key
from yeanay.questions import Question
from yeanay.serve.access import Access
from yeanay.serve.bodies import Intake
from yeanay.serve.refusals import json_response
from yeanay.serve.site import create_site
from yeanay.tables.rows import Table

_CALLS_AT_ONCE = 64
Body = dict[str, Any]
T = TypeVar("T")


class Calls:
    """One public method for each call."""

    def __init__(self, table: Table, session: Session, finisher: Finisher, delegate: Delegate | None) -> None:
        self._table, self._session, self._finisher, self._delegate = table, session, finisher, delegate
        self._questions = {question.name: question for question in session.questions}
        questions = list(map(lesson_key, session.questions))
        self._identity = json_sha256([str(session.folder), str(table.path.resolve()), questions])[:16]

    def open(self, _: Body) -> Body:
        """What does not change while the command runs."""
        return {
            "sitting": self._identity,
            "file": self._table.path.name,
            "rows": self._table.length,
            "profile": self._finisher.settings.profile,
            "questions": list(map(views.question_view, self._session.questions)),
        }

    def progress(self, _: Body) -> Body:
        """Where everything stands."""
        session, delegate = self._session, self._delegate
        refused = list(session.learner.readings.refused.values())
        return {
            "questions": [views.progress_view(session, question) for question in session.questions],
            "failure": session.learner.failure,
            "refused": {"rows": len(refused), "cause": refused[0]} if refused else None,
            "finishing": {"path": str(next(self._finisher.free_paths()))} | self._finisher.status,
            "fallback": delegate
            and {"name": delegate.remote.name, "running": delegate.is_running, "failure": delegate.failure},
        }

    def next(self, body: Body) -> Body:
        """The next row of the question that `only` names, or of any."""
        only = self._question(body, "only") if body.get("only") else None
        return {"task": views.task_view(self._session, self._session.next_task(only))}

    def label(self, body: Body) -> Body:
        """Label the row `key` with a list of options' keys or, if `label` is null, skip it."""
        question, key = self._question(body), _field(body, "key", str)
        shares = None
        if body.get("label", ()) is not None:
            shares = question.from_keys({str(option): 1 for option in _field(body, "label", list)})
        earlier = self._session.answer(question, key, shares)
        if body.get("second_look"):
            self._session.notebook.note_checked(question, key, True)
        return {"earlier": earlier and earlier.to_text(question)} | self.next(body)

    def restore(self, body: Body) -> Body:
        """Undo a change to the row `key`, by the `earlier` that its reply gave. With null, the row is removed."""
        question, key = self._question(body), _field(body, "key", str)
        entry = None if body.get("earlier", ()) is None else Entry.from_text(question, _field(body, "earlier", str))
        earlier = self._session.restore(question, entry.row.key if entry else key, entry)
        return {"earlier": earlier and earlier.to_text(question)} | self.next(body)

    def examples(self, body: Body) -> Body:
        """The rows that were labelled or skipped and match a `search`, or only the likely `slips`."""
        search, slips, start = _field(body, "search", str), _field(body, "slips", bool), _field(body, "start", int)
        return views.examples_view(self._session, self._question(body), search, slips, max(0, start))

    def target(self, body: Body) -> Body:
        """Change a question's target accuracy."""
        self._session.ledger.set_target([self._question(body)], _field(body, "target", float))
        self._session.learner.notify()
        return self.progress(body)

    def finish(self, body: Body) -> Body:
        """Start to answer the file, or stop. Every question gets a gate first, so that no unsure row goes unmarked."""
        if _field(body, "run", bool):
            self._session.ledger.set_target(self._session.questions)
            self._finisher.start()
        else:
            self._finisher.stop()
        return self.progress(body)

    def fallback(self, body: Body) -> Body:
        """Let the fallback label, or pause it."""
        if self._delegate is None:
            raise InputError("there is no fallback: start the command with --fallback")
        if _field(body, "run", bool):
            self._delegate.start()
        else:
            self._delegate.stop()
        return self.progress(body)

    def check_sitting(self, body: Body) -> None:
        """Refuse a tab that was left open while the same port went on to another file, profile or question."""
        if body.get("sitting", self._identity) != self._identity:
            raise InputError("this page belongs to an earlier `yeanay label`: reload it")

    def _question(self, body: Body, name: str = "question") -> Question:
        given = _field(body, name, str)
        if given not in self._questions:
            raise InputError(f"there is no question {quote(given)} to label", (name,))
        return self._questions[given]


def _field(body: Body, name: str, kind: type[T]) -> T:
    value = body.get(name)
    if not isinstance(value, kind):
        raise InputError(f"{name} must be a {kind.__name__}, not {quote(value)}", (name,))
    return value


def create_app(calls: Calls, access: Access) -> Starlette:
    """The page with its calls, under the server's rules of access."""
    intake = Intake(_CALLS_AT_ONCE)

    def route(call: Callable[[Body], Body]) -> Route:
        async def respond(request: Request) -> Response:
            async with intake.admit(request) as (body, _):
                calls.check_sitting(body)
                return json_response(await asyncio.to_thread(call, body))

        return Route(f"/api/{call.__name__}", respond, methods=["POST"])

    offered = [calls.open, calls.progress, calls.next, calls.label, calls.restore, calls.examples, calls.target]
    offered += [calls.finish, calls.fallback]
    return create_site(list(map(route, offered)), Path(__file__).parent / "page", access)
