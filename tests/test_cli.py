"""The everyday commands."""

import json
import os
import pty
import subprocess
import sys

import pytest

from yeanay.backends.encoder import cache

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


def test_a_fault_in_yaml_gets_one_line_with_the_cure(run_here, tmp_path):
    (tmp_path / "q.yaml").write_text("# triage\nq: {type: noul, instructions: Is it late?}\n")
    message = run_here("ask", TICKET, "--questions", tmp_path / "q.yaml", expect=2).err
    assert ("line 2" in message, "quotes" in message, message.count("\n")) == (True, True, 1)


@pytest.mark.parametrize(
    "content",
    ["urgent:\n  type: noul\n  refund: {type: noul}", "questions: {urgent: {type: noul}}\nrefund: {type: noul}"],
)
def test_a_wrongly_indented_question_does_not_vanish(run_here, tmp_path, content):
    (tmp_path / "q.yaml").write_text(content)
    assert "unknown field 'refund'" in run_here("ask", TICKET, "--questions", tmp_path / "q.yaml", expect=2).err


def test_an_output_that_lacks_a_script_gets_escapes(run_cli):
    narrow = os.environ | {"PYTHONIOENCODING": "cp1252"}
    asked = ("--choice", "счёт,доставка", "--model", "multilingual")
    assert "\\u04" in run_cli("ask", TICKET, *asked, env=narrow).stdout


def test_people_are_told_of_conflicts_and_see_levels_by_their_text(run_here, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "q.yaml").write_text("mood: {type: score, instructions: Mood, criteria: [calm, cross, livid]}")
    (tmp_path / "in.csv").write_text("text,mood\nThanks,livid\nFix it,cross\nThanks,calm\n")
    arguments = ("in.csv", "--questions", "q.yaml", "--model", "fast")
    printed = run_here("learn", *arguments, "--profile", "p")
    assert "row 2 and row 4" in printed.err
    assert "No examples yet for ['livid']" in printed.out
    run_here("eval", *arguments, "--report", "r.html")
    (tmp_path / "in.csv").write_text("text,mood\nThanks,calm\n我的包裹还没有到,cross\n", "utf-8")
    assert "in.csv, row 3" in run_here("learn", *arguments, "--profile", "p", expect=2).err
    assert ">calm</" in (tmp_path / "r.html").read_text()


def test_a_tilde_is_the_home_folder_in_every_path(run_here, tmp_path, monkeypatch):
    monkeypatch.setenv("YEANAY_CACHE", str(cache.cache_folder()))
    monkeypatch.setenv("HOME", str(home := tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    home.mkdir()
    (home / "q.yaml").write_text("team: {type: choice, instructions: Team, criteria: [sales, billing]}")
    (home / "in.csv").write_text("text,team\nA quote please,sales\nCharged twice,billing\n")
    (home / "new.csv").write_text("text,team\nWhat does it cost?,sales\n")
    arguments = ("--questions=~/q.yaml", "--profile=~/p", "--model=fast")
    for command in (["learn"], ["learn"], ["run", "--out=~/out.csv"]):
        run_here(*command, "~/in.csv", *arguments)
    run_here("eval", "~/new.csv", *arguments)
    assert (home / "out.csv").exists()
    assert list(tmp_path.iterdir()) == [home]


def test_cases_replaces_no_file_of_another_kind(run_cli, tmp_path):
    (tmp_path / "in.csv").write_text("text,team\na,sales\nb,billing\n")
    (tmp_path / "r.yaml").write_text("name: s\ntasks: {t: {table: in.csv, state: [text], label: team, choice: [Team]}}")
    assert "must end in" in run_cli("cases", "r.yaml", "--out", "other.csv", expect=2, cwd=tmp_path).stderr
    for _ in range(2):  # its own earlier output may go
        run_cli("cases", "r.yaml", "--out", "made.jsonl", cwd=tmp_path)
    (tmp_path / "made.jsonl").write_text(precious := '{"state": "mine", "questions": {}, "labels": {}}')
    assert "not from the recipe" in run_cli("cases", "r.yaml", "--out", "made.jsonl", expect=2, cwd=tmp_path).stderr
    assert (tmp_path / "made.jsonl").read_text() == precious


def test_models_and_bench_give_json(run_cli, fast):
    listed = {model["name"]: model for model in json.loads(run_cli("models", "--json").stdout)["models"]}
    assert "int8" in listed["fast"]["compiled"]
    assert list(json.loads(run_cli("bench", "--seconds", "0", "--json", *FAST).stdout)["median_ms"]) == [
        "1",
        "10",
        "50",
    ]
