"""Labelled cases, the one format for evaluation, learning and training: JSON Lines, plain, .gz or .xz."""

import gzip
import json
import lzma
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from yeanay.errors import InputError, quote
from yeanay.files import replacing
from yeanay.laya_cases import from_laya_case
from yeanay.questions import Question, Shares, parse_questions
from yeanay.states import check_state

LABEL_KEYS = ("labels", "expected", "gold")  # ours, and Laya's two
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}


@dataclass(frozen=True)
class Case:
    """A state with its labelled questions."""

    id: str
    task: str
    state: Any
    questions: tuple[Question, ...]  # what a model reads of the labelled questions: there is a noul for each tag
    labels: tuple[int, ...]  # for each of those, the index of the right option
    targets: tuple[tuple[float, ...], ...]  # likewise: its soft label, or else the hard one as a distribution
    record: dict[str, Any]  # the line as it was read, with `labels` added to a line of Laya's
    asked: tuple[Question, ...] = ()  # every question whole, with or without a label
    truths: Mapping[Question, Shares] = field(default_factory=dict)  # the labels of those that have one
    fields: Any = None  # as in a `Job`
    picked: frozenset[str] = frozenset()  # the names of questions whose label is a correction, and so no random draw


def suite_name(path: Path) -> str:
    """A case file's name without its endings."""
    return path.name.removesuffix(".xz").removesuffix(".gz").removesuffix(".jsonl")


def _open(path: Path, mode: str, encoding: str) -> IO[str]:
    return _OPENERS.get(path.suffix.lower(), open)(path, mode, encoding=encoding)


def read_cases(path: Path) -> Iterator[Case]:
    """Read a case file; a fault is reported with its line."""
    number = 0
    try:
        with _open(path, "rt", "utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if line.strip() and not line.lstrip().startswith("#"):
                    yield parse_case(json.loads(line), str(number))
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {number}: cases are one JSON object a line, not {quote(error.doc)} ({error.msg})"
        ) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}, line {number}: {error}") from error
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {error}") from error


def write_cases(path: Path, records: Iterable[dict[str, Any]]) -> None:
    """Write a case file, whole or not at all."""
    with replacing(path) as draft, _open(draft, "wt", "utf-8") as lines:
        lines.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def parse_case(record: Any, default_id: str = "") -> Case:
    """Validate one case."""
    if not isinstance(record, dict) or not any(isinstance(record.get(key), dict) for key in LABEL_KEYS):
        raise InputError(f"a case is an object with state, questions and labels, not {quote(record)}")
    check_state(record.get("state"))
    asked = parse_questions(record.get("questions"))
    if not isinstance(record.get("labels"), dict):
        record = from_laya_case(record, asked)
    unasked = record["labels"].keys() - {question.name for question in asked}
    if unasked:
        raise InputError(f"there is a label for {quote(min(unasked))}, but no question of that name")
    truths = {}
    for question in asked:
        label = record["labels"].get(question.name)
        if label is not None:
            truths[question] = question.shares_of(question.label_in_case(label))
    return make_case(record, asked, truths, default_id)


def make_case(
    record: dict[str, Any], asked: tuple[Question, ...], truths: Mapping[Question, Shares], default_id: str = ""
) -> Case:
    """A case from a record whose questions and labels have been read."""
    soft = record.get("soft") or {}
    if not isinstance(soft, dict):
        raise InputError(f"soft must be an object of question → label → weight, not {quote(soft)}")
    parts, labels, targets = [], [], []
    for question, shares in truths.items():
        softer = _soft_shares(question, soft[question.name]) if soft.get(question.name) else shares
        for part, row, target in zip(question.parts, shares, softer, strict=False):  # a rule has no parts
            parts.append(part)
            labels.append(row.index(max(row)))
            targets.append(target)
    identity, task = str(record.get("id", default_id)), str(record.get("task") or "")
    return Case(identity, task, record["state"], tuple(parts), tuple(labels), tuple(targets), record, asked, truths)


def _soft_shares(question: Question, soft: Any) -> Shares:
    if not isinstance(soft, dict):
        raise InputError(f"question {quote(question.name)}: soft must be label → weight, not {quote(soft)}")
    return question.from_keys(soft) if soft.keys() <= set(question.keys) else question.shares_of(soft)
