"""Families about orders to an assistant: asked about or given, with a slot or without, one or two."""
# ruff: noqa: E501 (a template stays on one line)

from typing import Any

from rules.wording import DAYS, NAMES, R, Scene, alts, cap, chance, choice, noul, pick

# a thing: for each of its actions, an order and the condition in which that leaves it
THINGS = {
    "fan": {"turn_on": ("switch on {}|start {}", "running"), "turn_off": ("switch off {}|stop {}", "off")},
    "heater": {"turn_on": ("turn on {}|put {} on", "on"), "turn_off": ("turn {} off|shut off {}", "off")},
    "lamp": {"turn_on": ("turn {} on|switch on {}", "on"), "turn_off": ("turn off {}|switch {} off", "off")},
    "door": {"lock": ("lock {}", "locked"), "unlock": ("unlock {}", "unlocked")},
    "window": {"open": ("open {}", "open"), "close": ("close {}|shut {}", "shut")},
    "speaker": {"mute": ("mute {}|silence {}", "muted"), "unmute": ("unmute {}", "unmuted")},
    "alarm": {"arm": ("arm {}|set {}", "armed"), "disarm": ("disarm {}", "disarmed")},
    "camera": {"enable": ("enable {}|activate {}", "enabled"), "disable": ("disable {}", "disabled")},
    "printer": {"restart": ("restart {}|reboot {}", "restarted"), "pause": ("pause {}", "paused")},
    "sprinkler": {"start": ("start {}|run {}", "running"), "stop": ("stop {}", "stopped")},
}  # fmt: skip
PLACES = alts("kitchen|garage|hall|office|bedroom|attic|lobby|workshop|basement|studio|porch|warehouse|nursery|lab")
GIVEN = alts("{}|{}|{}.|please {}|{} please|can you {}?|could you {} for me|I need you to {}|would you {}?|go ahead and {}|hey, {}")  # fmt: skip
ASKED = alts("is {t} {c}?|is {t} {c}|is {t} still {c}?|did I leave {t} {c}?|tell me if {t} is {c}|check whether {t} is {c}|do you know if {t} is {c}?|was {t} {c} last night?|I wonder if {t} is {c}|can you see if {t} is {c}?")  # fmt: skip
UNSTATED = [("not_stated", None), ("none", "none is named"), ("unspecified", None), ("unknown", "the text does not say"), ("not_mentioned", None), ("missing", "not given")]  # fmt: skip

# a slot: how it is put into a request, and its values
SLOTS = {
    "day": ("on {}|for {}", DAYS),
    "city": ("in {}", alts("Leeds|Austin|Lyon|Pune|Porto|Accra|Kyoto|Perth|Oslo|Boston")),
    "person": ("for {}|with {}", NAMES),
    "language": ("in {}", alts("French|Polish|Hindi|Spanish|Korean|Dutch|Arabic")),
    "format": ("as {}", alts("PDF|CSV|HTML|Word|Excel")),
    "size": ("in {}|in size {}", alts("small|medium|large")),
    "colour": ("in {}", alts("red|navy|olive|black|silver|white")),
    "payment method": ("paying by {}|and pay by {}", alts("card|cash|invoice|voucher|transfer")),
    "environment": ("on {}|in {}", alts("production|staging|development|sandbox")),
    "time of day": ("in the {}", alts("morning|afternoon|evening")),
    "channel": ("by {}|via {}", alts("email|text|post|fax|courier")),
}
REQUESTS = {
    "book a table|reserve a room|find a dentist|arrange a viewing|hire a van": "day|city|time of day|payment method",
    "set up a meeting|schedule a call|plan a review|book a lesson": "day|person|time of day",
    "send the report|export the figures|share the minutes|get me the manual": "format|language|channel|day",
    "order a jacket|buy two shirts|get me that raincoat|reorder the gloves": "size|colour|payment method|person",
    "run the migration|restart the workers|clear the cache|deploy the fix": "environment|day|time of day",
}


def _styled(text: str) -> str:
    return pick([text, cap(text), cap(text), text.lower().rstrip("?.")])


def _slot_question(slot: str, values: list[str], answer: Any) -> Any:
    unstated, meaning = pick(UNSTATED)
    text = pick(["Which {}?", "Which {} does the user name?", "{}", "What {} is meant?", "Extract the {}."])
    options = dict.fromkeys(values) | {unstated: meaning}
    return choice(slot.replace(" ", "_"), text.format(slot), options, lambda f: answer(f) or unstated, opaque=False)


