"""Where compiled kernels are kept, and the first-ever compile. This module does not import numba."""

import hashlib
import os
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from apstudio.model.kinds import KINDS

_KERNELS = Path(__file__).with_name("kernels")


@cache
def cache_folder() -> Path:
    """Named after all the kernels' sources, because numba notices a change only in a function's own file."""
    numba = find_spec("numba")
    sources = [*sorted(_KERNELS.glob("*.py")), Path(str(numba and numba.origin))]
    stamps = [(str(path), path.stat().st_mtime_ns, path.stat().st_size) for path in sources]
    digest = hashlib.sha256(repr((sys.version, stamps)).encode()).hexdigest()
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("apstudio")) / digest[:16]


def is_compiled() -> bool:
    return (cache_folder() / "complete").exists()


def mark_compiled() -> None:
    # numba makes the folder, unless it cannot write there and has fallen back on another.
    if cache_folder().is_dir() and not is_compiled():
        (cache_folder() / "complete").touch()


def start_compiler() -> "subprocess.Popen[bytes]":
    """Fill the cache from another process: on a thread, numba would hold the GIL and stall the window."""
    behaviours = (kind.behaviour.partition(":")[0] for kind in KINDS.values() if kind.behaviour)
    modules = ["apstudio.runtime.kernels", *behaviours]
    return subprocess.Popen(
        [sys.executable, "-c", f"import sys; sys.path[:] = {sys.path!r}; import {', '.join(modules)}"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
