"""The model store under faults, and exports."""

import json
import os
import platform
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import yeanay
from yeanay.backends.encoder import cache as model_cache
from yeanay.backends.encoder.checkpoint import BUILT_IN

DEMO = ("demo", "--model", "fast", "--threads", "1", "--json")


@pytest.fixture(scope="module")
def expected(run_cli):
    return run_cli(*DEMO).stdout


@pytest.fixture
def cache(tmp_path, monkeypatch, expected):
    monkeypatch.setenv("YEANAY_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def offline(tmp_path):
    """An environment with no network and no downloaded files."""
    return lambda: os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hub")}


def start():
    command = [sys.executable, "-m", "yeanay", *DEMO]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_eight_processes_compile_once_and_later_loads_need_no_network(cache, expected, run_cli, offline):
    outputs = [process.communicate() for process in [start() for _ in range(8)]]
    assert [out for out, _ in outputs] == [expected] * 8
    assert sum("Preparing" in err for _, err in outputs) == 1
    assert run_cli(*DEMO, env=offline()).stdout == expected


def test_the_compiled_files_do_not_depend_on_threads(cache, run_cli):
    manifests = []
    for threads in "12":
        environment = os.environ | {"OPENBLAS_NUM_THREADS": threads, "YEANAY_CACHE": str(cache / threads)}
        run_cli("demo", "--model", "fast", "--threads", threads, env=environment)
        manifests.append(json.loads(next((cache / threads).glob("*/manifest.json")).read_text()))
    assert manifests[0] == manifests[1]


def test_a_killed_compile_is_done_again(cache, expected, run_cli):
    process = start()
    while not list(cache.glob("*.draft/*.npy")):
        assert process.poll() is None
        time.sleep(0.005)
    process.kill()
    process.communicate()
    assert run_cli(*DEMO).stdout == expected
    assert not list(cache.glob("*.draft"))


def test_a_damaged_cache_is_compiled_anew(cache, expected, run_cli):
    run_cli(*DEMO)
    for name in ("weights.bin", "graph.onnx", "manifest.json"):
        [path] = cache.glob(f"*/{name}")
        with path.open("r+b") as stream:
            stream.seek(path.stat().st_size // 2)
            stream.write(b"\xff" * 64)
        done = run_cli(*DEMO)
        assert done.stdout == expected
        assert "Preparing" in done.stderr


def test_no_network_on_first_use_says_what_to_do(cache, run_cli, offline):
    assert "yeanay export" in run_cli(*DEMO, expect=1, env=offline()).stderr


def test_a_cache_that_cannot_be_written_says_what_to_do(cache, run_cli):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))

    assert "YEANAY_CACHE" in run_cli(*DEMO, expect=1, preexec_fn=small_disk).stderr
    assert not [path for path in cache.iterdir() if path.is_dir()]


def test_a_backbone_with_another_hash_is_refused(cache, tmp_path):
    folder = shutil.copytree(BUILT_IN / "fast@1", tmp_path / "model")
    config = folder / "config.json"
    config.write_text(config.read_text().replace('"tokenizer.json": "', '"tokenizer.json": "0'))
    with pytest.raises(yeanay.ModelError, match="SHA-256"):
        yeanay.load(folder)


def test_an_export_needs_no_network_even_to_compile_again(cache, tmp_path, expected, run_cli, offline):
    folder = tmp_path / "exported"
    run_cli("export", folder, "--model", "fast")
    assert run_cli("demo", "--model", folder, "--json", env=offline()).stdout == expected
    assert not cache.exists()
    assert "not an empty folder" in run_cli("export", folder, expect=2).stderr
    shutil.rmtree(next(folder.glob("compiled-*")))  # as when a later release has another graph
    assert run_cli("demo", "--model", folder, "--json", env=offline()).stdout == expected


def test_an_export_whose_files_are_links_opens(cache, tmp_path, run_cli, offline):
    folder = tmp_path / "exported"
    run_cli("export", folder, "--model", Path(__file__).parent / "fixtures" / "export-1")
    expected = run_cli("demo", "--model", folder, "--json").stdout
    for number, file in enumerate([path for path in folder.rglob("*") if path.is_file()]):
        file.symlink_to(file.rename(tmp_path / f"blob-{number}"))
    assert run_cli("demo", "--model", folder, "--json", env=offline()).stdout == expected


