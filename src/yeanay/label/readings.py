"""What the models made of the drawn rows. Each row is read once, for all the questions."""

from collections.abc import Iterable, Iterator, Sequence

from yeanay.backends.base import Job, Pause
from yeanay.engine import Engine
from yeanay.errors import InputError
from yeanay.label.draw import Draw
from yeanay.profile.lesson import Example, Lesson
from yeanay.questions import Question
from yeanay.reading import Finding, Step, prepare_steps, read_steps, route
from yeanay.routing.models import Model


class Readings:
    """A row that is refused for one question is refused for all, as it is when the file is answered."""

    def __init__(self, engine: Engine, questions: Sequence[Question], draw: Draw) -> None:
        self._engine, self._questions, self._draw = engine, questions, draw
        self.findings: dict[str, dict[Question, Finding]] = {}  # by key
        self.refused: dict[str, str] = {}  # why a row cannot be read
        self._by_two_models: set[str] = set()
        self._routes: dict[tuple[Question, str], Model] = {}

    def order(self) -> Iterator[str]:
        """The random order, without the rows that are known to get no answer."""
        return (key for key in self._draw.order if key not in self.refused)

    def unread(self, keys: Iterable[str]) -> list[str]:
        """Those of these rows that are still to be read."""
        return [key for key in dict.fromkeys(keys) if key not in self.findings and key not in self.refused]

    def prepare(self, key: str) -> list[Step]:
        """The steps that read a row, or none if it is refused."""
        try:
            return prepare_steps(self._engine.models, Job(self._draw.rows[key].state, self._questions))
        except InputError as error:
            self.refused[key] = str(error)
            return []

    def read(self, keys: Iterable[str], pause: Pause | None = None) -> None:
        """Read those of these rows that were not read yet."""
        prepared = {key: self.prepare(key) for key in self.unread(keys)}
        readable = {key: steps for key, steps in prepared.items() if steps}
        self._by_two_models |= {key for key, steps in readable.items() if len({step.model for step in steps}) > 1}
        for key, findings in zip(readable, read_steps(list(readable.values()), True, pause), strict=True):
            self.findings[key] = findings.by_question

    def model_of(self, question: Question, row: Example) -> Model:
        """The model that answers a question about an example, which need not be a row of this file."""
        if (question, row.key) not in self._routes:
            models = self._engine.models
            self._routes[question, row.key] = models.model(route(models, row.state, question))
        return self._routes[question, row.key]

    def lend_to(self, question: Question, lesson: Lesson) -> None:
        """Give the profile what was read of a lesson's rows, before it takes the lesson on and would read them again."""
        for row in lesson.rows:
            if row.key in self.findings and row.key not in self._by_two_models:  # it keeps what one model finds alone
                finding = self.findings[row.key][question]
                fit = self._engine.profile.fit(question, finding.model)
                if fit and row.key not in fit.encodings.logits:
                    fit.encodings.add(row.key, finding.vectors, finding.logits)
