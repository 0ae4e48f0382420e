"""Rules are exact, weigh the model's answers rightly, and refuse in advance whatever could go wrong."""

import csv
import itertools
import json
import math
import subprocess
import sys
from decimal import Decimal
from unittest import mock

import celpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from yeanay import InputError, LimitError, rules
from yeanay.answers import Verdict, build_answer
from yeanay.questions import parse_questions
from yeanay.rules.functions import FUNCTIONS

NOUL = {"type": "noul", "instructions": "Is it so?"}
ASKED = {
    "a": NOUL,
    "b": NOUL,
    "team": {"type": "choice", "criteria": ["billing", "legal", "sales"]},
    "seats": {"type": "choice", "criteria": [1, 2, "many"]},
    "mood": {"type": "score", "criteria": ["calm", "annoyed", "furious"]},
    "stars": {"type": "score", "criteria": [1, 2, 3, 4, 5]},
    "priority": {"type": "score", "criteria": ["P3", "P2", "P1"]},
    "topics": {"type": "tags", "criteria": ["price", "food"]},
}
SHARES = {
    "a": [[0.1, 0.9]],
    "b": [[0.6, 0.4]],
    "team": [[0.7, 0.2, 0.1]],
    "seats": [[0.5, 0.3, 0.2]],
    "mood": [[0.5, 0.3, 0.2]],
    "stars": [[0.05, 0.1, 0.15, 0.3, 0.4]],
    "priority": [[0.5, 0.3, 0.2]],
    "topics": [[0.2, 0.8], [0.7, 0.3]],  # food, then price
}
STATE = {
    "amount": 199.99,
    "count": 201,
    "cell": "1000",
    "other": "200",
    "padded": "200.00",
    "Order Date": "2024-01-05",
    "paid": "2024-02-04T23:30:00-02:00",
    "vip": "TRUE",
    "note": "n/a",
    "none": None,
    "many": [{}] * 50,
    "items": [{"price": 0.1, "sku": "A"}, {"price": "0.2", "sku": "B"}],
    "limits": {"billing": [100, 300], "legal": [], "sales": [50]},
    "huge": 2**70 + 1,
}


def rule(expression):
    return {"type": "rule", "expression": expression}


def answer_to(expression, state=STATE, asked=ASKED, shares=SHARES, threshold=None):
    questions = parse_questions({"it": rule(expression), **asked})
    verdicts = {q.name: Verdict(q, np.array(shares[q.name]), threshold) for q in questions if q.parts}
    return build_answer(rules.prepare(state, questions).decide(verdicts)["it"])


@pytest.mark.parametrize(
    "expression",
    [
        "state.amount < 200 && state.amount == 199.99 && state.count > 200.5 && state.count == 201.0",
        "0.1 + 0.2 == 0.3 && state.amount * 100 == 19999 && state.amount + 0.01 >= 200",
        "state.count / 2 == 100.5 && int(state.count / 2) == 100 && -7 % 3 == -1",
        "state.huge > '1180591620717411303424' && -state.count == -201",
        "state.cell > state.other && state.cell > '200' && state.cell == 1000 && state.cell in [999, 1000]",
        "state.cell + state.other == 1200 && string(state.cell) + state.other == '1000200'",
        "state.padded != '200' && double(state.padded) == double(state.other) && state.amount != 'n/a'",
        "state.order_date == state['Order Date'] && has(state.order_date) && state.Amount > 0",
        "state.paid - state.order_date > duration('31d') && state.paid > '2024-02-05'",
        "timestamp(state.order_date) + duration('1d12h') == '2024-01-06 12:00'",
        "state.paid.getMonth() == 1 && state.paid.getDayOfWeek() == 1 && duration('2d').getHours() == 48",
        "state.vip && state.vip == true && !'no'",
        "!has(state.none) && state.none == null && state.amount != null && !has(state.nothing)",
        "state.nothing > 1 || true",
        "!(has(state.nothing) && state.nothing > 1)",
        "state.items.map(item, item.price).sum() == 0.3",
        "state.items.exists_one(i, i.sku == 'B') && state.items.all(i, i.price < 1) && state.items[-1].sku == 'B'",
        "state.items.filter(i, i.price > 0.1).size() == 1 && [1, '2'] == [1.0, 2] && [1] + [2] == [1, 2]",
        "'legal' in state.limits && {'a': 1}['a'] == 1 && state.limits.exists(team, team == 'sales')",
        "state.note.matches('^n/[a-z]$') && state.note.startsWith('n') && size('é😀') == 2",
        "'b' in 'a;b'.split(';') && 'A'.lowerAscii() == 'a' && string(state.amount) == '199.99'",
        "(state.count > 5 ? 'many' : state.nothing) == 'many' // a comment",
        " || ".join(["false"] * 300) + " || true",
    ],
    ids=lambda expression: expression[:50],
)
def test_what_can_be_computed_is_exact(expression):
    assert answer_to(expression)["noul"] == 1
    assert answer_to(f"!({expression}\n)")["noul"] == 0


