"""Labelled cases, the one format for evaluation, learning and training: JSON Lines, plain, .gz or .xz."""

import gzip
import json
import lzma
import math
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from yeanay.content import check_state
from yeanay.errors import InputError, quote
from yeanay.files import replacing
from yeanay.questions import Question, label_key, parse_questions

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}


@dataclass(frozen=True)
class Case:
    """A state with its labelled questions. Questions that have no label are left out."""

    id: str
    task: str
    state: Any
    questions: tuple[Question, ...]
    labels: tuple[int, ...]  # for each question, the index of the right option
    targets: tuple[tuple[float, ...], ...]  # for each question, its soft label, or else the hard one as a distribution
    record: dict[str, Any]  # the line as it was read


def option_name(question: Question, key: str) -> str:
    """An option as people know it: for a score, that is the level's text and not its index."""
    level = question.descriptions[int(key)] if question.type == "score" else key
    return key if isinstance(level, (dict, list)) else label_key(level)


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
                if line.strip():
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
    if not isinstance(record, dict) or not isinstance(labels := record.get("labels"), dict):
        raise InputError(f"a case is an object with state, questions and labels, not {quote(record)}")
    check_state(record.get("state"))
    asked = parse_questions(record.get("questions"))
    if unasked := labels.keys() - {question.name for question in asked}:
        raise InputError(f"there is a label for {quote(min(unasked))}, but no question of that name")
    soft = record.get("soft") or {}
    if not isinstance(soft, dict):
        raise InputError(f"soft must be an object of question → label → weight, not {quote(soft)}")
    questions = tuple(question for question in asked if labels.get(question.name) is not None)
    indices = tuple(question.index_of(labels[question.name]) for question in questions)
    targets = tuple(_target(q, index, soft.get(q.name)) for q, index in zip(questions, indices, strict=True))
    identity, task = str(record.get("id", default_id)), str(record.get("task") or "")
    return Case(identity, task, record["state"], questions, indices, targets, record)


@lru_cache(4_096)
def one_hot(options: int, index: int) -> tuple[float, ...]:
    """A hard label as a distribution. Cases share it, so that memory does not grow as rows times options."""
    return tuple(float(option == index) for option in range(options))


def _target(question: Question, index: int, soft: Any) -> tuple[float, ...]:
    if not soft:
        return one_hot(len(question.keys), index)
    weights = [0.0] * len(question.keys)
    if isinstance(soft, dict) and all(isinstance(w, (int, float)) and 0 <= w < math.inf for w in soft.values()):
        for label, weight in soft.items():
            weights[question.keys.index(label) if label in question.keys else question.index_of(label)] += weight
    if not (total := sum(weights)):
        raise InputError(f"question {quote(question.name)}: soft must be label → weight, not all zero: {quote(soft)}")
    return tuple(weight / total for weight in weights)
