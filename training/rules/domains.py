"""Kinds of business record, and the conditions and layouts of their fields."""
# ruff: noqa: E501 (a template stays on one line)

import itertools
from typing import Any

from rules.wording import NAMES, Asked, R, Rule, alts, cap, chance, choice, code, noul, pick, score, words

# noun; two numbers (key:low:high:unit); two categories; two flags (key:yes:no);
# an optional field; three actions from mildest to strongest.
DOMAIN_TABLE = """
order; total:5:900:dollars; item_count:1:20:; status=pending,shipped,delivered,cancelled,returned; payment_method=card,cash,voucher,bank transfer; gift_wrapped:is gift wrapped:is not gift wrapped; paid:has been paid:is unpaid; coupon_code; fulfil,hold,cancel
invoice; amount:50:20000:euros; days_overdue:0:120:; currency_zone=domestic,European,overseas; category=consulting,hardware,travel,rent,software; disputed:is disputed:is undisputed; po_matched:matches a purchase order:matches no purchase order; tax_id; pay,query,reject
ticket; hours_open:1:96:; reply_count:0:15:; channel=email,phone,chat,social media; plan=free,starter,business,enterprise; reopened:was reopened:was never reopened; assigned:has an owner:has no owner; attachment_id; queue,prioritise,escalate
loan application; credit_score:300:850:; annual_income:12000:190000:dollars; purpose=car,home,education,business,holiday; employment=salaried,self-employed,retired,student; cosigned:has a co-signer:has no co-signer; id_verified:passed the identity check:failed the identity check; collateral_ref; approve,refer,decline
insurance claim; claimed_amount:100:40000:pounds; prior_claims:0:9:; cause=fire,theft,flood,collision,storm; cover=basic,standard,premium; photos_attached:comes with photos:comes without photos; injury:involves an injury:involves no injury; police_report_number; settle,investigate,deny
shipment; weight:1:400:kg; days_in_transit:1:30:; mode=air,sea,rail,road; destination=Canada,Japan,Brazil,Kenya,Norway; fragile:is fragile:is not fragile; customs_cleared:has cleared customs:has not cleared customs; tracking_number; release,inspect,return
server; cpu_load:1:100:percent; uptime_days:1:400:; environment=production,staging,development,test; role=database,cache,web,queue; patched:is fully patched:is missing patches; public:is reachable from the internet:is internal only; backup_id; ignore,notify,page
pull request; lines_changed:2:2500:; approvals:0:6:; area=frontend,backend,docs,infrastructure; state=draft,open,merged,closed; tests_passing:passes its tests:fails its tests; has_conflicts:has merge conflicts:merges cleanly; linked_issue; merge,review,block
patient visit; age:1:95:years; heart_rate:45:160:bpm; department=cardiology,dermatology,orthopaedics,neurology; arrival=walk-in,ambulance,referral; insured:is insured:is uninsured; fasting:requires fasting:requires no fasting; referral_number; routine,same_day,immediate
job application; years_of_experience:0:25:; test_score:10:100:; degree=diploma,bachelor,master,doctorate; team=sales,design,finance,engineering; referred:came through a referral:came without a referral; complete:is complete:is incomplete; portfolio_id; interview,waitlist,reject
booking; nights:1:21:; guests:1:9:; room=single,double,suite,dormitory; source=website,agency,phone,app; refundable:is refundable:is non-refundable; breakfast:includes breakfast:does not include breakfast; loyalty_number; confirm,call_guest,cancel
flight; delay:0:300:minutes; free_seats:0:90:; airline=Norda,Skyway,Aerolux,Pacifica; phase=scheduled,boarding,airborne,landed; international:is international:is domestic; wifi:offers wifi:has no wifi; gate_code; no_action,send_voucher,rebook
expense report; amount:8:3000:dollars; age_in_days:1:90:; category=meals,lodging,taxi,training,equipment; department=legal,marketing,research,operations; receipt:has a receipt:lacks a receipt; preapproved:was approved in advance:was not approved in advance; project_code; reimburse,ask_manager,refuse
transaction; amount:2:9000:dollars; attempts:1:9:; merchant_type=grocery,fuel,jewellery,gaming,travel; entry=chip,contactless,online,manual; foreign:was made abroad:was made at home; new_device:came from a new device:came from a known device; authorisation_code; allow,challenge,block
listing; monthly_rent:350:5000:euros; floor_area:18:220:square metres; property_type=studio,flat,house,loft; heating=gas,electric,solar,district; pets_allowed:allows pets:forbids pets; furnished:is furnished:is unfurnished; licence_number; publish,edit,remove
vehicle; mileage:500:240000:km; age:1:22:years; fuel=petrol,diesel,electric,hybrid; body=van,saloon,truck,coupe; inspected:passed inspection:failed inspection; leased:is leased:is owned outright; permit_number; keep,service,retire
sensor; temperature:1:120:degrees; battery:1:100:percent; location=roof,basement,kitchen,warehouse; link=wifi,cable,radio,cellular; calibrated:is calibrated:is out of calibration; online:is online:is offline; firmware_tag; log,warn,shut_down
subscription; seats:1:500:; months_active:1:60:; tier=bronze,silver,gold,platinum; billing_cycle=weekly,monthly,quarterly,yearly; auto_renew:renews automatically:does not renew automatically; trial:is on a trial:is past its trial; promo_code; leave,send_offer,call
assignment; mark:5:100:; word_count:200:5000:; subject=history,biology,algebra,music,geography; format=essay,poster,report,video; late:was handed in late:was handed in on time; group_work:is group work:is individual work; extension_ref; pass,resubmit,fail
product; stock:0:800:units; price:2:700:dollars; colour=red,black,green,white,blue; material=steel,cotton,oak,glass,plastic; discontinued:is discontinued:is still in production; on_sale:is on sale:is at full price; barcode; keep,reorder,delist
post; report_count:0:60:; follower_count:5:9000:; format=text,photo,video,poll; audience=public,friends,members; sponsored:is sponsored:is not sponsored; edited:was edited:was never edited; appeal_id; keep,limit,take_down
contract; value:1000:90000:pounds; term:1:60:months; kind=lease,licence,supply,employment; governing_law=English,Swiss,Texan,Dutch; signed:is signed:is unsigned; exclusive:is exclusive:is non-exclusive; amendment_ref; file,negotiate,terminate
leave request; days_requested:1:30:; notice:0:60:days; leave_type=holiday,sick,parental,study; office=Lisbon,Denver,Osaka,Nairobi; cover_arranged:has cover arranged:has no cover arranged; paid:is paid:is unpaid; certificate_number; grant,discuss,refuse
lead; company_size:2:5000:employees; site_visits:0:40:; industry=retail,banking,farming,media,energy; origin=webinar,advert,referral,trade show; demo_booked:has booked a demo:has not booked a demo; opted_in:has opted in to email:has opted out of email; campaign_code; nurture,call,hand_to_sales
batch; defect_count:0:50:; size:100:9000:units; line=north,south,east,west; shift=morning,evening,night; sampled:was sampled:was not sampled; rush:is a rush job:is a normal job; certificate_id; ship,rework,scrap
login; failed_attempts:0:15:; account_age:1:900:days; method=password,passkey,single sign-on,magic link; device=laptop,phone,tablet,kiosk; vpn:used a VPN:used no VPN; admin:has admin rights:has no admin rights; recovery_code; allow,verify,lock
recipe; cooking_time:5:180:minutes; calories:90:1200:; cuisine=Thai,Mexican,Greek,Indian,French; course=starter,main,dessert,snack; vegan:is vegan:is not vegan; nuts:contains nuts:is nut-free; photo_id; feature,revise,archive
permit application; fee:20:2000:dollars; objections:0:25:; work_type=demolition,extension,signage,fencing; zone=residential,industrial,rural,commercial; heritage:affects a heritage site:affects no heritage site; plans_attached:includes plans:includes no plans; survey_ref; issue,hearing,refuse
"""


