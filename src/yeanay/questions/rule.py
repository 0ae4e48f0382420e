"""A rule: a condition that is computed from the state and from other answers. No model reads it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from yeanay.errors import quote
from yeanay.files import json_sha256
from yeanay.questions.base import Question, QuestionType, refusal
from yeanay.questions.noul import NOUL_KEYS, Noul


@dataclass(frozen=True, eq=False)
class Rule(Noul):
    """It is answered in a noul's shape."""

    type = "rule"
    fields = ("type", "expression", "instructions")  # the instructions are only a note for people

    expression: str = ""

    @classmethod
    def parse(cls, name: str, given: Mapping[str, Any], about: tuple[str, ...]) -> Self:
        """Check that there is an expression. `yeanay.rules` checks what it says."""
        expression = given.get("expression")
        if not isinstance(expression, str) or not expression.strip():
            raise refusal(name, "expression", f"expression must be a CEL condition, not {quote(expression)}")
        return cls(name, given.get("instructions"), NOUL_KEYS, (None, None), expression=expression)

    def to_dict(self) -> dict[str, Any]:
        """The question as a request writes it."""
        return {"type": self.type, "expression": self.expression, "instructions": self.instructions}

    @cached_property
    def fingerprint(self) -> str:
        """The question's identity. Spacing counts, as it may stand inside quotes."""
        return json_sha256([self.type, self.expression])

    @property
    def answer_type(self) -> QuestionType:
        """Clients that know only Jev's types can read a noul."""
        return Noul.type

    @property
    def parts(self) -> tuple[Question, ...]:
        """None."""
        return ()
