import subprocess
import sys
import threading
import time

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QProgressDialog,
    QSlider,
)

import apstudio as ap
from apstudio.panels import PANELS
from apstudio.panels.explain.trace_export import TraceExporter


def turn_wheel(widget, notches):
    window = widget.window()
    place = QPointF(widget.mapTo(window, widget.rect().center()))
    QTest.wheelEvent(window.windowHandle(), place, QPoint(0, 120 * notches))
    QApplication.processEvents()


def test_the_wheel_over_a_list_scrolls_the_inspector(tiny):
    tiny.select("AF")
    inspector = tiny.window.docks["inspector"]
    inspector.setMaximumHeight(160)
    combo = tiny.find(QComboBox, "inspector", "regulator")
    tiny.qtbot.waitUntil(lambda: inspector.verticalScrollBar().maximum() > 0)
    combo.setFocus()
    inspector.ensureWidgetVisible(combo)
    before = inspector.verticalScrollBar().value()
    turn_wheel(combo, -1)
    assert inspector.verticalScrollBar().value() > before
    assert not tiny.run.unsaved_work


@pytest.mark.parametrize("kind", ["hopfield", "formal", "map"])
def test_the_wheel_changes_no_list_number_or_slider(user, kind):
    project = ap.Project()
    project.add("N", kind, at=(0, 0))
    user.document.open(project)
    user.wait()
    user.canvas.select(["N"])
    user.commands["view.clock_controls"].setChecked(True)
    user.wait()
    QApplication.processEvents()
    kinds = {QComboBox: "currentIndex", QAbstractSpinBox: "text", QSlider: "value"}
    controls = [
        (each, getattr(each, name))
        for sort, name in kinds.items()
        for each in user.window.findChildren(sort)
        if not each.visibleRegion().isEmpty()
    ]
    assert len(controls) > 2
    for control, value in controls:
        for notches in (1, -1):
            before = value()
            turn_wheel(control, notches)
            assert value() == before, control.objectName()
    assert not user.run.unsaved_work


@pytest.mark.parametrize("kind", [None, "coder", "hopfield", "formal", "map"])
def test_every_button_and_command_can_be_pressed_in_any_project(user, qtbot, kind):
    def cancel():
        if shown := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            shown.close()

    user.dialog_watch.stop()
    canceller = QTimer(interval=5, timeout=cancel)
    canceller.start()
    project = ap.Project(neurons=256, assembly=8)
    if kind:
        project.add("N", kind, at=(0, 0))
    user.document.open(project)
    user.wait()
    pressed = []

    def press(name, act):
        pressed.append(name)
        act()
        user.run.pause()
        user.wait()

    with qtbot.captureExceptions() as failures:
        for panel in PANELS:
            user.commands[f"view.{panel.id}"].trigger()
            widget = user.window.docks[panel.id]
            QApplication.processEvents()
            # The palette would add the nodes whose absence is being tested.
            for button in widget.findChildren(QAbstractButton) if panel.id != "palette" else ():
                if button in widget.findChildren(QAbstractButton) and button.isVisible():
                    press(f"{panel.id} {button.objectName()}", button.click)
            for line in widget.findChildren(QLineEdit):
                if line in widget.findChildren(QLineEdit) and line.isVisible():
                    press(panel.id, lambda line=line: QTest.keyClick(line, Qt.Key.Key_Return))
        for command in user.commands:
            if command.id not in ("file.quit", "file.new") and command.menu != "help":
                press(command.id, user.commands[command.id].trigger)
    canceller.stop()
    # Qt's offscreen clipboard would free what Copy put there after Python has exited, and crash.
    QApplication.clipboard().clear()
    assert failures == []
    assert len(pressed) > 60


@pytest.mark.parametrize("failure", [MemoryError, KeyError, SystemExit])
def test_a_job_that_fails_unexpectedly_ends_its_dialog(tiny, qtbot, tmp_path, monkeypatch, failure):
    def fail(*_arguments):
        raise failure

    monkeypatch.setattr(TraceExporter, "_write", fail)
    tiny.answers = [tmp_path / "trace.csv", "Ok"]
    with qtbot.captureExceptions() as failures:
        tiny.commands["file.export_trace"].trigger()
        tiny.dialog_watch.stop()
        qtbot.waitUntil(lambda: not any(t.name == "apstudio errand" for t in threading.enumerate()))
        tiny.dialog_watch.start()
        tiny.wait()
    assert [each[0] for each in failures] == [failure]
    assert failure.__name__ in tiny.asked[-1]
    assert not any(each.isVisible() for each in tiny.window.findChildren(QProgressDialog))


def test_comments_survive_an_edit_and_save_as(user, tiny_path):
    tiny_path.write_text("# Mine\n" + tiny_path.read_text().replace('"buffer"', '"buffer"  # holds'))
    user.open(tiny_path)
    user.enter("title", "Edited")
    user.answers = [copy := tiny_path.with_name("copy.aps")]
    user.commands["file.save_as"].trigger()
    user.wait()
    assert copy.read_text() == tiny_path.read_text().replace("format = 1", 'format = 1\ntitle = "Edited"')


def test_closing_finishes_exports_and_abandons_other_jobs(tiny, tmp_path):
    release, ended = threading.Event(), threading.Event()
    tiny.tasks.compute("slow", lambda: (release.wait(20), ended.set()), print)
    path = tmp_path / "export.txt"
    for text in ("first", "last"):
        tiny.file_dialogs.export(path, lambda text=text: (time.sleep(0.05), path.write_text(text)))
    assert tiny.window.close()
    assert (path.read_text(), ended.is_set()) == ("last", False)
    release.set()


def test_a_task_counts_as_running_from_its_first_line(tiny):
    seen = []
    for _ in range(20):
        tiny.tasks.compute("probe", lambda: bool(tiny.tasks), seen.append)
        tiny.wait()
    assert seen == [True] * 20


def test_the_process_exits_while_a_job_is_running():
    script = """
import threading
from apstudio.app.services import BackgroundTasks
tasks, started = BackgroundTasks(None), threading.Event()
tasks.compute("endless", lambda: (started.set(), threading.Event().wait()), print)
started.wait()
tasks.close()
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=60, check=False).returncode == 0


def test_a_failed_export_is_reported_even_if_another_project_was_opened_meanwhile(user, tmp_path):
    opened = threading.Event()

    def write():
        opened.wait(5)
        raise ap.Error("The disk is full.")

    user.file_dialogs.export(tmp_path / "figure.png", write)
    user.document.open(ap.Project())
    user.answers.append("Ok")
    opened.set()
    user.wait()
    assert "“figure.png” was not written" in user.asked[-1]
