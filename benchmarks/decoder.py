"""The decoder's figures.

python benchmarks/decoder.py prepare CORPUS FOLDER   writes 3,200 training cases, held-out ones and a config
python benchmarks/decoder.py speed [--model NAME]    a shared state cache against one prompt a question
"""

import json
import random
from pathlib import Path

import typer
import yaml

import yeanay
from yeanay.cases import read_cases, write_cases
from yeanay.evaluate import workload

BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
TASKS = [  # file, task, type and training cases, in the proportions of the AES card
    ("cl_reading", "relevance/qa_zre", "noul", 1_200),
    ("cl_intent", "intent/clinc150", "choice", 1_000),
    ("cl_score", "score/tweet_sentiment", "score", 1_000),
]
HELD_OUT = {"validation": 50, "test": 200}  # cases a task
LONGEST = 340  # characters of JSON in a state and its question

app = typer.Typer(help=__doc__)


def _short_cases(path: Path, task: str, kind: str) -> list[dict]:
    """One short question for each distinct state, shuffled."""
    found = {}
    for case in read_cases(path):
        for name, question in case.record["questions"].items():
            if (case.task, question["type"]) == (task, kind) and len(json.dumps([case.state, question])) < LONGEST:
                own = {"questions": {name: question}, "labels": {name: case.record["labels"][name]}}
                found[json.dumps(case.state)] = {"id": case.id, "state": case.state, **own}
    return random.Random(0).sample(list(found.values()), len(found))


@app.command()
def prepare(corpus: Path, folder: Path) -> None:
    training, validation = [], []
    for file, task, kind, count in TASKS:
        cases = iter(_short_cases(corpus / f"{file}.jsonl.xz", task, kind))
        write_cases(folder / f"test_{kind}.jsonl", [next(cases) for _ in range(HELD_OUT["test"])])
        validation += [next(cases) for _ in range(HELD_OUT["validation"])]
        training += [next(cases) for _ in range(count)]
    write_cases(folder / "training.jsonl", training)
    write_cases(folder / "validation.jsonl", validation)
    config = yaml.safe_load((Path(__file__).parents[1] / "training" / "decoder.yaml").read_bytes())
    config |= {"base": BASE, "out": "trained"}
    config |= {"data": [{"files": "training.jsonl"}], "validation": [{"files": "validation.jsonl"}]}
    (folder / "decoder.yaml").write_text(yaml.safe_dump(config))


@app.command()
def speed(model: str = BASE, threads: int = 1, questions: int = 10, seconds: float = 10) -> None:
    import torch

    from yeanay.backends.base import Job, read_jobs
    from yeanay.questions import parse_questions

    backend = yeanay.load(f"decoder:{model}", threads=threads).models.get("decoder")
    decoder, asked = backend.decoder, parse_questions(workload.questions(questions))

    @torch.no_grad()
    def apart(job: Job) -> None:
        shared, rests = decoder.prompter.lay_out(job)
        for tokens, anchors in rests:
            hidden = decoder.model.base_model(input_ids=torch.tensor([shared + tokens]), use_cache=False)
            decoder.score(hidden.last_hidden_state[0, -1], anchors)

    for tickets in (1, 4):

        def job(tickets: int = tickets) -> Job:
            return Job([workload.new_state() for _ in range(tickets)], asked)

        slow = workload.median_ms(lambda: apart(job()), seconds)
        quick = workload.median_ms(lambda: read_jobs(backend, [job()]), seconds)
        size = len(decoder.prompter.lay_out(job())[0])
        print(f"{size} shared tokens: {slow:.0f} ms apart, {quick:.0f} ms with a shared cache, {slow / quick:.1f}×")


if __name__ == "__main__":
    app()
