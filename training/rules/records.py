"""Families about records: their fields, policies over them, and lists of them."""
# ruff: noqa: E501 (a template stays on one line)

import datetime
from typing import Any

from rules.domains import DOMAINS, condition, field_question, layout, redraw
from rules.wording import (
    R,
    Scene,
    alts,
    attach,
    cap,
    chance,
    choice,
    code,
    noul,
    pick,
    score,
    words,
)


def record_fields() -> Scene:
    d = pick(DOMAINS)
    keys = R.sample(d.keys, R.randint(2, 4))
    return d.record(), layout(d), redraw(d, keys[:1]), [field_question(d, k) for k in keys]


def record_logic() -> Scene:
    d = pick(DOMAINS)
    keys = R.sample(d.keys, 4)
    (a, _, ta), (b, _, tb), (c, _, tc) = (condition(d, k) for k in keys[:3])
    form = pick(["and", "and", "or", "or", "neither", "count"])
    if form == "count":
        text = pick(
            alts(
                "How many of these hold: {}?|Count the checks that pass: {}.|Give one point for each: {}.|Checklist: {}. How many are met?|Score against these criteria: {}.|Tally the true statements: {}."
            )
        )
        q = score(
            "checks",
            text.format(f"{a}; {b}; {c}"),
            alts(pick(["none|one|two|all three", "0|1|2|3"])),
            lambda r: ta(r) + tb(r) + tc(r),
        )
    elif form == "and":
        q = noul(
            "both",
            "{a} and {b}.|Is it true both that {a} and that {b}?|Answer yes only if {a} and {b}.|Both hold: {a}; {b}.|Flag this when {a} and also {b}.|Are both conditions met: {a}, and {b}?",
            "At least one of these is false: {a}; {b}.",
            lambda r: ta(r) and tb(r),
            a=a,
            b=b,
        )
    elif form == "or":
        q = noul(
            "either",
            "Either {a}, or {b}, or both.|Is at least one true: {a}; {b}?|Answer yes if {a} or if {b}.|One or both hold: {a}; {b}.|Flag this when {a}, and also when {b}.|Does any of these apply: {a}; {b}?",
            "",
            lambda r: ta(r) or tb(r),
            a=a,
            b=b,
        )
    else:
        q = noul(
            "neither",
            "Neither of these is true: {a}; {b}.|Are both of these false: {a}; {b}?|None of the following applies: {a}; {b}.",
            "",
            lambda r: not (ta(r) or tb(r)),
            a=a,
            b=b,
        )
    return d.record(), layout(d), redraw(d, keys[:2]), [q, field_question(d, keys[3])]


