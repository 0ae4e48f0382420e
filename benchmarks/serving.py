"""What serving costs: HTTP and MCP beside the Python call, 16 clients beside `predict_batch`, and tenfold overload.

    python benchmarks/serving.py [--model default] [--threads N] [--seconds 10] [--only latency,clients,overload,mcp]

Every state is new. The load comes from a bare asyncio client, which takes little from the server's cores.
"""

import argparse
import asyncio
import json
import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

import psutil

import yeanay
from yeanay.evaluate import workload
from yeanay.serve.dialects import as_jev

QUESTIONS = workload.questions(3)
CLIENTS = 16
ROUNDS = 5
BATCH = 64


class Client:
    """HTTP/1.1 over a pool of kept-alive connections."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def send(self, line: str, body: bytes = b"") -> tuple[int, bytes]:
        """One request's status and body."""
        reader, writer = self.idle.pop() if self.idle else await asyncio.open_connection("127.0.0.1", self.port)
        writer.write(f"{line} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
        head = await reader.readuntil(b"\r\n\r\n")
        reply = await reader.readexactly(int(head.partition(b"content-length: ")[2].partition(b"\r")[0]))
        self.idle.append((reader, writer))
        return int(head.split()[1]), reply

    async def ask(self, state: Any) -> tuple[int, bytes]:
        """The workload's questions about a state, as Jev's SDKs ask them."""
        body = {"model": "jev-latest", "state": state, "questions": QUESTIONS}
        return await self.send("POST /v1/systemone", json.dumps(body).encode())

    async def answer(self, state: Any) -> None:
        """Ask, and insist on an answer."""
        status, reply = await self.ask(state)
        assert status == 200, reply


@contextmanager
def server(options: list[str]) -> Iterator[tuple[Client, psutil.Process]]:
    command = [sys.executable, "-m", "yeanay", "serve", "--port=0", *options]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {"YEANAY_API_KEY": ""}
    ) as process:
        try:
            line = next(line for line in process.stderr if "serving on" in line)
            yield Client(int(line.rpartition(":")[2])), psutil.Process(process.pid)
        finally:
            process.terminate()


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


async def overhead(name: str, engine: yeanay.Engine, call: Callable[[Any], Awaitable[None]], seconds: float) -> None:
    """Runs of the two calls take turns, so that drift in the machine touches both."""

    async def direct(state: Any) -> None:
        engine.predict(state, QUESTIONS)

    times: dict[Any, list[float]] = {direct: [], call: []}
    for way in [direct, call] * ROUNDS:
        await way(workload.new_state())
        end = time.perf_counter() + seconds / ROUNDS / 2
        while (start := time.perf_counter()) < end:
            await way(workload.new_state())
            times[way].append(1000 * (time.perf_counter() - start))
    python, served = map(statistics.median, times.values())
    print(f"{name}: median {served:.2f} ms against {python:.2f} ms in Python: {served - python:+.2f} ms")


async def many_clients(engine: yeanay.Engine, client: Client, process: psutil.Process, seconds: float) -> None:
    async def keep_asking(end: float) -> int:
        count = 0
        while time.perf_counter() < end:
            await client.answer(workload.new_state())
            count += 1
        return count

    async def over_http(end: float) -> int:
        return sum(await asyncio.gather(*(keep_asking(end) for _ in range(CLIENTS))))

    async def in_python(end: float) -> int:
        count = 0
        while time.perf_counter() < end:
            count += len(engine.predict_batch([workload.new_state() for _ in range(BATCH)], QUESTIONS))
        return count

    ways = {in_python: psutil.Process(), over_http: process}
    states, wall, cpu = Counter(), Counter(), Counter()
    for way in ways:
        await way(time.perf_counter() + 0.2)
    for way, worker in [*ways.items()] * ROUNDS:
        start, used = time.perf_counter(), cpu_seconds(worker)
        states[way] += await way(start + seconds / ROUNDS)
        wall[way] += time.perf_counter() - start
        cpu[way] += cpu_seconds(worker) - used
    python, served = (states[way] / wall[way] for way in ways)
    python_cpu, served_cpu = (1000 * cpu[way] / states[way] for way in ways)
    print(f"{CLIENTS} clients: {served:.1f} states/s against {python:.1f} from predict_batch: {served / python:.1%}")
    print(f"  CPU time a state: {served_cpu:.2f} ms against {python_cpu:.2f} ms")


