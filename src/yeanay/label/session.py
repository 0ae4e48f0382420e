"""One sitting with one file: which row comes next, and what an answer to it does."""

from collections.abc import Sequence
from itertools import islice
from typing import Literal, NamedTuple

from yeanay.engine import Engine
from yeanay.errors import InputError
from yeanay.label.draw import Draw
from yeanay.label.learner import Learner
from yeanay.label.ledger import Entry, Ledger, entry_in
from yeanay.label.notebook import Notebook
from yeanay.profile.choosing import has_row, picks_for
from yeanay.profile.lesson import Example, no_label
from yeanay.questions import Question, Shares


class Task(NamedTuple):
    """A row to label: a random one, or one that was picked to teach."""

    question: Question
    key: str
    random: bool


class Session:
    """The profile on disk is its only record of labels, so no tab, reload or kill can make the two differ.

    `engine` has that profile. `questions` are those to label, which leaves out rules.
    """

    def __init__(self, engine: Engine, questions: Sequence[Question], draw: Draw, target: float | None) -> None:
        assert engine.profile.folder
        self.folder, self.questions, self.draw, self._engine = engine.profile.folder, questions, draw, engine
        self.notebook = Notebook(self.folder)
        self.ledger = Ledger(self.folder, lambda: self.learner.readings.order(), target)
        self.learner: Learner = Learner(engine, questions, draw, self.ledger, self.notebook)
        # The picks that were shown. One stays until it has a label, and returns if that is undone.
        self._shown: dict[Question, list[str]] = {question: [] for question in questions}
        begun = [question for question in questions if self.ledger.lesson(question).rows]
        if target and begun:
            self.ledger.set_target(begun, target)

    def close(self) -> None:
        """Stop learning, and store what the model has read of the examples, which spares reading them next time."""
        self.learner.stop()
        if self._engine.profile.lessons:
            self._engine.save(self.folder)

    def next_task(self, only: Question | None = None) -> Task | None:
        """The next row of one question or of any. The questions move in step, so a random row is read once for all."""
        questions = [only] if only else self.questions
        tasks = [task for question in questions for task in self.upcoming(question, 1)[:1]]
        task = min(tasks, key=self._urgency, default=None)
        if task and not task.random and task.key not in self._shown[task.question]:
            self._shown[task.question].append(task.key)
        return task

    def upcoming(self, question: Question, random_rows: int) -> list[Task]:
        """The picks that are due, and then the next random rows."""
        lesson, readings = self.ledger.lesson(question), self.learner.readings
        unlabelled = (key for key in readings.order() if not has_row(lesson, key))
        randoms = [Task(question, key, True) for key in dict.fromkeys(islice(unlabelled, random_rows))]
        candidates = [*self._shown[question], *self.learner.standings[question].picks]
        sampled, picked = self._counts(question)
        due = max(0, picks_for(sampled) - picked)
        if not randoms:  # a small file's sample is complete, and what is left can only teach
            candidates += [key for key in self.draw.pickable if key not in readings.refused]
            due = random_rows
        picks = [Task(question, key, False) for key in dict.fromkeys(candidates) if not has_row(lesson, key)]
        return picks[:due] + randoms

    def answer(
        self, question: Question, key: str, shares: Shares | None, source: Literal["person", "fallback"] = "person"
    ) -> Entry | None:
        """Put a label on disk, or with no `shares` a skip, and give what the profile held about the row before."""
        known = entry_in(self.ledger.lesson(question), key)
        if not known and key not in self.draw.rows:
            raise InputError("this row is neither in the file nor in the profile: reload the page")
        state = known.row.state if known else self.draw.rows[key].state
        row = Example(key, state, shares or no_label(question), source=source)
        earlier = self.ledger.record(question, Entry(row, skipped=shares is None))
        self.learner.notify()
        return earlier

    def restore(self, question: Question, key: str, entry: Entry | None) -> Entry | None:
        """Make the profile hold what it once held about a row, or nothing, and give what it held just now."""
        earlier = self.ledger.put(question, key, entry)
        self.notebook.note_checked(question, key, False)
        self.learner.notify()
        return earlier

    def _counts(self, question: Question) -> tuple[int, int]:
        """How many random rows and how many picked ones were labelled or skipped."""
        lesson = self.ledger.lesson(question)
        rows = [*lesson.examples.values(), *lesson.skipped.values()]
        sampled = sum(row.sampled for row in rows)
        return sampled, len(rows) - sampled

    def _urgency(self, task: Task) -> tuple[bool, int, bool]:
        return self.learner.standings[task.question].enough, self._counts(task.question)[0], task.random