def policy() -> Scene:
    d = pick(DOMAINS)
    keys = R.sample(d.keys, 3)
    (a, _, ta), (b, _, tb) = (condition(d, k) for k in keys[:2])
    base, where, first = layout(d), pick(alts("policy|rules|guideline|procedure")), chance(0.5)
    if chance(0.5):
        x, y, z = R.sample(d.actions, 3)

        def decide(r: Any) -> Any:
            return x if ta(r) else y if tb(r) else z

        rule = cap(
            pick(
                [
                    "If {a}, choose {x}. Otherwise, if {b}, choose {y}. In all other cases choose {z}.",
                    "The first matching rule wins. 1) {a}: {x}. 2) {b}: {y}. 3) anything else: {z}.",
                    "The default is {z}. Use {y} when {b}. Whenever {a}, use {x} regardless of anything else.",
                ]
            ).format(a=a, b=b, x=words(x), y=words(y), z=words(z))
        )
        text = pick(
            alts(
                "What should happen to this {n}?|Apply the rules and pick the action.|Which outcome do the rules give?|Decide on the {n}.|Select the required action.|What is the correct handling here?"
            )
        ).format(n=d.noun)
        place = pick(["state", "state", "instructions", "criteria"])
        options = dict.fromkeys(d.actions)
        if place == "criteria":
            options = {x: f"{a} (takes precedence)", y: b, z: "neither of the other cases applies"}
        qs = [choice("action", f"{rule} {text}" if place == "instructions" else text, options, decide)]
        if place == "state":
            act = pick(d.actions)
            qs.append(
                noul(
                    "outcome",
                    'Do the rules lead to "{x}"?|The right action is "{x}".|Is "{x}" the correct outcome?|A colleague chose "{x}". Was that right?|Choosing "{x}" complies with the rules.|Should the decision be "{x}"?',
                    'Choosing "{x}" would break the rules.',
                    lambda r: decide(r) == act,
                    x=words(act),
                )
            )
    else:
        goal = pick(
            alts(
                "fast-track handling|a manual review|an audit|a fee waiver|automatic approval|priority status|the pilot scheme|a second opinion"
            )
        )
        forms, test = pick(
            [
                (
                    "The {n} qualifies for {g} if and only if {a}.|Only one thing is needed for {g}: {a}. Nothing else counts.",
                    ta,
                ),
                (
                    "The {n} qualifies for {g} when {a} and {b}; otherwise it does not.|There are two requirements for {g}: {a}, and {b}.",
                    lambda r: ta(r) and tb(r),
                ),
                (
                    "The {n} qualifies for {g} if {a}, or if {b}. Nothing else qualifies.|Either of these is enough for {g}, and one is required: {a}; {b}.",
                    lambda r: ta(r) or tb(r),
                ),
                (
                    "The {n} qualifies for {g} only if {a}. That is enough, unless {b}.|Grant {g} just when {a}. Exception: never grant it when {b}.",
                    lambda r: ta(r) and not tb(r),
                ),
                (
                    "Every {n} qualifies for {g} unless {a}.|Refuse {g} when {a}; grant it in all other cases.",
                    lambda r: not ta(r),
                ),
            ]
        )
        rule = pick(alts(forms)).format(n=d.noun, g=goal, a=a, b=b)
        place = pick(["state", "state", "instructions"])
        qs = [
            noul(
                "qualifies",
                "Does the {n} qualify for {g}?|The {n} is eligible for {g}.|Under the rule, should it get {g}?|The conditions for {g} are met.|Should we grant {g}?|This {n} should receive {g}.",
                "The {n} does not qualify for {g}.|Is the {n} ineligible for {g}?",
                test,
                n=d.noun,
                g=goal,
            )
        ]
        if place == "instructions":
            asked = qs[0][1]["instructions"]
            qs[0][1]["instructions"] = (
                f"{rule} {asked}" if asked.endswith("?") else f"Rule: {rule} Claim to check: {asked}"
            )
    render = (lambda r: attach(base(r), where, rule, first)) if place == "state" else base
    return d.record(), render, redraw(d, keys[:2]), [*qs, field_question(d, keys[2])]


def record_list() -> Scene:
    d = pick(DOMAINS)
    num, cat, flag = pick(list(d.nums)), pick(list(d.cats)), pick(list(d.flags))
    ids = list(dict.fromkeys(code() for _ in range(R.randint(2, 4))))
    low, high, _ = d.nums[num]
    rows = [
        {"id": i, num: v, cat: d.draw(cat), flag: d.draw(flag)}
        for i, v in zip(ids, R.sample(range(low, high + 1), len(ids)), strict=False)
    ]
    style, which = pick(["json", "json", "table", "lines"]), R.randrange(len(ids))

    def render(rs: Any) -> Any:
        if style == "json":
            return {d.noun.replace(" ", "_") + "_list": rs}
        if style == "table":
            return "\n".join(" | ".join(map(str, x)) for x in [rs[0].keys()] + [r.values() for r in rs])
        return "\n".join(
            f"- {cap(d.noun)} {r['id']} {d.flags[flag][r[flag]]}; {words(cat)} {r[cat]}, {words(num)} {d.amount(num, r[num])}."
            for r in rs
        )

    def change(rs: Any) -> None:
        r, k = pick(rs), pick([num, cat, flag])
        v = d.draw(k)
        if k != num or all(x[num] != v for x in rs):
            r[k] = v

    word, best = pick([("highest", max), ("largest", max), ("lowest", min), ("smallest", min)])
    text = pick(
        alts(
            "Which {n} has the {w} {k}?|Pick the entry with the {w} {k}.|Find the {w} {k}.|Select the {n} with the {w} {k}.|Where do we see the {w} {k}?|Rank by {k} and return the {w}."
        )
    )
    clause, _, test = condition(d, pick([num, cat, flag]))
    one, ask, one_test = condition(d, pick([num, cat, flag]))
    qs = [
        choice(
            "extreme",
            text.format(n=d.noun, w=word, k=words(num)),
            dict.fromkeys(ids),
            lambda rs: best(rs, key=lambda r: r[num])["id"],
            opaque=False,
        ),
        noul(
            "lookup",
            "For {i}, {a}?|Look at {i} only: {c}.|In the case of {i}, {c}.|Regarding {i}: {a}?|For entry {i}, check that {c}.|{i}: {a}?",
            "For {i}, it is false that {c}.",
            lambda rs: one_test(rs[which]),
            i=ids[which],
            a=ask,
            c=one,
        ),
        pick(
            [
                noul(
                    "any",
                    "Is there any entry where {c}?|For at least one entry, {c}.|Does the list include a case where {c}?",
                    "There is no entry where {c}.",
                    lambda rs: any(map(test, rs)),
                    c=clause,
                ),
                noul(
                    "all",
                    "Is it true of every entry that {c}?|In all entries, {c}.|Without exception, {c}.",
                    "Not every entry is one where {c}.",
                    lambda rs: all(map(test, rs)),
                    c=clause,
                ),
                score(
                    "count",
                    pick(
                        alts(
                            "In how many entries is it true that {}?|Count the entries where {}.|How often is it the case that {}?"
                        )
                    ).format(clause),
                    ["none", "one", "two or more"],
                    lambda rs: min(2, sum(map(test, rs))),
                ),
            ]
        ),
    ]
    R.shuffle(qs)
    return rows, render, change, qs


