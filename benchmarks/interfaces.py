"""The same jobs through Python, HTTP, MCP, the command line, a file and Ray, from tiny to large.

    python benchmarks/interfaces.py SUITES [--model default] [--ray ADDRESS]

A file holds about `--seconds` of work. Its figure is the time that one more row costs, so loading is left out.
"""

import argparse
import asyncio
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import mcp
from matrix import Floor, Text
from serving import server

import yeanay

CELLS = [(10, 1, 2), (1_000, 10, 3), (8_000, 1, 2), (100, 500, 3), (100, 1, 1_000)]  # tokens, questions, options
PROGRAM = [sys.executable, "-m", "yeanay"]


def ms_a_row(folder: Path, states: list[str], *options: str) -> float:
    """`yeanay run` on all the states, less the same on the first alone."""
    seconds = []
    for rows in (states[:1], states):
        with (folder / "in.csv").open("w", newline="") as stream:
            csv.writer(stream).writerows([["id", "text"], *enumerate(rows)])
        run = [*PROGRAM, "run", "in.csv", "--questions=q.json", "--text=text", "--out=out.csv", "--overwrite"]
        start = time.perf_counter()
        subprocess.run([*run, *options], cwd=folder, check=True, capture_output=True)
        seconds.append(time.perf_counter() - start)
    return 1000 * (seconds[1] - seconds[0]) / (len(states) - 1)


async def measure(args: argparse.Namespace, folder: Path) -> None:
    engine, option = yeanay.load(args.model), f"--model={args.model}"
    encoder = engine.models.get(args.model)
    text, floor = Text(args.suites, encoder), Floor(encoder, engine.models.threads)
    stdio = mcp.StdioServerParameters(command=PROGRAM[0], args=[*PROGRAM[1:], "mcp", option], env={**os.environ})

    async def python(request: dict[str, Any]) -> None:
        engine.predict(**request)

    async def http(request: dict[str, Any]) -> None:
        status, reply = await client.send("POST /v1/systemone", json.dumps(request).encode())
        assert status == 200, reply

    async def tool(request: dict[str, Any]) -> None:
        assert not (await agent.call_tool("decide", request)).is_error

    async def command(request: dict[str, Any]) -> None:
        ask = [*PROGRAM, "ask", "-", "--questions=q.json", option, "--json"]
        subprocess.check_output(ask, input=request["state"], text=True, cwd=folder)

    print("| job | floor | Python | HTTP | MCP | command line | file |" + " Ray |" * bool(args.ray))
    for tokens, count, options in CELLS:
        questions, times = text.questions(count, options), {way: [] for way in (python, http, tool, command)}
        (folder / "q.json").write_text(json.dumps(questions))
        with server([option]) as (client, _):
            async with mcp.Client(stdio) as agent:
                for way in [python, http, tool] * (20 if tokens < 100 else 4) + [command] * 4:
                    request, start = {"state": text.state(tokens), "questions": questions}, time.perf_counter()
                    await way(request)
                    times[way].append(1000 * (time.perf_counter() - start))
        figures = [floor.ms([text.state(tokens)], questions, new=False)]
        figures += [statistics.median(ms[1:]) for ms in times.values()]
        states = [text.state(tokens) for _ in range(2 + int(1000 * args.seconds / figures[1]))]
        figures.append(ms_a_row(folder, states, option))
        if args.ray:
            figures.append(ms_a_row(folder, states, option, f"--ray={args.ray}"))
        cells = " | ".join(f"{ms:,.1f}" for ms in figures)
        print(f"| {tokens:,} tokens, {count} × {options:,} options | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--ray", help="the address of a cluster that you have started")
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(parser.parse_args(), Path(folder)))


if __name__ == "__main__":
    main()
