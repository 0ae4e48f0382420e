"""Families about numbers and dates, in prose and in fields."""
# ruff: noqa: E501 (a template stays on one line)

import datetime
from typing import Any

from rules.domains import COMPARISONS
from rules.wording import NAMES, R, Rule, Scene, alts, cap, chance, choice, code, filler, noul, pick, score, words

# what is measured; its unit; its range; sentences that state it
QUANTITIES = [line.split("; ") for line in """
the refund; ${}; 5:3000; Please send back the {} I paid.|I am owed a refund of {}.|Refund requested: {}.
the repair estimate; €{}; 40:9000; The garage wants {} for the repair.|Fixing it would cost {}.
the salary; £{}; 18000:160000; The role pays {} a year.|We can offer a salary of {}.
the transfer; {} USD; 20:90000; Wire {} to the vendor today.|A transfer of {} left the account.
the donation; {} dollars; 5:5000; {n} gave {} to the appeal.|We received a gift of {}.
the order total; ${}; 8:2500; My basket came to {}.|The order was placed for {} in all.
the person's age; {} years; 6:90; {n} is {} old.|The applicant, aged {}, lives nearby.
the wait; {} minutes; 2:180; I was on hold for {}.|It took {} before anyone answered.
the outage; {} hours; 1:72; The service was down for {}.|We had no power for {}.
the time since purchase; {} days; 2:120; I bought it {} ago.|It has been {} since I purchased this.
the delay; {} days; 2:60; The parcel is {} late.|Delivery slipped by {}.
the parcel's weight; {} kg; 2:80; The box weighs {}.|On the scale the parcel showed {}.
the temperature; {}°C; 2:95; The probe reads {}.|It reached {} inside the unit.
the error rate; {}%; 1:60; Errors hit {} of requests.|About {} of calls are failing.
the discount; {} percent; 2:70; They are asking for {} off.|{n} offered a reduction of {}.
disk usage; {}%; 10:100; The volume is {} full.|Storage use stands at {}.
the latency; {} ms; 20:5000; Responses take {}.|p95 came in at {}.
the sample size; {} participants; 8:4000; The trial enrolled {}.|We surveyed {} in total.
the dose; {} mg; 5:1000; {n} takes {} each morning.|The prescription is for {}.
the number of affected users; {} users; 2:20000; So far {} cannot sign in.|The bug has hit {}.
the party; {} people; 2:60; We need a table for {}.|There will be {} in our group.
the candidate's experience; {} years; 2:30; I have worked in the field for {}.|{n} brings {} of experience.
the distance; {} km; 2:900; The site is {} away.|We drove {} to get there.
the file size; {} MB; 2:900; The upload is {}.|My attachment comes to {}.
the exam score; {} points; 10:100; {n} scored {} in the exam.|The paper earned {}.
the headcount; {} employees; 3:9000; We are a firm of {}.|The company has {}.
the stay; {} nights; 2:30; I'd like the room for {}.|The guest is booked for {}.
the speed; {} mph; 15:120; The car was clocked at {}.|{n} was driving at {}.
""".strip().splitlines()]  # fmt: skip
SMALL = alts("zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve")
# what is used; its limit; the unit; the highest limit
ALLOWANCES = [alts(row) for row in ["amount|credit_limit|${}|20000", "claimed|policy_cap|€{}|9000", "used|quota|{} GB|500", "requested|available|{} units|300", "actual_cost|estimate|£{}|7000", "seats_in_use|seats_licensed|{}|200", "hours_logged|hours_approved|{} hours|160", "refund_amount|order_total|${}|900", "load|max_load|{} kg|3000", "bid|reserve_price|${}|5000", "reading|threshold|{}|400", "days_since_delivery|return_window|{} days|90", "retries|max_retries|{}|20", "leave_requested|leave_remaining|{} days|30", "this_month|last_month|{}|9000", "offer|asking_price|€{}|90000", "score|pass_mark|{} points|90", "debt|income|${}|80000"]]  # fmt: skip
EVENTS = [alts(row) for row in ["order|payment|shipment|delivery", "application|interview|offer|start", "purchase|fault report|repair|warranty end", "invoice|reminder|payment|deadline", "admission|surgery|discharge|check-up", "signing|renewal|notice|expiry", "release|incident|patch|audit", "booking|cancellation|departure|refund", "accident|claim|inspection|policy start", "submission|review|hearing|ruling"]]  # fmt: skip


