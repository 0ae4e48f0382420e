import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import yeanay
import yeanay.cli

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def fast():
    """Shared by every test, so never teach it anything."""
    return yeanay.load("fast", threads=1)


@pytest.fixture
def engine():
    """One that may be taught."""
    return yeanay.load("fast", threads=1)


@pytest.fixture(scope="session")
def run_cli():
    """Run the real command; `expect` is its exit code."""

    def run(*arguments, expect=0, **options):
        command = [sys.executable, "-m", "yeanay", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert done.returncode == expect, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def write_laya():
    """Writes a Laya checkpoint with random weights."""
    return runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "laya_standin.py"))["write_standin"]


@pytest.fixture(scope="session")
def laya_folder(write_laya, tmp_path_factory):
    return write_laya(tmp_path_factory.mktemp("laya") / "tiny")


@pytest.fixture(scope="session")
def chat_folder():
    """A real chat model. Transformers fetches it file by file, which also works on mirrors that list no folders."""
    from transformers import AutoModelForCausalLM, AutoTokenizer
    from transformers.utils import cached_file

    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    AutoTokenizer.from_pretrained(name)
    AutoModelForCausalLM.from_pretrained(name)
    return Path(cached_file(name, "config.json")).parent


@pytest.fixture
def run_here(monkeypatch, capsys):
    """Run the command in this process, which spares importing torch again; return what it printed."""

    def run(*arguments, expect=0):
        monkeypatch.setattr(sys, "argv", ["yeanay", *map(str, arguments), "--threads=1"])
        with pytest.raises(SystemExit) as stop:
            yeanay.cli.main()
        printed = capsys.readouterr()
        assert stop.value.code == expect, printed.err
        return printed

    return run
