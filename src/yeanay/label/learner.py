"""All the work that needs a model, on one thread beside the page's: reading rows, fitting, and taking stock."""

import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from itertools import islice

from yeanay.engine import Engine
from yeanay.errors import YeanayError
from yeanay.label.draw import Draw
from yeanay.label.guesses import Guesser
from yeanay.label.ledger import Ledger
from yeanay.label.notebook import Notebook
from yeanay.label.readings import Readings
from yeanay.label.standing import Standing, assess
from yeanay.profile.choosing import has_row
from yeanay.profile.lesson import Lesson
from yeanay.questions import Question

_ROWS_AHEAD = 4
_POOL_ROWS_A_STEP = 50
_IDLE_SECONDS = 2  # between looks for what other processes have written to the profile


class Learner:
    """Follows the profile on disk. The page shows its latest `standings`, and never waits for newer ones."""

    def __init__(
        self, engine: Engine, questions: Sequence[Question], draw: Draw, ledger: Ledger, notebook: Notebook
    ) -> None:
        self.readings = Readings(engine, questions, draw)
        self.standings = dict.fromkeys(questions, Standing())
        self.failure = ""  # why the last step failed
        self._engine, self._draw, self._ledger, self._notebook = engine, draw, ledger, notebook
        self._guessers = {question: Guesser(engine.profile, question, draw, self.readings) for question in questions}
        self._changed, self._stopping, self._stepping = threading.Event(), threading.Event(), threading.Lock()
        self._thread = threading.Thread(target=self._run, name="learner", daemon=True)

    def start(self) -> None:
        """Go on in the background."""
        self._thread.start()

    def notify(self) -> None:
        """Say that the profile has changed."""
        self._changed.set()

    def stop(self) -> None:
        """Break off, and wait for the model to be left alone."""
        self._stopping.set()
        self._changed.set()
        if self._thread.is_alive():
            self._thread.join()

    def step(self) -> bool:
        """Catch up with the profile, and read some more of the pool. Say whether there was more to read."""
        with self._stepping:
            self.read_ahead()
            for question in self._guessers:
                self.readings.lend_to(question, self._ledger.lesson(question))
            self._engine.profile.reload()
            for question, guesser in self._guessers.items():
                if guesser.update():
                    lesson = guesser.lesson or Lesson(question)
                    self.standings[question] = assess(lesson, guesser.guesses, self._draw, self.readings.order())
                    self._notebook.note_progress(question, self.standings[question])
            unread = self.readings.unread([*self._skipped_earlier(), *self._draw.pool])[:_POOL_ROWS_A_STEP]
            self.readings.read(unread, self._pause)
            return bool(unread)

    def read_ahead(self) -> None:
        """Read the next random rows, so that one that the model refuses is not shown."""
        for question in self._guessers:
            lesson = self._ledger.lesson(question)
            while True:
                ahead = islice((key for key in self.readings.order() if not has_row(lesson, key)), _ROWS_AHEAD)
                unread = self.readings.unread(ahead)
                if not unread:
                    break
                self.readings.read(unread, self._pause)

    def _skipped_earlier(self) -> list[str]:
        """The forecast counts skipped rows as the gate does, so it needs them read after a restart too."""
        skipped = (key for question in self._guessers for key in self._ledger.lesson(question).skipped)
        return [key for key in skipped if key in self._draw.rows]

    def _run(self) -> None:
        try:
            while not self._stopping.is_set():
                self._changed.clear()
                if not self._try_step():
                    self._changed.wait(_IDLE_SECONDS)
        except CancelledError:
            pass
        except Exception:
            self.failure = "an internal error, which the terminal shows"
            raise

    def _try_step(self) -> bool:
        """A failure, such as a model that cannot be fetched, is shown on the page, and the step is tried again later."""
        try:
            has_more, self.failure = self.step(), ""
        except (YeanayError, OSError) as error:
            has_more, self.failure = False, str(error)
        return has_more

    def _pause(self) -> None:
        if self._stopping.is_set():
            raise CancelledError
