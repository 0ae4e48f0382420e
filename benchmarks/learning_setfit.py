"""SetFit on all-MiniLM-L6-v2 beside `learn`, on the same draws. It needs the `setfit` package.

python benchmarks/learning_setfit.py CASES... [--labels 30 100] [--draws 1]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from datasets import Dataset
from learning_tasks import Task
from setfit import SetFitModel, Trainer, TrainingArguments

from yeanay.states import strings_in


def setfit_accuracy(task: Task, taught: np.ndarray, unseen: np.ndarray) -> float:
    """With the settings of its paper: one epoch, and 20 pairs of each kind an example."""
    texts = np.array([" ".join(strings_in(state)) for state in task.states])
    truths = task.labels[:, 0].argmax(1)
    model = SetFitModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    rows = Dataset.from_dict({"text": texts[taught].tolist(), "label": truths[taught].tolist()})
    with tempfile.TemporaryDirectory() as folder:
        settings = TrainingArguments(folder, num_iterations=20, save_strategy="no", report_to="none")
        Trainer(model, settings, train_dataset=rows).train()
    return float(np.mean(np.asarray(model.predict(texts[unseen].tolist())) == truths[unseen]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--labels", type=int, nargs="+", default=[30, 100])
    parser.add_argument("--draws", type=int, default=1)
    parser.add_argument("--readings", type=Path, default=Path("readings"), help="where the model's findings are kept")
    args = parser.parse_args()
    print("| task | labels | SetFit | its processor seconds | learn |")
    for size in args.labels:
        for path in args.cases:
            task, scores = Task([path], args.readings, "default"), []
            for seed in range(args.draws):
                taught, unseen = task.draw(size, seed)
                ours = task.right(task.answers(task.fit(taught, True)[0], unseen), unseen).mean()
                start = time.process_time()
                scores.append([100 * setfit_accuracy(task, taught, unseen), time.process_time() - start, 100 * ours])
            print("| {} | {} | {:.1f} | {:.0f} | {:.1f} |".format(task.name, size, *np.mean(scores, 0)), flush=True)


if __name__ == "__main__":
    main()
