"""The time that rules add to a row, without the model's: python benchmarks/rules.py"""

import time

import numpy as np

from yeanay import rules
from yeanay.answers import Verdict
from yeanay.questions import parse_questions

ROWS = 1_000
ASKED = {
    "wants_refund": {"type": "noul"},
    "team": {"type": "choice", "criteria": ["billing", "delivery", "legal", "sales", "technical"]},
    "intent": {"type": "choice", "criteria": [f"intent{number}" for number in range(77)]},
}
EXPRESSIONS = [
    "state.amount > 200",
    "state.amount > 200 && now - state.bought > duration('30d')",
    "state.amount > 200 && answers.wants_refund",
    "state.amount > 200 && answers.wants_refund && answers.team == 'billing'",
    "answers.intent == 'intent7'",
]


def main() -> None:
    rows = [
        {"body": f"Ticket {n}", "amount": f"{201 + n}.99", "bought": f"2024-01-{1 + n % 28:02}"} for n in range(ROWS)
    ]
    for expression in EXPRESSIONS:
        *asked, rule = parse_questions(ASKED | {"rule": {"type": "rule", "expression": expression}})
        verdicts = {one.name: Verdict(one, np.full((1, len(one.keys)), 1 / len(one.keys))) for one in asked}
        start = time.process_time()
        rules.check([*asked, rule])
        checked = time.process_time()
        for row in rows:
            rules.prepare(row, [*asked, rule]).decide(verdicts)
        each = (time.process_time() - checked) / ROWS
        print(f"{1e3 * each:.2f} ms a row, after {1e3 * (checked - start):.0f} ms once: {expression}")


if __name__ == "__main__":
    main()