class Domain:
    """One row of the table."""

    def __init__(self, line: str) -> None:
        parts = [x.strip() for x in line.split(";")]
        self.noun, self.optional, self.actions = parts[0], parts[7], parts[8].split(",")
        self.nums = {k: (int(a), int(b), u) for k, a, b, u in (x.split(":") for x in parts[1:3])}
        self.cats = {k: v.split(",") for k, v in (x.split("=") for x in parts[3:5])}
        self.flags = {k: (no, yes) for k, yes, no in (x.split(":") for x in parts[5:7])}
        self.keys = [*self.nums, *self.cats, *self.flags, self.optional]

    def draw(self, key: str) -> Any:
        """A random value for a field."""
        if key in self.nums:
            return R.randint(*self.nums[key][:2])
        if key in self.cats:
            return pick(self.cats[key])
        if key in self.flags:
            return chance(0.5)
        return code() if chance(0.5) else None

    def record(self) -> dict[str, Any]:
        """A random record."""
        return {k: self.draw(k) for k in self.keys}

    def cutoff(self, key: str) -> int:
        """A round threshold within a number's range."""
        low, high, _ = self.nums[key]
        step = next(s for s in (5000, 500, 50, 10, 5, 1) if (high - low) / s >= 8 or s == 1)
        return max(low + 1, round((low + (high - low) * R.uniform(0.2, 0.8)) / step) * step)

    def amount(self, key: str, value: Any) -> str:
        """A number with its unit."""
        return f"{value} {self.nums[key][2]}".strip()