@pytest.mark.parametrize(
    ("expression", "chance"),
    [
        ("answers.a && answers.b", 0.36),
        ("answers.a || answers['b']", 0.94),
        ("answers.a && answers.a", 0.9),
        ("answers.a && !answers.a", 0),
        ("answers.a && state.amount > 200", 0),
        ("answers.team == 'billing' || answers.team == 'legal'", 0.9),
        ("answers.team in ['legal', 'sales']", 0.3),
        ("answers.team == state.note", 0),
        ("answers.seats == 2", 0.3),
        ("answers.mood >= 'annoyed'", 0.5),
        ("answers.stars >= 4", 0.7),
        ("answers.stars == 5", 0.4),
        ("answers.stars < '2'", 0.05),
        ("answers.stars + answers.stars == 6", 0.15),
        ("answers.priority >= 'P2'", 0.5),
        ("answers.priority == 1", 0.2),
        ("'food' in answers.topics", 0.8),
        ("size(answers.topics) == 1", 0.62),
        ("answers.topics == []", 0.14),
        ("answers.topics == ['food', 'price']", 0.24),
        ("['price', 'food'] != answers.topics", 0.76),
        ("answers.topics.all(topic, topic == 'food')", 0.7),
        ("answers.topics.map(topic, {'food': 1, 'price': 2}[topic]).sum() > 1", 0.3),
        ("[answers.a, answers.b].filter(yes, yes).size() == 1", 0.58),
        ("state.limits[answers.team].exists(limit, limit > state.amount && answers.b)", 0.28),
        ("state.amount > (answers.a ? 100 : 500)", 0.9),
    ],
)
def test_answers_give_a_probability(expression, chance):
    assert answer_to(expression)["noul"] == pytest.approx(chance)


def test_an_answer_used_through_other_rules_counts_once():
    asked = ASKED | {"first": rule("answers.second || answers.b"), "second": rule("answers.a && state.vip")}
    assert answer_to("answers.first && answers.a", asked=asked)["noul"] == 0.9


