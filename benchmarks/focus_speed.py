"""The time that focus takes or saves, on new states and on repeated ones. It runs on earlier releases too.

    python benchmarks/focus_speed.py DATA [--words 2500 5600 20000] [--threads 1]

DATA is the folder that `focus.py` takes. Times are the process's CPU seconds.
"""

import argparse
import json
import time
from pathlib import Path

import yeanay

ASKED = (
    "Does the agreement allow copies to be made?",
    "Must the papers be returned at the end?",
    "Is a court in New York named?",
    "May the information be shared with advisers?",
)


def seconds(engine: yeanay.Engine, state: object, *instructions: str) -> float:
    questions = {str(number): {"type": "noul", "instructions": text} for number, text in enumerate(instructions)}
    start = time.process_time()
    engine.predict(state, questions)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--words", type=int, nargs="*", default=[2_500, 5_600, 20_000])
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    engine = yeanay.load(threads=args.threads)
    seconds(engine, "A first call, to load the model.", "Is it?")
    documents = json.loads((args.data / "contract_nli_test.json").read_text())["documents"]
    words = iter(" ".join(document["text"] for document in documents).split(" "))

    def text(count: int) -> str:
        return " ".join(next(words) for _ in range(count))

    for count in args.words:
        state = text(count)
        first, *later = (seconds(engine, state, f"{question} ({count})") for question in ASKED)
        follow_up = sorted(later)[1]
        print(f"{count:,} words: first {first:.2f} s, follow-up {follow_up:.2f} s ({follow_up / first:.1%})")
    many = [f"Does clause {number} of the agreement apply to staff?" for number in range(24)]
    print(f"24 questions on a new state of 2,500 words: {seconds(engine, text(2_500), *many):.2f} s")
    history = [{"id": f"t{number}", "tool": "read", "result": text(39)} for number in range(100)]
    state = {"goal": "Find out who may see the papers.", "history": history}
    keep = [f"Is the output of call t{number} still needed for the goal?" for number in range(100)]
    new, repeated = seconds(engine, state, *keep), seconds(engine, state, *keep)
    print(f"100 questions, each about one item of a history: new {new:.2f} s, repeated {repeated:.2f} s")


if __name__ == "__main__":
    main()
