"""What a run trains and validates on: a weighted mix of case files, split by task and cleared of suite text."""

import glob
import os
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import Field

from yeanay.cases import Case, read_cases
from yeanay.configs import Strict, place
from yeanay.errors import InputError, quote
from yeanay.files import sha256
from yeanay.states import state_key
from yeanay.train.focusing import focused
from yeanay.train.processes import report
from yeanay.train.suite_text import SuiteText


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


def _files(pattern: str, folder: Path) -> list[Path]:
    """The files that a name, a folder or a pattern stands for."""
    path = place(folder, pattern)
    if path.is_file():  # its name may look like a pattern
        return [path]
    root, pattern = (path, "**/*.jsonl*") if path.is_dir() else (folder, str(place(Path(), pattern)))
    names = sorted(glob.glob(pattern, root_dir=root, recursive=True))  # noqa: PTH207
    if not names:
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
    validation = {name: focused(cases) for name, cases in validation.items() if cases}
    return Corpus(focused(training), validation, counts | {"sha256": hashes})


def _hold_out(cases: Sequence[Case], share: float, seed: int) -> tuple[list[Case], list[Case]]:
    """Split named tasks whole, and other cases by state, so that no file is lost to training by chance."""
    # What stays together: a task's name, or else a state's key.
    groups = [(case.task, "") if case.record.get("task") else ("", state_key(case.state)) for case in cases]
    held = set()
    for named in (True, False):
        distinct = sorted({group for group in groups if bool(group[0]) == named})
        if len(distinct) > 1:
            count = min(max(1, round(share * len(distinct))), len(distinct) - 1)
            held.update(random.Random(seed).sample(distinct, count))
    if not held:
        raise InputError("hold_out splits by task and needs two or more: take `task` away, or name `validation`")
    tasks = sorted(task for task, _ in held if task)
    if tasks:
        report(f"tasks held out, and so not trained on: {', '.join(map(quote, tasks))}")
    training, validation = [], {}
    for case, group in zip(cases, groups, strict=True):
        if group in held:
            validation[id(case)] = case  # once, whatever its weight
        else:
            training.append(case)
    return training, list(validation.values())