@pytest.mark.parametrize(
    ("expression", "abstains"),
    [
        ("answers.b", True),
        ("answers.a && answers.b", True),
        ("answers.a || answers.b", False),
        ("answers.b && state.amount > 200", False),
        ("answers.b || !answers.b", False),
        ("answers.a && answers.team == 'billing'", False),  # though it is less sure than the threshold
        ("state.vip", False),
    ],
)
def test_a_rule_abstains_only_for_an_answer_that_matters(expression, abstains):
    assert answer_to(expression, threshold=0.65)["abstained"] is abstains
    assert "abstained" not in answer_to(expression)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("answers.a and answers.b", "not valid CEL at 'and answers.b'"),
        ("state.amount >", "not valid CEL"),
        ("amount > 200", "'amount' is unknown"),
        ("answers[state.note]", "'answers' is unknown"),
        ("answers.teem == 'legal'", "no question 'teem'"),
        ("answers.it", "needs its own answer: 'it' uses 'it'"),
        ("__import__('os')", "no function '__import__'"),
        ("state.note.startswith('n')", "did you mean 'startsWith'"),
        ("state.note.contains()", "wrong number of values"),
        ("state.items.all(true)", "must be written like"),
        ("state.note.matches('(')", "not valid RE2"),
        ("state.note.matches(state.cell)", "pattern in quotes"),
        ("state.vip && answers.team == 'biling'", "never 'biling'"),
        ("answers.team in ['legal', 'Sales']", "never 'Sales'"),
        ("'fod' in answers.topics", "never 'fod'"),
        ("answers.stars == 0", "never '0'"),
        ("state.vip && answers.mood >= 2", "levels are words"),
        ("answers.mood == 2", "levels are words"),
        ("answers.mood > 'angry'", "the levels are"),
        ("answers.team", "needs true or false"),
        ("answers.a > 0.5", "needs a number"),
        ("answers.topics == 'food'", "cannot be compared"),
        ("state.paid > timestamp('2024-02-30')", "needs a date"),
        ("b'x' == 1u", "do not have"),
        ("state.amount{a: 1}", "do not have"),
    ],
)
def test_a_bad_rule_is_refused_without_a_state(expression, message):
    with pytest.raises(InputError, match=f"^question 'it': .*{message}") as refusal:
        rules.check(parse_questions({"it": rule(expression), **ASKED}))
    assert refusal.value.location == ("questions", "it", "expression")


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("state.amont > 200", "'amont' is missing or empty; did you mean 'amount'"),
        ("answers.b && state.nothing", "'nothing' is missing"),  # though the model may yet say no
        ("state.note > 200", "'state.note > 200': it needs a number such as 1250.50, not the text 'n/a'"),
        ("state.note == 200", "'n/a' cannot be compared with a number"),
        ("state.none > 200", "'state.none > 200'.*not null"),
        ("state.note < state.cell", "needs a number"),
        ("state.padded == state.other", "equal in value but not as text"),
        ("state.paid > 200", "needs a number"),
        ("state.paid < '05/02/2024'", "a date such as 2025-01-31"),
        ("state.amount < '1,250'", "needs a number"),
        ("state.cell + state.note == ''", "it needs a number"),
        ("'n' in state.note", "it needs a list"),
        ("state.items.all(item, item.sku > 1)", "'item.sku > 1'.*the text 'A'"),
        ("state.items.filter(item, item.sku) == []", "'item.sku': it needs true or false"),
        ("state.note.exists(letter, letter == 'n')", "'state.note': it needs a list"),
        ("size(state.none) == 0", "not null"),
        ("state.many.exists(item, item.sku == 'A')", "'sku' is missing"),
        ("has(state.note.amount)", "'state.note': it needs an object"),
        ("state.items[2] == 1", "no such item"),
        ("state.note.length > 1", "'state.note': it needs an object"),
        ("1 / (state.count - 201) > 0", "divides by zero"),
        ("state.paid + duration('3000000d') > now", "out of range"),
        ("state.amount", "needs true or false, not a number"),
    ],
)
def test_a_state_that_does_not_fit_is_refused_by_name(expression, message):
    questions = parse_questions({"it": rule(expression), **ASKED})
    rules.check(questions)
    with pytest.raises(InputError, match=f"^question 'it': .*{message}") as refusal:
        rules.prepare(STATE, questions)
    assert refusal.value.location == ("state",)


