"""How long autosave holds up a run and the window, beside a plain save of the same state.

python -m benchmarks.autosave
"""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtWidgets import QApplication

import apstudio as ap
from apstudio.app.application import create_application
from apstudio.app.persistence import autosave
from apstudio.app.persistence.recovery import CrashRecovery
from apstudio.formats.projects.recovery_copy import RecoveryCopy
from benchmarks.scale import one_field
from benchmarks.window import new_window


def longest_turn(done):
    longest = 0.0
    while not done():
        began = time.perf_counter()
        time.sleep(0.001)
        QApplication.processEvents()
        longest = max(longest, time.perf_counter() - began)
    return longest


def measure(neurons, folder):
    sim, chance = ap.Simulation(one_field(neurons, 128)), np.random.default_rng(1)
    sim.store("AF", [chance.choice(neurons, 128, replace=False) for _index in range(neurons // 16)])
    began = time.perf_counter()
    ap.save(sim, folder / "a.aps")
    plain = time.perf_counter() - began
    del sim

    window = new_window(folder)
    recovery = window.findChild(CrashRecovery)
    window.files.open(folder / "a.aps")
    window.run.step_by_hand([ap.present("CU", "round")], [ap.learn("AF")])
    longest_turn(lambda: window.run.idle)
    recovery.start(folder / "copies")
    turn = longest_turn(lambda: any(copy.has_state for copy in RecoveryCopy.find_all(folder / "copies")))
    stall = window.findChild(autosave.Autosave).stalled
    window.shut_down()
    recovery.close()
    every = max(autosave.RUNNING_SECONDS, autosave.STALL_BACKOFF_FACTOR * stall)
    print(
        f"{neurons:>6} neurons: a save {plain * 1000:.0f} ms; autosave holds the run {stall * 1000:.0f} ms "
        f"every {every:.0f} s; the window's longest turn {turn * 1000:.0f} ms"
    )


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    create_application()
    for size in (16384, 65536):
        with TemporaryDirectory() as scratch:
            measure(size, Path(scratch))
