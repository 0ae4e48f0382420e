"""Follow a recipe: sample a table's rows, and word varied questions about them."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import takewhile, zip_longest
from pathlib import Path
from typing import Any

from yeanay.cases import parse_case
from yeanay.configs import place
from yeanay.errors import InputError, quote
from yeanay.questions import parse_question
from yeanay.recipes.recipe import Recipe, Row, Task, fill, names_a_label, plain
from yeanay.tables.read import open_table
from yeanay.tables.rows import as_json

Labelled = tuple[dict[str, Any], str | int | bool]  # a question and its label
_NONE_OPTIONS = ("none of these", "none of the above", "other", "something else")
_KEY_PREFIXES = ("", "c", "option_", "K-", "class ", "id")
_QUESTIONS_PER_CASE = 8


def make_cases(recipe: Recipe, data: Path) -> Iterator[tuple[str, list[Row], Counter[str]]]:
    """For each task: its name, its cases, and a count of what became of the table's rows."""
    for kind, task in recipe.tasks.items():
        name = f"{recipe.name}/{kind}"
        try:
            maker = _Maker(task, _read_rows(task, place(data, task.table)), random.Random(f"{recipe.seed}/{name}"))
            cases = [{"id": f"{name}-{number}", "task": name, **case} for number, case in enumerate(maker.cases())]
            for case in cases:
                parse_case(case)
        except InputError as error:
            raise InputError(f"task {quote(kind)}: {error}") from error
        yield name, cases, maker.fates


def _read_rows(task: Task, path: Path) -> list[Row]:
    """The columns that the task uses, under the recipe's spelling of their names."""
    table = open_table(path, task.state, [task.label])
    used = [*task.state, *task.quoted_columns(), task.label, *task.where, task.group or task.label]
    keys = {column: table.require(column) for column in used}
    if table.find(task.label) in map(table.find, task.state + task.quoted_columns()):
        raise InputError(f"the label's column {quote(task.label)} is also shown, which gives the answer away")
    rows = []
    for row in table.rows():
        if row.fault:
            raise InputError(f"{path}, row {row.number}: {row.fault}")
        rows.append({column: row.cells.get(key) for column, key in keys.items()})
    return rows


def _texts(row: Row, columns: list[str]) -> tuple[str, ...]:
    return tuple(plain(row[column]) for column in columns)


