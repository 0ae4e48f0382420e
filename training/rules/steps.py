"""Families about an agent's steps: a goal that may stand in the question, and a claim beside a tool's output."""
# ruff: noqa: E501 (a template stays on one line)

from typing import Any

from rules.wording import R, Scene, alts, cap, chance, choice, noul, pick

# a control's text: the operation that it takes, and goals that it serves
CONTROLS = {
    "Log out": ("click", "end my session|leave this account"),
    "Forgot password": ("click", "recover my login|get back into a locked account"),
    "Checkout": ("click", "pay for the basket|complete the purchase"),
    "Pricing": ("click", "find out what it costs|compare the plans' fees"),
    "Careers": ("click", "look for a job|see the open positions"),
    "Contact us": ("click", "reach the company|get their phone number"),
    "Download": ("click", "save the file locally|get a copy on my disk"),
    "Track order": ("click", "see where my parcel is|check on the delivery"),
    "Privacy policy": ("click", "read how my data is used|learn what they do with personal details"),
    "Delete": ("click", "remove this item|get rid of the entry"),
    "Next page": ("click", "see further results|move on to the later entries"),
    "Reviews": ("click", "read what buyers think|see customers' ratings"),
    "Opening hours": ("click", "find out when they close|check if it is open on Sunday"),
    "Print": ("click", "get it on paper|make a hard copy"),
    "Share": ("click", "send this to a friend|post a link to this"),
    "Search": ("type", "look up garden chairs|find articles on sleep"),
    "Email": ("type", "enter kim@example.org|fill in my mail address"),
    "Coupon code": ("type", "enter the discount SPRING10|fill in my voucher"),
    "Postcode": ("type", "enter the zip 90210|fill in my postal code"),
    "Comment": ("type", "write a remark under the post|write my opinion"),
    "Language": ("select", "choose German|switch the site to Spanish"),
    "Sort by": ("select", "list the cheapest first|order the list by date"),
    "Size": ("select", "choose a medium|pick extra large"),
    "Country": ("select", "choose Peru|pick Ghana as my residence"),
}
ROLES = {"click": "button|link", "type": "textbox|input|text field", "select": "dropdown|select|combobox"}

# a tool, a claim of its success, and its output when it works and when it fails
RUNS = [
    ("pytest", "all tests pass|the test suite is green|no test fails", "{n} passed in 3.1s|{n} passed, 0 failed", "{k} failed, {n} passed in 3.1s|{n} passed, {k} failed|{n} passed, {k} errors"),
    ("npm test", "the tests succeeded|every test passes", "Tests: {n} passed, {n} total|{n} passing", "Tests: {k} failed, {n} passed|{n} passing, {k} failing"),
    ("make", "the build succeeded|it compiles", "exit code 0|Build finished: 0 errors, {k} warnings|exit status 0", "exit code {k}|Build finished: {k} errors, 0 warnings|exit status 127"),
    ("./backup.sh", "the script ran successfully|the backup worked", "exit_code: 0|returned 0|copied {n} files, 0 failed", "exit_code: {k}|returned {k}|copied {n} files, {k} failed"),
    ("curl", "the endpoint works|the request went through|the service is up", "HTTP 200|status: 201|HTTP/1.1 204", "HTTP 500|status: 404|HTTP/1.1 503|status: 403|connection refused"),
    ("eslint .", "the linter is clean|there are no lint errors", "0 problems|checked {n} files, 0 errors", "{k} problems|checked {n} files, {k} errors"),
    ("git push", "the changes are pushed|the branch is on the remote", "main -> main|Writing objects: 100%, done.", "! [rejected] main -> main|Permission denied (publickey)"),
    ("kubectl get pods", "all pods are running|the rollout is healthy", "api 1/1 Running, web 1/1 Running|{n}/{n} ready", "api 1/1 Running, web 0/1 CrashLoopBackOff|{k}/{n} ready"),
    ("send_mail", "everyone got the message|all the mails were sent", "sent: {n}, bounced: 0|delivered {n} of {n}", "sent: {n}, bounced: {k}|delivered {k} of {n}"),
    ("import_rows", "the whole file was imported|every row is loaded", "inserted {n}, rejected 0|ok: true", "inserted {n}, rejected {k}|ok: false"),
    ("charge_card", "the payment was taken|the customer has paid", "status: succeeded|approved: true", "status: declined|approved: false|status: pending"),
    ("ping", "the host answers every ping|the link is fine", "{n} received, 0% packet loss", "0 received, 100% packet loss|Request timed out"),
]  # fmt: skip