async def overload(engine: yeanay.Engine, client: Client, process: psutil.Process, seconds: float) -> None:
    """Requests arrive on a fixed schedule, whether or not earlier ones have been answered."""
    start = time.perf_counter()
    await asyncio.gather(*(client.answer(workload.new_state()) for _ in range(BATCH)))
    rate = 10 * BATCH / (time.perf_counter() - start)
    statuses, answered, refusals, health, memory = Counter(), [], [], [], []

    async def ask() -> None:
        state, sent = workload.new_state(), time.perf_counter()
        status, reply = await client.ask(state)
        statuses[status] += 1
        if status == 200:
            answered.append((state, reply))
        else:
            refusals.append(1000 * (time.perf_counter() - sent))

    async def watch(end: float) -> None:
        while (sent := time.perf_counter()) < end:
            assert (await client.send("GET /health"))[0] == 200
            health.append(1000 * (time.perf_counter() - sent))
            memory.append(process.memory_info().rss / 2**20)
            await asyncio.sleep(0.05)

    async with asyncio.TaskGroup() as tasks:
        start = time.perf_counter()
        tasks.create_task(watch(start + seconds))
        for number in range(int(rate * seconds)):
            await asyncio.sleep(start + number / rate - time.perf_counter())
            tasks.create_task(ask())
        offered = rate * seconds / (time.perf_counter() - start)
    right = engine.predict_batch([state for state, _ in answered], QUESTIONS)
    wrong = sum(json.loads(reply) != as_jev(wanted) for (_, reply), wanted in zip(answered, right, strict=True))
    print(f"overload: {offered:.0f} requests/s offered to a server that holds {rate / 10:.0f}")
    print(f"  statuses {dict(statuses)}; {wrong} answers differ from Python's")
    print(f"  a refusal: median {statistics.median(refusals or [0]):.1f} ms")
    print(f"  /health: median {statistics.median(health):.1f} ms, worst {max(health):.1f} ms")
    print(f"  memory: {memory[0]:.0f} MB at first, {memory[len(memory) // 2]:.0f} halfway, {memory[-1]:.0f} at the end")
    assert not wrong and statuses.keys() <= {200, 529}


async def mcp_overhead(engine: yeanay.Engine, options: list[str], seconds: float) -> None:
    import mcp

    command = mcp.StdioServerParameters(
        command=sys.executable, args=["-m", "yeanay", "mcp", *options], env={**os.environ}
    )
    async with mcp.Client(command) as client:

        async def decide(state: Any) -> None:
            assert not (await client.call_tool("decide", {"state": state, "questions": QUESTIONS})).is_error

        await overhead("MCP, with the SDK's client", engine, decide, seconds)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="default")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--only", default="latency,clients,overload,mcp")
    given = parser.parse_args()
    engine = yeanay.load(given.model, threads=given.threads)
    options = [f"--model={given.model}", f"--threads={engine.models.threads}"]
    print(*options)
    with server(options) as (client, process):
        if "latency" in given.only:
            await overhead("HTTP", engine, client.answer, given.seconds)
        if "clients" in given.only:
            await many_clients(engine, client, process, given.seconds)
        if "overload" in given.only:
            await overload(engine, client, process, given.seconds)
    if "mcp" in given.only:
        await mcp_overhead(engine, options, given.seconds)


if __name__ == "__main__":
    asyncio.run(main())
