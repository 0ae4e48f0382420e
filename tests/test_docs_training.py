"""The docs' examples that train, export or open other models run as written, on small stand-ins for their inputs."""

import runpy
import shlex
import shutil
from itertools import islice
from pathlib import Path

import pytest
import yaml
from test_docs import ROOT, blocks

import yeanay
from yeanay.cases import read_cases, write_cases
from yeanay.train.encoder import Config


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples" / "tickets", "examples/tickets")


def command(page, start):
    """The arguments of the page's first command that starts so."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return shlex.split(next(line for line in lines if line.startswith(start)), comments=True)[1:]


def test_a_recipe_makes_the_cases_that_training_reads(run_cli, run_here):
    Path("shop.yaml").write_text(blocks("docs/data.md", "yaml")[0])
    assert blocks("docs/data.md", "text")[0] in run_cli(*command("docs/data.md", "yeanay cases")).stderr

    Path("support.yaml").write_text(blocks("docs/training.md", "yaml")[0])
    config = yaml.safe_load(Path("support.yaml").read_text())
    for source in (config["data"][1], *config["validation"]):
        write_cases(Path(source["files"]), [case.record for case in islice(read_cases(ROOT / source["files"]), 50)])
    run_here(*command("docs/training.md", "yeanay train"))
    questions = yaml.safe_load(Path("examples/tickets/questions.yaml").read_text())
    assert yeanay.load(config["out"]).predict("My parcel is late", questions)["answers"]["desk"]["choice"] == "depot"


def test_a_recipe_for_ratings(run_cli):
    Path("reviews.csv").write_text("body,stars\nAwful,1\nIt will do,3\nSuperb,5\n")
    Path("reviews.yaml").write_text(blocks("docs/data.md", "yaml")[1])
    run_cli("cases", "reviews.yaml", "--out", "reviews.jsonl")
    assert [case.task for case in read_cases(Path("reviews.jsonl"))] == ["reviews/satisfaction"] * 3


def test_the_optimisers_defaults_are_as_listed():
    listed = yaml.safe_load(blocks("docs/training.md", "yaml")[1])["optimiser"]
    assert listed == Config(out="model").optimiser.model_dump(mode="json")


def test_specialists(run_here, monkeypatch, capsys):
    monkeypatch.chdir("examples/tickets")
    assert "checked.csv" in run_here(*command("docs/specialists.md", "yeanay specialize")).out
    Path("page.py").write_text(blocks("docs/specialists.md", "python")[0])
    runpy.run_path("page.py")
    assert capsys.readouterr().out == "ledger\n"


def test_export(run_cli):
    run_cli(*command("docs/models.md", "yeanay export"))
    assert "billing" in run_cli(*command("docs/models.md", "yeanay demo")).stdout
    shutil.rmtree("model")  # it is large


def test_laya(run_here, laya_folder):
    shutil.copytree(laya_folder, "english")  # a folder of that name comes before the published model
    assert "laya:english" in run_here(*command("docs/backends.md", 'yeanay ask "I was'), "--json").out


def test_a_chat_model_as_it_is(run_here, chat_folder):
    Path("HuggingFaceTB").mkdir()
    Path("HuggingFaceTB/SmolLM2-135M-Instruct").symlink_to(chat_folder)
    assert run_here(*command("docs/backends.md", 'yeanay ask "The screen')).out.startswith("answer: courier damage")
