"""Every request to Hugging Face: with no telemetry, and with the user's token only while the hub takes it.

The client keeps its telemetry setting for a whole process. So single files are read with headers of our own, and whole
folders are downloaded in a process of their own. Either way, the client stays as the user's program set it up.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from yeanay.errors import ModelError

Result = TypeVar("Result")
_REFUSALS = (401, 403)
_PAST_THE_END = 416


def cached_file(repo: str, name: str, revision: str) -> Path | None:
    """A file that the client's cache holds already. This sends no request."""
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(repo, name, revision=revision)
    return Path(found) if isinstance(found, str) else None


def assets_folder() -> Path:
    """Our place in the client's home, beside its cache."""
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE) / "yeanay"


@contextmanager
def open_range(repo: str, name: str, revision: str, start: int, stop: int | None) -> Iterator[Any]:
    """The streamed response to a request for some of a file's bytes. Any failure, then or later, is a `ModelError`."""
    from huggingface_hub import constants, hf_hub_url
    from huggingface_hub.utils import get_token_to_send, http_stream_backoff

    last = "" if stop is None else stop - 1
    headers = {"User-Agent": "yeanay", "Accept-Encoding": "identity", "Range": f"bytes={start}-{last}"}

    def request(token: str | None) -> Any:
        signed = headers | {"Authorization": f"Bearer {token}"} if token else headers
        url, timeout = hf_hub_url(repo, name, revision=revision), constants.HF_HUB_DOWNLOAD_TIMEOUT
        response = stack.enter_context(http_stream_backoff("GET", url, headers=signed, timeout=timeout, max_retries=2))
        return response if response.status_code == _PAST_THE_END else response.raise_for_status()

    try:
        with ExitStack() as stack:
            yield _with_or_without(get_token_to_send(None), request)
    except ModelError:
        raise
    except Exception as error:  # the client lets through its HTTP library's errors, and has changed that library
        raise ModelError(_cause(error)) from error


def download_folder(repo: str, patterns: Sequence[str], revision: str | None) -> Path:
    """Download the matching files that the cache lacks. With no network, this gives what the cache holds."""
    arguments = {"repo_id": repo, "allow_patterns": list(patterns), "revision": revision}
    settings = {"HF_HUB_DISABLE_TELEMETRY": "1", "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    command = [sys.executable, "-P", "-m", __name__, json.dumps(arguments)]
    done = subprocess.run(command, env=os.environ | settings, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    if done.returncode:
        raise ModelError(f"the process that downloads ended with status {done.returncode}")
    result = json.loads(done.stdout.splitlines()[-1])
    if "error" in result:
        raise ModelError(result["error"])
    return Path(result["path"])


def _snapshot(arguments: dict[str, Any]) -> dict[str, str]:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import get_token_to_send

    def request(token: str | None) -> str:
        return str(snapshot_download(**arguments, token=token or False))

    try:
        return {"path": _with_or_without(get_token_to_send(None), request)}
    except (Exception, KeyboardInterrupt) as error:
        return {"error": _cause(error)}


def _with_or_without(token: str | None, request: Callable[[str | None], Result]) -> Result:
    """The hub refuses an expired token even for a public file, which needs none."""
    try:
        return request(token)
    except Exception as error:
        if not token or _status(error) not in _REFUSALS:
            raise
    return request(None)


def _status(error: BaseException) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def _cause(error: BaseException) -> str:
    """What went wrong, and what would help."""
    from huggingface_hub import constants
    from huggingface_hub.errors import LocalEntryNotFoundError

    if isinstance(error, LocalEntryNotFoundError):  # its own text blames the connection, whatever happened
        error = error.__cause__ or error
    host = constants.ENDPOINT.rpartition("@")[2]  # without any password
    if constants.HF_HUB_OFFLINE:
        return "HF_HUB_OFFLINE forbids downloads"
    if (status := _status(error)) in _REFUSALS:
        return f"{host} refuses it with status {status}; a private or gated model needs a valid token (`hf auth login`)"
    if status:
        return f"{host} answers with status {status}" + ("; check the name and HF_ENDPOINT" if status == 404 else "")
    what = str(error) or type(error).__name__
    return f"the connection to {host} failed ({what})" if hasattr(type(error), "request") else what


if __name__ == "__main__":
    print(json.dumps(_snapshot(json.loads(sys.argv[1]))))  # noqa: T201
