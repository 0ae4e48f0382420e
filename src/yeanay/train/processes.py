"""One process, or several under `torchrun`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import distributed

from yeanay.errors import InputError


@contextmanager
def processes(device: str = "cpu") -> Iterator[torch.device]:
    """Join the other processes if `torchrun` started this one, and yield this process's device."""
    if device == "cuda":
        if not torch.cuda.is_available():
            raise InputError("device is cuda, but torch finds no GPU")
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True)
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
    joined = distributed.is_torchelastic_launched()
    if joined:
        distributed.init_process_group("nccl" if device == "cuda" else "gloo")
    try:
        yield torch.device(device)
    finally:
        if joined:
            distributed.destroy_process_group()


def rank_and_count() -> tuple[int, int]:
    """This process's number, and how many there are. Only process 0 should write."""
    return (distributed.get_rank(), distributed.get_world_size()) if distributed.is_initialized() else (0, 1)


def report(message: str) -> None:
    """Show a line of progress."""
    if rank_and_count()[0] == 0:
        print(message, file=sys.stderr, flush=True)  # noqa: T201
