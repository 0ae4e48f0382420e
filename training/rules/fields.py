"""Families in which a question names one field of several that look alike."""
# ruff: noqa: E501 (a template stays on one line)

from typing import Any

from rules.domains import DOMAINS, condition
from rules.wording import NAMES, R, Scene, alts, chance, choice, code, noul, pick, words

# trait: its choice question, and for each value: what a text with it does, and such texts
TRAITS = {
    "Is the sentiment of {} positive or negative?|What is the tone of {}?|How does the writer of {} feel?": {
        "positive": ("express satisfaction|sound pleased|praise something", "Works perfectly, thank you!|Best stay we have had in years.|Quick, friendly and well priced.|I love the new design.|Could not be happier with it.|The staff were wonderful.|Exceeded every expectation.|Really solid work.|Delicious, and plenty of it.|Five stars, would buy again."),
        "negative": ("express dissatisfaction|sound unhappy|complain", "It broke on the second day.|Rude staff and a filthy room.|A total waste of money.|I regret ordering this.|Slow, buggy and confusing.|Nobody bothered to help me.|Worst purchase of the year.|Cold, bland and overpriced.|Very disappointing.|Never again."),
    },
    "What is {} about?|Which team should handle {}?|Classify {}.|Pick the topic of {}.": {
        "billing": ("concern a payment|mention a charge or invoice", "I was charged twice in May.|The invoice shows the wrong amount.|Why did my fee go up?|My card payment was declined.|Please correct the VAT on my bill."),
        "shipping": ("concern a delivery|mention a shipment", "The parcel never arrived.|Tracking has not moved for a week.|The courier left it at the wrong door.|When will my package ship?|Can it be delivered on Saturday?"),
        "technical": ("report a software fault|describe a bug", "The app crashes on launch.|Export throws a 500 error.|The page freezes when I scroll.|Sync stopped working after the update.|The search button does nothing."),
        "account": ("concern signing in|mention a login or password", "I forgot my password.|My login is locked.|The two-factor code for signing in never comes.|How do I reset my sign-in details?|Someone changed my password."),
    },
    "Which subject does {} cover?|What is the theme of {}?|Tag {}.": {
        "sport": ("talk about sport|mention a game or race", "United won in extra time.|She took gold in the 400 metres.|The final set went to a tie-break.|Their striker scored twice."),
        "food": ("talk about food|mention cooking", "Simmer the lentils with garlic.|The bread needs a hotter oven.|Roast the peppers, then add feta.|I made mushroom risotto."),
        "weather": ("talk about the weather|give a forecast", "Heavy snow is due overnight.|Expect sunshine and light winds.|Storms will reach the coast by noon.|Fog should clear by ten."),
        "health": ("talk about health|mention a symptom", "I have had a fever since Monday.|My knee is swollen and sore.|The cough keeps me awake.|He feels dizzy and sick."),
        "finance": ("talk about markets|mention shares or rates", "Shares fell four percent.|The bank raised interest rates.|Bond yields climbed again.|The stock hit a record high."),
    },
    "How pressing is {}?|What priority does {} deserve?": {
        "urgent": ("sound urgent|demand immediate action", "We need this fixed right now!|Emergency, call me at once.|Production is down, please hurry.|This cannot wait another hour.|ASAP please, the client is waiting."),
        "routine": ("say that it can wait|sound relaxed about timing", "No rush at all.|Whenever you get a moment.|Next month is fine.|Low priority, just an idea.|Take your time with this."),
    },
    "What is the manner of {}?|Is {} polite or rude?": {
        "polite": ("sound courteous|use polite language", "Would you kindly take a look?|Many thanks for your patience.|Sorry to trouble you.|I would be grateful for your help.|Thank you, have a lovely day."),
        "rude": ("contain an insult|use rude language", "Are you people idiots?|Shut up and do your job.|You are useless.|What a bunch of clowns.|Get lost, moron."),
    },
    "What does {} say about the proposal?|What is the verdict in {}?": {
        "approve": ("give approval|agree to proceed", "Looks good, go ahead.|Approved.|Fine by me, ship it.|You have my sign-off.|Yes, let's do it."),
        "reject": ("turn it down|refuse to proceed", "I cannot accept this.|Rejected.|No, do not go ahead.|This must not be released.|I am against it."),
    },
    "Which kind of detail is in {}?|What does {} hold?": {
        "email address": ("contain an email address|give an email", "Write to kim@example.org|j.ortiz@example.com|Use help@example.net for replies."),
        "phone number": ("contain a phone number|give a number to call", "Call 555-0142.|+1 202 555 0188|My mobile is 07700 900123."),
        "street address": ("contain a street address|name a street", "14 Mill Lane, Leeds|Come to 820 Oak Avenue.|We are at 3 Harbour Road."),
    },
}  # fmt: skip
SIBLINGS = [alts(row) for row in ["subject|body|footer", "title|description|comment", "first_message|last_message", "previous|current|next", "draft|final", "customer_note|agent_note|manager_note", "text_a|text_b|text_c", "original|reply", "left|right", "summary|details", "old|new", "buyer|seller", "review_1|review_2|review_3", "inbound|outbound", "public_comment|private_comment", "headline|caption|quote", "primary|secondary", "before|after", "input|output", "alpha|beta|gamma", "morning|evening", "author|reviewer|editor"]]  # fmt: skip
PARTIES = [alts(row) for row in "billing|shipping;order|invoice;sender|recipient;expected|actual;stored|submitted;before|after;passport|application;source|target;quote|contract;profile|payment;request|response;primary|backup".split(";")]  # fmt: skip  # noqa: SIM905
VALUES = {key: alts(values) for key, values in {
    "country": "France|Peru|India|Ghana|Poland|Vietnam|Chile|Egypt|Spain|Canada|Germany|Italy",
    "country_code": "US|GB|DE|FR|NG|BR|JP|IN|MX|CA|RU|AU",
    "city": "Leeds|Austin|Lyon|Pune|Porto|Accra|Kyoto|Quito|Perth|Oslo|Boston|Berlin",
    "currency": "USD|EUR|GBP|JPY|CHF|INR|CAD",
    "name": "|".join(f"{name} {family}" for name in NAMES[:6] for family in ("Okafor", "Lind", "Silva")),
    "email": "|".join(f"{name.lower()}@example.{end}" for name in NAMES[6:14] for end in ("com", "org")),
    "status": "active|paused|closed|pending|expired",
    "size": "small|medium|large|extra large",
    "colour": "red|navy|olive|black|silver|white",
    "version": "1.4.2|1.4.3|2.0.0|2.1.0|3.7.1|0.9.8",
    "quantity": "1|2|3|5|8|12|20|40|100",
    "amount": "19.99|49.00|120.50|125.50|300|310|1450|1540",
}.items()}  # fmt: skip
THINGS = alts(
    "wireless mouse|standing desk|garden hose|running shoes|coffee grinder|baby monitor|winter coat|laser printer|yoga mat|electric kettle|road bike|dog bed|table lamp|frying pan|phone charger|acoustic guitar|tent|hair dryer"
)


