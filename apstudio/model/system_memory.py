"""The memory that this process may use: the computer's, or less under a Linux container's limit."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_MEMBERSHIP = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")
# For cgroups v2 and v1, by controller: the files of the limit and the usage, and the cache's counter.
_NAMES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def total_memory() -> int:
    """Return the computer's RAM in bytes, or the process's cgroup memory limit if that is lower."""
    return min([psutil.virtual_memory().total, *(limit for limit, _used in _cgroup_limits())])


def available_memory() -> int:
    """Return the bytes that the process can still allocate."""
    free = (max(limit - used, 0) for limit, used in _cgroup_limits())
    return min([psutil.virtual_memory().available, *free])


def _cgroup_limits() -> Iterator[tuple[int, int]]:
    """Yield the limit and the bytes in use for each cgroup with a limit, from the process's own upwards."""
    for folder, (limit_file, usage_file, cache_name) in _cgroup_folders():
        # A cgroup without a limit lacks the file, or has "max" in it.
        with suppress(OSError, ValueError):
            limit, used = (int((folder / name).read_bytes()) for name in (limit_file, usage_file))
            counters = dict(map(str.split, (folder / "memory.stat").read_text("ascii").splitlines()))
            yield limit, used - int(counters.get(cache_name, 0))


def _cgroup_folders() -> Iterator[tuple[Path, tuple[str, str, str]]]:
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text("utf-8", "surrogateescape").splitlines():
            _number, controller, path = line.split(":", 2)
            if controller in _NAMES:
                own = Path(path.lstrip("/"))
                for group in (own, *own.parents):
                    yield _CGROUPS / controller / group, _NAMES[controller]
