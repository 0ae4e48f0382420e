"""The specialists' figures.

python benchmarks/specialists.py accuracy SUITES TASK FOLDER   zero-shot, `learn` and a specialist on one pool
python benchmarks/specialists.py swap                          the time and memory that specialists cost
"""

import gc
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import typer

import yeanay
from yeanay.backends.specialist import make_specialist, width_of, write_specialist
from yeanay.cases import read_cases
from yeanay.evaluate import workload
from yeanay.evaluate.comparison import paired_intervals
from yeanay.evaluate.metrics import summarise
from yeanay.evaluate.scoring import score_cases

app = typer.Typer(help=__doc__)


@app.command()
def accuracy(
    suites: Path, task: str, folder: Path, seeds: int = 3, retain: str = "", model: str = "default", threads: int = 1
) -> None:
    pool, test = suites / "fewshot" / f"{task}.jsonl.xz", suites / f"{task}.jsonl.xz"
    tests = [f"--test={suites / name}.jsonl.xz" for name in (task, *filter(None, retain.split(",")))]
    settings = [f"--out={folder}", f"--seeds={seeds}", f"--model={model}", f"--threads={threads}"]
    subprocess.run([sys.executable, "-m", "yeanay", "specialize", str(pool), *settings, *tests], check=True)

    engine, examples, cases = yeanay.load(model, threads=threads), list(read_cases(pool)), list(read_cases(test))
    outcomes = {"zero-shot": score_cases(engine, cases), "specialist": score_cases(engine, cases, folder)}
    question = examples[0].questions[0]
    engine.learn(question.name, question.to_dict(), [(c.state, question.label_at(c.labels[0])) for c in examples])
    outcomes["learn"] = score_cases(engine, cases)
    for name, own in outcomes.items():
        figures = ", ".join(f"{metric} {summarise(own)[metric]:.3f}" for metric in ("accuracy", "ece", "log_loss"))
        print(f"{name}: {figures}")
    print("specialist − learn:", paired_intervals(outcomes["specialist"], outcomes["learn"])["accuracy"])


@app.command()
def swap(model: str = "default", threads: int = 1, count: int = 10, questions: int = 5, rounds: int = 100) -> None:
    engine, asked = yeanay.load(model, threads=threads), workload.questions(questions)
    base = engine.models.get(engine.models.names[0])
    width, chance, names = width_of(base), np.random.default_rng(0), [f"s{number}" for number in range(count)]

    clock = time.thread_time if threads == 1 else time.perf_counter  # the first ignores other processes

    def call_ms(specialist: str | None) -> float:
        start = clock()
        engine.predict(workload.new_state(), asked, specialist=specialist)
        return 1000 * (clock() - start)

    def resident() -> int:
        gc.collect()
        return psutil.Process().memory_info().rss

    with tempfile.TemporaryDirectory() as root:
        for name in names:
            weight = np.eye(width) + chance.normal(0, 0.01, (width, width))
            write_specialist(Path(root, name), make_specialist(weight, np.zeros(width), base.fingerprint))
        call_ms(None)
        before, first = resident(), []
        for name in names:
            engine.add_specialist(name, Path(root, name))
            first.append(call_ms(name))
        print(f"memory: {(resident() - before) / count / 1e6:.1f} MB a specialist, with its cached questions")

    # Each round times all three, so that a drift in the machine's speed cancels.
    base_ms, same_ms, switched_ms = [], [], []
    for name in (names * rounds)[:rounds]:
        switched_ms.append(call_ms(name))
        same_ms.append(call_ms(name))
        call_ms(None)
        base_ms.append(call_ms(None))
    print(f"a call: {statistics.median(base_ms):.1f} ms on the base; {statistics.median(first):.1f} ms at first use")
    print(f"with a specialist: {np.median(np.divide(same_ms, base_ms)) - 1:+.1%}")
    print(f"a switch: {np.median(np.subtract(switched_ms, same_ms)):+.2f} ms")


if __name__ == "__main__":
    app()
