"""Accuracy when the text that a question is about is a small part of a long state.

    python benchmarks/buried.py SUITES [--model default] [--cases 70]

Our held-out, model-labelled cases go at the start, in the middle or at the end of unrelated passages from the suites.
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path

import numpy as np

import yeanay
from yeanay.cases import Case, read_cases
from yeanay.evaluate.metrics import summarise
from yeanay.evaluate.outcomes import score_cases
from yeanay.language import strings_in

HELD_OUT = Path(__file__).parents[1] / "training" / "cases" / "written_dev.jsonl.xz"
ADDED_WORDS = (0, 200, 800, 2_400)


def buried(case: Case, passages: list[str], words: int, place: float, chance: random.Random) -> Case:
    parts: list[str] = []
    while sum(len(part.split()) for part in parts) < words:
        parts.append(chance.choice(passages))
    parts.insert(round(place * len(parts)), case.state)
    return replace(case, state="\n\n".join(parts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--cases", type=int, default=70)
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    engine, chance = yeanay.load(args.model, threads=args.threads), random.Random(0)
    passages = [max(strings_in(case.state), key=len) for case in read_cases(args.suites / "boolq.jsonl.xz")]
    cases = chance.sample([case for case in read_cases(HELD_OUT) if isinstance(case.state, str)], args.cases)
    print("| words in the state | answers | accuracy | ECE |")
    for words in ADDED_WORDS:
        long = [buried(case, passages, words, number % 3 / 2, chance) for number, case in enumerate(cases)]
        result, length = summarise(score_cases(engine, long)), np.mean([len(case.state.split()) for case in long])
        print(f"| {length:,.0f} | {result['answers']} | {result['accuracy']:.3f} | {result['ece']:.3f} |", flush=True)


if __name__ == "__main__":
    main()
