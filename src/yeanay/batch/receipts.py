"""The fallback's replies, kept on the disk as they arrive, so that a resumed run pays for none of them again."""

import json
import sqlite3
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from yeanay.fallback.remote import Opinion, Remote
from yeanay.questions import Question
from yeanay.states import state_key


class Receipts:
    """A remote model that is asked only what it has not answered before. The file is opened on the first call."""

    def __init__(self, remote: Remote, path: Path) -> None:
        self.name = remote.name
        self._remote, self._path = remote, path
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None

    def ask(self, state: Any, questions: Sequence[Question]) -> list[Opinion]:
        """Give one opinion a question, from the file or else from one request."""
        keys = {question: state_key(state) + question.fingerprint for question in questions}
        opinions = {}
        for question, key in keys.items():
            for probabilities, abstained in self._execute(
                "SELECT probabilities, abstained FROM replies WHERE key = ?", key
            ):
                opinions[question] = Opinion(np.array(json.loads(probabilities)), abstained=bool(abstained))
        unpaid = [question for question in questions if question not in opinions]
        if unpaid:
            for question, opinion in zip(unpaid, self._remote.ask(state, unpaid), strict=True):
                opinions[question] = opinion
                if opinion.probabilities is not None:
                    reply = keys[question], json.dumps(opinion.probabilities.tolist()), opinion.abstained
                    self._execute("INSERT OR REPLACE INTO replies VALUES (?, ?, ?)", *reply)
        return [opinions[question] for question in questions]

    def close(self) -> None:
        """Close the connections and the file."""
        self._remote.close()
        if self._database:
            self._database.close()

    def _execute(self, statement: str, *values: Any) -> list[Any]:
        with self._lock:
            if self._database is None:
                self._path.touch(mode=0o600)
                self._database = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
                self._database.execute("CREATE TABLE IF NOT EXISTS replies (key PRIMARY KEY, probabilities, abstained)")
            return self._database.execute(statement, values).fetchall()
