"""A real `yeanay serve` on a free loopback port, for the tests of everything that talks to it."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

KEY = "test-key-7f3a"
STATE = "I was charged twice for my subscription. Please refund the second payment."
TEAM = {
    "type": "choice",
    "instructions": "Which team should handle this?",
    "criteria": {"technical": "bugs and outages", "billing": "payments and refunds"},
}
QUESTIONS = {
    "team": TEAM,
    "anger": {"type": "score", "instructions": "How angry is the customer?", "criteria": ["calm", "cross", "furious"]},
    "refund": {"type": "noul", "instructions": "Does the customer ask for a refund?"},
}
TOPICS = {"type": "tags", "instructions": "What is it about?", "criteria": ["a payment", "the weather"]}
# Labels that mean nothing, so that only the examples can explain a right answer.
DESK = {"type": "choice", "instructions": "Which desk?", "criteria": ["desk 1", "desk 2"]}
DESK_EXAMPLES = [
    {"state": state, "label": label}
    for label, states in {
        "desk 1": [
            "My parcel is late",
            "The parcel never arrived",
            "Where is my parcel?",
            "The courier lost my parcel",
        ],
        "desk 2": ["I forgot my password", "My password fails", "Reset my password", "I cannot change my password"],
    }.items()
    for state in states
]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    log: Path
    client: httpx.Client

    def ask(self, state=STATE, questions=QUESTIONS, **fields):
        return self.client.post("/v1/systemone", json={"state": state, "questions": questions, **fields})

    def metric(self, sample):
        found = re.search(f"^{re.escape(sample)} (.+)$", self.client.get("/metrics").text, re.MULTILINE)
        return float(found[1]) if found else 0

    def wait_until_holding(self, count):
        wait_for(lambda: self.metric("yeanay_requests_in_flight") == count)


@contextmanager
def serving(*options, model="fast", key=None, name="serve"):
    command = [
        sys.executable,
        "-m",
        "yeanay",
        name,
        "--port=0",
        "--threads=1",
        f"--model={model}",
        *map(str, options),
    ]
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as output:
        process = subprocess.Popen(
            command, stdout=output, stderr=output, env=os.environ | {"YEANAY_API_KEY": key or ""}
        )

        def address():
            assert process.poll() is None, log.read_text()
            return re.search(r"serving on (\S+)\n", log.read_text())

        try:
            url = wait_for(address, 600)[1]
            headers = {"Authorization": f"Bearer {key}"} if key else {}
            with httpx.Client(base_url=url, headers=headers, timeout=300, trust_env=False) as client:
                yield Server(url, process, log, client)
            assert not re.search("Traceback|failed with", log.read_text()), log.read_text()
        finally:
            process.kill()
            process.wait()