@pytest.mark.parametrize(
    "expression",
    [
        "true && " * 600 + "true",
        "!" * 2_000 + "true",
        "state.list.all(a, state.list.all(b, state.list.all(c, a + b + c >= 0)))",
        "state.list.all(a, a in state.list)",
        "[state.text]" + ".map(t, t + t)" * 40 + " == []",
        "[[1]]" + ".map(l, [l, l])" * 40 + ".all(l, l == l)",
        "state.list.all(a, !state.text.matches('(a|b)*a(a|b){20}c'))",
        "state.list.map(a, state.text.split('a')) == []",
    ],
    ids=lambda expression: expression[:40],
)
def test_size_and_cost_are_limited(expression):
    with pytest.raises(LimitError, match="limit"):
        answer_to(expression, {"list": list(range(2_000)), "text": "a" * 100_000})


def test_large_but_ordinary_rules_are_within_the_limits():
    names = [f"q{number}" for number in range(60)]
    asked = dict.fromkeys(names, NOUL) | {"tags": {"type": "tags", "criteria": names[:40]}}
    shares = dict.fromkeys(names, ((0.01, 0.99),)) | {"tags": [[0.9, 0.1]] * 40}
    every = " && ".join(f"answers.{name}" for name in names)
    assert answer_to(every, "", asked, shares)["noul"] == round(0.99**60, 4)
    assert answer_to("['q1', 'q2'].exists(tag, tag in answers.tags)", "", asked, shares)["noul"] == 0.19
    with pytest.raises(LimitError):
        answer_to("size(answers.tags) <= 1", "", asked, shares)
    assert answer_to("state.all(row, row.price * 2 < 1e6)", [{"price": n} for n in range(5_000)])["noul"] == 1


def test_now_is_the_clock_unless_it_is_fixed(monkeypatch):
    is_old = "now - state.order_date > duration('30d')"
    assert answer_to(is_old)["noul"] == 1
    monkeypatch.setenv("YEANAY_NOW", "2024-02-04")
    assert answer_to(is_old)["noul"] == 0
    monkeypatch.setenv("YEANAY_NOW", "soon")
    with pytest.raises(InputError, match="YEANAY_NOW"):
        answer_to(is_old)


@given(*[st.decimals(-(10**6), 10**6, places=2)] * 2, st.sampled_from([float, str]))
def test_money_adds_up_as_a_number_and_as_text(first, second, written):
    state = {"first": written(first), "second": written(second)}
    total = first + second
    assert answer_to(f"state.first + state.second == {total}", state)["noul"] == 1
    assert answer_to(f"state.first + state.second < {total + Decimal('0.01')}", state)["noul"] == 1
    assert answer_to("state.first < state.second", state)["noul"] == (first < second)


ATOMS = ["answers.a", "answers.b", "answers.team == 'legal'", "answers.team != 'sales'", "state.n * 2 - 1 > 3"]
ATOMS += ["'food' in answers.topics", "size(answers.topics) > state.n - 2", "answers.topics.exists(t, t < 'z' || true)"]
CONDITIONS = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            ["({}) && {}", "{} || {}", "!({})", "({}) == ({})", "(({}) ? ({}) : {})", "[{}, {}].all(x, x)"]
        ),
        *[inner] * 3,
    ),
    max_leaves=9,
)


@settings(max_examples=40)
@given(CONDITIONS, st.integers(1, 3))
def test_the_probability_is_that_of_the_cases_in_which_the_plain_library_says_yes(expression, number):
    with mock.patch("sys.setrecursionlimit"):  # the library would raise it for every later test
        environment = celpy.Environment()
    program = environment.program(environment.compile(expression))
    rows = [*SHARES["a"], *SHARES["b"], *SHARES["team"], *SHARES["topics"]]
    chance = 0
    for case in itertools.product(*(range(len(row)) for row in rows)):
        a, b, team, *has_topic = case
        topics = list(itertools.compress(["food", "price"], has_topic))
        answers = {"a": bool(a), "b": bool(b), "team": ASKED["team"]["criteria"][team], "topics": topics}
        if program.evaluate({"answers": celpy.json_to_cel(answers), "state": celpy.json_to_cel({"n": number})}):
            chance += math.prod(row[option] for row, option in zip(rows, case, strict=True))
    assert answer_to(expression, {"n": number})["noul"] == pytest.approx(chance, abs=1e-4)


