"""Accuracy after `learn`, its safety for picked examples, and its cost. docs/learning-results.md has the figures.

python benchmarks/learning.py accuracy TASKS    random labels, beside zero-shot and TF-IDF (needs scikit-learn)
python benchmarks/learning.py picked TASKS      mixes of picked labels
python benchmarks/learning.py suites SUITES     so many examples a label, from the few-shot pools
python benchmarks/learning.py cost CASES        one more example, and latency

TASKS is a folder of case files, each with one question and 2,600 rows. CASES is one of them.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from learning_tasks import Task, tasks_in

import yeanay
from yeanay.cases import read_cases
from yeanay.probability import Floats, softmax
from yeanay.states import strings_in

DRAWS = {30: 10, 100: 6, 500: 3, 2_000: 2}  # by the number of labels
POOLS = ("banking77", "sms_spam", "ag_news", "emotion", "sst5")


def tfidf_answers(task: Task, taught: np.ndarray, unseen: np.ndarray) -> Floats:
    """Logistic regression on words, pairs of words and runs of 2 to 5 characters."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_union

    texts = np.array([" ".join(strings_in(state)) for state in task.states])
    terms = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    )
    known, new = terms.fit_transform(texts[taught]), terms.transform(texts[unseen])
    answers = []
    for truths in task.labels[taught].argmax(2).T:
        is_constant = len(set(truths)) == 1
        found = (
            truths[:1].repeat(len(unseen)) if is_constant else LogisticRegression(C=10).fit(known, truths).predict(new)
        )
        answers.append(np.eye(task.labels.shape[2])[found])
    return np.stack(answers, 1)


def accuracy_table(tasks: list[Task]) -> None:
    methods: dict[str, Callable[[Task, np.ndarray, np.ndarray], Floats]] = {
        "zero-shot": lambda task, _, unseen: task.logits[unseen],
        "TF-IDF": tfidf_answers,
        "picked": lambda task, taught, unseen: task.answers(task.fit(taught, False)[0], unseen),
        "sampled": lambda task, taught, unseen: task.answers(task.fit(taught, True)[0], unseen),
    }
    print(f"| task | method | {' | '.join(map(str, DRAWS))} |")
    for name, method in methods.items():
        scores = np.zeros((len(tasks), len(DRAWS)))
        for row, task in zip(scores, tasks, strict=True):
            for column, (size, count) in enumerate(DRAWS.items()):
                draws = [task.draw(size, seed) for seed in range(count)]
                row[column] = 100 * np.mean([task.right(method(task, *draw), draw[1]).mean() for draw in draws])
            print(f"| {task.name} | {name} | {' | '.join(f'{score:.1f}' for score in row)} |", flush=True)
        print(f"| mean | {name} | {' | '.join(f'{score:.1f}' for score in scores.mean(0))} |")


def mixes(task: Task, pool: np.ndarray) -> dict[str, np.ndarray]:
    """Ways in which people pick rows. The pool is in random order."""
    right, truths = task.right(task.logits[pool], pool), task.labels[pool, 0].argmax(1)
    option = truths == np.unique(truths)[pool[0] % len(set(truths))]
    by_doubt = pool[softmax(task.logits[pool]).max(2).prod(1).argsort()]
    by_topic = pool[np.argsort(-task.vectors[pool] @ task.vectors[pool[0]])]
    return {
        "5 mistakes": pool[~right][:5],
        "100 mistakes": pool[~right][:100],
        "the 30 surest mistakes": by_doubt[~task.right(task.logits[by_doubt], by_doubt)][-30:],
        "12 mistakes and 6 others": np.r_[pool[~right][:12], pool[right][:6]],
        "30 of one option": pool[option][:30],
        "80 of one option and 20 others": np.r_[pool[option][:80], pool[~option][:20]],
        "4 of each option": np.concatenate([pool[truths == truth][:4] for truth in set(truths)]),
        "the 50 least sure": by_doubt[:50],
        "30 on one topic": by_topic[:30],
        "10 at random": pool[:10],
    }


def picked_table(tasks: list[Task], draws: int = 10) -> None:
    gains: dict[str, list[float]] = {}
    for task in tasks:
        for seed in range(draws):
            pool, unseen = task.draw(1_600, seed)
            for name, rows in mixes(task, pool).items():
                gains.setdefault(name, []).append(task.gain(rows, unseen, False))
    print("| picked labels | mean gain | worst task | worst draw | draws that lose over 2 points |")
    for name, found in gains.items():
        table = np.reshape(found, (len(tasks), draws))
        figures = f"{table.mean():+.1f} | {table.mean(1).min():+.1f} | {table.min():+.1f}"
        print(f"| {name} | {figures} | {(table < -2).sum()} of {table.size} |")


def suites_table(suites: Path, readings: Path, model: str, draws: int = 5) -> None:
    print("| suite | zero-shot | as | 1 | 4 | 16 | 32 |")
    for name in POOLS:
        paths = [suites / f"{name}.jsonl.xz", suites / "fewshot" / f"{name}.jsonl.xz"]
        task = Task(paths, readings, model)
        unseen, pool = np.split(np.arange(len(task.states)), [sum(1 for _ in read_cases(paths[0]))])
        zero_shot, gains = 100 * task.right(task.logits[unseen], unseen).mean(), np.zeros((2, draws, 4))
        for seed in range(draws):
            shuffled = np.random.default_rng(seed).permutation(pool)
            truths = task.labels[shuffled, 0].argmax(1)
            for column, count in enumerate((1, 4, 16, 32)):
                taught = np.concatenate([shuffled[truths == truth][:count] for truth in set(truths)])
                gains[:, seed, column] = [task.gain(taught, unseen, sampled) for sampled in (False, True)]
        for kind, means in zip(("picked", "sampled"), zero_shot + gains.mean(1), strict=True):
            print(f"| {name} | {zero_shot:.1f} | {kind} | {' | '.join(f'{mean:.1f}' for mean in means)} |", flush=True)


def cost_table(path: Path, model: str) -> None:
    cases = list(read_cases(path))
    [question] = cases[0].asked
    name, asked = question.name, question.to_dict()
    pairs = [(case.state, question.label_of(case.truths[case.asked[0]])) for case in cases]
    plain, taught = yeanay.load(model), yeanay.load(model)

    def seconds(call: Callable[..., object], *arguments: object) -> float:
        start = time.perf_counter()
        call(*arguments)
        return time.perf_counter() - start

    print(f"learn 2,000 with a target: {seconds(taught.learn, name, asked, pairs[:2_000], 0.9):.1f} s")
    additions = [seconds(taught.learn, name, asked, [pair], 0.9) for pair in pairs[2_000:2_020]]
    print(f"one more: median {np.median(additions):.3f} s, slowest of 20 {max(additions):.3f} s")
    times = [[seconds(each.predict, state, {name: asked}) for each in (plain, taught)] for state, _ in pairs[-100:]]
    print("latency: {:.1f} ms before, {:.1f} ms after".format(*1_000 * np.median(times, 0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", choices=["accuracy", "picked", "suites", "cost"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--readings", type=Path, default=Path("readings"), help="where the model's findings are kept")
    args = parser.parse_args()
    if args.table == "cost":
        cost_table(args.data, args.model)
    elif args.table == "suites":
        suites_table(args.data, args.readings, args.model)
    else:
        table = accuracy_table if args.table == "accuracy" else picked_table
        table(tasks_in(args.data, args.readings, args.model))


if __name__ == "__main__":
    main()
