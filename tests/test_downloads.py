"""What reaches Hugging Face, as a small stand-in for it on this machine records."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from yeanay.backends.encoder import download
from yeanay.backends.encoder.checkpoint import Checkpoint, built_in_folders
from yeanay.files import sha256

FIXTURES = Path(__file__).parent / "fixtures"
COMMIT = "a" * 40
SMALL = 4_096  # bytes; more than the tiny backbone's header
AGENTS = {"standardEnvVars": ["AI_AGENT"], "harnesses": {"some-agent": {}}}  # the client names those that it finds
ASK = ("ask", "The parcel is late", "--ask", "Late?", "--threads", "1", "--model")


class Hub(BaseHTTPRequestHandler):
    """Serves `files`, by name, as those of any repository."""

    def do_GET(self):
        body = self.do_HEAD()
        sent = self.server.tamper(body) if len(body) > SMALL and "safetensors" in self.path else body
        self.server.sent += len(sent)
        with suppress(ConnectionError):
            self.wfile.write(sent)
        if len(sent) < len(body):
            self.server.may_hang_up.wait()

    def do_HEAD(self):
        self.server.seen.append((self.path, self.headers["User-Agent"]))
        body = self.body()
        if self.headers["Authorization"] not in self.server.credentials:
            body = None
            self.send_response(401)
        elif body and self.server.has_ranges and self.headers["Range"]:
            first, _, last = self.headers["Range"].removeprefix("bytes=").partition("-")
            size, body = len(body), body[int(first) : int(last or len(body)) + 1]
            self.send_response(206 if body else 416)
            self.send_header("Content-Range", f"bytes {first}-{int(first) + len(body) - 1}/{size}")
        else:
            self.send_response(404 if body is None else 200)
        self.send_header("X-Repo-Commit", self.server.commit)
        self.send_header("ETag", hashlib.sha1(self.path.encode()).hexdigest())
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        return body or b""

    def body(self):
        files, name = self.server.files, self.path.rpartition("/")[2]
        if "/resolve/" in self.path:
            return files[name].read_bytes() if name in files else None
        if "/tree/" in self.path:
            reply = [
                {"type": "file", "path": n, "size": path.stat().st_size, "oid": COMMIT} for n, path in files.items()
            ]
        else:
            reply = AGENTS if name == "agent-harnesses" else {"id": "owner/model", "sha": COMMIT}
        return json.dumps(reply).encode()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.seen, server.files, server.commit = [], {}, COMMIT
        server.sent, server.has_ranges, server.credentials, server.tamper = 0, True, [None], bytes
        server.may_hang_up = threading.Event()
        server.may_hang_up.set()
        server.env = {
            "PATH": os.environ["PATH"],
            "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "hub"),
            "YEANAY_CACHE": str(tmp_path / "cache"),
            "AI_AGENT": "some-agent",
        }
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.may_hang_up.set()
        server.shutdown()


@pytest.fixture
def tiny(hub, tmp_path):
    """A checkpoint whose backbone is on the hub."""
    export, folder = FIXTURES / "export-1", tmp_path / "tiny"
    hub.files = {"model.safetensors": export / "backbone.safetensors", "tokenizer.json": export / "tokenizer.json"}
    names = ["embedding", "position", "token_type", *(f"layers.{{}}.{part}" for part in ("qkv", "out", "up", "down"))]
    backbone = {
        "repo": "owner/model",
        "revision": COMMIT,
        "sha256": {name: sha256(path) for name, path in hub.files.items()},
        "tensors": {name: [name] for name in names},
    }
    folder.mkdir()
    shutil.copy(export / "delta.safetensors", folder)
    config = json.loads((export / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"backbone": backbone}))
    return folder


def telemetry(hub):
    """The requests that ask for no model, or that say more of this machine than the client's and Python's versions."""
    return [
        (path, agent)
        for path, agent in hub.seen
        if "owner/model" not in path
        or {part.split("/")[0] for part in agent.split("; ")} - {"yeanay", "unknown", "hf_hub", "python"}
    ]


def test_a_first_load_sends_no_telemetry_and_later_ones_send_nothing(hub, tiny, run_cli):
    first = run_cli(*ASK, tiny, env=hub.env).stdout
    assert {path.rpartition("/")[2] for path, _ in hub.seen} == set(hub.files)
    assert not telemetry(hub)
    hub.seen.clear()
    assert run_cli(*ASK, tiny, env=hub.env).stdout == first
    run_cli(*ASK, tiny, "--precision", "float32", env=hub.env)  # this compiles again, from the files at hand
    assert not hub.seen


def test_the_rest_of_a_program_keeps_the_clients_own_settings(hub, tiny):
    program = f"""