VALUES = [
    "1",
    "-0.5",
    "1e400",
    "'x'",
    "''",
    "'2'",
    "null",
    "true",
    "[]",
    "[1, 'x']",
    "{'a': 1}",
    "now",
    "state",
    "'30d'",
]
VALUES += [f"answers.{name}" for name in ASKED] + [f"state['{name}']" for name in STATE] + ["duration('1h')"]


@settings(max_examples=150)
@given(st.data())
def test_any_mix_of_values_is_answered_or_refused(data):
    forms = [f"{name}({values})" for name in FUNCTIONS if name.isalpha() for values in ("{}", "{}, {}")]
    forms += [f"({{}} {sign} {{}})" for sign in ["==", "!=", "<", "+", "-", "*", "/", "%", "in", "&&", "||"]]
    forms += ["{}[{}]", "has({}.a)", "(-{})", "({} ? {} : {})", "[{}, {}]", "{{{}: {}}}"]
    forms += [f"({{}}).{loop}(x, x == {{}})" for loop in ("all", "exists_one", "filter", "map")]
    combined = st.recursive(st.sampled_from(VALUES), lambda v: st.builds(str.format, st.sampled_from(forms), v, v, v))
    try:
        answer = answer_to(f"[{data.draw(combined)}].all(x, x == x)")
    except InputError as refusal:
        assert str(refusal).startswith("question 'it': ")
    else:
        assert answer["noul"] == 1


def test_a_rule_is_answered_beside_the_models_answers(fast):
    questions = {
        "review": rule("state.amount > 200 && answers.wants_refund"),
        "wants_refund": {"type": "noul", "instructions": "Does the customer ask for money back?"},
    }
    states = [{"body": "Please refund my order.", "amount": amount} for amount in (199.99, 201)]
    under, over = (fast.predict(state, questions)["answers"] for state in states)
    assert list(over) == ["review", "wants_refund"]
    assert under["review"]["noul"] == 0
    assert over["review"] == over["wants_refund"]
    alone = fast.predict({"amount": 201}, {"big": rule("state.amount > 200")}, min_confidence=0.9)
    assert (alone["model"], alone["answers"]["big"]["noul"], alone["answers"]["big"]["abstained"]) == (
        "rules",
        1,
        False,
    )
    with pytest.raises(InputError, match=r"^question 'bad'"):
        fast.predict_batch(states, {"bad": rule("1 +")})
    with pytest.raises(InputError, match="'amount' is missing"):
        fast.predict({"body": "Please refund my order."}, questions)


def test_in_a_file_a_rule_sees_every_column_and_a_bad_cell_spoils_only_its_row(run_here, tmp_path):
    rows = ["Body,Amount,Order Date", "Refund it,1000,2024-01-05", "Refund it,199.99,2024-01-05", "Hi,n/a,2024-01-05"]
    (tmp_path / "in.csv").write_text("\n".join(rows))
    (tmp_path / "q.json").write_text(
        json.dumps({"big": rule("state.amount > 200 && state.order_date < now"), "q": NOUL})
    )
    files = [tmp_path / "in.csv", "--questions", tmp_path / "q.json", "--out", tmp_path / "out.csv"]
    run_here("run", *files, "--text", "Body", "--model", "fast", expect=0)
    over, under, bad = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (over["big"].lower(), under["big"].lower()) == ("true", "false")
    assert "not the text 'n/a'" in bad["yeanay_error"]


def test_the_parser_is_loaded_only_for_a_rule():
    code = f"import sys, yeanay; yeanay.load('fast').predict('hi', {json.dumps({'q': NOUL})}); print('celpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
