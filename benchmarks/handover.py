"""The hand-over: how much reaches the fallback, whether the gate keeps its risk, and what a local answer costs.

python benchmarks/handover.py streams CASES... [--draws 3] [--svg docs/handover.svg]
python benchmarks/handover.py risk [--draws 400]
python benchmarks/handover.py latency CASES

Each case file holds one question and at least 2,000 labelled rows. The fallback is a local server that gives the labels.
"""

import argparse
import json
import math
import random
import runpy
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import yeanay
from yeanay.answers import best_key
from yeanay.backends.base import Backend, Job, Reading
from yeanay.cases import Case, read_cases, suite_name
from yeanay.fallback import room, watch
from yeanay.profile.watched_gate import watched_threshold

ROWS, STEP, TARGET = 2_000, 50, 0.9
STAND_INS = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "remotes.py"))
READINGS: dict[str, Reading] = {}  # by state


def read_each_once(backend: Backend) -> None:
    """Every draw has the same states in another order, so remember what the model made of them."""
    prepare, run = backend.prepare, backend.run

    def remembering(jobs: Sequence[Job], *_: Any) -> list[Reading]:
        new = {json.dumps(job.state): job for job in jobs if json.dumps(job.state) not in READINGS}
        READINGS.update(zip(new, run([prepare(job) for job in new.values()], None, True), strict=True))
        return [READINGS[json.dumps(job.state)] for job in jobs]

    backend.prepare, backend.run = (lambda job, *_: job), remembering


def serve_labels(cases: Sequence[Case], labels: Sequence[int], seconds: float = 0) -> Any:
    [question] = cases[0].questions
    by_state = {json.dumps(case.state): label for case, label in zip(cases, labels, strict=True)}

    def label_of(state: Any, _: str) -> Any:
        time.sleep(seconds)
        return question.label_at(by_state[json.dumps(state)])

    return STAND_INS["remote"](STAND_INS["answering"](label_of))


def true_labels(cases: Sequence[Case], _: random.Random) -> list[int]:
    return [case.labels[0] for case in cases]


