"""`yeanay eval`, with the real model."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from remotes import answering, completion, remote

import yeanay
from yeanay.backends.specialist import make_specialist, write_specialist
from yeanay.cases import write_cases
from yeanay.states import state_key

TEAM = {"type": "choice", "instructions": "Which team?", "criteria": ["billing", "shipping"]}
INVOICE, PARCEL, FOREIGN = "My invoice is wrong", "Where is my parcel?", "請求書が違います"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def evaluate(run_here):
    """Evaluate (state, label) pairs or whole cases; give the suite's result and the standard error."""

    def run(cases, *options, expect=0):
        records = [
            case
            if isinstance(case, dict)
            else {"state": case[0], "questions": {"team": TEAM}, "labels": {"team": case[1]}}
            for case in cases
        ]
        write_cases(Path("mail.jsonl.gz"), records)
        printed = run_here("eval", "mail.jsonl.gz", "--model", "fast", "--json", *options, expect=expect)
        return printed.out and json.loads(printed.out)["suites"]["mail"], printed.err

    return run


def test_a_table_gets_figures_and_a_verdict(run_here):
    Path("mail.csv").write_text(f"Text;Team\n{INVOICE};billing\n{PARCEL};Shipping\n")
    Path("q.json").write_text(json.dumps({"team": TEAM}))
    *_, row, _, verdict = run_here("eval", "mail.csv", "--questions", "q.json", "--model", "fast").out.splitlines()
    assert row.split()[:4] == ["mail", "2", "1.000", "0.500"]
    assert verdict.startswith("mail: fast is right on 100.0% of 2 answers.")


def test_a_refused_case_does_not_stop_the_rest_but_a_run_of_them_fails(evaluate):
    suite, said = evaluate([(FOREIGN, "billing"), (INVOICE, "billing")])
    assert (suite["failed"], suite["accuracy"]) == (1, 0.5)
    assert "multilingual" in said
    suite, said = evaluate([(FOREIGN, "billing")], "--report", "r.html", expect=1)
    assert "ece" not in suite and "nothing was measured" in said
    assert FOREIGN in Path("r.html").read_text()


def test_taught_rows_are_not_measured_in_any_spacing(evaluate):
    engine = yeanay.load("fast", threads=1)
    engine.learn("team", TEAM, [({"a": INVOICE, "b": 1}, "shipping"), (PARCEL, "shipping")])
    engine.save("profile")
    taught = [({"b": 1, "a": f" {INVOICE}\n"}, "shipping"), (PARCEL.upper(), "shipping")]
    suite, said = evaluate([*taught, ("The box is late", "billing")], "--profile", "profile", "--against", "fast")
    assert [(own["answers"], own["seen"], own["accuracy"]) for own in (suite, suite["against"])] == [(1, 2, 0)] * 2
    assert "Left out: 2 of 3 answers" in said
    suite, said = evaluate(taught, "--profile", "profile", "--report", "r.html", expect=1)
    assert "accuracy" not in suite and "Nothing was measured" in Path("r.html").read_text()


def test_a_row_is_not_new_for_a_field_that_its_question_does_not_read(evaluate):
    question = TEAM | {"about": "body"}
    engine = yeanay.load("fast", threads=1)
    engine.learn("team", question, [({"id": 1, "body": INVOICE}, "billing")])
    engine.save("profile")
    states = [{"id": 2, "body": INVOICE}, {"id": 1, "body": PARCEL}, {"id": 3}]
    cases = [{"state": state, "questions": {"team": question}, "labels": {"team": "billing"}} for state in states]
    suite, _ = evaluate(cases, "--profile", "profile")
    assert (suite["seen"], suite["answers"], suite["failed"]) == (1, 2, 1)


def test_a_specialists_rows_are_not_measured(evaluate, fast):
    identity = make_specialist(np.eye(384), np.zeros(384), fast.models.get("fast").fingerprint)
    write_specialist(Path("mine"), replace(identity, trained_on=frozenset([state_key(INVOICE)])))
    suite, _ = evaluate([(INVOICE.replace(" ", "  "), "billing"), (PARCEL, "shipping")], "--specialist", "mine")
    assert (suite["answers"], suite["seen"]) == (1, 1)


def test_a_gate_is_not_measured_on_the_rows_that_set_it(evaluate):
    rows = [
        (f"{text} Order {n}", team) for n in range(20) for text, team in [(INVOICE, "billing"), (PARCEL, "shipping")]
    ]
    engine = yeanay.load("fast", threads=1)
    engine.calibrate("team", TEAM, rows, target_accuracy=0.8)
    engine.save("profile")
    suite, _ = evaluate(rows, "--profile", "profile")
    assert (suite["answers"], suite["set_the_gate"], "kept" in suite) == (40, 40, False)
    assert "kept" in evaluate([*rows, (INVOICE, "billing")], "--profile", "profile")[0]


