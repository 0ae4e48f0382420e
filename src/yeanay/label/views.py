"""A session's questions, rows and figures as the page takes them."""

import heapq
from dataclasses import asdict
from typing import Any

from yeanay.label.ledger import Entry
from yeanay.label.session import Session, Task
from yeanay.label.standing import FEWEST_SAMPLED
from yeanay.profile.lesson import no_label
from yeanay.questions import Question, Shares
from yeanay.questions.base import one_hot
from yeanay.states import plain_text

_EXAMPLES_A_PAGE = 25
_SHORTLIST = 5


def question_view(question: Question) -> dict[str, Any]:
    """A question, with its options in the order in which its author wrote them."""
    options = {
        key: {"key": key, "name": name, "description": "" if meaning in (None, name) else plain_text(meaning)}
        for key, name, meaning in zip(question.keys, question.option_names, question.descriptions, strict=True)
    }
    return {
        "name": question.name,
        "type": question.type,
        "instructions": plain_text(question.instructions or question.name),
        "about": question.about,
        "options": [options[key] for key in question.answer_fields(no_label(question))["probabilities"]],
    }


def task_view(session: Session, task: Task | None) -> dict[str, Any] | None:
    """A row to label.

    A random one gets no suggestion, since agreeing with it unread would open the gate. Among many options it gets a
    shortlist, in an order that does not give the model's answer away.
    """
    if task is None:
        return None
    question, row = task.question, session.draw.rows[task.key]
    view = {"question": question.name, "key": task.key, "random": task.random, "number": row.number, "state": row.state}
    suggestion = _suggestion(session, question, task.key)
    if suggestion and not task.random:
        view["suggestion"] = suggestion
    elif suggestion and len(question.keys) > 2 * _SHORTLIST:
        chances = suggestion["probabilities"]
        view["shortlist"] = sorted(heapq.nlargest(_SHORTLIST, chances, key=chances.get))
    return view


def progress_view(session: Session, question: Question) -> dict[str, Any]:
    """Where a question stands. The counts are the disk's, and the other figures follow them within a moment."""
    lesson, standing = session.ledger.lesson(question), session.learner.standings[question]
    examples = lesson.examples.values()
    return {
        "labels": len(examples),
        "sampled": sum(row.sampled for row in examples),
        "from_fallback": sum(row.source == "fallback" for row in examples),
        "skipped": len(lesson.skipped),
        "fewest_sampled": FEWEST_SAMPLED,
        "target": lesson.target_accuracy,
        "accuracy": standing.accuracy,
        "share": standing.share,
        "forecast": list(map(asdict, standing.forecast)),
        "enough": standing.enough,
        "sample_complete": not any(task.random for task in session.upcoming(question, 1)),
        "history": session.notebook.history(question),
        "slips": len(_slips(session, question)),
    }


def examples_view(session: Session, question: Question, search: str, slips: bool, start: int) -> dict[str, Any]:
    """A page of the labelled and skipped rows, the newest first, or of the likely slips, the likeliest first."""
    lesson = session.ledger.lesson(question)
    if slips:
        entries = [Entry(lesson.examples[key]) for key in _slips(session, question) if key in lesson.examples]
    else:
        entries = [Entry(row) for row in reversed(list(lesson.examples.values()))]
        entries += [Entry(row, skipped=True) for row in lesson.skipped.values()]
    words = plain_text(search).casefold().split()
    if words:
        entries = [entry for entry in entries if all(map(_searched_text(question, entry).__contains__, words))]
    rows = [_entry_view(session, question, entry, slips) for entry in entries[start : start + _EXAMPLES_A_PAGE]]
    return {"total": len(entries), "rows": rows, "page_size": _EXAMPLES_A_PAGE}


def _slips(session: Session, question: Question) -> list[str]:
    checked, examples = set(session.notebook.checked(question)), session.ledger.lesson(question).examples
    return [key for key in session.learner.standings[question].slips if key in examples and key not in checked]


def _entry_view(session: Session, question: Question, entry: Entry, is_slip: bool) -> dict[str, Any]:
    row, drawn = entry.row, session.draw.rows.get(entry.row.key)
    return {
        "key": row.key,
        "state": row.state,
        "number": drawn and drawn.number,
        "random": row.sampled,
        "source": row.source,
        "label": None if entry.skipped else _chosen(question, row.shares),
        # Not even a second look at a random row gets one.
        "suggestion": _suggestion(session, question, row.key) if is_slip and not row.sampled else None,
    }


def _searched_text(question: Question, entry: Entry) -> str:
    names = dict(zip(question.keys, question.option_names, strict=True))
    label = ["skipped"] if entry.skipped else [names[key] for key in _chosen(question, entry.row.shares)]
    return plain_text([entry.row.state, *label]).casefold()


def _suggestion(session: Session, question: Question, key: str) -> dict[str, Any] | None:
    guess = session.learner.standings[question].guesses.get(key)
    if guess is None:
        return None
    shares = tuple(map(tuple, guess.probabilities.tolist()))
    return {"label": _chosen(question, shares), "probabilities": question.by_key(shares)}


def _chosen(question: Question, shares: Shares) -> list[str]:
    """The keys of the likeliest option, or of the tags that are likelier than not."""
    sure = tuple(one_hot(len(part), part.index(max(part))) for part in shares)
    return list(question.by_key(sure))
