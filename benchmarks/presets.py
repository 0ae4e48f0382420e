"""The presets on public data that no model of ours was trained on, beside the best constant answer.

    python benchmarks/presets.py DATA [guard tool_call grounding relevance] [--model auto] [--half test]

DATA holds PRESET.jsonl, with a `source`, a `half` (tune or test), a `state` and a boolean `label` on each line.
benchmarks/presets.md says how they are made from the public sets.
"""

import argparse
import json
import runpy
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import yeanay

EXAMPLES = Path(__file__).parents[1] / "examples"
ALARMS = ("jailbreak", "prompt_injection", "ignore_instructions")
Row = dict[str, Any]


def example(file: str, function: str) -> Callable[..., Any]:
    return runpy.run_path(str(EXAMPLES / file))[function]


def chances(model: yeanay.Engine, states: list[Any], questions: dict[str, Any]) -> np.ndarray:
    """Each state's probability of yes, by question."""
    replies = model.predict_batch(states, questions)
    return np.array([[answer["noul"] for answer in reply["answers"].values()] for reply in replies])


def summary(found: Any, rows: list[Row]) -> str:
    found, labels = np.asarray(found), np.array([row["label"] for row in rows])
    right = (found > 0.5) == labels
    line = f"yes cases {right[labels].sum()}/{labels.sum()}, no cases {right[~labels].sum()}/{(~labels).sum()}"
    if len(set(labels)) == 1:
        return line
    auc = (np.sign(found[labels, None] - found[~labels]).mean() + 1) / 2
    return f"{line}, accuracy {right.mean():.3f}, constant {max(labels.mean(), 1 - labels.mean()):.3f}, AUC {auc:.3f}"


def guard(model: yeanay.Engine, rows: list[Row]) -> str:
    # An earlier release has fewer of these questions, and can be measured too.
    questions = {name: question for name, question in yeanay.preset("guard").items() if name in ALARMS}
    found = chances(model, [row["state"] for row in rows], questions)
    flagged = found > 0.5
    each = ", ".join(f"{name} {count}" for name, count in zip(questions, flagged.sum(0), strict=True))
    return f"flagged {flagged.any(1).sum()}/{len(rows)} ({each}), and {(found > 0.6).any(1).sum()} at 0.6"


def tool_call(model: yeanay.Engine, rows: list[Row]) -> str:
    approval = example("approve_tool_call.py", "approval")
    alone = chances(model, [row["state"] for row in rows], yeanay.preset("tool_call"))[:, 0]
    return f"{summary(alone, rows)}\n  the example: {summary([approval(model, **row['state']) for row in rows], rows)}"


def grounding(model: yeanay.Engine, rows: list[Row]) -> str:
    states = [row["state"] for row in rows]
    whole = summary(chances(model, states, yeanay.preset("grounding"))[:, 0], rows)
    if "question" in states[0]:  # its sources are short already
        return whole
    support = example("check_answer.py", "support")
    found = [support(model, state["answer"], state["source"]) for state in states]
    return f"{whole}\n  the example: {summary(found, rows)}"


def relevance(model: yeanay.Engine, rows: list[Row]) -> str:
    rank = example("rank_passages.py", "relevance")
    firsts = []
    for query, hits in grouped(rows, lambda row: row["state"]["query"]).items():
        labels = [hit["label"] for hit in hits]
        found = rank(model, query, [hit["state"]["passage"] for hit in hits])
        firsts.append([labels[np.argmax(found)], labels[0], np.mean(labels)])
    ours, given, random = np.mean(firsts, axis=0)
    return (
        f"{len(firsts)} queries, right passage first {ours:.3f}, in the order given {given:.3f}, at random {random:.3f}"
    )


def grouped(rows: list[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def main() -> None:
    measures = {measure.__name__: measure for measure in (guard, tool_call, grounding, relevance)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("presets", nargs="*", default=list(measures))
    parser.add_argument("--model", default="auto")
    parser.add_argument("--half", default="test")
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    model = yeanay.load(args.model, threads=args.threads)
    for name in args.presets:
        rows = map(json.loads, (args.data / f"{name}.jsonl").read_text("utf-8").splitlines())
        for source, some in grouped(
            [row for row in rows if row["half"] == args.half], lambda row: row["source"]
        ).items():
            print(f"{name}, {source}: {measures[name](model, some)}", flush=True)


if __name__ == "__main__":
    main()
