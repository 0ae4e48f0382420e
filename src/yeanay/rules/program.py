"""A request's rules, checked as far as they can be without a state."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from graphlib import CycleError, TopologicalSorter
from typing import Any

from yeanay.errors import InputError, LimitError, Location, quote
from yeanay.keys import closest
from yeanay.questions import Question, Rule
from yeanay.rules.budget import budget
from yeanay.rules.evaluator import Case, NoState, cases_of, option_value
from yeanay.rules.functions import equal
from yeanay.rules.syntax import Tree, answers_in, parse
from yeanay.rules.values import WrongValueError, as_cel, spelt


class Program:
    """Making one refuses every fault that no state could mend."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self._questions = {question.name: question for question in questions}
        self._trees: dict[str, Tree] = {}
        with budget():
            for rule in (question for question in questions if isinstance(question, Rule)):
                with _blaming(rule.name):
                    self._trees[rule.name] = parse(rule.expression)
                    self._check_answers(self._trees[rule.name])
        try:
            TopologicalSorter({name: answers_in(tree) for name, tree in self._trees.items()}).prepare()
        except CycleError as error:
            circle = error.args[1][::-1]
            with _blaming(circle[0]):
                raise InputError(f"it needs its own answer: {' uses '.join(map(quote, circle))}") from None
        self._run(dict.fromkeys(("state", "now"), NoState()), ())

    def run(self, state: Any) -> dict[str, list[tuple[Case, Any]]]:
        """For each rule, its result in every case."""
        return self._run({"state": as_cel(state, is_top=True), "now": _now()}, ("state",))

    def _run(self, variables: dict[str, Any], location: Location) -> dict[str, list[tuple[Case, Any]]]:
        results = {}
        with budget():
            for name, tree in self._trees.items():
                with _blaming(name, location):
                    results[name] = list(cases_of(tree, self._questions, self._trees, variables))
        return results

    def _check_answers(self, tree: Tree) -> None:
        """Refuse an unknown question, and a label that its answer cannot have, which would quietly never match."""
        for name in answers_in(tree):
            if name not in self._questions:
                meant = closest(name, self._questions)
                raise InputError(
                    f"there is no question {quote(name)}" + (f"; did you mean {meant!r}?" if meant else "")
                )
        for relation in tree.find_data("relation"):
            sign, right = relation.children
            for answer, other in ((sign.children[0], right), (right, sign.children[0])):
                is_fixed = not any(node.data in ("ident", "answer") for node in other.iter_subtrees())
                if sign.data in ("relation_eq", "relation_ne", "relation_in") and answer.data == "answer" and is_fixed:
                    [(_, given)] = cases_of(other, {}, {}, {})
                    _check_labels(
                        self._questions[answer.children[0]], given if isinstance(given, (list, dict)) else [given]
                    )


def _check_labels(question: Question, labels: Any) -> None:
    for label in labels:
        if not any(equal(option_value(question, index), label) for index in range(len(question.keys))):
            names = quote(list(question.option_names))
            raise InputError(f"the answer to {quote(question.name)} is never {quote(str(label))}: it has {names}")


@contextmanager
def _blaming(name: str, location: Location = ()) -> Iterator[None]:
    """Put the rule's name on a refusal."""
    location = location or ("questions", name, "expression")
    try:
        yield
    except (InputError, WrongValueError, OverflowError, UnicodeError) as error:
        kind = LimitError if isinstance(error, LimitError) else InputError
        raise kind(f"question {quote(name)}: {error}", location) from None
    except RecursionError:
        raise LimitError(f"question {quote(name)}: it is nested deeper than Python's limit", location) from None


def _now() -> datetime:
    given = os.environ.get("YEANAY_NOW")
    moment = spelt(given or datetime.now(UTC).isoformat())
    if not isinstance(moment, datetime):
        raise InputError(f"YEANAY_NOW must be a date such as 2025-01-31 or 2025-01-31T09:00:00Z, not {quote(given)}")
    return moment
