"""The docs' examples that train, export or open other models run as written, on small stand-ins for their inputs."""

import runpy
import shlex
import shutil
from pathlib import Path

import pytest
import yaml
from test_decoder import CHAT_MODEL
from test_docs import ROOT, blocks

import yeanay
from yeanay.cases import read_cases, write_cases

ROWS = [
    ("I was charged twice for order {}", "billing", 1),
    ("Can I buy {} more licences? Great product!", "sales", 5),
    ("Please review clause {} of the contract", "legal", 3),
]
TEAM = {"team": {"type": "choice", "instructions": "Which team?", "criteria": ["billing", "sales", "legal"]}}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, numbers in (("tickets", range(4)), ("held_out", [7]), ("other_task", [8])):
        cases = [
            {"task": f"shop {n}", "state": text.format(n), "questions": TEAM, "labels": {"team": team}}
            for n in numbers
            for text, team, _ in ROWS
        ]
        write_cases(Path(f"{name}.jsonl"), cases)


def command(page, start):
    """The arguments of the page's first command that starts so."""
    line = next(line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith(start))
    return shlex.split(line, comments=True)[1:]


def run_python(code, **names):
    Path("page.py").write_text(code, "utf-8")
    return runpy.run_path("page.py", {"yeanay": yeanay, **names})


def test_training(run_here):
    config = yaml.safe_load(blocks("docs/training.md", "yaml")[0])
    old_tasks = config["data"][1]["files"]
    write_cases(Path(old_tasks), [next(read_cases(ROOT / old_tasks)).record] * 5)
    Path("support.yaml").write_text(blocks("docs/training.md", "yaml")[0])
    run_here(*command("docs/training.md", "yeanay train"))
    assert yeanay.load(config["out"]).predict("Refund my payment", TEAM)["answers"]["team"]["choice"] == "billing"


def test_recipes(run_cli):
    Path("tables").mkdir()
    lines = [f"{text.format(n)},{team},{stars},North" for n in range(4) for text, team, stars in ROWS]
    Path("tables/tickets.csv").write_text("\n".join(["Body,Team,Stars,Shop", *lines]))
    Path("shop.yaml").write_text(blocks("docs/data.md", "yaml")[0])
    run_cli(*command("docs/data.md", "yeanay cases"))
    assert {case.task for case in read_cases(Path("shop.jsonl.xz"))} == {"shop/team", "shop/satisfaction"}


def test_specialists(run_here):
    printed = run_here(*command("docs/specialists.md", "yeanay specialize"), "--epochs", 1)
    assert "other_task.jsonl" in printed.out
    page = run_python(blocks("docs/specialists.md", "python")[0], state="Refund my payment", questions=TEAM)
    assert list(page["m"].specialists) == ["triage"]


def test_export(run_cli):
    run_cli(*command("docs/models.md", "yeanay export"))
    assert "billing" in run_cli(*command("docs/models.md", "yeanay demo")).stdout
    shutil.rmtree("model")  # it is large


def test_laya(run_here, laya_folder):
    shutil.copytree(laya_folder, "english")  # a folder of that name comes before the published model
    assert "laya:english" in run_here(*command("docs/backends.md", "yeanay ask"), "--json").out


def test_a_chat_model_as_it_is():
    plain, _, call = blocks("docs/backends.md", "python")[0].splitlines()
    page = run_python(f"{plain.replace('Qwen/Qwen2.5-1.5B-Instruct', CHAT_MODEL)}\nresult = {call}")
    assert set(page["result"]["distribution"]) == {"courier damage", "factory defect"}