def _near(limit: int) -> int:
    """Mostly of the limit's own size, and now and then equal to it."""
    gap = max(1, round(limit * pick([0.1, 0.3, 0.6, 0.9]) * R.random()))
    return limit if chance(0.04) else max(1, pick([limit - gap, limit + gap * pick([1, 1, 2, 6])]))


def _writer(unit: str) -> Rule:
    commas, spelt = chance(0.6), chance(0.3) and unit.startswith("{} ")
    return lambda n: unit.format(SMALL[n] if spelt and 1 < n < len(SMALL) else f"{n:,}" if commas else n)


def _round(low: int, high: int) -> int:
    value = low * (high / low) ** R.uniform(0.25, 0.9)
    return max(2, int(float(f"{value:.{pick([1, 2])}g}")))


def stated_quantity() -> Scene:
    rows = R.sample(QUANTITIES, 2)
    names = [row[0] for row in rows]
    limits = [_round(*map(int, row[2].split(":"))) for row in rows]
    show = [_writer(row[1]) for row in rows]
    sentences = [pick(alts(row[3])).replace("{n}", pick(NAMES)) for row in rows]
    count, noise = pick([1, 1, 2]), filler(pick([0, 0, 1]))
    order, key = R.sample(range(count), count), pick([None, None, None, "message", "note"])
    pennies = f".{R.randint(10, 99)}" if rows[0][1].endswith("{}") and chance(0.3) else ""

    def render(f: Any) -> Any:
        text = " ".join([sentences[i].format(show[i](f[i]) + pennies * (i == 0)) for i in order] + noise)
        return {key: text} if key else text

    def ask(name: str, i: int, limit: int) -> Any:
        phrases, compare = pick(COMPARISONS[:2] * 2 + COMPARISONS[2:])
        forms = "Is {q} {c} {v}?|Is {q} {c} {v}?|{q} is {c} {v}.|Was {q} {c} {v}?|Flag it if {q} is {c} {v}.|The rule applies when {q} is {c} {v}. Does it apply?"
        if phrases.startswith("above"):
            forms += "|Does {q} exceed {v}?|{q} exceeds {v}.|Anything past {v} needs sign-off. Does {q} need it?"
        elif phrases.startswith("at "):
            forms += "|Is {q} {v} or " + ("more?" if "least" in phrases else "less?")
        fill = {"q": names[i], "c": pick(alts(phrases)), "v": show[i](limit)}
        extra = 0.5 if pennies and i == 0 else 0
        return noul(
            name,
            forms,
            "{q} is not {c} {v}." * (not phrases.startswith("at ")),
            lambda f: compare(f[i] + extra, limit),
            **fill,
        )

    low, high = limits[0], limits[0] * pick([2, 3, 5])
    bands = [f"under {show[0](low)}", f"from {show[0](low)} to under {show[0](high)}", f"{show[0](high)} or more"]
    text = pick(alts("Which band is {} in?|How large is {}?|Classify {}.|Where does {} fall?")).format(names[0])
    tiers = alts(pick(["low|medium|high", "tier_1|tier_2|tier_3", "small|standard|large", "green|amber|red"]))

    def band(f: Any) -> int:
        return (f[0] >= low) + (f[0] >= high)

    second = pick([
        score("band", text, bands, band),
        choice("band", text, dict(zip(tiers, bands, strict=True)), lambda f: tiers[band(f)]),
        ask("other", count - 1, _near(limits[count - 1])),
        ask("other", count - 1, _near(limits[count - 1])),
    ])  # fmt: skip
    return [*map(_near, limits)], render, lambda f: f.__setitem__(0, _near(low)), [ask("limit", 0, low), second]


