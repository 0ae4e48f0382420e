"""The everyday commands."""

import json
import os
import pty
import subprocess
import sys

import pytest

FAST = ("--model", "fast", "--threads", "1")
TICKET = "I was charged twice, please refund the payment."


def test_demo_prints_a_decision(run_cli):
    assert "team: billing" in run_cli("demo").stdout


def test_ask_gives_pythons_answer_for_json_on_standard_input(run_cli, fast):
    state = {"body": TICKET}
    asked = {"answer": {"type": "choice", "instructions": "Which?", "criteria": ["billing, payments", "bugs"]}}
    arguments = ("ask", "-", "--ask", "Which?", "--choice", '"billing, payments", bugs', "--json", *FAST)
    assert json.loads(run_cli(*arguments, input=json.dumps(state)).stdout) == fast.predict(state, asked)


def test_ask_takes_a_preset_or_a_file(run_cli, tmp_path):
    assert "refund_requested: yes" in run_cli("ask", TICKET, "--preset", "triage", *FAST).stdout
    (tmp_path / "q.yaml").write_text("money:\n  type: noul\n  instructions: Is this about a payment?\n")
    output = run_cli("ask", TICKET, "--questions", tmp_path / "q.yaml", "--min-confidence", "1", *FAST).stdout
    assert output.startswith("money: yes")
    assert "abstained" in output


def test_a_terminal_gets_bars_and_no_escape_from_the_user():
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "yeanay", "ask", TICKET, "--score", "low,\x1b[2Jhigh", *FAST]
    subprocess.run(command, stdout=theirs, check=True)
    screen = os.read(ours, 10_000).decode()
    assert "█" in screen
    assert "\x1b[2J" not in screen


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "give one of"),
        (("--choice", "a,a"), "duplicate label"),
        (("--preset", "nope"), "there is triage"),
        (("--questions", "missing.json"), "missing.json"),
        (("--ask", "Urgent?", "--model", "nope"), "no model 'nope'"),
    ],
)
def test_bad_input_exits_2_with_one_line(run_cli, arguments, cause):
    done = run_cli("ask", TICKET, *arguments, expect=2)
    assert cause in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)


def test_models_and_bench_give_json(run_cli, fast):
    listed = {model["name"]: model for model in json.loads(run_cli("models", "--json").stdout)["models"]}
    assert "int8" in listed["fast"]["compiled"]
    assert list(json.loads(run_cli("bench", "--seconds", "0", "--json", *FAST).stdout)["median_ms"]) == [
        "1",
        "10",
        "50",
    ]
