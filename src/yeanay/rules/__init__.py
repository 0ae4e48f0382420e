"""Rules: conditions in CEL on a state's fields and on other answers. The cel-python library evaluates them."""

import math
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from cachetools import LRUCache, cached

from yeanay.answers import MinConfidence, Source, Verdict
from yeanay.questions import Question, Rule

if TYPE_CHECKING:
    from yeanay.rules.evaluator import Case
    from yeanay.rules.program import Program


@dataclass(frozen=True)
class Prepared:
    """One state's rules, with nothing left to do but weigh the model's answers."""

    rules: Sequence[Rule]
    results: Mapping[str, Sequence[tuple["Case", Any]]]  # by rule: each way that the model could answer, and the result
    has_threshold: bool  # if so, every answer says whether it abstained

    def decide(self, verdicts: Mapping[str, Verdict]) -> dict[str, Verdict]:
        """The verdicts, with one added for each rule. This cannot fail."""
        is_gated = self.has_threshold or any(verdict.threshold is not None for verdict in verdicts.values())
        decided = {rule.name: _verdict(rule, self.results[rule.name], verdicts, is_gated) for rule in self.rules}
        return {**verdicts, **decided}


def check(questions: Sequence[Question]) -> None:
    """Refuse what is wrong with the rules whatever the state: syntax, unknown or circular answers, unknown labels."""
    if any(isinstance(question, Rule) for question in questions):
        _program(questions)


def prepare(state: Any, questions: Sequence[Question], min_confidence: MinConfidence = None) -> Prepared:
    """Compute the rules for one state. Whatever could go wrong, for any answer of the model, is refused now."""
    rules = [question for question in questions if isinstance(question, Rule)]
    return Prepared(rules, _program(questions).run(state) if rules else {}, min_confidence is not None)


def _what_rules_see(questions: Sequence[Question]) -> tuple[Any, ...]:
    return tuple(
        (asked.name, asked.type, asked.expression if isinstance(asked, Rule) else asked.option_names)
        for asked in questions
    )


@cached(LRUCache(32), key=_what_rules_see, lock=threading.Lock())
def _program(questions: Sequence[Question]) -> "Program":
    from yeanay.rules.program import Program  # the library takes a tenth of a second to load

    return Program(questions)


def _verdict(
    rule: Rule, results: Sequence[tuple["Case", Any]], verdicts: Mapping[str, Verdict], is_gated: bool
) -> Verdict:
    used = {name: verdicts[name] for case, _ in results for name, _ in case}
    shares = {name: verdict.probabilities.tolist() for name, verdict in used.items()}
    # An answer that passed its gate is taken as given, and one that abstained could be anything.
    given = {name: verdict.probabilities.argmax(1).tolist() for name, verdict in used.items() if not verdict.abstained}
    chances = np.zeros(2)
    still_possible = set()
    for case, result in results:
        chances[int(result)] += math.prod(shares[name][part][option] for (name, part), option in case.items())
        if all(given[name][part] == option for (name, part), option in case.items() if name in given):
            still_possible.add(bool(result))
    threshold = math.inf if len(still_possible) > 1 else 0.0 if is_gated else None
    sources = {verdict.source for verdict in used.values()}
    source: Source | None = "fallback" if "fallback" in sources else "model" if "model" in sources else None
    return Verdict(rule, np.array([chances / chances.sum()]), threshold, source=source)
