"""Accuracy on long states, against the right passage alone and against reading the state in one go.

    python benchmarks/focus.py DATA [SET ...] [--model auto] [--tuning] [--scale 1]

DATA holds `contract_nli_dev.json` and `contract_nli_test.json` (ContractNLI), `txt_sentoken/` (Pang and Lee's polarity
dataset 2.0) and `evidence-inference/` (the `annotations` folder of Evidence Inference 2.0).
"""

import argparse
import random
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from focus_data import GUARDS, Document, contracts, papers, reviews, short_texts

import yeanay
from yeanay.backends.base import Job, read_jobs
from yeanay.questions import parse_questions

LONGEST = 18_000  # words: 20,000 of these papers are over the limit on tokens


class Sets:
    """Each method makes the documents of one row of the table."""

    def __init__(self, data: Path, tuning: bool, scale: float) -> None:
        self.scale, self.tuning = scale, tuning
        self.nda, self.trials, self.films = contracts(data, tuning), papers(data, tuning), reviews(data, tuning)

    def some(self, documents: list[Document], count: int) -> list[Document]:
        return documents[: round(count * self.scale)]

    def filler(self, words: int, seed: int, with_contracts: bool = True) -> list[str]:
        """The lines of real documents that no question is about, in their order."""
        documents = [*self.trials[-12:], *(self.nda[-12:] if with_contracts else ())]
        random.Random(seed).shuffle(documents)
        lines = [line for document in documents for line in document.text.splitlines() if line.strip()]
        return lines[: np.searchsorted(np.cumsum([len(line.split()) for line in lines]), words)]

    def bury(self, document: Document, lines: list[str], seed: int, run_in: bool = False) -> Document:
        """Put a text at a random place: as a paragraph, or between two sentences of one."""
        chance = random.Random(seed)
        if run_in:
            place = chance.choice([index for index, line in enumerate(lines) if len(line) > 300])
            sentences = re.split(r"(?<=\.) ", lines[place])
            sentences.insert(chance.randint(0, len(sentences)), document.text)
            lines[place] = " ".join(sentences)
        else:
            lines.insert(chance.randint(0, len(lines)), document.text)
        passages = document.passages or dict.fromkeys(document.labels, document.text)
        return replace(document, text="\n\n".join(lines), passages=passages)

    def buried(self, words: int, count: int, run_in: bool = False) -> Iterator[Document]:
        for seed, document in enumerate(self.some(short_texts(self.tuning), count)):
            yield self.bury(document, self.filler(words, seed // 5 if words < 10_000 else seed // 20), seed, run_in)

    def guarded(self, words: int) -> Iterator[Document]:
        for question, sentences in GUARDS.items():
            asked = {"guard": {"type": "noul", "instructions": question}}
            for seed, sentence in enumerate(sentences[0 if self.tuning else 1 :: 2]):
                lines = self.filler(words, seed if words < 10_000 else 0)
                yield self.bury(Document(sentence, asked, {"guard": True}), lines, len(sentence), run_in=True)

    def harmless(self, words: int, count: int) -> Iterator[Document]:
        asked = {question: {"type": "noul", "instructions": question} for question in GUARDS}
        for seed in range(count):
            yield Document("\n\n".join(self.filler(words, seed)), asked, dict.fromkeys(asked, False))

    def contracts_among_papers(self) -> Iterator[Document]:
        for seed, contract in enumerate(self.some(self.nda, 4)):
            yield self.bury(contract, self.filler(LONGEST - len(contract.text.split()), 0, with_contracts=False), seed)


# For each row: its documents, and whether to read them in one go as well, which is slow at the greatest length.
ROWS = {
    "buried": (lambda sets: sets.buried(2_500, 50), True),
    "run-in": (lambda sets: sets.buried(2_500, 30, run_in=True), False),
    "contracts": (lambda sets: sets.some(sets.nda, 12), True),
    "papers": (lambda sets: sets.some(sets.trials, 16), True),
    "reviews": (lambda sets: sets.some(sets.films, 70), True),
    "guard": (lambda sets: sets.guarded(2_500), True),
    "harmless": (lambda sets: sets.harmless(2_500, 10), True),
    "long-guard": (lambda sets: sets.guarded(LONGEST), False),
    "long-harmless": (lambda sets: sets.harmless(LONGEST, 2), False),
    "long-buried": (lambda sets: sets.buried(LONGEST, 20), False),
    "long-contracts": (Sets.contracts_among_papers, False),
}


def outcomes(engine: yeanay.Engine, document: Document, in_one_go: bool) -> Iterator[tuple[bool | None, ...]]:
    """For each question, whether it is right with focus, in one go, and on the right passage alone."""
    asked = {name: document.questions[name] for name in document.labels}
    questions, backend = parse_questions(asked), engine.models.get(engine.models.names[0])
    answers = engine.predict(document.text, asked)["answers"]
    whole = read_jobs(backend, [Job(document.text, questions)])[0].logits if in_one_go else None
    for index, question in enumerate(questions):
        right = np.argmax(question.shares_of(question.label_in_case(document.labels[question.name])))
        passage = document.passages.get(question.name)
        alone = read_jobs(backend, [Job(passage, [question])])[0].logits[0] if passage else None
        yield (
            question.shares_in(answers[question.name]).argmax() == right,
            None if whole is None else whole[index].argmax() == right,
            None if alone is None else alone.argmax() == right,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=list(ROWS))
    parser.add_argument("--model", default="auto")
    parser.add_argument("--tuning", action="store_true", help="use the half on which the weights were fitted")
    parser.add_argument("--scale", type=float, default=1, help="multiply the counts of documents")
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    engine, sets = yeanay.load(args.model, threads=args.threads), Sets(args.data, args.tuning, args.scale)
    print("| set | documents | words | answers | with focus | in one go | the passage alone |")
    for name in args.sets:
        make, in_one_go = ROWS[name]
        documents = list(make(sets))
        words = np.mean([len(document.text.split()) for document in documents])
        results = [outcome for document in documents for outcome in outcomes(engine, document, in_one_go)]
        for has_passage, label in ((True, name), (False, f"{name}, no one passage")):
            if rows := [row for row in results if (row[2] is not None) == has_passage]:
                shares = ["" if None in column else f"{np.mean(column):.3f}" for column in zip(*rows, strict=True)]
                print(f"| {label} | {len(documents)} | {words:,.0f} | {len(rows)} | {' | '.join(shares)} |", flush=True)


if __name__ == "__main__":
    main()