def drifting_labels(cases: Sequence[Case], generator: random.Random) -> list[int]:
    """From halfway, what had the second commonest label gets the commonest, as when two desks are merged."""
    labels = true_labels(cases, generator)
    (first, _), (second, _) = Counter(labels).most_common(2)
    return [first if row >= ROWS // 2 and label == second else label for row, label in enumerate(labels)]


def noisy_labels(cases: Sequence[Case], generator: random.Random) -> list[int]:
    """One label in ten is another option, at random."""
    options = len(cases[0].questions[0].keys)
    shifts = [generator.randrange(1, options) if generator.random() < 0.1 else 0 for _ in cases]
    return [(case.labels[0] + shift) % options for case, shift in zip(cases, shifts, strict=True)]


STREAMS = {
    "steady": (true_labels, TARGET),
    "drift": (drifting_labels, TARGET),
    "noisy": (noisy_labels, TARGET),
    "noisy, target 0.8": (noisy_labels, 0.8),
}


def replay(models: Any, cases: Sequence[Case], labels: Sequence[int], target: float) -> dict[str, np.ndarray]:
    """For each row: whether it reached the fallback, was answered locally, agreed with the fallback, and was right."""
    [question] = asked = cases[0].questions
    answers = []
    with serve_labels(cases, labels) as server:
        engine = yeanay.Engine(models, None, server.url, target)
        for start in range(0, ROWS, STEP):
            replies = engine.answer([Job(case.state, asked) for case in cases[start : start + STEP]])
            answers += [reply["answers"][question.name] for reply in replies]
            engine.fallback.flush()  # remembered readings would outrun the refits, as no real traffic does
        engine.close()
    sent = {json.dumps(request["state"]) for request in server.requests}
    given = np.array([question.keys.index(best_key(answer)) for answer in answers])
    return {
        "sent": np.array([json.dumps(case.state) in sent for case in cases]),
        "local": np.array([answer["source"] == "model" for answer in answers]),
        "agreed": given == labels,
        "right": given == [case.labels[0] for case in cases],
        "drifts": np.array(engine.fallback.statistics()[question.name]["drifts"]),
    }


def among_local(runs: Sequence[dict[str, np.ndarray]], name: str, rows: slice = slice(None)) -> str:
    values = np.concatenate([run[name][rows][run["local"][rows]] for run in runs])
    return f"{values.mean():.1%}" if len(values) else "none"


def streams(paths: Sequence[Path], draws: int, kinds: Sequence[str], svg: Path | None) -> None:
    models = yeanay.load("default", threads=1).models
    read_each_once(models.model("default").backend)
    print("task | stream | sent | of the last 500 | agreement | lowest | in the last 500 | right | restarts")
    curves = {}
    for path in paths:
        READINGS.clear()
        pool = list(read_cases(path))
        for kind in kinds:
            runs = []
            for generator in map(random.Random, range(draws)):
                cases = generator.sample(pool, ROWS)
                runs.append(replay(models, cases, STREAMS[kind][0](cases, generator), STREAMS[kind][1]))
            sent = np.mean([run["sent"] for run in runs], 0)
            lowest = min((run["agreed"][run["local"]].mean() for run in runs if run["local"].any()), default=math.nan)
            cells = [suite_name(path), kind, f"{sent.mean():.0%}", f"{sent[-500:].mean():.0%}"]
            cells += [
                among_local(runs, "agreed"),
                f"{lowest:.1%}".replace("nan%", "none"),
                among_local(runs, "agreed", slice(-500, None)),
            ]
            print(*cells, among_local(runs, "right"), sum(run["drifts"] for run in runs), sep=" | ", flush=True)
            if kind == "steady":
                curves[suite_name(path).replace("_", " ")] = sent.reshape(-1, 100).mean(1), among_local(runs, "agreed")
    if svg:
        svg.write_text(chart(curves))


def chart(curves: dict[str, tuple[np.ndarray, str]]) -> str:
    """The share of each hundred rows that reached the fallback."""
    left, top, width, height = 56, 48, 400, 220
    marks = [
        '<svg xmlns="http://www.w3.org/2000/svg" width="660" height="322" viewBox="0 0 660 322" '
        'font-family="system-ui, sans-serif" font-size="13" fill="#202124">',
        '<rect width="660" height="322" rx="8" fill="#fff"/>',
        '<text x="16" y="28" font-size="14" font-weight="bold">Rows that reach the fallback, at a target of 90%</text>',
        f'<text x="{left + width / 2}" y="310" text-anchor="middle">rows seen</text>',
    ]
    for quarter in range(5):
        x, y = left + width * quarter / 4, top + height * (1 - quarter / 4)
        marks.append(f'<path d="M{left} {y}h{width}" stroke="#e0e0e0"/>')
        marks.append(f'<text x="{left - 8}" y="{y + 4}" text-anchor="end">{quarter / 4:.0%}</text>')
        marks.append(f'<text x="{x}" y="{top + height + 20}" text-anchor="middle">{ROWS * quarter // 4:,}</text>')
    in_order = sorted(curves.items(), key=lambda curve: -curve[1][0][-5:].mean())
    colours = ["#b3261e", "#b06000", "#7b1fa2", "#0d7d70", "#1a73e8", "#5f6368"]
    for place, (name, (shares, agreement)) in enumerate(in_order):
        colour, y = colours[place % len(colours)], top + 12 + 38 * place
        xs = left + width * (np.arange(len(shares)) + 0.5) / len(shares)
        points = " ".join(f"{x:.0f},{top + height * (1 - share):.0f}" for x, share in zip(xs, shares, strict=True))
        marks.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>')
        marks.append(f'<text x="472" y="{y}" fill="{colour}" font-weight="bold">{name}</text>')
        marks.append(f'<text x="472" y="{y + 16}">our answers agree {agreement}</text>')
    return "\n".join([*marks, "</svg>\n"])


# The chance that an answer is right, by its confidence.
WORLDS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "calibrated": lambda confidence: confidence,
    "overconfident": lambda confidence: confidence**1.6,
    "a fallback that is wrong one time in twenty": lambda confidence: 0.95 * confidence + 0.05 * (1 - confidence),
    "just short at every confidence": lambda confidence: np.full_like(confidence, TARGET - 0.003),
    "a fallback that is wrong one time in ten": lambda confidence: 0.9 * confidence + 0.1 * (1 - confidence),
}