def _paths(keys: list[str]) -> tuple[Any, dict[str, str]]:
    """A way to nest sibling values, and how a question names each."""
    style = pick(["flat", "flat", "flat", "under", "above", "list"])
    outer, inner = pick(alts("ticket|record|data|thread|form|messages")), pick(alts("text|content|value|message"))
    paths = {
        key: {"flat": key, "under": f"{outer}.{key}", "above": f"{key}.{inner}", "list": f"{outer}[{i}]"}[style]
        for i, key in enumerate(keys)
    }
    form = pick(["`{}`", "`{}`", "`{}`", "the {} field", "the field '{}'"] + ["the {}"] * (style == "flat"))

    def nest(values: dict[str, Any]) -> Any:
        if style == "above":
            return {key: {inner: value} for key, value in values.items()}
        return values if style == "flat" else {outer: values if style == "under" else list(values.values())}

    return nest, {key: form.format(path) for key, path in paths.items()}


def named_text() -> Scene:
    text, trait = pick(list(TRAITS.items()))
    row = pick(SIBLINGS)
    keys = R.sample(row, R.randint(2, len(row)))
    nest, names = _paths(keys)
    said = {
        value: dict(zip(keys, R.sample(alts(texts), len(keys)), strict=True)) for value, (_, texts) in trait.items()
    }
    values, (a, b) = list(trait), R.sample(keys, 2)
    facts = {key: pick(values) for key in keys} | dict(zip((a, b), R.sample(values, 2), strict=True))

    def ask(key: str) -> Any:
        if chance(0.45):
            return choice(f"kind_{key}", pick(alts(text)).format(names[key]), dict.fromkeys(values), lambda f: f[key])
        value = facts[pick([a, b])]
        forms = "Does {k} {v}?|Does {k} {v}?|Looking only at {k}, does it {v}?|Consider {k}. Does it {v}?|Does the text in {k} {v}?"
        return noul(
            f"has_{key}",
            forms,
            "{k} does not {v}.",
            lambda f: f[key] == value,
            k=names[key],
            v=pick(alts(trait[value][0])),
        )

    def change(f: Any) -> None:
        f[a], f[b] = f[b], f[a]

    return facts, lambda f: nest({key: said[f[key]][key] for key in keys}), change, [ask(a), ask(b)]


