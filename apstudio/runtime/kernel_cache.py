"""Compiles the numba kernels in subprocesses on first use, and manages their cache on disk."""

import hashlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from apstudio.model.kinds import KINDS

_KERNELS = Path(__file__).with_name("kernels")
_POLL_SECONDS = 0.05


@cache
def cache_folder() -> Path:
    """Return the cache folder for compiled kernels. Its name changes when any kernel's source does.

    numba itself notices a change only in a function's own file.
    """
    numba = find_spec("numba")
    sources = [*sorted(_KERNELS.glob("*.py")), Path(str(numba and numba.origin))]
    stamps = [(str(path), path.stat().st_mtime_ns, path.stat().st_size) for path in sources]
    digest = hashlib.sha256(repr((sys.version, stamps)).encode()).hexdigest()
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("apstudio")) / digest[:16]


def is_compiled() -> bool:
    return all(_marker_file(group).exists() for group in _module_groups())


@contextmanager
def compilers() -> Iterator[Callable[[], bool]]:
    """Compile the kernels in subprocesses, because on a thread numba would hold the GIL.

    Yields a function that returns whether they are still running. Leaving the block kills them.
    """
    with ExitStack() as started:
        processes = []
        for group in _module_groups():
            processes.append(started.enter_context(_start(group)))
            started.callback(processes[-1].kill)
        yield lambda: any(process.poll() is None for process in processes)


def compile_now() -> None:
    with compilers() as is_running:
        while is_running():
            time.sleep(_POLL_SECONDS)


def compile_group(group: str) -> None:
    """Compile the numba kernels of `group`, "clock" or "rest", by importing them, and mark the group done."""
    for module in _module_groups()[group]:
        import_module(module)
    # The folder is missing if numba could not write there and used another.
    if cache_folder().is_dir():
        _marker_file(group).touch()


def _module_groups() -> dict[str, list[str]]:
    """Return the modules to compile, in two groups that take about equally long."""
    clock, *others = (
        f"apstudio.runtime.kernels.{name}" for name in ("clock", "batch", "rasters", "overlaps")
    )
    behaviours = [kind.behaviour.partition(":")[0] for kind in KINDS.values() if kind.behaviour]
    drivers = [kind.driver.partition(":")[0] for kind in KINDS.values() if kind.driver]
    return {"clock": [clock, *drivers], "rest": others + behaviours}


def _marker_file(group: str) -> Path:
    return cache_folder() / f"{group}-{_cpu_digest()}-complete"


@cache
def _cpu_digest() -> str:
    """Return a hash of the CPU that numba compiles for, since computers may share a cache folder."""
    from llvmlite import binding

    cpu = [binding.get_process_triple(), binding.get_host_cpu_name()]
    with suppress(RuntimeError):  # LLVM cannot list the features on every system.
        cpu.append(binding.get_host_cpu_features().flatten())
    overrides = [os.environ.get(f"NUMBA_{name}") for name in ("CPU_NAME", "CPU_FEATURES", "ENABLE_AVX")]
    return hashlib.sha256(repr((cpu, overrides)).encode()).hexdigest()[:16]


def _start(group: str) -> "subprocess.Popen[bytes]":
    work = f"from {__name__} import compile_group; compile_group({group!r})"
    code = f"import sys; sys.path[:] = {sys.path!r}; {work}"
    return subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
