"""Where compiled kernels are kept, and the first-ever compile. This module does not import numba."""

import hashlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from apstudio.model.kinds import KINDS

_KERNELS = Path(__file__).with_name("kernels")
_LOOK_SECONDS = 0.05


@cache
def cache_folder() -> Path:
    """Named after all the kernels' sources, because numba notices a change only in a function's own file."""
    numba = find_spec("numba")
    sources = [*sorted(_KERNELS.glob("*.py")), Path(str(numba and numba.origin))]
    stamps = [(str(path), path.stat().st_mtime_ns, path.stat().st_size) for path in sources]
    digest = hashlib.sha256(repr((sys.version, stamps)).encode()).hexdigest()
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("apstudio")) / digest[:16]


def is_compiled() -> bool:
    return all(_mark(share).exists() for share in _shares())


@contextmanager
def compilers() -> Iterator[Callable[[], bool]]:
    """Fill the cache from other processes: on a thread, numba would hold the GIL and stall the window.

    Gives a function that says whether they are still at work. Leaving the block ends them.
    """
    with ExitStack() as started:
        processes = []
        for share in _shares():
            processes.append(started.enter_context(_start(share)))
            started.callback(processes[-1].kill)
        yield lambda: any(process.poll() is None for process in processes)


def compile_now() -> None:
    with compilers() as at_work:
        while at_work():
            time.sleep(_LOOK_SECONDS)


def compile_share(share: str) -> None:
    """The work of one process."""
    for module in _shares()[share]:
        import_module(module)
    # numba makes the folder, unless it cannot write there and has fallen back on another.
    if cache_folder().is_dir():
        _mark(share).touch()


def _shares() -> dict[str, list[str]]:
    """The modules, in two halves that take about as long, each for a core."""
    clock, *others = (f"apstudio.runtime.kernels.{name}" for name in ("clock", "batch", "rasters", "tallies"))
    behaviours = [kind.behaviour.partition(":")[0] for kind in KINDS.values() if kind.behaviour]
    return {"clock": [clock], "rest": others + behaviours}


def _mark(share: str) -> Path:
    return cache_folder() / f"{share}-complete"


def _start(share: str) -> "subprocess.Popen[bytes]":
    work = f"from {__name__} import compile_share; compile_share({share!r})"
    code = f"import sys; sys.path[:] = {sys.path!r}; {work}"
    return subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
