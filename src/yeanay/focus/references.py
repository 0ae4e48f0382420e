"""Finding the items of a collection that a question names, by path or by id."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from yeanay.errors import InputError, quote
from yeanay.focus.paths import Place, children, follow, path_of, value_at

_ID_FIELD = re.compile(r"(?:^|[\W_])(?i:id|key|ref|uuid|number|no)$|[a-z](?:Id|ID)$")
_CODE = re.compile(r"(?=.*\d)(?=.*[^\W\d_])\w[\w-]{1,63}")  # such as k1 or INV-204: never an ordinary word or number
_OPENING = re.compile(r"\[?([\w-]{2,64})[\]:)]? ")  # the first word of an item that is text
_NUMBERING = re.compile(r"\d+|(?<![^\W_])[^\W\d_]$")  # what tells p1 from p2, or draft_a from draft_b
_TOKEN = re.compile(r"`([^`\n]{1,200})`|[\"“]([^\"”\n]{1,200})[\"”]|(#)|(\w[\w-]*(?:\.\w[\w-]*|\[[^\[\]\n]{1,80}\])*)")
_SIGN_OF_A_PATH = re.compile(r"[`\[]|\.\w")
_ID_WORDS = frozenset({"#", "id", "key", "number"})


class Collections:
    """The collections in one state, and the names of their items.

    Every list is a collection. An object is one if its keys are numbered alike, or if its values are of one kind.
    """

    def __init__(self, state: Any) -> None:
        self._state = state
        self.items: dict[Place, set[Any]] = {}  # for each collection, the keys or positions of its items
        self._named: dict[str, list[Place]] = defaultdict(list)
        self._add(state, ())

    def _add(self, value: Any, place: Place) -> None:
        if isinstance(value, (list, tuple)):
            self.items[place] = set(range(len(value)))
            for position, name in _ids_in(value):
                self._named[name.casefold()].append((*place, position))
        elif isinstance(value, dict) and (keys := _item_keys(value, place)):
            self.items[place] = keys
            for key in keys:
                self._named[str(key).casefold()].append((*place, key))
        for key, child in children(value):
            if isinstance(child, (dict, list, tuple)):
                self._add(child, (*place, key))

    def named_in(self, text: str) -> list[Place]:
        """The items and whole collections that a text names. A path to an item that is not there is an error."""
        if not self._named and not _SIGN_OF_A_PATH.search(text):
            return []
        sure: list[Place] = []
        maybe: list[Place] = []
        before = ""
        for in_ticks, in_quotes, sign, word in _TOKEN.findall(text):
            name = in_ticks or in_quotes or sign or word
            if in_ticks or "." in word or "[" in word:
                sure += self._by_path(name, bool(in_ticks))
            for place in self._named.get(name.casefold(), []):
                (sure if not word or _is_meant_as_id(word, before, place) else maybe).append(place)
            before = name.casefold()
        # In "reviews 4 and 7", the first shows that the second is an id as well.
        narrowed = {place[:-1] for place in sure}
        return sure + [place for place in maybe if place[:-1] in narrowed]

    def item_at(self, place: Place) -> Place:
        """The innermost item or collection that a place is or lies in."""
        while place and place not in self.items and place[-1] not in self.items.get(place[:-1], ()):
            place = place[:-1]
        return place

    def _by_path(self, path: str, in_ticks: bool) -> list[Place]:
        places, reached = follow(self._state, path)
        # Code and file names look like paths too, so only one that gets as far as a named collection can be at fault.
        if not places and in_ticks and reached and reached in self.items and _asks_for_item(path, reached, self.items):
            raise InputError(not_found(self._state, path, reached))
        return [item for place in places if (item := self.item_at(place))]


def not_found(state: Any, path: str, reached: Place) -> str:
    """Why a path finds nothing."""
    value = value_at(state, reached)
    if isinstance(value, dict):
        holds = "has the keys " + quote(list(value))
    elif isinstance(value, (list, tuple)):
        holds = f"is a list of {len(value)}"
    else:
        holds = "has no parts"
    return f"the path {quote(path)} finds nothing: {quote(path_of(reached)) if reached else 'the state'} {holds}"


def _asks_for_item(path: str, collection: Place, items: dict[Place, set[Any]]) -> bool:
    """`hits[9]` and `hits.p9` do; `hits.length` and `hits[i]` do not."""
    return any(map(str.isdigit, path)) or not isinstance(next(iter(items[collection]), 0), int)


def _is_meant_as_id(word: str, before: str, item: Place) -> bool:
    """A plain word or number is an id only after a word such as "id", or "review" for an item of `reviews`."""
    if before in _ID_WORDS or "_" in word or _CODE.fullmatch(word):
        return True
    collection = str(item[-2]).casefold() if len(item) > 1 else ""
    return len(before) > 2 and collection.endswith((before, f"{before}s", f"{before}es", f"{before[:-1]}ies"))


def _ids_in(items: Any) -> Iterator[tuple[int, str]]:
    """A list's ids with their positions: fields named as ids, and fields that give each item a code of its own."""
    columns: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for position, item in enumerate(items):
        if isinstance(item, dict):
            for field, value in item.items():
                if type(value) in (str, int):
                    columns[str(field)].append((position, str(value)))
        elif isinstance(item, str) and (opening := _OPENING.match(item)):
            columns[""].append((position, opening[1]))
    for field, column in columns.items():
        names = [name for _, name in column]
        if _ID_FIELD.search(field) or (len(set(names)) == len(names) and all(map(_CODE.fullmatch, names))):
            yield from column


def _item_keys(fields: dict[Any, Any], place: Place) -> set[Any]:
    """The keys that stand for items of a collection, and not for the fields of a record."""
    values = list(fields.values())
    if len(values) < 2:
        return set()
    records = all(isinstance(value, dict) for value in values) and len({frozenset(value) for value in values}) == 1
    texts = bool(place) and str(place[-1]).endswith("s") and all(isinstance(v, str) and " " in v for v in values)
    numbered = defaultdict(set)
    for key in fields:
        numbered["" if records or texts else _NUMBERING.sub("#", str(key))].add(key)
    keys = max(numbered.values(), key=len)
    # Two with no object to themselves are a pair to be compared, such as sentence1 and sentence2.
    return keys if len(keys) > 2 or (place and len(keys) == len(values)) else set()
