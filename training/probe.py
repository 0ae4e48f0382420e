"""Train a built-in checkpoint's probe, which tells whether a question was meant for a text.

    python training/probe.py MODEL CASES.jsonl.xz ... [--groups 300]

Texts are drawn in groups, evenly from the case files (name one twice to draw it twice as often). Each question reads
every text of its group, and the probe learns to pick the question's own. No label is used.
"""

import argparse
import json
import lzma
import random
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file

import yeanay
from yeanay.backends.base import Backend, Job, read_jobs
from yeanay.backends.encoder.probe import probe_file, probe_input
from yeanay.focus.seams import LONGEST
from yeanay.questions import parse_question

TEXTS, QUESTIONS = 8, 4  # in a group, and for each text
HIDDEN, PASSES, BATCH = 64, 6, 64


def short_texts(file: Path) -> list[dict]:
    with lzma.open(file) as lines:
        cases = map(json.loads, islice(lines, 25_000))
        return [case for case in cases if isinstance(case["state"], str) and 30 < len(case["state"]) < LONGEST]


def read_group(encoder: Backend, pools: list[list[dict]], chance: random.Random) -> tuple[np.ndarray, list[int]]:
    """The probe's inputs by question and text, and the index of each question's own text."""
    by_task: dict[str, dict] = {}
    while len(by_task) < TEXTS:  # two texts of one task would suit the same questions
        case = chance.choice(chance.choice(pools))
        by_task[case["task"]] = case
    questions, own = [], []
    for index, case in enumerate(by_task.values()):
        brief = [question for question in case["questions"].values() if len(json.dumps(question)) < 330]
        chosen = chance.sample(brief, min(QUESTIONS, len(brief)))
        questions += [parse_question("drawn", question) for question in chosen]
        own += [index] * len(chosen)
    readings = read_jobs(encoder, [Job(case["state"], questions) for case in by_task.values()], vectors=True)
    vectors = np.array([reading.vectors for reading in readings]).swapaxes(0, 1)
    return probe_input(vectors[:, :, 0], vectors[:, :, 1]), own


def fit(inputs: np.ndarray, own: np.ndarray) -> dict[str, np.ndarray]:
    mean, spread = inputs.mean((0, 1)), inputs.std((0, 1))
    rows, labels = torch.tensor((inputs - mean) / spread), torch.tensor(own)
    hidden, out = torch.nn.Linear(rows.shape[2], HIDDEN), torch.nn.Linear(HIDDEN, 1, bias=False)
    network = torch.nn.Sequential(torch.nn.Dropout(0.4), hidden, torch.nn.ReLU(), out)
    optimiser = torch.optim.AdamW(network.parameters(), 8e-4, weight_decay=2)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, PASSES * (len(rows) // BATCH + 1))
    for _ in range(PASSES):
        for batch in torch.randperm(len(rows)).split(BATCH):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(network(rows[batch])[..., 0], labels[batch]).backward()
            optimiser.step()
            schedule.step()
    print(f"{len(rows):,} questions; {(network.eval()(rows)[..., 0].argmax(1) == labels).float().mean():.0%} placed")
    weight = (hidden.weight.detach().numpy() / spread).astype(np.float16)
    bias = hidden.bias.detach().numpy() - weight @ mean
    return {"hidden": weight, "bias": bias, "out": out.weight.detach().numpy()[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--groups", type=int, default=300)
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    torch.manual_seed(0)
    chance = random.Random(0)
    encoder = yeanay.load(args.model, threads=args.threads).models.get(args.model)
    by_file = {file: short_texts(file) for file in set(args.cases)}
    pools = [by_file[file] for file in args.cases]
    groups = []
    while len(groups) < args.groups:
        with suppress(yeanay.InputError):  # a text in a script that this model cannot read
            groups.append(read_group(encoder, pools, chance))
    inputs, own = zip(*groups, strict=True)
    save_file(fit(np.concatenate(inputs), np.concatenate(own)), probe_file(encoder.fingerprint))


if __name__ == "__main__":
    main()
