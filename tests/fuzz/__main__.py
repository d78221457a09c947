"""A longer run: `python -m tests.fuzz TARGET SECONDS [FIRST_SEED]`. It keeps the input of each new fault."""

import faulthandler
import sys
import time
import traceback
from collections import Counter
from itertools import count
from pathlib import Path
from shutil import copytree
from tempfile import mkdtemp

from tests.fuzz.targets import TARGETS, try_seed

HANG_SECONDS = 60

name, seconds, *first = sys.argv[1:]
kept = Path(mkdtemp(prefix=f"fuzz-{name}-"))
(last := kept / "last").mkdir()
print(f"The inputs are in {kept}; after a crash or a hang, see {last}.")
faulthandler.enable()
outcomes, faults = Counter(), set()
for seed in count(*map(int, first)):
    if time.process_time() > float(seconds):
        break
    faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
    try:
        outcomes["taken" if try_seed(TARGETS[name], seed, last) else "refused"] += 1
    except Exception as error:
        outcomes["faults"] += 1
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if "apstudio" in Path(frame.filename).parts] or frames
        place = f"{own[-1].filename}:{own[-1].lineno}"
        fault = place, type(error), isinstance(error, AssertionError) and str(error)[:30]
        if fault not in faults:
            faults.add(fault)
            copytree(last, kept / str(seed))
            print(f"seed {seed}: {place}: {error!r:.300}")
print(f"{name}: {dict(outcomes)}")
sys.exit(bool(faults))