PAIRS = [
    alts(x)
    for x in [
        "spent|budget|Is spending over budget?|The budget has been exceeded.|Spending is within budget.",
        "quantity_requested|quantity_in_stock|Is more requested than is in stock?|Stock is too low to fill the request.|There is enough stock for the request.",
        "withdrawal|balance|Would the withdrawal overdraw the account?|The withdrawal is larger than the balance.|The balance covers the withdrawal.",
        "attendees|room_capacity|Are there too many attendees for the room?|The room is over capacity.|Everyone fits in the room.",
        "response_minutes|sla_minutes|Was the SLA breached?|The response took longer than the SLA allows.|The SLA was met.",
        "bag_weight|weight_allowance|Is the bag overweight?|The bag exceeds the allowance.|The bag is within the allowance.",
        "sales|target|Did sales beat the target?|Sales came in above target.|Sales did not exceed the target.",
        "speed|speed_limit|Was the driver speeding?|The speed limit was broken.|The driver kept to the limit.",
        "price_now|price_before|Did the price go up?|The item has become more expensive.|The price has not risen.",
        "calls_used|quota|Is the account over its quota?|Usage has passed the quota.|Usage is within the quota.",
        "amount_billed|amount_quoted|Was the customer billed more than quoted?|The bill is higher than the quote.|The bill does not exceed the quote.",
    ]
]
DATE_PAIRS = [
    alts(x)
    for x in [
        "delivered_on|promised_by|Was the delivery late?|It arrived after the promised date.|It arrived on time.",
        "today|expires_on|Has it expired?|The expiry date has passed.|It is still valid.",
        "submitted_on|deadline|Was the deadline missed?|The submission came after the deadline.|The deadline was met.",
        "paid_on|due_date|Was the payment late?|Payment was made after it was due.|It was paid on time.",
        "claim_date|warranty_ends|Was the claim made after the warranty ended?|The claim is out of warranty.|The claim falls within the warranty.",
    ]
]


def two_values() -> Scene:
    dates = chance(0.35)
    a, b, ask, claim, opposite = pick(DATE_PAIRS if dates else PAIRS)
    limit = R.randint(20, 700 if dates else pick([60, 120, 150]))
    start, fmt = datetime.date(2024, 6, 1), pick(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y"])
    show = (lambda v: (start + datetime.timedelta(v)).strftime(fmt)) if dates else int
    order, as_json, ref = R.sample([a, b], 2), chance(0.5), code()

    def change(f: Any) -> None:
        f[a] = limit + pick([-1, 1]) * R.randint(1, min(limit - 1, 90))

    def render(f: Any) -> Any:
        fields = {"ref": ref, **{k: show(f[k]) for k in order}}
        return fields if as_json else "\n".join(f"{cap(words(k))}: {v}" for k, v in fields.items())

    facts = {b: limit}
    change(facts)
    word, best = pick(
        [("later", max), ("earlier", min)]
        if dates
        else [("larger", max), ("smaller", min), ("higher", max), ("lower", min)]
    )
    return (
        facts,
        render,
        change,
        [
            noul("exceeds", f"{ask}|{claim}", opposite, lambda f: f[a] > f[b]),
            choice(
                "which",
                pick(alts("Which is {}?|Pick the {} of the two.|Select the {} value.")).format(word),
                {a: None, b: None},
                lambda f: best(f, key=f.get),
            ),
        ],
    )
