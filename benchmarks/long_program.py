"""The longest pause of the window with a program of 10,000 lines, beside the same steps with 100 lines.

xvfb-run -s "-screen 0 1600x1000x24" python -m benchmarks.long_program
"""

import gc
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest

import apstudio as ap
from apstudio.app.application import create_application
from apstudio.app.main_window import MainWindow
from apstudio.app.services import Navigator
from benchmarks.window import new_window


def write_project(path: Path, lines: int, procedure_lines: int) -> None:
    project = ap.Project(neurons=1024, assembly=32)
    for index, (node_id, kind) in enumerate((("CU", "coder"), ("AF", "associative"), ("BF", "buffer"))):
        project.add(node_id, kind, at=(260 * index, 0))
    project.link("CU", "AF")
    project.link("AF", "BF")
    clocks = ('present(CU, "name {0}"), reset(BF)', 'learn(AF, label="name {0}"), send(AF, BF)  # {0}')
    project.program = "".join(
        f"    {clocks[line % 2].format(line)}\n" if line % procedure_lines else f"def step_{line}():\n"
        for line in range(lines)
    )
    ap.save(project, path)


def longest_pause(window: MainWindow, step: Callable[[], object]) -> str:
    """Do the step and all that follows from it, and return the longest gap between two ticks of a timer."""
    loop, ticks = QEventLoop(), [(time.perf_counter(), time.process_time())]

    def tick() -> None:
        ticks.append((time.perf_counter(), time.process_time()))
        if len(ticks) == 2:
            step()
        elif len(ticks) > 100 and window.run.idle:
            loop.quit()

    timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer, timeout=tick)
    timer.start()
    loop.exec()
    timer.stop()
    wall, cpu = (max(b[i] - a[i] for a, b in pairwise(ticks)) for i in (0, 1))
    return f"{wall * 1000:.0f} ({cpu * 1000:.0f})"


def measure(window: MainWindow, path: Path) -> dict[str, str]:
    editor, show = window.docks["program"].editor, window.get(Navigator).panel_requested.emit
    pauses = {"open": longest_pause(window, lambda: window.files.open(path))}
    pauses["show"] = longest_pause(window, lambda: show("program"))
    editor.go_to_line(3)
    pauses["key"] = longest_pause(window, lambda: QTest.keyClick(editor, Qt.Key.Key_R))
    pauses["undo"] = longest_pause(window, window.commands["edit.undo"].trigger)
    pauses["open the chart"] = longest_pause(window, lambda: show("timing_chart"))
    pauses["key beside the chart"] = longest_pause(window, lambda: QTest.keyClick(editor, Qt.Key.Key_Space))
    view = window.docks["timing_chart"].view
    cell = view.chart_geometry.cell_rect(0, 0, 2).center()
    click = partial(QTest.mouseClick, view.viewport(), Qt.MouseButton.LeftButton, pos=cell)
    window.commands["edit.undo"].trigger()
    longest_pause(window, lambda: None)
    pauses["click in the chart"] = longest_pause(window, click)
    pauses["step"] = longest_pause(window, window.commands["run.step"].trigger)
    show("plots")
    window.document.editor.undo_stack.setClean()
    return pauses


if __name__ == "__main__":
    # This is the threshold that the `apstudio` command sets.
    gc.set_threshold(100_000)
    app = create_application()
    with tempfile.TemporaryDirectory() as scratch:
        window = new_window(Path(scratch))
        window.show_at(1366, 740)
        longest_pause(window, lambda: None)
        print("Longest pause in ms, and in brackets the longest in CPU time of the window's process")
        for lines, procedure_lines in ((100, 10), (10_000, 10), (10_000, 10_000)):
            write_project(path := Path(scratch, f"{lines}-{procedure_lines}.aps"), lines, procedure_lines)
            pauses = ", ".join(f"{step} {pause}" for step, pause in measure(window, path).items())
            print(f"{lines:,} lines, {procedure_lines:,} in a procedure: {pauses}")
        window.shut_down()
