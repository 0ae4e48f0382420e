"""How many threads a model should use."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

_QUOTA_FILES = (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])  # in cgroups 2 and 1


def usable_cores(root: Path = Path("/")) -> int:
    """Physical cores, within this process's affinity and its containers' quotas. `root` holds /proc and /sys."""
    import psutil

    # Where the physical cores are unknown, as on some Arm machines, each logical one is usually a whole core.
    limits = [psutil.cpu_count(logical=False) or os.cpu_count() or 1, *_quotas(root)]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    return min(limits)


def _quotas(root: Path) -> Iterator[int]:
    for folder in _cgroups(root):
        for names in _QUOTA_FILES:
            with suppress(OSError, ValueError):  # no such file, or "max"
                quota, period = map(int, " ".join((folder / name).read_text() for name in names).split())
                if quota > 0:
                    yield max(1, quota // period)


def _cgroups(root: Path) -> Iterator[Path]:
    """This process's cgroups and all their parents, any of which may set the quota."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                own = PurePosixPath(path.lstrip("/"))
                mount = root / "sys/fs/cgroup" / ("cpu" if controllers else "")
                yield from (mount / group for group in (own, *own.parents))