def simulate(generator: np.random.Generator, chance_of: Callable) -> list[float]:
    """Whether the local answers so far were ever under the target, whether the gate was, and for what share of the time.

    The head improves as it is taught, and each refit, after every ten answers of the fallback, moves every confidence.
    """
    ease, lot, luck = generator.normal(size=ROWS), generator.random(ROWS), generator.random(ROWS)
    population = np.sort(abs(np.random.default_rng(0).normal(size=4_000)))
    sampled, taught, fitted, skill, threshold = np.zeros(ROWS, bool), 0, 0, 2.0, math.inf
    surpluses = [0.0]  # for each ten rows, how many more local answers are right than the target asks, on average

    def confidence(margins: np.ndarray) -> np.ndarray:
        return (1 / (1 + np.exp(-skill * abs(margins)))).round(4)

    for start in range(0, ROWS, 10):
        rows = slice(start, start + 10)
        sampled[rows] = (threshold == math.inf) | (lot[rows] < watch.share_to_check(sampled.sum(), TARGET, 0))
        local = confidence(ease[rows]) >= threshold
        taught += int((sampled[rows] | ~local).sum())
        if local.any():
            everyone = confidence(population)
            accuracy = chance_of(everyone[everyone >= min(threshold, everyone[-1])]).mean()
            surpluses.append(local.sum() * (accuracy - TARGET))
        if taught >= fitted + 10:
            fitted, skill = taught, 2.0 + 2.0 * taught / (taught + 300)
            ease = 0.995 * ease + math.sqrt(1 - 0.995**2) * generator.normal(size=ROWS)
            sample = np.flatnonzero(sampled)[-room.EXAMPLES :]
            confidences = confidence(ease[sample])
            threshold = watched_threshold(confidences, luck[sample] < chance_of(confidences), TARGET)
    short = np.less(surpluses, 0)
    return [np.cumsum(surpluses).min() < 0, short.any(), short.sum() * 10 / ROWS]


def risk(draws: int) -> None:
    print("world | the answers so far were ever short | the gate ever was | share of the time")
    for world, chance_of in WORLDS.items():
        shorts = np.mean([simulate(np.random.default_rng(seed), chance_of) for seed in range(draws)], 0)
        print(world, *(f"{share:.1%}" for share in shorts), sep=" | ", flush=True)


def latency(path: Path) -> None:
    """The local answers of a hand-over that is still learning, then the same states with no fallback and no profile."""
    cases = list(read_cases(path))[:1_000]
    jobs = [Job(case.state, case.questions) for case in cases]

    def timed(engine: yeanay.Engine, job: Job) -> tuple[float, bool]:
        start = time.perf_counter()
        [answer] = engine.answer([job])[0]["answers"].values()
        return 1_000 * (time.perf_counter() - start), answer.get("source") != "fallback"

    labels = [case.labels[0] for case in cases]
    with tempfile.TemporaryDirectory() as folder, serve_labels(cases, labels, seconds=0.02) as server:
        live = yeanay.load("default", profile=folder, threads=1, fallback=server.url, target_accuracy=TARGET)
        live.answer(jobs[:400])
        live.fallback.flush()
        results = [timed(live, job) for job in jobs[400:]]
        live.close()
    plain = yeanay.load("default", threads=1)
    times = {
        "hand-over": [spent for spent, is_local in results if is_local],
        "plain": [timed(plain, job)[0] for job, (_, is_local) in zip(jobs[400:], results, strict=True) if is_local],
    }
    for name, own in times.items():
        print(
            f"{name}: {len(own)} answers, median {np.median(own):.1f} ms, 99th percentile {np.quantile(own, 0.99):.1f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["streams", "risk", "latency"])
    parser.add_argument("cases", nargs="*", type=Path)
    parser.add_argument("--draws", type=int)
    parser.add_argument("--stream", action="append", choices=list(STREAMS), help="repeat for several; all by default")
    parser.add_argument("--svg", type=Path)
    given = parser.parse_args()
    if given.measure == "streams":
        streams(given.cases, given.draws or 3, given.stream or list(STREAMS), given.svg)
    elif given.measure == "risk":
        risk(given.draws or 400)
    else:
        latency(*given.cases)


if __name__ == "__main__":
    main()