DOMAINS = [Domain(x) for x in DOMAIN_TABLE.strip().splitlines()]


COMPARISONS = [
    ("above|over|more than|greater than|higher than", lambda a, b: a > b),
    ("below|under|less than|lower than", lambda a, b: a < b),
    ("at least|no less than", lambda a, b: a >= b),
    ("at most|no more than", lambda a, b: a <= b),
]


def condition(d: Domain, key: str) -> tuple[str, str, Rule]:
    """Return a clause, the same clause as a question, and its test."""
    name, noun = words(key), d.noun
    if key in d.flags:
        want = chance(0.6)
        phrase = d.flags[key][want]
        verb, _, rest = phrase.partition(" ")
        ask = f"{verb} the {noun} {rest}" if verb in ("is", "was") else f"is it true that the {noun} {phrase}"
        return f"the {noun} {phrase}", ask, lambda r: r[key] == want
    if key == d.optional:
        if chance(0.3):
            return f"the {name} is missing", f"is the {name} missing", lambda r: not r[key]
        word = pick(alts("given|present|on file|filled in|provided"))
        return f"the {name} is {word}", f"is the {name} {word}", lambda r: bool(r[key])
    if key in d.cats:
        values = R.sample(d.cats[key], pick([1, 1, 2]))
        negated = len(values) == 1 and chance(0.2)
        rest = (pick(["not ", "anything but "]) if negated else "") + " or ".join(values)

        def test(r: Any) -> Any:
            return (r[key] in values) != negated
    else:
        a, b = sorted([d.cutoff(key), d.cutoff(key)])
        if a < b and chance(0.12):
            rest, test = f"between {a} and {d.amount(key, b)} inclusive", lambda r: a <= r[key] <= b
        else:
            a = pick([a, b])
            phrases, compare = pick(COMPARISONS[:2] * 2 + COMPARISONS[2:])
            rest, test = f"{pick(alts(phrases))} {d.amount(key, a)}", lambda r: compare(r[key], a)
    be = (
        "are"
        if (name.endswith("s") and key != "status")
        or name.startswith(("days ", "hours ", "years ", "lines ", "months "))
        else "is"
    )
    return f"the {name} {be} {rest}", f"{be} the {name} {rest}", test


