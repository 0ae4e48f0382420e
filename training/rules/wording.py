"""What every family shares: the dice, the three kinds of question, and filler text."""
# ruff: noqa: E501 (a template stays on one line)

import random
from collections.abc import Callable
from typing import Any

Rule = Callable[[Any], Any]  # a function of a scene's facts
Asked = tuple[str, dict[str, Any], Rule]  # a name, a question, and its label
Scene = tuple[Any, Rule, Rule, list[Asked]]  # facts, their state, a change of one fact, questions (the first must flip)

R = random.Random()
pick = R.choice


def chance(x: float) -> bool:
    return R.random() < x


def alts(text: str) -> list[str]:
    return text.split("|")


def cap(text: str) -> str:
    return text[0].upper() + text[1:]


def words(key: str) -> str:
    return key.replace("_", " ")


NAMES = alts(
    "Ana|Ben|Chidi|Dana|Emil|Farah|Goran|Hana|Ivan|Jun|Kofi|Lena|Mateo|Nia|Omar|Priya|Quinn|Rosa|Sven|Tara|Uma|Wei|Yusuf|Zoe"
)
DAYS = alts("Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday")


def code() -> str:
    return f"{pick('ABCDKMPRTX')}{pick('ABCDKMPRTX')}-{R.randint(100, 9999)}"


def noul(name: str, positive: str, negative: str, test: Rule, **fill: Any) -> Asked:
    negated = bool(negative) and chance(0.15)
    text = cap(pick(alts(negative if negated else positive)).format(**fill))
    return name, {"type": "noul", "instructions": text}, lambda f: bool(test(f)) != negated


def choice(
    name: str, text: str, options: dict[str, Any], answer: Rule, other: bool = False, opaque: bool = True
) -> Asked:
    """options maps a value to its description or None; values not offered map to "other"."""
    items = list(options.items())
    R.shuffle(items)
    if other:
        items.append(pick([("other", "none of the listed options"), ("something else", None), ("none of these", None)]))
    if opaque and chance(0.22):
        pattern = pick(["option_{}", "{}", "c{}", "route_{}"])
        keys = list("ABCDEFGHIJ") if chance(0.4) else [pattern.format(i + 1) for i in range(10)]
        criteria = {k: d or words(v) for k, (v, d) in zip(keys, items, strict=False)}
    else:
        criteria = dict(items)
    label = {v: k for (v, _), k in zip(items, criteria, strict=True)}
    question = {"type": "choice", "instructions": cap(text), "criteria": criteria}
    return name, question, lambda f: label[answer(f) if answer(f) in options or not other else items[-1][0]]


def score(name: str, text: str, levels: list[str], answer: Rule) -> Asked:
    return name, {"type": "score", "instructions": cap(text), "criteria": levels}, answer


def attach(state: Any, key: str, text: str, first: bool = False) -> Any:
    if isinstance(state, dict):
        return {key: text, **state} if first else {**state, key: text}
    line = f"{cap(words(key))}: {text}"
    return f"{line}\n\n{state}" if first else f"{state}\n\n{line}"


FILLER = alts(
    "The car park will be resurfaced in the spring.|It rained for most of the afternoon.|{n} brought a lemon cake to the office.|The lift on the east side is slow again.|"
    "{n} is back from a walking holiday.|The quarterly newsletter has a new layout.|Someone left a blue umbrella in reception.|The choir meets on {d} evenings.|"
    "Traffic on the ring road was heavier than usual.|{n} has started learning the cello.|The plants by the window need more light.|A new bakery opened across the street.|"
    "The football match ended in a draw.|{n} recommends the documentary about whales.|The recycling is collected on {d}.|We are out of green tea.|"
    "The library has extended its opening hours.|{n} did not enjoy the film.|The hallway was painted pale yellow.|Nobody has claimed the scarf yet.|"
    "The museum is free on the first {d} of the month.|{n} ran a half marathon last year.|The kitchen tap has stopped dripping.|Autumn came early this year.|"
    "{n} never drinks coffee after lunch.|The team photo turned out well.|There is a book swap on the second floor.|The river is high for the season."
)


def filler(count: int) -> list[str]:
    return [x.format(n=pick(NAMES), d=pick(DAYS)) for x in R.sample(FILLER, count)]
