"""What the learning and gate benchmarks share: labelled tasks that are read once, and heads fitted to draws from them."""

from functools import cache
from pathlib import Path

import numpy as np

import yeanay
from yeanay.backends.base import Job
from yeanay.cases import read_cases, suite_name
from yeanay.probability import Floats, softmax
from yeanay.profile.encodings import state_vector
from yeanay.profile.features import features_of, near_copy_key
from yeanay.profile.head import Head
from yeanay.profile.space import Space
from yeanay.reading import prepare_steps, read_steps
from yeanay.states import state_key


@cache
def engine(model: str) -> yeanay.Engine:
    return yeanay.load(model)


class Task:
    """Case files that ask one question. What the model finds in each is kept in the folder `readings`."""

    def __init__(self, paths: list[Path], readings: Path, model: str) -> None:
        self.name = suite_name(paths[0])
        cases = [case for path in paths for case in read_cases(path)]
        [self.question] = cases[0].asked
        self.states = [case.state for case in cases]
        self.labels = np.array([case.truths[case.asked[0]] for case in cases], float)
        found = [
            self._read(path, readings / f"{path.parent.name}-{suite_name(path)}-{model}.npz", model) for path in paths
        ]
        vectors, logits = (np.concatenate([part[name] for part in found]) for name in ("vectors", "logits"))
        self.logits = logits.astype(float)
        self._features = list(map(features_of, self.states, vectors, logits[:, 0]))
        self._keys = np.array(list(map(state_key, self.states)))
        self.vectors = vectors

    def draw(self, size: int, seed: int, most_unseen: int = 1_000) -> tuple[np.ndarray, np.ndarray]:
        """Random rows to learn from, and others to test on."""
        order = np.random.default_rng(seed).permutation(len(self.states))
        return order[:size], order[size:][-most_unseen:]

    def fit(self, rows: np.ndarray, sampled: bool | np.ndarray) -> tuple[Head, np.ndarray]:
        """A head as a profile would fit it, and the rows in its order."""
        order = self._keys[rows].argsort()
        rows, sampled = rows[order], np.broadcast_to(sampled, len(rows))[order]
        examples = {self._keys[row]: self._features[row] for row in rows}
        space = Space(examples, [near_copy_key(self.states[row]) for row in rows], None)
        return Head(space, self.logits[rows], self.labels[rows], sampled), rows

    def answers(self, head: Head, rows: np.ndarray) -> Floats:
        return softmax(head.apply([self._features[row] for row in rows], self.logits[rows]))

    def right(self, answers: Floats, rows: np.ndarray) -> np.ndarray:
        """For tags, the whole set must be right."""
        return (answers.argmax(2) == self.labels[rows].argmax(2)).all(1)

    def gain(self, taught: np.ndarray, unseen: np.ndarray, sampled: bool | np.ndarray) -> float:
        """Points of accuracy over zero-shot."""
        after = self.right(self.answers(self.fit(taught, sampled)[0], unseen), unseen)
        return 100 * (after.mean() - self.right(self.logits[unseen], unseen).mean())

    def _read(self, path: Path, kept: Path, model: str) -> dict[str, Floats]:
        if not kept.exists():
            jobs = [prepare_steps(engine(model).models, Job(case.state, [self.question])) for case in read_cases(path)]
            findings = [found.by_question[self.question] for found in read_steps(jobs, vectors=True)]
            kept.parent.mkdir(parents=True, exist_ok=True)
            vectors = [state_vector(finding.vectors) for finding in findings]
            np.savez(kept, vectors=vectors, logits=np.array([finding.logits for finding in findings], np.float32))
        return dict(np.load(kept))


def tasks_in(folder: Path, readings: Path, model: str) -> list[Task]:
    return [Task([path], readings, model) for path in sorted(folder.glob("*.jsonl*"))]
