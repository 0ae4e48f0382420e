"""One self-contained HTML page. It is built as a tree, so users' text can only ever be text."""

from collections.abc import Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from yeanay.cases import option_name
from yeanay.evaluate.metrics import by_question, confidence_bin, confusion, grouped
from yeanay.evaluate.outcomes import Outcome
from yeanay.evaluate.summary import Rows, result_tables
from yeanay.files import replacing
from yeanay.tables.rows import as_text

Point = tuple[float, float, float, str]  # x and y from 0 to 1, a radius and a tooltip
_MISTAKES = 15
_STATE_CHARACTERS = 400
_MATRIX_LABELS = 20
_MATRICES = 24
_SIDE = 260


def write_report(path: Path, result: Mapping[str, Any], outcomes: Mapping[str, Sequence[Sequence[Outcome]]]) -> None:
    """`outcomes` has, for each suite, our outcomes and then any rival's."""
    page = Element("html", lang="en")
    head = _add(page, "head")
    _add(head, "meta", charset="utf-8")
    _add(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    _add(head, "title", "Yeanay evaluation")
    _add(head, "style", resources.files(__package__).joinpath("report.css").read_text("utf-8"))
    body = _add(page, "body")
    _add(body, "h1", "Yeanay evaluation")
    for title, rows in result_tables(result).items():
        _add(body, "h3", title)
        _table(body, rows, "figures")
    for suite, runs in outcomes.items():
        _add(body, "h2", suite)
        legend = _add(body, "p")
        for series, name in enumerate([result["model"], result.get("against")][: len(runs)]):
            _add(legend, "span", f"● {name} ", kind=f"series{series}")
        charts = _add(body, "div", kind="row")
        _chart(charts, "Reliability", "confidence", [_reliability(run) for run in runs], diagonal=True)
        _chart(charts, "Accuracy against coverage", "share kept, most confident first", [_coverage(r) for r in runs])
        matrices, questions = _add(body, "div", kind="row"), by_question(runs[0])
        for name in sorted(questions, key=lambda name: -len(questions[name]))[:_MATRICES]:
            _matrix(_add(matrices, "div"), name, questions[name])
        if len(questions) > _MATRICES:
            _add(body, "p", f"Matrices are shown for the {_MATRICES} commonest of {len(questions)} questions.")
        _mistakes(body, runs[0])
    with replacing(path) as draft:
        draft.write_bytes(b"<!doctype html>\n" + tostring(page, encoding="utf-8", method="html"))


def _add(parent: Element, tag: str, text: str | None = None, kind: str = "", **attributes: object) -> Element:
    child = SubElement(parent, tag, {name: str(value) for name, value in attributes.items()})
    child.text = text
    if kind:
        child.set("class", kind)
    return child


def _table(parent: Element, rows: Rows, kind: str) -> Element:
    table = _add(_add(parent, "div", kind="scroll"), "table", kind=kind)
    for index, row in enumerate(rows):
        line = _add(table, "tr")
        for cell in row:
            _add(line, "td" if index else "th", cell)
    return table


def _reliability(outcomes: Sequence[Outcome]) -> list[Point]:
    points = []
    for _, group in sorted(grouped([o for o in outcomes if not o.failure], confidence_bin).items()):
        confidence, accuracy = np.mean([(o.confidence, o.right) for o in group], 0)
        tip = f"{len(group):,} answers, {confidence:.0%} sure, {accuracy:.0%} right"
        points.append((confidence, accuracy, 1 + 12 * (len(group) / len(outcomes)) ** 0.5, tip))
    return points


def _coverage(outcomes: Sequence[Outcome]) -> list[Point]:
    """Points that a threshold can reach: answers of equal confidence are kept or dropped together."""
    confidence, right = np.array(sorted(((o.confidence, o.right) for o in outcomes), reverse=True)).T
    points = []
    for threshold in np.unique(np.quantile(confidence, np.linspace(0, 0.95, 20), method="lower")):
        kept = confidence >= threshold
        share, accuracy = kept.mean(), right[kept].mean()
        points.append((share, accuracy, 3.0, f"from {threshold:.4f}: {share:.0%} kept, {accuracy:.1%} right"))
    return points


def _chart(parent: Element, title: str, across: str, lines: Sequence[Sequence[Point]], diagonal: bool = False) -> None:
    figure = _add(parent, "div")
    _add(figure, "h3", title)
    svg = _add(figure, "svg", viewBox=f"-52 -10 {_SIDE + 72} {_SIDE + 54}", role="img")
    _add(svg, "title", title)
    for tick in range(0, 101, 25):
        at = _SIDE * tick / 100
        _add(svg, "path", kind="grid", d=f"M0 {at}H{_SIDE}M{at} 0V{_SIDE}")
        _add(svg, "text", f"{tick}%", x=at, y=_SIDE + 16)
        _add(svg, "text", f"{tick}%", x=-18, y=_SIDE - at + 4)
    _add(svg, "text", across, x=_SIDE / 2, y=_SIDE + 36)
    _add(svg, "text", "accuracy", x=-_SIDE / 2, y=-42, transform="rotate(-90)")
    if diagonal:
        _add(svg, "path", kind="ideal", d=f"M0 {_SIDE}L{_SIDE} 0")
    for series, points in reversed(list(enumerate(lines))):
        group = _add(svg, "g", kind=f"series{series}")
        placed = [(round(x * _SIDE, 1), round((1 - y) * _SIDE, 1), round(r, 1), tip) for x, y, r, tip in points]
        _add(group, "polyline", points=" ".join(f"{x},{y}" for x, y, *_ in placed))
        for x, y, radius, tip in placed:
            _add(_add(group, "circle", cx=x, cy=y, r=radius), "title", tip)


def _matrix(parent: Element, name: str, outcomes: Sequence[Outcome]) -> None:
    counts, question = confusion(outcomes), outcomes[0].question
    alike = all(o.question.descriptions == question.descriptions for o in outcomes)
    totals = {key: len(group) for key, group in grouped(outcomes, lambda o: o.question.keys[o.label]).items()}
    keys = sorted({key for pair in counts for key in pair if key is not None}, key=lambda k: k.zfill(4 * k.isdigit()))
    shown = {None: "failed"} | {key: option_name(question, key) if alike else key for key in keys}
    _add(parent, "h3", f"Confusion: {name}")
    if len(keys) > _MATRIX_LABELS:
        _add(parent, "p", f"The commonest confusions among {len(keys)} labels.")
        pairs = [[shown[label], shown[given], str(n)] for (label, given), n in counts.most_common() if label != given]
        _table(parent, [["label", "answer", "count"], *pairs[:_MATRIX_LABELS]], "text")
        return
    answers = [*keys, *{given for _, given in counts if given is None}]
    rows = [[shown[label], *(str(counts[label, given] or "") for given in answers)] for label in keys]
    table = _table(parent, [["label ↓ answer →", *(shown[given] for given in answers)], *rows], "matrix")
    for label, line in zip(keys, table[1:], strict=True):
        for given, cell in zip(answers, line[1:], strict=True):
            if count := counts[label, given]:
                colour = "37 99 235" if label == given else "220 38 38"
                cell.set("style", f"background: rgb({colour} / {0.06 + 0.5 * count / totals[label]:.2f})")


def _mistakes(parent: Element, outcomes: Sequence[Outcome]) -> None:
    wrong = sorted((o for o in outcomes if not o.right), key=lambda o: -o.confidence)
    _add(parent, "h3", f"The most confident mistakes ({len(wrong[:_MISTAKES])} of {len(wrong):,})")
    rows = [["case", "question", "label", "answer", "confidence", "state"]]
    for o in wrong[:_MISTAKES]:
        state, keys = as_text(o.case.state), [option_name(o.question, key) for key in o.question.keys]
        state = state if len(state) <= _STATE_CHARACTERS else state[:_STATE_CHARACTERS] + " …"
        answer = o.failure if o.given is None else keys[o.given]
        rows.append([o.case.id, o.question.name, keys[o.label], answer, f"{o.confidence:.1%}", state])
    if wrong:
        _table(parent, rows, "text")
