import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import yaml

from yeanay.backends.encoder.checkpoint import BUILT_IN, Checkpoint
from yeanay.cases import write_cases
from yeanay.files import sha256
from yeanay.train import trainer
from yeanay.train.encoder import Config

TRAIN = ["-m", "yeanay", "train", "--threads", "1"]


def write_config(folder, out, **changes):
    optimiser = {"batch": 5, "chunk": 2, "epochs": 2, "warmup": 2, "save_seconds": 0}
    fields = {"out": out, "start": "fast", "data": [{"files": "cases.jsonl"}], "hold_out": 0.25}
    fields |= {"frozen_layers": 11, "precision": "float32", "optimiser": optimiser}
    (path := folder / f"{out}.yaml").write_text(yaml.safe_dump(fields | changes))
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory, run_cli):
    """Cases, and the finished run `whole`."""
    folder = tmp_path_factory.mktemp("training")
    records = []
    for i in range(28):
        # Each question is asked once, and the cases differ in how many they have.
        asked = {
            f"q{n}": {"type": "noul", "instructions": f"Over {i + 3 * n - 2} in box {i}?"} for n in range(1 + i % 2)
        }
        labels = {name: name == "q0" for name in asked}
        records.append({"task": f"t{i % 4}", "state": f"{i} items", "questions": asked, "labels": labels})
    write_cases(folder / "cases.jsonl", records)
    run_cli("train", write_config(folder, "whole"), "--threads", 1)
    return folder


def change(out):
    start = Checkpoint(BUILT_IN / "fast@1").delta()
    return np.concatenate([(t - start[name]).ravel() for name, t in Checkpoint(out).delta().items() if "11" in name])


def test_a_run_records_itself(folder):
    record = json.loads((folder / "whole/run.json").read_text())
    assert record["data"]["sha256"] == {"cases.jsonl": sha256(folder / "cases.jsonl")}
    assert (record["progress"]["steps"], record["progress"]["cases"]) == (10, 42)
    assert record["config"]["frozen_layers"] == 11 and record["environment"]["threads"] == 1
    assert str(folder) not in json.dumps(record)
    fitted = Checkpoint(folder / "whole").config.temperatures
    assert {key for key in fitted if "noul" in key} == {"noul", "noul:2"}
    assert {path.name for path in (folder / "whole").iterdir()} == {"config.json", "delta.safetensors", "run.json"}


def test_one_seed_gives_the_same_bytes_even_after_kill_9(folder, run_cli):
    config = write_config(folder, "killed")
    with subprocess.Popen([sys.executable, *TRAIN, config], stderr=subprocess.DEVNULL) as process:
        while not (folder / "killed/resume.pt").exists():
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    assert not (folder / "killed/config.json").exists()
    assert "other settings" in run_cli("train", write_config(folder, "killed", dropout=0.1), expect=2).stderr
    assert "resuming after step" in run_cli("train", write_config(folder, "killed"), "--threads", 1).stderr
    for name in ("delta.safetensors", "config.json"):
        assert sha256(folder / "killed" / name) == sha256(folder / "whole" / name)


def test_two_processes_train_as_one(folder):
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--standalone", "--local-addr=127.0.0.1"]
    subprocess.run([sys.executable, *launch, *TRAIN, write_config(folder, "shared")], check=True)
    assert json.loads((folder / "shared/run.json").read_text())["environment"]["processes"] == 2
    one, two = change(folder / "whole"), change(folder / "shared")
    assert np.linalg.norm(one - two) < 0.02 * np.linalg.norm(one)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({}, "already holds a model"),
        ({"optimiser": {"rat": 1}}, "optimiser: unknown field 'rat'; did you mean 'rate'?"),
        ({"kind": "tree"}, "kind must be"),
        ({"Kind": "decoder"}, "did you mean 'kind'?"),
        ({"fresh": {}, "shrink": 0.5}, "takes no shrink"),
    ],
)
def test_a_bad_config_is_refused(folder, run_cli, changes, cause):
    assert cause in run_cli("train", write_config(folder, "whole", **changes), expect=2).stderr


def test_our_own_configs_are_valid():
    configs = [yaml.safe_load(path.read_text()) for path in (Path(__file__).parents[1] / "training").glob("*.yaml")]
    starts = {Config.model_validate(fields).start.partition("@")[0] for fields in configs if "kind" not in fields}
    assert starts >= {"default", "fast", "multilingual"}


