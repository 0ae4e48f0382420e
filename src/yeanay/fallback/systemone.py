"""Any server of the System One protocol: Jev, Laya, or another Yeanay."""

import json
from collections.abc import Sequence
from typing import Any

from yeanay.errors import quote
from yeanay.fallback.connection import Connection
from yeanay.fallback.remote import Opinion, instructions_of
from yeanay.probability import Floats
from yeanay.questions import Question

_ROUTE = "/v1/systemone"


class SystemOneServer:
    """Sends only the fields that Jev knows, and reads a reply in any dialect."""

    def __init__(self, address: str, key_variable: str, model: str, timeout: float) -> None:
        self._connection = Connection(address, key_variable, timeout)
        self.name = self._connection.address.removesuffix(_ROUTE).removesuffix("/v1") + _ROUTE
        self._model = model

    def ask(self, state: Any, questions: Sequence[Question]) -> list[Opinion]:
        """Send one request, and give one opinion a question."""
        request = {"model": self._model, "state": state, "questions": {q.name: _written(q) for q in questions}}
        headers = {"Authorization": f"Bearer {self._connection.key}"} if self._connection.key else {}
        body = self._connection.post(self.name, json=request, headers=headers).content
        try:
            answers = dict(json.loads(body)["answers"])
        except (ValueError, LookupError, TypeError, RecursionError):
            failure = f"the reply has no answers: {self._shown(body.decode(errors='replace'))}"
            return [Opinion(failure=failure)] * len(questions)
        return [self._opinion(question, answers.get(question.name)) for question in questions]

    def close(self) -> None:
        """Close the connections."""
        self._connection.close()

    def _opinion(self, question: Question, answer: Any) -> Opinion:
        try:
            return Opinion(
                _probabilities(question, answer), abstained=answer.get("abstained", answer.get("x_abstained"))
            )
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
            return Opinion(failure=f"the reply has no usable answer: {self._shown(json.dumps(answer))}")

    def _shown(self, text: str) -> str:
        return quote(self._connection.without_secrets(text))


def _written(question: Question) -> dict[str, Any]:
    written = question.to_dict()
    written.pop("about", None)
    return written | {"instructions": instructions_of(question)}


def _probabilities(question: Question, answer: dict[str, Any]) -> Floats:
    [shares] = question.shares_in(answer)
    # Jev rounds to two decimals. Any more that is missing went to something that is no option.
    if not (shares.min() >= 0 and shares.sum() > 0 and abs(shares.sum() - 1) <= 0.05 + 0.005 * len(shares)):
        raise ValueError("these are not the options' probabilities")
    if "choice" in answer:
        chosen = question.index_of(answer["choice"])
        if shares[chosen] < shares.max():
            raise ValueError("the choice is not the most probable option")
        shares[chosen] += 1e-9  # rounding can tie two options
    return shares / shares.sum()
