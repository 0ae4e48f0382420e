"""Accuracy after `learn`, its cost, and how often the gate's guarantee fails.

python benchmarks/learning.py SUITES [--model default] [--draws 5]
"""

import argparse
import json
import random
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import yeanay
from yeanay.answers import best_key
from yeanay.backends.base import Backend, Job, Reading
from yeanay.cases import Case, read_cases

POOLS = {"banking77": "banking77", "banking77_first400": "banking77"} | {
    name: name for name in ("sms_spam", "ag_news", "emotion", "sst5")
}
GATES = [("sms_spam", 0.95), ("ag_news", 0.85), ("emotion", 0.7)]


def read_each_once(backend: Backend) -> None:
    """Draws and splits repeat the same states, so remember readings. The timings below use a plain engine."""
    read, seen = backend.read, {}

    def remembering(jobs: Sequence[Job], *_: Any) -> list[Reading]:
        keys = [(json.dumps(job.state), *(question.fingerprint for question in job.questions)) for job in jobs]
        new = {key: job for key, job in zip(keys, jobs, strict=True) if key not in seen}
        seen.update(zip(new, read(list(new.values()), None, True), strict=True))
        return [seen[key] for key in keys]

    backend.read = remembering


def pairs(cases: Sequence[Case]) -> list[tuple[Any, Any]]:
    return [(case.state, case.questions[0].label_at(case.labels[0])) for case in cases]


def draw(pool: Sequence[Case], per_label: int, seed: int) -> list[Case]:
    by_label = defaultdict(list)
    for case in random.Random(seed).sample(pool, len(pool)):
        by_label[case.labels[0]].append(case)
    return [case for cases in by_label.values() for case in cases[:per_label]]


def judge(engine: yeanay.Engine, cases: Sequence[Case]) -> tuple[np.ndarray, np.ndarray]:
    """For each case: is it right, and is it kept?"""
    [question] = asked = cases[0].questions
    answers = [reply["answers"][question.name] for reply in engine.answer([Job(case.state, asked) for case in cases])]
    right = [best_key(a) == question.keys[case.labels[0]] for a, case in zip(answers, cases, strict=True)]
    return np.array(right), np.array([not answer.get("abstained") for answer in answers])


def accuracy_table(engine: yeanay.Engine, suites: Path, draws: int) -> None:
    print("| suite | zero-shot | 1 | 4 | 16 | 32 | worst draw, against zero-shot |")
    for name, source in POOLS.items():
        pool, cases = (list(read_cases(suites / f"{path}.jsonl.xz")) for path in (f"fewshot/{source}", name))
        [question] = cases[0].questions
        zero_shot, scores = judge(engine, cases)[0].mean(), np.zeros((4, draws))
        for row, per_label in enumerate((1, 4, 16, 32)):
            for seed in range(draws):
                engine.learn(question.name, question.to_dict(), pairs(draw(pool, per_label, seed)))
                scores[row, seed] = judge(engine, cases)[0].mean()
                engine.forget(question.name)
        cells = " | ".join(f"{score:.3f}" for score in (zero_shot, *scores.mean(1)))
        print(f"| {name} | {cells} | {scores.min() - zero_shot:+.3f} |", flush=True)


def gate_table(engine: yeanay.Engine, suites: Path, splits: int = 200) -> None:
    """Calibrate on a random half; the whole suite stands for the traffic that the half was drawn from."""
    print("| suite | target | splits with a gate | share kept | under target: whole suite | other half |")
    for name, target in GATES:
        cases = list(read_cases(suites / f"{name}.jsonl.xz"))
        [question], shares, failures = cases[0].questions, [], np.zeros(2)
        for seed in range(splits):
            shuffled, half = random.Random(seed).sample(cases, len(cases)), len(cases) // 2
            engine.calibrate(question.name, question.to_dict(), pairs(shuffled[:half]), target)
            right, kept = judge(engine, shuffled)
            if kept.any():
                shares.append(kept.mean())
                failures += [right[kept].mean() < target, right[half:][kept[half:]].mean() < target]
        engine.forget(question.name)
        whole, other = failures / splits
        print(
            f"| {name} | {target} | {len(shares)} of {splits} | {np.mean(shares or 0):.0%} | {whole:.1%} | {other:.1%} |"
        )


def cost_table(model: str, suites: Path) -> None:
    print("| pool | examples | learn, s | of which fitting, s | ms before | ms after |")
    for name in ("banking77", "ag_news"):
        plain, taught = yeanay.load(model), yeanay.load(model)
        pool, cases = (list(read_cases(suites / f"{path}.jsonl.xz")) for path in (f"fewshot/{name}", name))
        examples, [question], seconds = pairs(draw(pool, 16, 0)), pool[0].questions, []
        for _ in range(2):  # the second time, every example has been read already
            start = time.perf_counter()
            taught.learn(question.name, question.to_dict(), examples)
            seconds.append(time.perf_counter() - start)
        times = defaultdict(list)
        for case in cases[:100]:
            for engine in (plain, taught):
                start = time.perf_counter()
                engine.predict(case.state, {question.name: question.to_dict()})
                times[engine].append(1000 * (time.perf_counter() - start))
        before, after = map(np.median, times.values())
        print(f"| {name} | {len(examples)} | {seconds[0]:.1f} | {seconds[1]:.2f} | {before:.1f} | {after:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--only", choices=["accuracy", "cost"])
    args = parser.parse_args()
    if args.only != "cost":
        engine = yeanay.load(args.model, threads=args.threads)
        [name] = engine.models.names
        partner = engine.models.partner_of(name)
        for backend in [engine.models.get(name), *([partner()] if partner else [])]:
            read_each_once(backend)
        accuracy_table(engine, args.suites, args.draws)
        gate_table(engine, args.suites)
    if args.only != "accuracy":
        cost_table(args.model, args.suites)


if __name__ == "__main__":
    main()
