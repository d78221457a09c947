"""The longest pause of the window with a program of 10,000 lines, beside the same steps with 100 lines.

xvfb-run -s "-screen 0 1600x1000x24" python -m benchmarks.long_program
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QListWidget

import apstudio as ap
from apstudio.app.application import create_application
from apstudio.app.main_window import MainWindow
from apstudio.app.services import Navigator
from apstudio.model.debugging import Watch
from apstudio.model.tables import Table
from apstudio.panels.operations.controller import OperationsController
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
    project.program += "def greet(name):\n    print(name)\ndef test_idle():\n    idle()\n"
    project.program += (
        'def teach(table="pets"):\n    for name, features in objects(table):\n        greet(name)\n'
    )
    project.set_table("pets", Table(("name", "fur"), (("cat", "yes"),)))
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


def steps(window: MainWindow, path: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    """Prepare the window for each step in turn, and yield the step with its title."""
    document, commands, canvas = window.document, window.commands, window.canvas_area.canvas
    editor, show = window.docks["program"].editor, window.get(Navigator).panel_requested.emit

    def rename() -> None:
        with document.editor.edit("Rename"):
            document.project.rename("BF", "Buffer")

    def watch() -> None:
        with document.editor.edit("Watch"):
            document.project.set_watches([Watch("count(AF) + len(unset)")])

    yield "open", partial(window.files.open, path)
    yield "show the program", partial(show, "program")
    editor.go_to_line(3)
    yield "type a letter", partial(QTest.keyClick, editor, Qt.Key.Key_R)
    yield "undo", commands["edit.undo"].trigger
    yield "paste the program again", partial(editor.insertPlainText, editor.text())
    yield "undo the paste", commands["edit.undo"].trigger
    editor.selectAll()
    yield "indent all", partial(QTest.keyClick, editor, Qt.Key.Key_Tab)
    yield "undo the indent", commands["edit.undo"].trigger
    yield "go to the last line", partial(editor.go_to_line, editor.blockCount() - 1)
    yield "set a breakpoint", commands["debug.breakpoint"].trigger
    editor.go_to_line(3)
    yield "type above it", partial(QTest.keyClick, editor, Qt.Key.Key_Space)
    yield "open the chart", partial(show, "timing_chart")
    yield "undo beside the chart", commands["edit.undo"].trigger
    view = window.docks["timing_chart"].view
    cell = view.chart_geometry.cell_rect(0, 0, 2).center()
    yield (
        "click in the chart",
        partial(QTest.mouseClick, view.viewport(), Qt.MouseButton.LeftButton, pos=cell),
    )
    yield "start a run", commands["run.step"].trigger
    yield "step over", commands["debug.over"].trigger
    yield "add a watch", watch
    yield "select a field", partial(canvas.select, ["AF"])
    yield "ask why", commands["debug.why"].trigger
    yield "keep a reference", commands["debug.keep_reference"].trigger
    commands["debug.discard_reference"].trigger()
    yield "record the history", commands["debug.write_history"].trigger
    commands["run.stop"].trigger()
    yield "run the tests", commands["debug.tests"].trigger
    yield "choose a procedure with parameters", partial(window.run.choose_procedure, "greet")
    yield "write operations", window.get(OperationsController).write
    yield "recognize", partial(window.get(OperationsController).recognize, ["round"])
    yield "rename a field", rename
    yield "select it", partial(canvas.select, ["Buffer"])
    yield "duplicate a field", commands["edit.duplicate"].trigger
    yield "show the tables", partial(show, "tables")
    names = window.docks["tables"].findChildren(QListWidget, "names")[0]
    names.editItem(names.item(0))
    QTest.keyClicks(name_edit := names.findChildren(QLineEdit)[-1], "animals")
    yield "rename a table", partial(QTest.keyClick, name_edit, Qt.Key.Key_Return)
    assert 'table="animals"' in document.project.program
    show("plots")
    window.run.forget_learning()
    document.editor.undo_stack.setClean()
    longest_pause(window, lambda: None)


if __name__ == "__main__":
    app = create_application()
    with tempfile.TemporaryDirectory() as scratch:
        window = new_window(Path(scratch))
        window.show_at(1366, 740)
        longest_pause(window, lambda: None)
        print("Longest pause in ms, and in brackets the longest in CPU time of the window's process")
        for lines, procedure_lines in ((100, 10), (10_000, 10), (10_000, 10_000)):
            write_project(path := Path(scratch, f"{lines}-{procedure_lines}.aps"), lines, procedure_lines)
            print(f"{lines:,} lines, {procedure_lines:,} in a procedure")
            for title, step in steps(window, path):
                print(f"  {title}: {longest_pause(window, step)}", flush=True)
        window.shut_down()