def test_types_that_validation_lacks_keep_their_temperatures(folder, run_here):
    run_here("train", write_config(folder, "refitted", optimiser={"epochs": 0}))
    before, after = (Checkpoint(path).config.temperatures for path in (BUILT_IN / "fast@1", folder / "refitted"))
    assert after["choice"] == before["choice"] != 1


def test_a_run_stopped_after_its_last_step_resumes_there(folder, run_here, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    config = write_config(folder, "late", optimiser={"batch": 32})
    with monkeypatch.context() as patch:
        patch.setattr(trainer, "fit_temperatures", stop)
        run_here("train", config, expect=130)
    assert "unfinished run" in run_here("ask", "a", "--ask", "b", "--model", folder / "late", expect=1).err
    assert "resuming after step 1" in run_here("train", config).err


def test_a_kill_during_the_first_save_does_not_block_the_next_run(folder, run_here):
    (out := folder / "torn").mkdir()
    (draft := out / ".draft-0123abcd-resume.pt").write_text("torn")
    run_here("train", write_config(folder, "torn"))
    assert ((out / "delta.safetensors").exists(), draft.exists()) == (True, False)


@pytest.mark.parametrize("name", ["run.json", "adapter_config.json", "delta.safetensors"])
def test_no_file_in_out_is_overwritten(folder, tmp_path, run_here, name):
    (tmp_path / name).write_text("precious")
    assert name in run_here("train", write_config(folder, str(tmp_path)), expect=2).err
    assert (tmp_path / name).read_text() == "precious"


@pytest.mark.parametrize(
    ("line", "cause"), [("out: b", "twice"), ("optimiser: {betas: [0.9, 1]}", "betas"), ("data: a.jsonl", "a list")]
)
def test_a_faulty_line_is_named(tmp_path, run_here, line, cause):
    (tmp_path / "run.yaml").write_text(f"out: a\n{line}")
    assert cause in run_here("train", tmp_path / "run.yaml", expect=2).err


@pytest.mark.parametrize(
    ("state", "options", "labels", "cause"),
    [
        ("a", 2, 1, "every training case has the label"),
        ("a " * 33_000, 2, 2, "cases.jsonl: tokens in the state"),
        ("a", 1_000, 2, "too large to train on"),
        ("Посылка опаздывает", 2, 2, "start: multilingual"),
    ],
    ids=["one label", "long", "many options", "script"],
)
def test_cases_that_cannot_work_are_refused_before_training(tmp_path, run_here, state, options, labels, cause):
    asked = {"q": {"type": "choice", "criteria": {f"k{n}": "word " * 20 for n in range(options)}}}
    records = [{"state": f"{state} {n}", "questions": asked, "labels": {"q": f"k{n % labels}"}} for n in range(4)]
    write_cases(tmp_path / "cases.jsonl", records)
    assert cause in run_here("train", write_config(tmp_path, "out"), expect=2).err


def test_a_model_trained_from_an_export_needs_no_network(folder, tmp_path, run_here, monkeypatch):
    shutil.copytree(Path(__file__).parent / "fixtures" / "export-1", tmp_path / "export")
    shutil.copy(folder / "cases.jsonl", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("YEANAY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("yeanay.backends.hub.open_range", None)
    config = write_config(Path(), "fast", start="~/export", data=[{"files": "~/cases.*"}], frozen_layers=0)
    assert run_here("train", config).out == "./fast\n"  # the bare name is the built-in model
    shutil.rmtree("export")
    Path("fast").rename("moved")
    assert '"moved"' in run_here("ask", "3 items", "--ask", "Over 2?", "--model", "moved", "--json").out


@pytest.mark.parametrize(
    ("fields", "rate"),
    [
        ({}, 1e-4),
        ({"optimiser": {"epochs": 2}}, 1e-4),
        ({"fresh": {}}, 3.5e-4),
        ({"optimiser": {"rate": 3.5e-4}}, 3.5e-4),
    ],
)
def test_a_trained_model_is_continued_at_a_lower_rate_unless_one_is_given(fields, rate):
    assert Config.from_fields({"out": "model"} | fields, Path("config.yaml")).optimiser.rate == rate
