"""How much a gate keeps, and how often what it keeps falls under the target. docs/learning-results.md has the figures.

python benchmarks/gate.py TASKS [--labels 300] [--draws 20] [--noise 0.1]

TASKS is as for learning.py. Each draw is a random sample that both teaches and sets the gate, and 1,500 other rows stand
for the traffic. Hindsight is the most of those rows that any threshold could keep at the target.
"""

import argparse
import math
from pathlib import Path

import numpy as np
from learning_tasks import Task, tasks_in

from yeanay.probability import Floats, softmax
from yeanay.profile.curve import AccuracyCurve
from yeanay.profile.gate import choose_threshold

TARGETS = (0.8, 0.9, 0.95)
GATES = {
    "learn's curve": lambda confidences, right, target: AccuracyCurve(confidences, right).threshold(target),
    "calibrate's exact tests": choose_threshold,
}
Answers = tuple[Floats, np.ndarray]  # confidences, and which answers are right


def judged(task: Task, answers: Floats, rows: np.ndarray) -> Answers:
    return answers.max(2).prod(1).round(4), task.right(answers, rows)


def draw(task: Task, labels: int, seed: int) -> tuple[Answers, Answers]:
    """The sample's held-out answers, and the answers to the traffic."""
    taught, unseen = task.draw(labels, 1_000 + seed, 1_500)
    head, taught = task.fit(taught, True)
    return judged(task, softmax(head.held_out), taught), judged(task, task.answers(head, unseen), unseen)


def outcome(threshold: float, traffic: Answers, target: float) -> tuple[float, float, bool]:
    """The share kept, the share in hindsight, and whether the gate fell short."""
    confidences, right = traffic
    accuracies = right[np.argsort(-confidences)].cumsum() / np.arange(1, len(right) + 1)
    hindsight = (np.flatnonzero(accuracies >= target).max(initial=-1) + 1) / len(right)
    kept = confidences >= threshold
    return kept.mean(), hindsight, kept.any() and right[kept].mean() < target


def add_noise(task: Task, share: float) -> None:
    """Give this share of the rows a wrong label."""
    rng = np.random.default_rng(0)
    for row in np.flatnonzero(rng.random(len(task.labels)) < share):
        task.labels[row, 0] = np.roll(task.labels[row, 0], rng.integers(1, task.labels.shape[2]))


def estimate_changes(samples: list[Answers], target: float) -> list[float]:
    """While a gate is shut: by what factor 100 more labels change the estimate of the labels needed."""
    changes = []
    for confidences, right in samples:
        curves = [AccuracyCurve(confidences[:size], right[:size]) for size in (len(right) - 100, len(right))]
        first, second = (curve.examples_needed(target, False) for curve in curves)
        if first and second and all(curve.threshold(target) == math.inf for curve in curves):
            changes.append(second / first)
    return changes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--labels", type=int, default=300)
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--noise", type=float, default=0, help="the share of labels to make wrong")
    parser.add_argument("--model", default="default")
    parser.add_argument("--readings", type=Path, default=Path("readings"), help="where the model's findings are kept")
    args = parser.parse_args()
    draws = []
    for task in tasks_in(args.tasks, args.readings, args.model):
        add_noise(task, args.noise)
        draws += [draw(task, args.labels, seed) for seed in range(args.draws)]
    print(f"| gate | target | share kept | in hindsight | under the target, of {len(draws)} draws |")
    for name, choose in GATES.items():
        for target in TARGETS:
            outcomes = [outcome(choose(*sample, target), traffic, target) for sample, traffic in draws]
            print("| {} | {:.0%} | {:.1%} | {:.1%} | {:.1%} |".format(name, target, *np.mean(outcomes, 0)))
    changes = estimate_changes([sample for sample, _ in draws], 0.9) or [math.nan]
    low, middle, high = np.quantile(changes, [0.1, 0.5, 0.9])
    print(f"100 more labels change the estimate by {middle:.2f} times; in 8 of 10 draws, by {low:.2f} to {high:.2f}")


if __name__ == "__main__":
    main()