def sibling_records() -> Scene:
    domain, parties = pick(DOMAINS), R.sample(pick(PARTIES + SIBLINGS), 2)
    keys = [pick([*domain.cats, *domain.flags]), pick(domain.keys)]

    def ask(party: str, key: str) -> Any:
        if key in domain.cats and chance(0.5):
            return choice(party, f"What is `{party}.{key}`?", dict.fromkeys(domain.cats[key]), lambda f: f[party][key])
        if key in domain.flags and chance(0.6):
            wanted = chance(0.6)
            return noul(
                party,
                "Is `{p}` {v}?|`{p}` is {v}.|Is `{p}` set to {v}?",
                "",
                lambda f: f[party][key] == wanted,
                p=f"{party}.{key}",
                v=str(wanted).lower(),
            )
        clause, question, test = condition(domain, key)
        return noul(
            party,
            "In `{p}`, {q}?|For `{p}`: {c}.|Going by the {p} record, {q}?",
            "",
            lambda f: test(f[party]),
            p=party,
            q=question,
            c=clause,
        )

    def change(f: Any) -> None:
        f[parties[0]], f[parties[1]] = f[parties[1]], f[parties[0]]

    facts = {party: {key: domain.draw(key) for key in keys} for party in R.sample(parties, 2)}
    return facts, dict, change, [ask(parties[0], keys[0]), ask(parties[1], pick(keys))]


def matching_fields() -> Scene:
    (a, b), keys, nested, ticks = (
        R.sample(pick(PARTIES), 2),
        R.sample([*VALUES, "reference"], 2),
        chance(0.5),
        chance(0.6),
    )
    pools = {key: R.sample(VALUES.get(key) or [code(), code()], 2) for key in keys}
    order = R.sample(keys, 2)

    def render(f: Any) -> Any:
        sides = {a: {key: pools[key][0] for key in order}, b: {key: pools[key][not f[key]] for key in order}}
        return (
            sides
            if nested
            else {f"{party}_{key}": value for party, side in sides.items() for key, value in side.items()}
        )

    def ask(key: str) -> Any:
        x, y = (
            f"`{party}{'.' if nested else '_'}{key}`" if ticks else f"the {party} {words(key)}"
            for party in R.sample([a, b], 2)
        )
        if chance(0.2):
            sides = alts(pick(["different|same", "mismatch|match", "not_equal|equal"]))
            return choice(key, f"Compare {x} with {y}.", dict.fromkeys(sides), lambda f: sides[f[key]])
        if chance(0.35):
            return noul(
                key,
                "Does {x} differ from {y}?|Are {x} and {y} different?|There is a mismatch between {x} and {y}.",
                "",
                lambda f: not f[key],
                x=x,
                y=y,
            )
        return noul(
            key,
            "Does {x} match {y}?|Is {x} the same as {y}?|{x} equals {y}.|Do {x} and {y} agree?|Are {x} and {y} identical?",
            "{x} does not match {y}.",
            lambda f: f[key],
            x=x,
            y=y,
        )

    return (
        {key: chance(0.5) for key in keys},
        render,
        lambda f: f.update({keys[0]: not f[keys[0]]}),
        [ask(key) for key in keys],
    )


def alias() -> Scene:
    things, pattern = R.sample(THINGS, R.randint(2, 4)), pick(["c{}", "item_{}", "P{}", "candidate_{}", ""])
    ids = [pattern.format(i + 1) or "ABCD"[i] for i in range(len(things))]
    wish = pick(alts("I am looking for a {}.|Do you sell a {}?|Need a new {} by Friday.|{}, best price")).format(
        things[0]
    )
    asker, table = pick([("query", "candidates"), ("request", "catalogue"), ("message", "options")])
    text = pick(
        [f"Which entry of `{table}` fits `{asker}`?", "Which one does the customer want?", "Pick the matching id."]
    )
    asked = [choice("match", text, dict.fromkeys(ids), lambda f: ids[f.index(things[0])], opaque=False)]
    return (
        R.sample(things, len(things)),
        lambda f: {asker: wish, table: dict(zip(ids, f, strict=True))},
        R.shuffle,
        asked,
    )
