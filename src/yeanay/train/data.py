"""What a run trains and validates on: a weighted mix of case files, split by task and cleared of suite text."""

from __future__ import annotations

import glob
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import Field

from yeanay.cases import Case, read_cases, suite_name
from yeanay.errors import InputError
from yeanay.files import sha256
from yeanay.train.processes import report
from yeanay.train.settings import Strict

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
    hold_out: float = Field(default=0.0, ge=0, lt=1)  # the share of the tasks in `data` that goes to validation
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
    pattern += "/**/*.jsonl*" if (folder / pattern).is_dir() else ""
    if not (names := sorted(glob.glob(pattern, root_dir=folder, recursive=True))):  # noqa: PTH207
        raise InputError(f"no case file matches {folder / pattern}")
    return [folder / name for name in names]


def _take(path: Path, source: Source, seed: int) -> list[Case]:
    """A file's share of the mix. Cases that name no task count as one task, the file."""
    chance = random.Random(f"{seed} {path.name}")
    tasks = defaultdict(list)
    for case in read_cases(path):
        if case.questions:
            tasks[case.task].append(case if case.task else replace(case, task=suite_name(path)))
    cases = [case for own in tasks.values() for case in chance.sample(own, len(own))[: source.per_task]]
    return cases * int(source.weight) + chance.sample(cases, round(source.weight % 1 * len(cases)))


def gather(settings: DataSettings, folder: Path, seed: int) -> Corpus:
    """Read the cases. No task is on both sides, since cases of one task are often twins."""
    hashes: dict[str, str] = {}
    suite_files = [path for pattern in settings.exclude for path in _files(pattern, folder)]
    suites = SuiteText(case for path in suite_files for case in read_cases(path))
    excluded = 0

    def read(source: Source) -> list[Case]:
        nonlocal excluded
        paths = _files(source.files, folder)
        hashes.update({str(path): sha256(path) for path in paths})
        cases = [case for path in paths for case in _take(path, source, seed)]
        kept = [case for case in cases if case not in suites]
        excluded += len(cases) - len(kept)
        return kept

    mix = [case for source in settings.data for case in read(source)]
    validation = {source.files: read(source) for source in settings.validation}
    if settings.hold_out:
        validation["hold_out"] = _hold_out(mix, settings.hold_out, seed)
    held = {case.task for cases in validation.values() for case in cases}
    training = [case for case in mix if case.task not in held]
    counts = {
        "training cases": len(training),
        "training tasks": len({case.task for case in training}),
        "validation cases": sum(map(len, validation.values())),
        "validation tasks": len(held),
        "cases kept from training for their task": len(mix) - len(training),
        "cases removed for suite text": excluded,
    }
    report("; ".join(f"{name}: {count:,}" for name, count in counts.items()))
    hashes.update({str(path): sha256(path) for path in suite_files})
    return Corpus(training, {name: cases for name, cases in validation.items() if cases}, counts | {"sha256": hashes})


def _hold_out(cases: Sequence[Case], share: float, seed: int) -> list[Case]:
    tasks = sorted({case.task for case in cases})
    if len(tasks) < 2:
        raise InputError("hold_out splits by task and needs two or more: give the cases a `task`, or name `validation`")
    held = set(random.Random(seed).sample(tasks, min(max(1, round(share * len(tasks))), len(tasks) - 1)))
    return list({id(case): case for case in cases if case.task in held}.values())
