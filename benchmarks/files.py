"""`yeanay run` against `predict_batch`, and its memory at ten times the rows.

    python benchmarks/files.py SUITES [--model fast] [--rows 2000]

Rows are AG News items, each made distinct by its number, with that suite's question. One thread; loading is timed too.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

import yeanay
from yeanay.batch.answering import JobSettings
from yeanay.batch.job import run_file
from yeanay.cases import read_cases
from yeanay.states import strings_in
from yeanay.tables.read import open_table
from yeanay.tables.write import write_table


def write_input(path: Path, texts: list[str]) -> Path:
    lines = path.with_name("rows.jsonl")
    lines.write_text("".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts)))
    table = open_table(lines)
    write_table(path, table, {"source": str}, ((row, ["news"]) for row in table.rows()))
    return path


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """CPU seconds and wall seconds."""
    cpu, wall = time.process_time(), time.perf_counter()
    work()
    return time.process_time() - cpu, time.perf_counter() - wall


def peak_mebibytes(*arguments: object) -> float:
    """Sampled, since a child's own figure on Linux starts from its parent's."""
    peak = 0
    with psutil.Popen([sys.executable, "-m", "yeanay", *map(str, arguments)], stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, run.memory_info().rss)
            time.sleep(0.02)
    if run.returncode:
        sys.exit("the run failed")
    return peak / 2**20


def measure(given: argparse.Namespace, folder: Path) -> None:
    cases = list(read_cases(given.suites / "ag_news.jsonl.xz"))
    questions = cases[0].record["questions"]
    texts = [f"{n}. {' '.join(strings_in(cases[n % len(cases)].state))}" for n in range(10 * given.rows)]
    rows, settings = texts[: given.rows], JobSettings(questions, given.model, threads=1)

    def in_memory() -> list[yeanay.Reply]:
        return yeanay.load(given.model, threads=1).predict_batch(rows, questions)

    def on_file(ending: str) -> Callable[[], object]:
        source = write_input(folder / f"in.{ending}", rows)
        return partial(run_file, source, folder / f"out.{ending}", settings, text=["text"], overwrite=True)

    tokens = sum(reply["usage"]["state_tokens"] for reply in in_memory()) / len(rows)
    print(f"{given.model}: {len(rows):,} rows of {tokens:.0f} tokens; the best of {given.repeats}")
    works = {"predict_batch": in_memory} | {ending: on_file(ending) for ending in given.formats}
    rounds = [{name: timed(work) for name, work in works.items()} for _ in range(given.repeats)]
    best = {name: min(times[name] for times in rounds) for name in works}
    for name, (cpu, wall) in best.items():
        rates = f"{len(rows) / cpu:.1f} rows a CPU second, {len(rows) / wall:.1f} a second"
        print(f"{name:14} {rates}, {best['predict_batch'][0] / cpu:.0%} of predict_batch")

    (folder / "questions.json").write_text(json.dumps(questions))
    options = ["--questions", folder / "questions.json", "--text", "text", "--model", given.model, "--threads", 1]
    for ending in given.profile:
        for part in (rows, texts):
            source = write_input(folder / f"in.{ending}", part)
            peak = peak_mebibytes("run", source, "--out", folder / f"out.{ending}", "--overwrite", *options)
            print(f"{ending}, {len(part):,} rows: {peak:.0f} MiB at most")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", type=Path)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--rows", type=int, default=2_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--formats", nargs="*", default=["csv", "jsonl", "parquet", "xlsx"], help="formats to time")
    parser.add_argument("--memory", nargs="*", default=["csv"], help="formats whose memory to measure")
    with tempfile.TemporaryDirectory() as folder:
        measure(parser.parse_args(), Path(folder))


if __name__ == "__main__":
    main()