import huggingface_hub, os, yeanay
yeanay.load({str(tiny)!r}, threads=1)
assert not any("HF_HUB" in name for name in os.environ)
huggingface_hub.model_info("users/own")
"""
    subprocess.run([sys.executable, "-c", program], env=hub.env, check=True)
    *_, (path, agent) = hub.seen
    assert "users/own" in path and "torch/" in agent
    assert not [path for path, _ in telemetry(hub) if "owner/model" in path]


def test_a_chat_model_downloads_without_telemetry_and_opens_with_the_hub_gone(hub, run_cli):
    hub.files = {path.name: path for path in (FIXTURES / "decoder-1/base").iterdir()}
    first = run_cli(*ASK, "decoder:owner/model", env=hub.env).stdout
    assert any("model.safetensors" in path for path, _ in hub.seen)
    assert not telemetry(hub)
    assert run_cli(*ASK, "decoder:owner/model", env=hub.env | {"HF_HUB_OFFLINE": "1"}).stdout == first


def test_a_damaged_download_is_fetched_again(hub, tiny, run_cli, tmp_path):
    first = run_cli(*ASK, tiny, env=hub.env).stdout
    next(tmp_path.glob("hub/**/*model.safetensors")).write_bytes(b"torn")
    shutil.rmtree(tmp_path / "cache")
    assert run_cli(*ASK, tiny, env=hub.env).stdout == first


def test_a_file_that_the_hub_lacks_is_named(hub, tiny, run_cli):
    del hub.files["model.safetensors"]
    error = run_cli(*ASK, tiny, env=hub.env, expect=1).stderr
    assert "cannot download model.safetensors of owner/model" in error
    assert "404" in error and "connection" not in error


@pytest.mark.parametrize("model", ["tiny", "decoder:owner/model"])
def test_an_expired_token_does_not_block_a_public_model(hub, tiny, run_cli, model):
    if model != "tiny":
        hub.files = {path.name: path for path in (FIXTURES / "decoder-1/base").iterdir()}
    run_cli(*ASK, tiny if model == "tiny" else model, env=hub.env | {"HF_TOKEN": "expired"})


def test_a_private_model_needs_its_token(hub, tiny, run_cli):
    hub.credentials = ["Bearer valid"]
    error = run_cli(*ASK, tiny, env=hub.env | {"HF_TOKEN": "expired"}, expect=1).stderr
    assert "valid token" in error and "connection" not in error
    run_cli(*ASK, tiny, env=hub.env | {"HF_TOKEN": "valid"})


def test_other_failures_name_their_cause(hub, tiny, run_cli):
    def error(**settings):
        return run_cli(*ASK, tiny, env=hub.env | settings, expect=1).stderr

    assert "HF_HUB_OFFLINE forbids" in error(HF_HUB_OFFLINE="1")
    assert "set HF_HOME" in error(HF_HOME=str(tiny / "config.json"))
    assert not hub.seen
    hub.tamper = lambda body: b""
    assert "the connection to http://127.0.0.1" in error()


def test_a_file_in_the_clients_cache_is_not_downloaded(hub, tiny, run_cli):
    program = f"import huggingface_hub; huggingface_hub.snapshot_download('owner/model', revision={COMMIT!r})"
    subprocess.run([sys.executable, "-c", program], env=hub.env, check=True)
    hub.seen.clear()
    run_cli(*ASK, tiny, env=hub.env)
    assert not hub.seen


@pytest.fixture
def pair(tiny, tmp_path):
    """A folder that stands for two models, of which only the second needs a download."""
    shutil.copytree(FIXTURES / "export-1", tmp_path / "pair/default")
    shutil.copytree(tiny, tmp_path / "pair/multilingual")
    return tmp_path / "pair"


@pytest.mark.parametrize("command", ["serve", "label"])
def test_a_server_that_cannot_get_all_its_models_does_not_listen(hub, pair, run_cli, tmp_path, command):
    (tmp_path / "rows.csv").write_text("text\nThe parcel is late\n")
    (tmp_path / "asked.json").write_text(json.dumps({"late": {"type": "noul", "instructions": "Late?"}}))
    labelling = ["rows.csv", "--questions=asked.json", "--profile=taught", "--no-browser"] if command == "label" else []
    hub.files = {}
    error = run_cli(command, *labelling, "--port=0", "--model", pair, env=hub.env, cwd=tmp_path, expect=1, timeout=300)
    assert "cannot download" in error.stderr and "--model default" in error.stderr


def test_an_mcp_call_does_not_wait_out_a_download(hub, pair):
    program = f"""
import yeanay
from yeanay.serve import mcp
tools = mcp.Tools(lambda: yeanay.load({str(pair)!r}, threads=1), None, None)
mcp._PATIENCE_SECONDS = 0
try:
    tools.run_preset("guard", "The parcel is late")
except mcp.ToolError as error:
    print(error)