def allowance() -> Scene:
    used, cap_name, unit, highest = pick(ALLOWANCES)
    limit, show, style = _round(5, int(highest)), _writer(unit), pick(["flat", "flat", "nested", "prose"])
    parents = dict(
        zip((used, cap_name), pick([("request", "account"), ("current", "plan"), ("report", "rules")]), strict=True)
    )
    order, ticks, extra = R.sample([used, cap_name], 2), chance(0.6), {"id": code()} if chance(0.5) else {}

    def render(f: Any) -> Any:
        if style == "prose":
            return " ".join(f"The {words(key)} is {show(f[key])}." for key in order)
        return extra | {
            (parents[key] if style == "nested" else key): {key: f[key]} if style == "nested" else f[key]
            for key in order
        }

    def name(key: str) -> str:
        return (
            f"the {words(key)}"
            if style == "prose" or not ticks
            else f"`{parents[key]}.{key}`"
            if style == "nested"
            else f"`{key}`"
        )

    def ask(label: str) -> Any:
        (a, b), (phrases, compare) = R.sample(order, 2), pick(COMPARISONS[:2] * 2 + COMPARISONS[2:])
        forms = "Is {a} {c} {b}?|{a} is {c} {b}.|Check that {a} is {c} {b}."
        forms += "|Does {a} exceed {b}?" * phrases.startswith("above") + "|Is {a} within {b}?" * (
            phrases.startswith("at most") and a == used
        )
        return noul(label, forms, "", lambda f: compare(f[a], f[b]), a=name(a), b=name(b), c=pick(alts(phrases)))

    sides = alts(pick(["lower|equal|higher", "below|the same|above", "less|equal|greater"]))
    relation = choice(
        "relation",
        f"How does {name(used)} compare with {name(cap_name)}?",
        dict.fromkeys(sides),
        lambda f: sides[(f[used] >= limit) + (f[used] > limit)],
    )
    return (
        {used: _near(limit), cap_name: limit},
        render,
        lambda f: f.update({used: _near(limit)}),
        [ask("compare"), pick([ask("again"), relation])],
    )


def dated_events() -> Scene:
    a, b = R.sample(pick(EVENTS), 2)
    anchor, reach = datetime.date(2019, 1, 1) + datetime.timedelta(R.randrange(3300)), pick([12, 60, 200, 900])
    formats = ["{:%Y-%m-%d}", "{:%Y-%m-%d}", "{0.day} {0:%B %Y}", "{0:%B} {0.day}, {0:%Y}", "{0.day} {0:%b %Y}"]
    own, style, order = pick(formats), pick(["json", "lines", "prose", "prose"]), R.sample([a, b], 2)
    frames = {
        key: pick(alts("The {k} is dated {v}.|Date of {k}: {v}.|The {k} falls on {v}.|Our records put the {k} on {v}."))
        for key in order
    }
    suffix = pick(["_date", "_on", "_at"])

    def draw() -> datetime.date:
        return anchor + datetime.timedelta(pick([-1, 1]) * R.randint(1, reach))

    def render(f: Any) -> Any:
        if style == "json":
            return {key.replace(" ", "_") + suffix: own.format(f[key]) for key in order}
        if style == "lines":
            return "\n".join(f"{cap(key)}: {own.format(f[key])}" for key in order)
        return " ".join(frames[key].format(k=key, v=own.format(f[key])) for key in order)

    def ask(name: str, x: str, y: str, test: Rule) -> Any:
        later = chance(0.5)
        word = pick(alts("after|later than" if later else "before|earlier than|prior to"))
        forms = "Is the {x} {w} {y}?|Did the {x} come {w} {y}?|The {x} is {w} {y}.|Does the {x} fall {w} {y}?|Was the {x} date {w} {y}?"
        return noul(name, forms, "The {x} is not {w} {y}.", lambda f: test(f) == later, x=x, y=y, w=word)

    word, best = pick([("came first", min), ("is earlier", min), ("is the more recent", max), ("came last", max)])
    asked = [
        pick([ask("order", a, f"the {b}", lambda f: f[a] > f[b]), ask("order", b, f"the {a}", lambda f: f[b] > f[a])]),
        ask("cutoff", a, (own if chance(0.7) else pick(formats)).format(anchor), lambda f: f[a] > anchor),
        choice("which", f"Which {word}?", dict.fromkeys(order), lambda f: best(f, key=f.get)),
    ]
    asked = [asked[0], asked[2]] if chance(0.6) else [asked[1]]
    second = anchor if len(asked) == 2 else draw()
    return {a: draw(), b: second}, render, lambda f: f.update({a: draw()}), asked
