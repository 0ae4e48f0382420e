"""How often int8 gives float32's answer, and what that does to accuracy.

python benchmarks/precision.py SUITES [--model default] [--cases N]
"""

import argparse
import random
from pathlib import Path

import numpy as np

import yeanay
from yeanay.answers import best_key
from yeanay.backends.base import Job
from yeanay.cases import read_cases, suite_name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--cases", type=int, help="a seeded sample of each suite; all by default")
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    engines = [yeanay.load(args.model, precision=name, threads=args.threads) for name in ("float32", "int8")]
    agreed, accuracies = [], []
    for path in sorted(args.suites.glob("*.jsonl*")):
        cases = list(read_cases(path))
        cases = random.Random(0).sample(cases, min(len(cases), args.cases or len(cases)))
        results = [engine.answer_each([Job(case.state, case.questions) for case in cases]) for engine in engines]
        rows = [
            [question.keys[label], *(best_key(reply["answers"][question.name]) for reply in replies)]
            for case, *replies in zip(cases, *results, strict=True)
            if not isinstance(replies[0], yeanay.InputError)
            for question, label in zip(case.questions, case.labels, strict=True)
        ]
        right, exact, rounded = np.array(rows).T
        agreed += list(exact == rounded)
        accuracies.append([np.mean(exact == right), np.mean(rounded == right)])
        print(f"{suite_name(path)}: {np.mean(exact == rounded):.3f} the same, of {len(rows)}", flush=True)
    exact_mean, rounded_mean = np.mean(accuracies, 0)
    print(f"{args.model}: {np.mean(agreed):.2%} of {len(agreed):,} answers are the same")
    print(f"mean accuracy: float32 {exact_mean:.4f}, int8 {rounded_mean:.4f}")


if __name__ == "__main__":
    main()