class _Maker:
    """Samples one task's rows and words their questions."""

    def __init__(self, task: Task, rows: list[Row], chance: random.Random) -> None:
        self.task, self.chance = task, chance
        self.fates: Counter[str] = Counter()
        self.inputs = task.state + task.quoted_columns()
        self.rows = self._usable(rows)
        groups: dict[str, set[str]] = defaultdict(set)
        for row in self.rows:
            groups[self._group(row)].add(task.label_of(row))
        self.groups = {group: sorted(labels) for group, labels in groups.items()}
        self.with_catch_all = {self._group(row) for row in self.rows if task.label_of(row).casefold() in _NONE_OPTIONS}
        known = set().union(*groups.values())
        if len(known) < 2:
            raise InputError(
                f"needs rows with two different labels, but has {quote(sorted(known))}: {dict(self.fates)}"
            )
        # Within groups the labels are texts such as commands, where letter case carries meaning.
        spelling = {label.casefold(): label for label in sorted(known)}
        if not task.group and (variants := known - set(spelling.values())):
            pair = min(variants), spelling[min(variants).casefold()]
            raise InputError(f"the labels {quote(pair)} differ only in letter case: give them one name under labels")
        named = {*task.descriptions, *([] if task.positive is None else [task.positive])}
        if unknown := named - known - set(task.labels.values()):
            raise InputError(f"{quote(min(unknown))} is not one of the labels {quote(sorted(known))}")

    def _group(self, row: Row) -> str:
        return plain(row[self.task.group]) if self.task.group else ""

    def _usable(self, rows: list[Row]) -> list[Row]:
        task = self.task
        by_input: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        for row in rows:
            texts = _texts(row, self.inputs)
            if any(plain(row[column]) not in kept for column, kept in task.where.items()):
                self.fates["filtered out"] += 1
            elif not task.label_of(row):
                self.fates["without a listed label" if task.labels else "without a label"] += 1
            elif not any(texts[: len(task.state)]) or not all(texts[len(task.state) :]):
                self.fates["empty"] += 1
            elif task.max_characters and sum(map(len, texts)) > task.max_characters:
                self.fates["too long"] += 1
            else:
                by_input[texts].append(row)
        usable = []
        for twins in by_input.values():
            if len(set(map(task.label_of, twins))) > 1:
                self.fates["with conflicting labels"] += len(twins)
            else:
                usable.append(twins[0])
                self.fates["repeated"] += len(twins) - 1
        return usable

    def _sample(self) -> list[Row]:
        task, rows = self.task, self.rows
        if task.group:
            rows = [row for row in rows if len(self.groups[self._group(row)]) > 1]
            self.fates["alone in their group"] = len(self.rows) - len(rows)
        self.chance.shuffle(rows)
        piles: dict[str | int, list[Row]] = defaultdict(list)
        for row in rows:
            piles[task.level_of(row, task.score[0]) if task.score else task.label_of(row)].append(row)
        kept = rows
        if task.balance and len(piles) > 1:
            # One row of each label in turn, for as long as two labels have rows left.
            turns = ([row for row in turn if row] for turn in zip_longest(*piles.values()))
            kept = [row for turn in takewhile(lambda turn: len(turn) > 1, turns) for row in turn]
        kept = kept[: task.cap]
        self.fates.update({"left by the balance or the cap": len(rows) - len(kept), "used": len(kept)})
        return self.chance.sample(kept, len(kept))

    def cases(self) -> Iterator[Row]:
        """Rows that share a state share a case, so that the state is encoded once."""
        task = self.task
        offered = (self._choice, task.choice), (self._score, task.score), (self._noul, task.noul + task.negated)
        forms = [form for form, wordings in offered if wordings]
        by_state: dict[tuple[str, ...], tuple[Row, list[Labelled]]] = {}
        for row in self._sample():
            asked = by_state.setdefault(_texts(row, task.state), (row, []))[1]
            asked += [form(row) for form in self.chance.sample(forms, min(task.questions, len(forms)))]
        for row, asked in by_state.values():
            for start in range(0, len(asked), _QUESTIONS_PER_CASE):
                named = {f"q{number}": pair for number, pair in enumerate(asked[start : start + _QUESTIONS_PER_CASE])}
                yield {
                    "state": self._state(row),
                    "questions": {name: question for name, (question, _) in named.items()},
                    "labels": {name: label for name, (_, label) in named.items()},
                }

    def _happens(self, share: float) -> bool:
        return self.chance.random() < share

    def _state(self, row: Row) -> Any:
        fields = json.loads(as_json({column: row[column] for column in self.task.state if plain(row[column])}))
        if len(self.task.state) == 1:
            (value,) = fields.values()
            return fields if self._happens(0.15) else value if isinstance(value, (dict, list)) else plain(value)
        return fields if self._happens(0.6) else "\n".join(f"{name}: {plain(value)}" for name, value in fields.items())

    def _distractors(self, row: Row, count: int) -> list[str]:
        labels, right = self.groups[self._group(row)], self.task.label_of(row)
        return [label for label in self.chance.sample(labels, min(count + 1, len(labels))) if label != right][:count]

    def _choice(self, row: Row) -> Labelled:
        task, chance = self.task, self.chance
        right = task.label_of(row)
        most = task.options - 1
        labels = [right, *self._distractors(row, most if self._happens(0.5) else chance.randint(min(2, most), most))]
        if len(labels) > 2 and self._group(row) not in self.with_catch_all and self._happens(task.none):
            # It replaces the right option or a wrong one, so that its presence does not give the answer away.
            labels[chance.choice((0, 1, 2))] = chance.choice(_NONE_OPTIONS)
        descriptions = task.descriptions if self._happens(task.described) else {}
        options = [(label, descriptions.get(label)) for label in labels]
        if self._happens(task.opaque):
            prefix, numbers = chance.choice(_KEY_PREFIXES), chance.sample(range(1, len(labels) + 1), len(labels))
            options = [(f"{prefix}{n}", text or label) for n, (label, text) in zip(numbers, options, strict=True)]
        criteria = dict(chance.sample(options, len(options)))
        instructions = fill(chance.choice(task.choice), row)
        return {"type": "choice", "instructions": instructions, "criteria": criteria}, options[0][0]

    def _score(self, row: Row) -> Labelled:
        scale = self.chance.choice(self.task.score)
        question = {"type": "score", "instructions": fill(scale.ask, row), "criteria": scale.levels}
        return question, parse_question("scale", question).label_at(self.task.level_of(row, scale))

    def _noul(self, row: Row) -> Labelled:
        task = self.task
        wording, negated = self.chance.choice([(w, False) for w in task.noul] + [(w, True) for w in task.negated])
        right, named = task.label_of(row), task.positive or ""
        if names_a_label(wording):
            named = right if self._happens(0.5) else self._distractors(row, 1)[0]
        instructions = fill(wording, {**row, "label": named, "description": task.descriptions.get(named, named)})
        return {"type": "noul", "instructions": instructions}, (named == right) != negated