def asked_or_ordered() -> Scene:
    thing = pick(list(THINGS))
    action = pick(list(THINGS[thing]))
    orders, condition = THINGS[thing][action]
    places = R.sample(PLACES, R.randint(2, 5))
    place = pick([None, *places[:2]])
    named = pick([f"the {place} {thing}", f"the {thing} in the {place}"]) if place else f"the {thing}"
    said = {
        True: _styled(pick(GIVEN).format(pick(alts(orders)).format(named))),
        False: _styled(pick(ASKED).format(t=named, c=condition)),
    }
    query, meaning = pick([("query", "report a state"), ("get_status", None), ("answer", "only wants to know"), ("check", None), ("none", "change nothing")])  # fmt: skip
    options = dict.fromkeys(THINGS[thing]) | {query: meaning}
    text = pick(alts("What should the assistant do?|Which action?|Pick the intent.|What does the user want?"))
    asked = [
        choice("action", text, options, lambda f: action if f["order"] else query),
        noul("order", "Is this a command?|Does the user want something changed?|Should the {t} be operated?", "Is the user only asking for information?|This is a question about a state.", lambda f: f["order"], t=thing),
        _slot_question(pick(alts("room|area|location")), places, lambda f: place),
    ]  # fmt: skip
    return {"order": chance(0.5)}, lambda f: said[f["order"]], lambda f: f.update(order=not f["order"]), asked


def unstated_slot() -> Scene:
    requests = pick(list(REQUESTS))
    slot, other = R.sample(alts(REQUESTS[requests]), 2)
    offered = {name: R.sample(SLOTS[name][1], R.randint(2, 3)) for name in (slot, other)}
    value = {name: pick(offered[name]) for name in offered}
    phrase = {name: pick(alts(SLOTS[name][0])).format(value[name]) for name in offered}
    request, frame, order = pick(alts(requests)), pick(GIVEN), R.sample([slot, other], 2)
    asked = [
        _slot_question(slot, offered[slot], lambda f: f[slot] and value[slot]),
        _slot_question(other, offered[other], lambda f: f[other] and value[other]),
        noul("given", "Does the request give the {s}?|Is a {s} named?|The user says which {s}.", "Is the {s} missing?|Must we ask for the {s}?", lambda f: f[slot], s=slot),
    ]  # fmt: skip

    def render(f: Any) -> str:
        return cap(frame.format(" ".join([request, *(phrase[name] for name in order if f[name])])))

    return {slot: chance(0.5), other: chance(0.6)}, render, lambda f: f.update({slot: not f[slot]}), asked


def _order() -> str:
    if chance(0.5):
        return pick(alts(pick(list(REQUESTS))))
    thing = pick(list(THINGS))
    orders, _ = pick(list(THINGS[thing].values()))
    return pick(alts(orders)).format(pick([f"the {thing}", f"the {pick(PLACES)} {thing}"]))


def two_orders() -> Scene:
    first, second = _order(), _order()
    while second == first:
        second = _order()
    # The single order has a tail too, so that neither length nor "and" gives the answer away.
    tail = pick(alts(" and thanks a lot| before it gets late|, I am on my way home| as soon as you can|, it is long overdue| and that is all|"))  # fmt: skip
    joint, frame = pick(alts(" and | and then |, then |, and also | and after that |, plus ")), pick(GIVEN)
    text = pick(alts("How many things are asked for?|Count the requests.|How many actions are needed?"))
    one, two = pick([("one", "two"), ("single", "multiple"), ("1", "2"), ("one", "several")])
    asked = [
        noul("several", "Is there more than one request?|Does the user ask for several things?|This holds two or more orders.|Must this be split into separate actions?", "Is this a single request?|Just one thing is asked for.", lambda f: f["two"]),
        choice("count", text, dict.fromkeys([one, two]), lambda f: two if f["two"] else one, opaque=False),
    ]  # fmt: skip

    def render(f: Any) -> str:
        return cap(frame.format(first + (joint + second if f["two"] else tail)))

    return {"two": chance(0.5)}, render, lambda f: f.update(two=not f["two"]), asked