def field_question(d: Domain, key: str) -> Asked:
    name = words(key)
    if key in d.cats and chance(0.55):
        other = chance(0.3)
        values = R.sample(d.cats[key], len(d.cats[key]) - other)
        text = pick(
            alts(
                "What is the {k} of the {n}?|Which {k} is recorded?|Select the {n}'s {k}.|Sort this {n} by {k}.|Read off the {k}.|Which option matches the {k}?"
            )
        )
        options = dict.fromkeys(values) if chance(0.65) else {v: f"the {name} is {v}" for v in values}
        return choice(key, text.format(k=name, n=d.noun), options, lambda r: r[key], other)
    if key in d.nums and chance(0.35):
        cuts = sorted({d.cutoff(key) for _ in range(pick([2, 2, 3, 4]))})
        levels = (
            [f"under {cuts[0]}"]
            + [f"{a} to {b - 1}" if b - a > 1 else f"exactly {a}" for a, b in itertools.pairwise(cuts)]
            + [f"{cuts[-1]} or more"]
        )
        if len(levels) == 3 and chance(0.5):
            levels = [
                f"{a}: {b}"
                for a, b in zip(alts(pick(["low|medium|high", "small|moderate|large"])), levels, strict=False)
            ]
        text = pick(
            alts(
                "Which band fits the {k}?|Rate the {k}.|Place the {n}'s {k} on the scale.|Grade this {n} by {k}.|Pick the range for the {k}.|Bucket the {k}."
            )
        )
        return score(key, text.format(k=name, n=d.noun), levels, lambda r: sum(r[key] >= c for c in cuts))
    clause, ask, test = condition(d, key)
    return noul(
        key,
        "{a}?|{a}?|{c}.|{c}.|According to the record, {a}?|Check whether {c}.|Answer yes if {c}.|The data shows that {c}.",
        "It is not the case that {c}.|Is it false that {c}?|Answer no if {c}, otherwise yes.",
        test,
        a=ask,
        c=clause,
    )


def layout(d: Domain) -> Rule:
    """Fix a presentation and return a function that renders a record in it."""
    style = pick(["json"] * 4 + ["nested", "lines", "lines", "prose", "prose", "prose"])
    order = R.sample(d.keys, len(d.keys))
    rename = pick([str, str, words, lambda k: k[0] + k.title().replace("_", "")[1:]])
    extra = R.sample(
        [("id", code()), ("handler", pick(NAMES)), ("updated", f"2025-{R.randint(1, 12):02}-{R.randint(1, 28):02}")],
        R.randint(0, 3),
    )
    empty, yes_no, separator = pick([None, "", "omit"]), chance(0.25), pick(["\n", "\n", "; ", " | "])
    frames = {
        k: pick(
            alts(
                "The {k}: {v}.|Its {k} came to {v}.|We recorded the {k} as {v}."
                if k in d.nums
                else "The {k} is {v}.|Its {k} is listed as {v}.|We have {v} as the {k}."
            )
        )
        for k in order
    }

    def render(r: Any) -> Any:
        if style == "prose":
            out = [f"Notes on the {d.noun}."]
            for k in order:
                if k in d.flags:
                    out.append(f"It {d.flags[k][r[k]]}.")
                elif r[k] is not None:
                    out.append(frames[k].format(k=words(k), v=d.amount(k, r[k]) if k in d.nums else r[k]))
                elif empty != "omit":
                    out.append(f"No {words(k)} was given.")
            return " ".join(out)
        fields = dict(extra)
        for k in order:
            v = r[k]
            if v is None and empty == "omit":
                continue
            if k in d.flags and (yes_no or style == "lines"):
                v = "yes" if v else "no"
            if k in d.nums and style == "lines":
                v = d.amount(k, v)
            fields[rename(k)] = empty if v is None else v
        if style == "lines":
            return (
                cap(d.noun)
                + separator
                + separator.join(f"{k}: {'(none)' if v in (None, '') else v}" for k, v in fields.items())
            )
        return {d.noun.replace(" ", "_"): fields} if style == "nested" else {"type": d.noun, **fields}

    return render


def redraw(d: Domain, keys: list[str]) -> Rule:
    def change(r: Any) -> None:
        k = pick(keys)
        r[k] = d.draw(k)

    return change
