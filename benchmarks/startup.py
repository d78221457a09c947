"""From the command to the result: the first-ever compile, then each start with the compile cached.

xvfb-run python -m benchmarks.startup
"""

import compileall
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import apstudio
from benchmarks.timing import fastest

FOOTBALL = str(Path(__file__).parents[1] / "projects" / "football.aps")
COMPILE = "from apstudio.runtime import kernel_cache as k; k.compile_now(); assert k.is_compiled()"
# The real command, ended as soon as the canvas has first been painted with the project in it.
SHOW_WINDOW = f"""
import os
from apstudio import __main__, cli

def patched(start=cli.main):
    from apstudio.canvas.items.node import NodeItem
    NodeItem.paint = lambda *given: os._exit(0)
    start([{FOOTBALL!r}])

cli.main = patched
__main__.main()
"""


def main(folder: str) -> None:
    compileall.compile_dir(Path(apstudio.__file__).parent, quiet=1)
    apart = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"), folder)

    def python(*arguments: str) -> None:
        subprocess.run([sys.executable, *arguments], env=os.environ | apart, check=True, capture_output=True)

    print(f"the first-ever compile {fastest(partial(python, '-c', COMPILE), rounds=1)[0]:.1f} s")
    starts = {
        "importing numpy alone": ("-c", "import numpy"),
        "apstudio check": ("-m", "apstudio", "check", FOOTBALL),
        "apstudio run": ("-m", "apstudio", "run", FOOTBALL),
        "the window": ("-c", SHOW_WINDOW),
    }
    times = fastest(*(partial(python, *arguments) for arguments in starts.values()), rounds=3)
    for name, seconds in zip(starts, times, strict=True):
        print(f"{name} {seconds:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
