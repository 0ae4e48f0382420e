"""The labelling page: what its labels buy, and how quick it is.

python benchmarks/labelling.py labels CASES... [--draws 10] [--target 0.9]
python benchmarks/labelling.py speed CASES [--rows 100000] [--labels 200]

Each case file holds one question and at least 2,000 labelled rows, whose labels stand in for a person.
"""

import argparse
import csv
import json
import random
import runpy
import shutil
import statistics
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import yeanay
from yeanay.answers import best_key
from yeanay.backends.base import Job, Reading, read_jobs
from yeanay.cases import Case, read_cases
from yeanay.engine import Engine
from yeanay.label.draw import Draw, DrawnRow
from yeanay.label.session import Session
from yeanay.routing.models import Models
from yeanay.states import plain_text

TEST_ROWS = 1_000  # kept out of the file, to stand for later traffic
COUNTS = (150, 300)
LABELS_A_FIT = 25
# Times a key, up to the frame that shows the next row.
TIMED_PRESS = """key => new Promise((resolve) => {
  const start = performance.now();
  const observer = new MutationObserver(() => {
    observer.disconnect();
    requestAnimationFrame(() => resolve(performance.now() - start));
  });
  observer.observe(document.querySelector("#task"), { childList: true });
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
})"""


class Outcome(NamedTuple):
    """A profile, tried on the test rows."""

    labels: int
    share: float  # that the gate kept
    accuracy: float  # of those
    promised: float  # the share that the page showed


def replaying(path: Path, cases: Sequence[Case]) -> Models:
    """The default model, which reads the cases once and keeps what it found in NAME.npz for later draws and runs."""
    models, cache = yeanay.load("default", threads=1).models, path.with_suffix(".npz")
    backend = models.get("default")
    if not cache.exists():
        read = read_jobs(backend, [Job(case.state, case.questions) for case in cases], vectors=True)
        np.savez(cache, raw_logits=[each.logits[0] for each in read], vectors=[each.vectors[0] for each in read])
    found = np.load(cache)
    rows = zip(cases, found["raw_logits"], found["vectors"], strict=True)
    readings = {str(case.state): Reading([logits], [vectors], 0, 0) for case, logits, vectors in rows}
    backend.prepare = lambda job, *_: readings[str(job.state)]
    backend.run = lambda prepared, *_: list(prepared)
    return models


def label_once(models: Models, cases: Sequence[Case], target: float, folder: Path) -> dict[Any, Outcome]:
    """Label as the page asks, and try the profile at each of the counts and where the page says to stop."""
    tests, rows, [question] = cases[:TEST_ROWS], cases[TEST_ROWS:], cases[0].questions
    engine = Engine(models, folder)
    session = Session(engine, [question], Draw([DrawnRow(at, case.state) for at, case in enumerate(rows)]), target)
    while session.learner.step():
        pass
    outcomes: dict[Any, Outcome] = {}
    while len(outcomes) <= len(COUNTS):
        for _ in range(LABELS_A_FIT):
            if task := session.next_task():
                label = rows[session.draw.rows[task.key].number].labels[0]
                session.answer(question, task.key, question.shares_of(question.label_at(label)))
        session.learner.step()
        standing = session.learner.standings[question]
        due = {standing.labels} & {*COUNTS} | ({"stop"} - outcomes.keys() if standing.enough else set())
        if due:
            replies = engine.answer([Job(case.state, [question]) for case in tests])
            answers = zip((reply["answers"][question.name] for reply in replies), tests, strict=True)
            kept = [best_key(own) == question.keys[case.labels[0]] for own, case in answers if not own["abstained"]]
            outcome = Outcome(standing.labels, len(kept) / len(tests), statistics.fmean(kept or [1]), standing.share)
            outcomes |= dict.fromkeys(due, outcome)
    return outcomes


def labels(paths: Sequence[Path], draws: int, target: float) -> None:
    print("task | share at", " | ".join(map(str, COUNTS)), "| labels at the stop | share | promised | accuracy | under")
    for path in paths:
        cases = list(read_cases(path))
        models, runs = replaying(path, cases), []
        for draw in range(draws):
            with tempfile.TemporaryDirectory() as folder:
                runs.append(label_once(models, random.Random(draw).sample(cases, len(cases)), target, Path(folder)))
        stop = Outcome(*np.mean([run["stop"] for run in runs], 0))
        accuracy = np.average(
            [run["stop"].accuracy for run in runs], weights=[run["stop"].share + 1e-9 for run in runs]
        )
        shares = [*(np.mean([run[count].share for run in runs]) for count in COUNTS)]
        under = [f"{run['stop'].accuracy:.3f}" for run in runs if run["stop"].accuracy < target]
        cells = [
            *(f"{share:.3f}" for share in shares),
            f"{stop.labels:.0f}",
            f"{stop.share:.3f}",
            f"{stop.promised:.3f}",
        ]
        print(path.stem, *cells, f"{accuracy:.3f}", f"{len(under)} of {draws} {under}", sep=" | ", flush=True)


def speed(path: Path, rows: int, count: int) -> None:
    """Open a large file with the real command and a real browser, and answer three rows a second."""
    from playwright.sync_api import sync_playwright

    serving = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "serving.py"))["serving"]
    cases = list(read_cases(path))
    [question] = cases[0].questions
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, page = Path(name), playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        (folder / "questions.json").write_text(json.dumps({question.name: question.to_dict()}))
        with (folder / "export.csv").open("w", newline="", encoding="utf-8") as stream:
            texts = (f"{plain_text(cases[row % len(cases)].state)} #{row}" for row in range(rows))
            csv.writer(stream).writerows([("id", "text"), *enumerate(texts)])
        files = [folder / "export.csv", "--questions", folder / "questions.json", "--profile", folder / "profile"]
        start = time.perf_counter()
        with serving(*files, "--text=text", "--no-browser", model="auto", name="label") as server:
            page.goto(server.url)
            page.wait_for_selector("#task .state")
            print(f"{rows:,} rows: the first shows after {time.perf_counter() - start:.1f} s")
            waits = []
            for _ in range(count):
                case = cases[int(page.locator("#task .state").text_content().rpartition("#")[2]) % len(cases)]
                waits.append(page.evaluate(TIMED_PRESS, page.locator(".option kbd").nth(case.labels[0]).text_content()))
                time.sleep(0.3)
    median, high, highest = np.percentile(waits, [50, 99, 100])
    print(
        f"from a key to the next row: median {median:.0f} ms, 99th percentile {high:.0f} ms, at most {highest:.0f} ms"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["labels", "speed"])
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--target", type=float, default=0.9)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--labels", type=int, default=200)
    given = parser.parse_args()
    if given.what == "labels":
        labels(given.cases, given.draws, given.target)
    else:
        speed(given.cases[0], given.rows, given.labels)
