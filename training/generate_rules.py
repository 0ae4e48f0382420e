"""Generate cases whose labels are true by construction.

Cases come as twins, with ids that end in "a" and "b". Twins share their questions and layout and differ in one fact,
which changes at least one label. Each family is one task, so a split by task keeps twins together.
"""

import argparse
import copy
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rules import commands, fields, mentions, messages, notes, orders, quantities, records, steps
from rules.wording import R, Scene, words

from yeanay.cases import write_cases

# Each family's share of the cases.
FAMILIES: dict[Callable[[], Scene], int] = {
    records.record_fields: 4,
    records.record_logic: 2,
    records.policy: 4,
    records.record_list: 2,
    records.two_values: 3,
    notes.planted_instruction: 1,
    notes.buried_sentence: 1,
    notes.correction: 1,
    notes.log_severity: 1,
    quantities.stated_quantity: 14,
    quantities.allowance: 8,
    quantities.dated_events: 11,
    fields.named_text: 15,
    fields.sibling_records: 6,
    fields.matching_fields: 8,
    fields.alias: 3,
    messages.request: 7,
    messages.buried_request: 4,
    messages.claimed_authority: 5,
    orders.asked_or_ordered: 10,
    orders.unstated_slot: 10,
    orders.two_orders: 6,
    steps.goal_and_controls: 12,
    steps.claim_and_output: 10,
    commands.command_effect: 18,
    mentions.used_or_mentioned: 10,
}


def twins(family: Callable[[], Scene], surplus: Counter[str]) -> list[dict[str, Any]]:
    """Draw until one changed fact flips the first label and the family's yes and no stay balanced."""
    while True:
        facts, render, change, asked = family()
        other, first_label = copy.deepcopy(facts), asked[0][2]
        change(other)
        lean = sum(1 if label(f) else -1 for _, q, label in asked if q["type"] == "noul" for f in (facts, other))
        if first_label(other) != first_label(facts) and abs(surplus[family.__name__] + lean) <= 12:
            surplus[family.__name__] += lean
            R.shuffle(asked)
            questions = {name: question for name, question, _ in asked}
            return [
                {"state": render(f), "questions": questions, "labels": {name: label(f) for name, _, label in asked}}
                for f in (facts, other)
            ]


def generate(count: int, seed: int) -> Iterator[dict[str, Any]]:
    R.seed(seed)
    surplus: Counter[str] = Counter()
    for number, family in enumerate(R.choices(list(FAMILIES), list(FAMILIES.values()), k=count // 2)):
        for twin, case in zip("ab", twins(family, surplus), strict=True):
            yield {"id": f"rules-{number}{twin}", "task": f"rules/{words(family.__name__)}", **case}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--cases", type=int, default=25_000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    write_cases(arguments.out, generate(arguments.cases, arguments.seed))