print(list(tools.warm_up().result().models.loaded))
print(tools.run_preset("guard", "The parcel is late")["model"])
"""
    printed = subprocess.check_output([sys.executable, "-c", program], env=hub.env, text=True).splitlines()
    assert "still being downloaded" in printed[0]
    assert printed[1:] == ["['default', 'multilingual']", "tiny"]


class Fetch:
    """Downloads the tiny backbone, whole or as an excerpt, from a file that also holds two unused tensors."""

    def __init__(self, hub, tiny, as_excerpt):
        self.hub, self.used = hub, load_file(hub.files["model.safetensors"])
        unused = dict.fromkeys(["decoder", "lm_head"], np.ones(50_000, np.float32))  # stored before and among the rest
        whole = hub.files["model.safetensors"] = tiny.parent / "whole.safetensors"
        save_file(self.used | unused, whole)
        config = json.loads((tiny / "config.json").read_text())
        config["backbone"]["sha256"]["model.safetensors"] = sha256(whole)
        (tiny / "config.json").write_text(json.dumps(config))
        prefixes = ("embedding", "layers.", "position", "token_type")
        pins = {sha256(whole): download.Excerpt(prefixes, excerpt_hash(whole, prefixes))} if as_excerpt else {}
        self.size = sum(tensor.nbytes for tensor in self.used.values()) if as_excerpt else whole.stat().st_size
        self.program = f"""
from pathlib import Path
from yeanay.backends.encoder.checkpoint import Checkpoint
from yeanay.backends.encoder.download import EXCERPTS, Excerpt
EXCERPTS.update({pins!r})
print(Checkpoint(Path({str(tiny)!r})).backbone_file("model.safetensors"))
"""

    def start(self):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([sys.executable, "-c", self.program], env=self.hub.env, text=True, **pipes)

    def check(self, process=None):
        out, err = (process or self.start()).communicate()
        assert out, err
        found = load_file(out.strip())
        assert all(np.array_equal(found[name], tensor) for name, tensor in self.used.items())
        return Path(out.strip())


def excerpt_hash(path, prefixes):
    """What belongs in `EXCERPTS` for a file."""

    class LocalFile:
        def read(self, spans):
            for span in spans:
                stream.seek(span.start)
                yield stream.read(len(span))

    with path.open("rb") as stream:
        header, spans = download._plan(LocalFile(), prefixes)
        digest = hashlib.sha256(header)
        for piece in LocalFile().read(spans):
            digest.update(piece)
    return digest.hexdigest()


@pytest.fixture(params=["excerpt", "whole"])
def fetch(request, hub, tiny):
    return Fetch(hub, tiny, request.param == "excerpt")


def test_only_the_used_tensors_travel_and_only_once(hub, fetch):
    for process in [fetch.start() for _ in range(3)]:
        fetch.check(process)
    assert fetch.size <= hub.sent < fetch.size + SMALL


def test_a_killed_download_goes_on_where_it_stopped(hub, fetch, tmp_path):
    hub.tamper = lambda body: body[:-1]
    hub.may_hang_up.clear()
    process = fetch.start()
    while not (kept := sum(size for path in tmp_path.rglob("*.part") if (size := path.stat().st_size) > SMALL)):
        assert process.poll() is None
        time.sleep(0.01)
    process.kill()
    process.communicate()
    hub.tamper, hub.sent = bytes, 0
    fetch.check()
    assert hub.sent < fetch.size - kept + SMALL


def test_a_download_that_was_killed_at_its_very_end_is_kept(hub, fetch):
    path = fetch.check()
    path.rename(f"{path}.part")
    hub.sent = 0
    fetch.check()
    assert hub.sent < SMALL


def test_dropped_connections_are_taken_up_again(hub, fetch):
    hub.tamper = lambda body: body[: len(body) // 2]
    fetch.check()
    assert hub.sent < fetch.size + SMALL


def test_a_server_without_ranges_will_do(hub, fetch):
    hub.has_ranges = False
    path = fetch.check()
    os.truncate(path.rename(f"{path}.part"), fetch.size // 2)
    fetch.check()


@pytest.mark.parametrize("tamper", [lambda body: body[:-1] + bytes([body[-1] ^ 1]), lambda body: b"<" * len(body)])
def test_wrong_bytes_are_refused_and_not_kept(hub, fetch, tamper):
    hub.tamper = tamper
    assert "does not have the recorded SHA-256" in fetch.start().communicate()[1]
    hub.tamper = bytes
    fetch.check()


def test_the_pinned_excerpt_of_the_default_backbone_has_its_hash():
    checkpoint = Checkpoint(built_in_folders()["default"])
    excerpt = download.EXCERPTS[checkpoint.config.backbone["sha256"]["model.safetensors"]]
    assert excerpt_hash(checkpoint.backbone_file("model.safetensors"), excerpt.prefixes) == excerpt.sha256


def test_one_command_downloads_a_model_ahead(hub, fast, run_cli):
    checkpoint = fast.models.get("fast").checkpoint
    hub.commit = checkpoint.config.backbone["revision"]
    hub.files = {name: checkpoint.backbone_file(name) for name in checkpoint.config.backbone["sha256"]}
    listed = json.loads(run_cli("models", "fast", "--download", "--json", "--threads", 1, env=hub.env).stdout)
    assert [(model["name"], model["compiled"]) for model in listed["models"]] == [("fast", ["int8"])]
    hub.seen.clear()
    assert not run_cli(*ASK, "fast", env=hub.env).stderr
    assert not hub.seen