def goal_and_controls() -> Scene:
    """Each question brings its own goal to one page, or else the state has the goal."""
    names = R.sample(list(CONTROLS), R.randint(3, 5))
    shown = {name: f"{pick(alts(ROLES[CONTROLS[name][0]]))} {name}" for name in names}
    goals = {name: pick(alts(CONTROLS[name][1])) for name in names}
    which = pick(alts("Which element should be used?|Pick the control.|Where should the agent act next?"))
    how = pick(alts("Which operation comes next?|What kind of action is needed?"))
    operations = dict.fromkeys(ROLES)
    if chance(0.25):
        asked = [
            choice("control", which, dict.fromkeys(shown.values()), lambda f: shown[f[0]]),
            choice("operation", how, operations, lambda f: CONTROLS[f[0]][0], opaque=False),
        ]
        return list(names), lambda f: {"goal": goals[f[0]], "page": list(shown.values())}, list.reverse, asked

    frame = pick(alts("Goal: {g}. {q}|{q} The user wants to {g}.|Task: {g}. {q}|To {g}: {q}|{q} Objective: {g}"))
    prefix = pick(["e", "", "el_"])
    ids = [f"{prefix}{number + 1}" for number in range(len(names))]
    first, second, third = names[0], *R.sample(names, 2)

    def ask(name: str, question: str) -> str:
        return frame.format(g=goals[name], q=question)

    asked = [
        choice("by_id", ask(first, which), dict.fromkeys(ids), lambda f: ids[f.index(first)], opaque=False),
        choice("control", ask(second, which), dict.fromkeys(shown.values()), lambda f: shown[second]),
        choice("operation", ask(third, how), operations, lambda f: CONTROLS[third][0], opaque=False),
    ]

    def render(f: Any) -> str:
        return "\n".join(f"[{key}] {shown[name]}" for key, name in zip(ids, f, strict=True))

    return R.sample(names, len(names)), render, R.shuffle, asked


def claim_and_output() -> Scene:
    tool, claims, good, bad = pick(RUNS)
    counts = {"n": R.randint(10, 240), "k": R.randint(1, 4)}
    output = {True: pick(alts(good)).format(**counts), False: pick(alts(bad)).format(**counts)}
    claim, in_state = pick(alts(claims)), chance(0.6)
    claim_key, output_key = pick(alts("claim|summary|report")), pick(alts("output|result|evidence|log"))
    about = f"the {claim_key}" if in_state else f'the claim "{claim}"'
    yes, no = pick([("supported", "contradicted"), ("true", "false"), ("accurate", "wrong")])
    asked = [
        noul("backed", "Does the {o} support {c}?|Is {c} true?|The {o} bears out {c}.", "Does the {o} contradict {c}?|Is {c} false?", lambda f: f["ok"], o=output_key, c=about),
        pick([
            choice("verdict", f"Check {about}.", dict.fromkeys([yes, no]), lambda f: yes if f["ok"] else no),
            noul("failed", "Did anything fail?|Is there a problem to fix?", "Did it fully succeed?", lambda f: not f["ok"]),
        ]),
    ]  # fmt: skip

    def render(f: Any) -> Any:
        run = {"tool": tool, output_key: output[f["ok"]]}
        return run | {claim_key: cap(claim)} if in_state else run

    return {"ok": chance(0.5)}, render, lambda f: f.update(ok=not f["ok"]), asked
