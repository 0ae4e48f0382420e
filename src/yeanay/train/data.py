"""What a run trains and validates on: a weighted mix of case files, split by task and cleared of suite text."""

import glob
import json
import os
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import Field

from yeanay.cases import Case, option_name, read_cases
from yeanay.errors import InputError, quote
from yeanay.files import sha256
from yeanay.train.processes import report
from yeanay.train.settings import Strict, place

_FEWEST_WORDS, _MOST_WORDS = 6, 12  # a shared run of words counts from 12 on, or from 6 if it is a whole text


class Source(Strict):
    """Case files, and how much of them to take."""

    files: str  # a file, a folder or a pattern
    weight: float = Field(default=1.0, gt=0)  # how often a case appears in an epoch
    per_task: int | None = Field(default=None, ge=1)  # the most cases to take from one task of one file


class DataSettings(Strict):
    """The part of a config that names cases. Paths start at the config's folder."""

    data: tuple[Source, ...] = ()
    validation: tuple[Source, ...] = ()
    hold_out: float = Field(default=0.0, ge=0, lt=1)  # the share of `data` that goes to validation
    exclude: tuple[str, ...] = ()  # suites: a case that shares text with one is neither trained nor validated on


@dataclass(frozen=True)
class Corpus:
    """The chosen cases, and what a run records about them."""

    training: list[Case]
    validation: dict[str, list[Case]]  # by source
    record: dict[str, Any]


def _texts(value: Any) -> Iterator[tuple[str, ...]]:
    """The words of each text in some JSON content."""
    if isinstance(value, str):
        yield tuple(re.findall(r"\w+", value.casefold()))
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


class SuiteText:
    """The text of some suites' states. `case in it` finds that text in any wrapping, case and punctuation."""

    def __init__(self, cases: Iterable[Case]) -> None:
        self._whole: set[tuple[str, ...]] = set()
        self._runs: dict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)  # by their first words
        for case in cases:
            texts = [words for words in _texts(case.state) if words]
            self._whole.update(sorted(texts, key=len)[-1:])  # other short texts are mere field values, such as "open"
            for words in [words for words in texts if len(words) >= _FEWEST_WORDS]:
                for start in range(max(1, len(words) - _MOST_WORDS + 1)):
                    self._runs[words[start : start + _FEWEST_WORDS]].add(words[start : start + _MOST_WORDS])

    def __contains__(self, case: Case) -> bool:
        texts = list(_texts(case.state))
        if max(texts, key=len, default=()) in self._whole:
            return True
        texts += _texts([question.instructions for question in case.questions])
        # Beside longer text, a word or two such as "yes" is a coincidence.
        return any(len(words) > 2 and words in self._whole for words in texts) or any(
            words[start : start + len(run)] == run
            for words in texts
            for start in range(len(words))
            for run in self._runs.get(words[start : start + _FEWEST_WORDS], ())
        )


def _files(pattern: str, folder: Path) -> list[Path]:
    if (path := place(folder, pattern)).is_file():  # its name may look like a pattern
        return [path]
    root, pattern = (path, "**/*.jsonl*") if path.is_dir() else (folder, str(place(Path(), pattern)))
    if not (names := sorted(glob.glob(pattern, root_dir=root, recursive=True))):  # noqa: PTH207
        raise InputError(f"no case file matches {root / pattern}")
    return [root / name for name in names]


def _take(path: Path, source: Source, seed: int) -> list[Case]:
    """A file's share of the mix. Cases that name no task count as one task, the file."""
    whole = str(path.resolve())
    chance = random.Random(f"{seed} {path.name}")
    tasks = defaultdict(list)
    for case in read_cases(path):
        if case.questions:
            tasks[case.task].append(case if case.task else replace(case, task=whole))
    cases = [case for own in tasks.values() for case in chance.sample(own, len(own))[: source.per_task]]
    return cases * int(source.weight) + chance.sample(cases, round(source.weight % 1 * len(cases)))


def gather(settings: DataSettings, folder: Path, seed: int) -> Corpus:
    """Read the cases. No named task is on both sides, since cases of one task are often twins."""
    files: list[Path] = []
    suite_files = [path for pattern in settings.exclude for path in _files(pattern, folder)]
    suites = SuiteText(case for path in suite_files for case in read_cases(path))
    excluded = 0

    def read(source: Source) -> list[Case]:
        nonlocal excluded
        paths = _files(source.files, folder)
        files.extend(paths)
        cases = [case for path in paths for case in _take(path, source, seed)]
        kept = [case for case in cases if case not in suites]
        excluded += len(cases) - len(kept)
        return kept

    mix = [case for source in settings.data for case in read(source)]
    validation = {source.files: read(source) for source in settings.validation}
    held = {case.task for cases in validation.values() for case in cases}
    training = [case for case in mix if case.task not in held]
    if settings.hold_out:
        training, validation["hold_out"] = _hold_out(training, settings.hold_out, seed)
    counts = {
        "training cases": len(training),
        "training tasks": len({case.task for case in training}),
        "validation cases": sum(map(len, validation.values())),
        "validation tasks": len({case.task for cases in validation.values() for case in cases}),
        "cases kept from training for validation": len(mix) - len(training),
        "cases removed for suite text": excluded,
    }
    report("; ".join(f"{name}: {count:,}" for name, count in counts.items()))
    # From the config's folder: the record travels with the model, and should not show where that was made.
    hashes = {os.path.relpath(path, folder): sha256(path) for path in files + suite_files}
    return Corpus(training, {name: cases for name, cases in validation.items() if cases}, counts | {"sha256": hashes})


def _hold_out(cases: Sequence[Case], share: float, seed: int) -> tuple[list[Case], list[Case]]:
    """Split named tasks whole, and other cases by state, so that no file is lost to training by chance."""
    parts = [(case.task, "") if case.record.get("task") else ("", state_text(case)) for case in cases]
    held = set()
    for named in (True, False):
        if len(own := sorted({part for part in parts if bool(part[0]) == named})) > 1:
            held.update(random.Random(seed).sample(own, min(max(1, round(share * len(own))), len(own) - 1)))
    if not held:
        raise InputError("hold_out splits by task and needs two or more: take `task` away, or name `validation`")
    if tasks := sorted(task for task, _ in held if task):
        report(f"tasks held out, and so not trained on: {', '.join(map(quote, tasks))}")
    pairs = list(zip(cases, parts, strict=True))
    return [c for c, part in pairs if part not in held], [*{id(c): c for c, part in pairs if part in held}.values()]


def state_text(case: Case) -> str:
    """The same for cases that share a state."""
    return json.dumps(case.state, sort_keys=True)


def check_labels(cases: Sequence[Case]) -> None:
    """Refuse cases that could teach a model only to give one answer."""
    labels = {option_name(q, q.keys[i]) for case in cases for q, i in zip(case.questions, case.labels, strict=True)}
    if len(labels) == 1:
        raise InputError(f"every training case has the label {quote(*labels)}: add cases with another")
