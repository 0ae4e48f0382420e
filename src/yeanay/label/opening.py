"""From a command's arguments to a session. Whatever is wrong with them shows here, before any label is spent."""

from collections.abc import Sequence
from pathlib import Path

import yeanay
from yeanay import rules
from yeanay.batch.answering import JobSettings
from yeanay.errors import InputError
from yeanay.label.draw import POOL_ROWS, Draw
from yeanay.label.session import Session
from yeanay.profile.calibration import check_target
from yeanay.questions import parse_questions
from yeanay.tables.read import open_table
from yeanay.tables.rows import Table
from yeanay.tables.states import StateReader

_POOL_VECTORS = 10_000  # each row of the pool keeps one for every question and every tag
_FEWEST_POOL_ROWS = 100
_ROWS_TRIED = 100  # if all of these are refused, the fault is the question's or the model's


def open_session(
    source: Path, settings: JobSettings, text: Sequence[str], sheet: str | None, target_accuracy: float | None
) -> tuple[Table, Session]:
    """Open a table and its profile, which is made if need be. Rows become states just as `yeanay run` makes them."""
    check_target(target_accuracy)
    questions = parse_questions(settings.questions)
    rules.check(questions)
    to_label = [question for question in questions if question.parts]
    if not to_label:
        raise InputError("there is no question to label: a rule is computed, so `yeanay run` answers it as it is")

    table = open_table(source, text, sheet=sheet)
    pool_rows = _POOL_VECTORS // sum(len(question.parts) for question in to_label)
    draw = Draw.of_file(StateReader(table, questions, text), min(POOL_ROWS, max(_FEWEST_POOL_ROWS, pool_rows)))

    folder = Path(settings.profile or "")
    folder.mkdir(parents=True, exist_ok=True)
    engine = yeanay.load(settings.model, profile=folder, threads=settings.threads, precision=settings.precision)
    engine.models.load_all()
    session = Session(engine, to_label, draw, target_accuracy)
    readings = session.learner.readings
    if not any(map(readings.prepare, draw.order[:_ROWS_TRIED])):
        first = draw.order[0]
        raise InputError(
            f"the model reads none of the rows tried; row {draw.rows[first].number}: {readings.refused[first]}"
        )
    session.learner.read_ahead()
    return table, session