def test_tags_and_rules_are_measured_on_both_sides(evaluate):
    questions = {
        "topics": {"type": "tags", "instructions": "What is it about?", "criteria": ["invoice", "parcel"]},
        "team": TEAM,
        "large": {"type": "rule", "expression": "state.amount > 200 && answers.team == 'billing'"},
    }
    cases = [
        {"state": {"text": INVOICE, "amount": 900}, "questions": questions, "labels": {"large": True}},
        {
            "state": {"text": PARCEL, "amount": 5},
            "questions": questions,
            "labels": {"large": False, "topics": ["parcel"]},
        },
    ]
    with remote(answering(lambda _, name: "shipping" if name == "team" else True)) as server:
        suite, _ = evaluate(cases, "--against", server.url, "--report", "r.html")
    assert list(suite["questions"]) == ["large", "topics"]
    rule, tags = suite["questions"].values()
    assert (rule["accuracy"], rule["against"]["accuracy"]) == (1, 0.5)
    assert (tags["against"]["micro_f1"], tags["against"]["macro_f1"]) == pytest.approx((2 / 3, 1 / 2))
    assert "expression" not in str(server.requests)


def test_a_server_gets_its_key_and_no_labels_and_its_refusals_are_left_out(evaluate, monkeypatch):
    monkeypatch.setenv("YEANAY_AGAINST_KEY", "k3y")
    billing = answering(lambda *_: "billing")
    with remote(lambda request: (413, {"detail": "k3y"}) if "box" in request["state"] else billing(request)) as server:
        cases = [(INVOICE, "billing"), (PARCEL, "shipping"), ("The box is late", "shipping")]
        suite, said = evaluate(cases, "--against", server.url, "--report", "r.html")
    assert (suite["against"]["failed"], suite["paired"]["accuracy"]["difference"]) == (1, 0.5)
    question = TEAM | {"criteria": {"billing": None, "shipping": None}}
    assert server.requests[0] == {"model": "jev-latest", "state": INVOICE, "questions": {"team": question}}
    assert server.seen[0][1]["Authorization"] == "Bearer k3y"
    assert "k3y" not in said + json.dumps(suite) + Path("r.html").read_text()


@pytest.mark.parametrize(("status", "cause", "requests"), [(401, "YEANAY_AGAINST_KEY", 1), (422, "every case", 2)])
def test_a_server_that_answers_nothing_fails_the_run(evaluate, status, cause, requests):
    with remote(lambda _: (status, {})) as server:
        _, said = evaluate([(INVOICE, "billing"), (PARCEL, "shipping")], "--against", server.url, expect=1)
    assert cause in said and len(server.requests) == requests


def test_a_chat_model_can_be_the_rival(evaluate, monkeypatch):
    with remote(lambda _: completion('{"team": "billing"}')) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "k3y")
        suite, said = evaluate([(INVOICE, "billing"), (PARCEL, "shipping")], "--against", "openai:small")
    assert (suite["accuracy"], suite["against"]["accuracy"]) == (1, 0.5)
    assert "openai:small on 50.0%" in said


def test_a_bound_that_is_missed_fails_the_build_and_says_which(evaluate):
    cases = [(INVOICE, "billing"), (PARCEL, "billing")]
    assert evaluate(cases, "--min-accuracy=0.5", "--max=team.failed=0")[0]["accuracy"] == 0.5
    bounds = "--min-accuracy=0.4", "--min-accuracy=team=0.51", "--max=log_loss=0.1", "--min=kept=0"
    suite, said = evaluate(cases, *bounds, "--report=report.html", expect=3)
    assert [line for line in said.splitlines() if line.startswith("yeanay: ")] == [
        "yeanay: mail: accuracy of 'team' is 0.5, below the floor of 0.51",
        "yeanay: mail: kept has a bound, but could not be measured",
        f"yeanay: mail: log_loss is {suite['log_loss']:g}, above the ceiling of 0.1",
    ]
    assert Path("report.html").exists()


@pytest.mark.parametrize(
    ("bound", "cause"),
    [
        ("--min-accuracy=90", "from 0 to 1"),
        ("--min-accuracy=nan", "from 0 to 1"),
        ("--min-accuracy=taem=0.9", "no labelled question of that name; there is ['team']"),
        ("--min=ece=0.1", "its figures are accuracy"),
        ("--max=0.1", "FIGURE=VALUE"),
    ],
)
def test_a_bound_that_means_nothing_is_refused(evaluate, bound, cause):
    assert cause in evaluate([(INVOICE, "billing")], bound, expect=2)[1]