def test_a_stopped_export_can_be_repeated(cache, tmp_path, run_here, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.chdir(tmp_path)
    command = ["export", "default", "--model", Path(__file__).parent / "fixtures" / "export-1"]
    with monkeypatch.context() as patch:
        patch.setattr("yeanay.backends.encoder.build.compile.compile_into", stop)
        run_here(*command, expect=130)
    assert "--model ./default" in run_here(*command).out


def test_a_stored_export_of_format_1_opens(cache):
    engine = yeanay.load(Path(__file__).parent / "fixtures" / "export-1")  # a tiny network with random weights
    reply = engine.predict("The parcel is late", {"q": {"type": "noul", "instructions": "Late?"}})
    assert reply["answers"]["q"]["noul"] == pytest.approx(0.5175, abs=0.005)
    # Specialists record this hash.
    assert engine.models.get("tiny").fingerprint.startswith("89f64cf16a290b45")


@pytest.mark.skipif(platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="needs qemu-user on x86")
def test_a_processor_without_vnni_gives_the_same_answers(fast):
    question = {"q": {"type": "choice", "instructions": "Which?", "criteria": ["billing", "bugs", "sales"]}}
    program = f"""
import json, numpy as np, yeanay
from yeanay.backends.encoder.build.operators import FLOAT, Writer
from yeanay.backends.encoder.quantise import to_int8
from yeanay.backends.encoder.runtime.session import open_session

def sum_of_64_ones(matrix, scales):
    writer = Writer()
    writer.output("sums", writer.int8_linear(writer.input("rows", FLOAT), 64, matrix, scales))
    session = open_session(writer.model().SerializeToString(), 1)
    return float(session.run(None, dict(rows=np.ones((4, 64), np.float32)))[0][0, 0])

full_range = sum_of_64_ones(np.full((64, 64), 127, np.int8), np.full(64, 1 / 127, np.float32))
ours = sum_of_64_ones(*to_int8(np.ones((64, 64), np.float32)))
print(json.dumps([full_range, ours, yeanay.load("fast", threads=1).predict("It fails", {question})["answers"]["q"]]))
"""
    output = subprocess.check_output(["qemu-x86_64", "-cpu", "Haswell", sys.executable, "-c", program])
    full_range, ours, answer = json.loads(output)
    assert full_range < 40  # this processor does overflow
    assert ours == pytest.approx(64, rel=0.01)
    native = fast.predict("It fails", question)["answers"]["q"]
    assert answer["probabilities"] == pytest.approx(native["probabilities"], abs=0.02)


def test_the_graph_for_an_old_runtime_gives_the_same_answers(cache, monkeypatch):
    folder = Path(__file__).parent / "fixtures" / "export-1"
    asked = "The parcel is late", {"late": {"type": "noul", "instructions": "Late?"}}
    expected = yeanay.load(folder, threads=1).predict(*asked)
    for module in ("cache", "build.operators"):
        monkeypatch.setattr(f"yeanay.backends.encoder.{module}.IS_OLD_RUNTIME", True)
    assert yeanay.load(folder, threads=1).predict(*asked) == expected
    assert b"block_size" not in next(cache.glob("*-old/graph.onnx")).read_bytes()


def test_answering_leaves_no_telemetry_behind(run_cli, tmp_path, expected):
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "YEANAY_CACHE": str(model_cache.cache_folder())}
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert run_cli(*DEMO, env=environment | home).stdout == expected
    assert not list(tmp_path.iterdir())


def test_a_forked_child_answers_and_exits():
    program = """
import os, signal, sys, yeanay
model = yeanay.load("fast", threads=2)
before = model.predict("It fails", yeanay.preset("triage"))
if not os.fork():
    signal.alarm(60)
    sys.exit(model.predict("It fails", yeanay.preset("triage")) != before)
sys.exit(os.wait()[1] != 0)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
