"""All the benchmarks, or the named ones, each in a process of its own. The window's need a display.

xvfb-run -s "-screen 0 1700x1100x24" python -m benchmarks [NAME ...] [--peers FOLDER] [--table TABLE.csv]
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

import platformdirs

NAMES = (
    "recall",
    "programs",
    "history",
    "scale",
    "startup",
    "window",
    "long_program",
    "pauses",
    "interfaces",
    "autosave",
    "sweeps",
    "canvas",
    "hopfield",
    "learning",
    "maps",
    "map_import",
    "levers",
)
# Each inner list is one `pip install`. Peers go into folders of their own, never into the environment.
PEERS = {
    "canvas": [["NodeGraphQt", "setuptools"]],
    "hopfield": [["hopfieldnetwork", "matplotlib"]],
    "maps": [
        ["--no-deps", "fcmpy==0.0.21"],
        ["pandas", "scipy", "scikit-fuzzy", "networkx", "tqdm", "openpyxl", "xlrd"],
    ],
}


def run(name: str, peers: Path, table: Path | None) -> int:
    environment = dict(os.environ)
    if name in PEERS:
        if not (peers / name).exists():
            for packages in PEERS[name]:
                subprocess.run(
                    [sys.executable, "-m", "pip", "install", "-q", "--target", peers / name, *packages],
                    check=True,
                )
        environment["PYTHONPATH"] = str(peers / name)
    if name == "maps":
        # FCMpy is several times slower when its small products are shared out among threads.
        environment["OPENBLAS_NUM_THREADS"] = "1"
    arguments = [table] if name == "history" and table else []
    print(f"\n== {name}", flush=True)
    began = time.perf_counter()
    finished = subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], env=environment)
    outcome = "failed after" if finished.returncode else "took"
    print(f"({name} {outcome} {time.perf_counter() - began:.0f} s)", flush=True)
    return abs(finished.returncode)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    parser.add_argument("--peers", type=Path, default=platformdirs.user_cache_path("apstudio") / "peers")
    parser.add_argument("--table", type=Path, help="for history, in place of the animals project's own")
    given = parser.parse_args()
    sys.exit(max(run(name, given.peers, given.table) for name in given.names or NAMES))
