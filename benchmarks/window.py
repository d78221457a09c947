"""The window at unlimited speed with four live rasters, beside the same program without a window.

xvfb-run -s "-screen 0 1600x1000x24" python -m benchmarks.window [N:M ...]
"""

import gc
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, QSettings, Qt, QTimer
from PySide6.QtWidgets import QWidget

import apstudio as ap
from apstudio.app.application import DEFAULT_SIZE, create_application
from apstudio.app.main_window import MainWindow
from apstudio.app.services import Navigator
from apstudio.panels import EXTENSION
from benchmarks.programs import structure, task

SECONDS = 2
FOR_EVER = "\ndef for_ever(*given):\n    while True:\n        main(*given)\n"


class Frames(QObject):
    """Counts the paintings of one raster."""

    def __init__(self, raster: QWidget) -> None:
        super().__init__()
        self.count = 0
        raster.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:  # noqa: N802
        self.count += event.type() == QEvent.Type.Paint
        return False


def new_window(folder: Path) -> MainWindow:
    return MainWindow(QSettings(str(folder / "settings.ini"), QSettings.Format.IniFormat), EXTENSION)


def spin(seconds: float) -> float:
    """Run the event loop, and give the longest that it kept a timer waiting."""
    loop, ticks = QEventLoop(), []
    timer = QTimer(interval=10, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()
    return float(np.diff(ticks).max(initial=0))


def without_window(project: ap.Project, given: tuple) -> float:
    sim = ap.Simulation(project)
    sim.start("for_ever", given)
    sim.proceed(deadline=time.perf_counter() + 1)
    clock = sim.clock
    sim.proceed(deadline=time.perf_counter() + SECONDS)
    return (sim.clock - clock) / SECONDS


def in_window(project: ap.Project, given: tuple, folder: Path) -> tuple[float, float, float]:
    # Freeing the simulations of earlier rounds would count as a pause of this window.
    gc.collect()
    window = new_window(folder)
    window.show_at(*DEFAULT_SIZE)
    window.document.open(project.copy())
    window.get(Navigator).plot_requested.emit("Coder")
    while not window.run.idle:
        spin(0.2)
    window.run.set_speed(None)
    window.run.start("for_ever", given, {}, None)
    spin(1)
    assert len(window.run.snapshot.trace.rasters) == 4
    frames, clock = Frames(window.docks["plots"].lanes[0].plot.viewport()), window.run.snapshot.clock
    pause = spin(SECONDS)
    speed = (window.run.snapshot.clock - clock) / SECONDS
    window.shut_down()
    window.hide()
    return speed, frames.count / SECONDS, pause


def compare(n: int, m: int, folder: Path) -> str:
    project, given = structure(n, m), task(1000)
    project.program += FOR_EVER
    rounds = [(without_window(project, given), *in_window(project, given, folder)) for _round in range(3)]
    alone, shown, frames, _pause = np.median(rounds, axis=0)
    return (
        f"n = {n}, m = {m}: {alone:,.0f} clocks a second alone, {shown:,.0f} shown ({shown / alone:.0%}), "
        f"{frames:.0f} frames a second, longest pause {np.max(rounds, axis=0)[3] * 1000:.0f} ms"
    )


if __name__ == "__main__":
    app = create_application()
    with tempfile.TemporaryDirectory() as scratch:
        for size in sys.argv[1:] or ["4096:64", "16384:128"]:
            print(compare(*map(int, size.split(":")), Path(scratch)))
