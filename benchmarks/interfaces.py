"""The same jobs through Python, HTTP, MCP and the command line, from tiny to large.

python benchmarks/interfaces.py SUITES [--model default]
"""

from __future__ import annotations

import argparse
import asyncio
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
from matrix import Text
from serving import server

import yeanay

CELLS = [(10, 1, 2), (1_000, 10, 3), (8_000, 1, 2), (100, 500, 3), (100, 1, 1_000)]  # tokens, questions, options


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", type=Path)
    parser.add_argument("--model", default="default")
    args = parser.parse_args()
    engine, option = yeanay.load(args.model), f"--model={args.model}"
    text, program = Text(args.suites, engine.models.get(args.model)), [sys.executable, "-m", "yeanay"]
    stdio = mcp.StdioServerParameters(command=program[0], args=[*program[1:], "mcp", option], env={**os.environ})

    async def python(request: dict[str, Any]) -> None:
        engine.predict(**request)

    async def http(request: dict[str, Any]) -> None:
        status, reply = await client.send("POST /v1/systemone", json.dumps(request).encode())
        assert status == 200, reply

    async def tool(request: dict[str, Any]) -> None:
        assert not (await agent.call_tool("decide", request)).is_error

    async def command(request: dict[str, Any]) -> None:
        Path(folder, "q.json").write_text(json.dumps(request["questions"]))
        ask = [*program, "ask", "-", f"--questions={folder}/q.json", option, "--json"]
        subprocess.check_output(ask, input=request["state"], text=True)

    print("| job | Python | HTTP | MCP | command line |")
    with server([option]) as (client, _), tempfile.TemporaryDirectory() as folder:
        async with mcp.Client(stdio) as agent:
            for tokens, count, options in CELLS:
                questions, times = text.questions(count, options), {way: [] for way in (python, http, tool, command)}
                for way in [python, http, tool] * (20 if tokens < 100 else 4) + [command] * 2:
                    request, start = {"state": text.state(tokens), "questions": questions}, time.perf_counter()
                    await way(request)
                    times[way].append(1000 * (time.perf_counter() - start))
                cells = " | ".join(f"{statistics.median(ms[1:]):,.1f}" for ms in times.values())
                print(f"| {tokens:,} tokens, {count} × {options:,} options | {cells} |", flush=True)


if __name__ == "__main__":
    asyncio.run(main())
