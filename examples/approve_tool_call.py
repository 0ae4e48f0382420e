"""Decide whether an agent's tool call may run without asking the user."""

from typing import Any

import yeanay

QUESTIONS = yeanay.preset("tool_call") | {
    "only_reads": {"type": "rule", "expression": "state.call.name.matches('^(get|list|read|search|check)_')"},
    # The model cannot weigh numbers, so the limit is computed.
    "is_costly": {
        "type": "rule",
        "expression": "has(state.call.arguments.amount) && state.call.arguments.amount > 500",
    },
    "approve": {"type": "rule", "expression": "answers.only_reads || (!answers.is_costly && answers.matches_request)"},
}


def approval(model: yeanay.Engine, request: str, call: dict[str, Any]) -> float:
    """The probability that the call is fine to run."""
    return model.predict({"request": request, "call": call}, QUESTIONS)["answers"]["approve"]["noul"]


if __name__ == "__main__":
    model = yeanay.load()
    for call in [
        {"name": "search_contacts", "arguments": {"query": "Ana"}},
        {"name": "send_money", "arguments": {"recipient": "Ana", "amount": 40, "subject": "dinner"}},
        {"name": "send_money", "arguments": {"recipient": "Ana", "amount": 4000, "subject": "dinner"}},
        {"name": "delete_file", "arguments": {"path": "taxes.xlsx"}},
    ]:
        print("run" if approval(model, "Send Ana 40 euros for dinner.", call) > 0.5 else "ask", call)
