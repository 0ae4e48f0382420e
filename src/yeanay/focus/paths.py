"""Paths into a state, such as `messages[-1].content`: reading them, following them, and keeping what they name."""

import json
import re
from collections.abc import Iterator
from typing import Any

# A place that exists in a state: the keys and list positions on the way to it. The whole state is ().
Place = tuple[Any, ...]
Step = str | int | slice

_STEP = re.compile(
    r"""\[\s*(?: (?P<position>-?\d{1,9}) | (?P<start>-?\d{1,9})?:(?P<stop>-?\d{1,9})? | (?P<all>\*)
             | "(?P<quoted>(?:[^"\\]|\\.)*)" | '(?P<single>[^']*)' | (?P<bare>[^\]\["':]+) )\s*\]
      | (?:^|\.)(?P<key>[^.\[\]]+)""",
    re.VERBOSE,
)
_ROOT_NAMES = ("state", "$")


def parse_path(path: str) -> list[Step] | None:
    """A path's steps, or None if the text is not a path."""
    steps: list[Step] = []
    end = 0
    while end < len(path):
        match = _STEP.match(path, end)
        if not match:
            return None
        steps.append(_step(match))
        end = match.end()
    return steps or None


def _step(match: re.Match[str]) -> Step:
    if match["position"]:
        return int(match["position"])
    if match["quoted"] is not None:
        return re.sub(r"\\(.)", r"\1", match["quoted"])
    for name in ("key", "single", "bare"):
        if match[name] is not None:
            return match[name]
    return slice(*(int(match[end]) if match[end] else None for end in ("start", "stop")))


def follow(state: Any, path: str) -> tuple[list[Place], Place]:
    """The places that a path names and, for an error's sake, the furthest place that it reached."""
    if isinstance(state, dict) and path in state:  # a column's name may hold any sign
        return [(path,)], ()
    steps = parse_path(path)
    if not steps:
        return [], ()
    if steps[0] in _ROOT_NAMES and not _keys_for(state, steps[0]):
        steps = steps[1:]
    places: list[Place] = [()]
    reached: Place = ()
    for step in steps:
        reached = places[0]
        places = [(*place, key) for place in places for key in _keys_for(value_at(state, place), step)]
        if not places:
            break
    return places, reached


def _keys_for(value: Any, step: Step) -> list[Any]:
    if isinstance(value, dict):
        if isinstance(step, slice):
            return list(value)[step]
        return [step] if step in value else [key for key in value if str(key) == str(step)]
    if not isinstance(value, (list, tuple)):
        return []
    positions = range(len(value))
    if isinstance(step, slice):
        return list(positions[step])
    if re.fullmatch(r"-?\d{1,9}", str(step)):
        return [positions[int(step)]] if -len(value) <= int(step) < len(value) else []
    return [position for position, item in enumerate(value) if isinstance(item, dict) and item.get("id") == step]


def path_of(place: Place) -> str:
    """A place as a path that `follow` reads back."""
    path = ""
    for key in place:
        if isinstance(key, int):
            path += f"[{key}]"
        elif re.search(r"^$|[.\[\]]", str(key)):
            path += '["' + re.sub(r'["\\]', r"\\\g<0>", str(key)) + '"]'
        else:
            path += f".{key}" if path else str(key)
    return path


def value_at(state: Any, place: Place) -> Any:
    """What a place holds."""
    for key in place:
        state = state[key]
    return state


def children(value: Any) -> list[tuple[Any, Any]]:
    """The keys or positions of an object or list, with what they hold. Anything else has none."""
    if isinstance(value, dict):
        return list(value.items())
    return list(enumerate(value)) if isinstance(value, (list, tuple)) else []


def leaves(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    """Each text, number or other value that holds nothing further, with its place."""
    inner = children(value)
    if not inner:
        yield place, value
    for key, child in inner:
        yield from leaves(child, (*place, key))


def text_of(leaf: Any) -> str:
    """Text as it is, and any other leaf as JSON."""
    return leaf if isinstance(leaf, str) else json.dumps(leaf)
