import threading
from contextlib import contextmanager

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPushButton

import apstudio as ap
from apstudio.app.exception_dialog import ExceptionDialog, ExceptionReporter
from apstudio.simulation.simulation import Simulation


def fail(*_args, **_kwargs):
    raise RuntimeError("<b>boom</b>")


def in_the_run(user):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Simulation, "tick", fail)
        user.press("run.step")


PLACES = {
    "window": lambda user: QTimer.singleShot(0, fail),
    "thread": lambda user: threading.Thread(target=fail).start(),
    "errand": lambda user: user.tasks.compute("topic", fail, print),
    "run": in_the_run,
}


@contextmanager
def dialog_after(user, cause):
    with ExceptionReporter(user.window, user.window.files).installed():
        cause(user)
        user.qtbot.waitUntil(lambda: user.window.findChild(ExceptionDialog) is not None)
        yield user.window.findChild(ExceptionDialog)


@pytest.mark.parametrize("place", PLACES)
def test_a_failure_shows_its_details_and_the_work_can_be_saved(tiny, other_path, place):
    tiny.enter("title", "Mine")
    tiny.teach()
    with dialog_after(tiny, PLACES[place]) as dialog:
        buttons = {button.text(): button for button in dialog.findChildren(QPushButton)}
        tiny.click(buttons["&Copy details"])
        tiny.answers = [other_path]
        tiny.click(buttons["Save &as…"])
        tiny.wait()
    for expected in ("Python 3.", "in fail", "RuntimeError: <b>boom</b>"):
        assert expected in QGuiApplication.clipboard().text()
    rescued = ap.resume(other_path)
    assert (rescued.project.title, rescued.fill("AF") > 0) == ("Mine", True)


def test_a_failure_that_keeps_coming_is_shown_once(user, qtbot):
    timer = QTimer(interval=1, timeout=fail)
    with dialog_after(user, lambda _user: timer.start()) as dialog:
        qtbot.wait(30)
        dialog.reject()
        qtbot.wait(30)
        timer.stop()
    assert (dialog.details.toPlainText().count("Traceback"), dialog.isVisible()) == (1, False)
