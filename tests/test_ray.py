import os
import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from yeanay.backends.encoder import cache

QUESTIONS = '{"refund": {"type": "noul", "instructions": "Is a refund wanted?"}}'
ON_LOOPBACK = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
ON_LOOPBACK |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}
HEAD = """
import sys, ray
head = ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=2**28, _temp_dir=sys.argv[1])
print(head.address_info["gcs_address"], flush=True)
sys.stdin.read()
"""


@pytest.fixture(scope="module")
def cluster(fast):
    """A real cluster that reaches nothing outside this machine: its address and its first process."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:  # a short path, for Ray's sockets
        # Without this file Ray asks the clouds' metadata services where it runs, even with usage reports off.
        Path(home, "ray_bootstrap_config.yaml").write_text("max_workers: 0")
        environment = os.environ | ON_LOOPBACK | {"HOME": home, "YEANAY_CACHE": str(cache.cache_folder())}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-c", HEAD, home], env=environment, **pipes) as head:
            yield head.stdout.readline().strip(), psutil.Process(head.pid)


def busy_worker(head):
    for process in head.children(recursive=True):
        with suppress(psutil.Error):
            if "".join(process.cmdline()).startswith("ray::Map"):
                return process
    return None


def test_ray_gives_the_same_bytes_although_a_worker_is_killed(cluster, tmp_path, run_cli):
    address, head = cluster
    assert address.startswith("127.0.0.1:")
    lines = [f"{n:05},Order {n} was late; refund it" if n % 500 else f"{n:05}," for n in range(2_000)]
    (tmp_path / "in.csv").write_text("\n".join(["id,text", *lines]))
    (tmp_path / "q.json").write_text(QUESTIONS)
    common = ["run", "in.csv", "--questions", "q.json", "--text", "text", "--model", "fast", "--threads", "1"]
    run_cli(*common, "--out", "alone.csv", cwd=tmp_path)

    command = [sys.executable, "-m", "yeanay", *common, "--out", "ray.csv", "--ray", address]
    progress, killed = tmp_path / "ray.csv.progress", False
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | ON_LOOPBACK) as run:
        while run.poll() is None and not killed:
            if progress.exists() and progress.read_bytes().count(b"\n") > 1 and (worker := busy_worker(head)):
                worker.kill()
                killed = True
            time.sleep(0.02)
    assert killed
    assert run.returncode == 0
    assert (tmp_path / "ray.csv").read_bytes() == (tmp_path / "alone.csv").read_bytes()
