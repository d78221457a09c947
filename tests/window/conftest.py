import threading
from contextlib import suppress

import pytest
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, QSettings, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QDockWidget,
    QLabel,
    QLineEdit,
    QListView,
    QMenu,
    QMessageBox,
    QSlider,
    QToolButton,
    QWidget,
)

import apstudio as ap
from apstudio.app.application import create_application
from apstudio.app.main_window import MainWindow
from apstudio.app.services import BackgroundTasks, FileDialogs, Navigator, Notifier
from apstudio.panels import EXTENSION

LEFT = Qt.MouseButton.LeftButton
COMPILING_MS = 240_000


class User:
    """Drives a window with the mouse and the keys, and answers its dialogs."""

    def __init__(self, qtbot, settings):
        self.qtbot = qtbot
        self.window = MainWindow(settings, EXTENSION)
        self.settings = settings
        self.document, self.run, self.commands = self.window.document, self.window.run, self.window.commands
        self.navigator, self.notifier = self.window.get(Navigator), self.window.get(Notifier)
        self.tasks, self.file_dialogs = self.window.get(BackgroundTasks), self.window.get(FileDialogs)
        self.canvas = self.window.canvas_area.canvas
        self.editor = self.window.docks["program"].editor
        self.answers = []
        self.asked = []
        self.unexpected = []
        self.driven_dialog = None
        self.dialog_watch = QTimer(interval=5, timeout=self._answer_dialog)
        self.dialog_watch.start()
        self.window.show_at(1366, 740)
        self.activate()

    def activate(self):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)

    def wait(self):
        def settled():
            self.run.poll()
            return self.run.idle and not self.window.files.saving

        self.qtbot.waitUntil(settled, timeout=COMPILING_MS)
        return self.run.snapshot

    def open(self, path):
        self.window.files.open(path)
        self.wait()

    def find(self, kind, *names):
        """The visible widget at the end of a path of object names.

        If there is none, the panel that holds it is opened from the View menu first.
        """
        QApplication.processEvents()
        with suppress(StopIteration):
            return self._find_visible(kind, names)
        self.commands["view.clock_controls"].setChecked(True)
        QApplication.processEvents()
        with suppress(StopIteration):
            return self._find_visible(kind, names)
        holders = [
            dock.objectName()
            for dock in self.window.findChildren(QDockWidget)
            if names[0] == dock.objectName() or dock.findChild(QWidget, names[0])
        ]
        for panel_id in [names[0]] if names[0] in holders else holders:
            self.panel(panel_id)
            with suppress(StopIteration):
                return self._find_visible(kind, names)
        return self._find_visible(kind, names)

    def panel(self, panel_id):
        """The panel's widget, after opening it as the View menu does."""
        self.navigator.panel_requested.emit(panel_id)
        QApplication.processEvents()
        return self.window.docks[panel_id]

    def reach(self, widget):
        """Open the panel that holds the widget, if it is closed or in another workspace."""
        for panel_id in self.window.docks.panels:
            dock = self.window.findChild(QDockWidget, panel_id, Qt.FindChildOption.FindDirectChildrenOnly)
            if dock.isHidden() and dock.isAncestorOf(widget):
                self.panel(panel_id)

    def switch(self, workspace_id):
        self.click(self.find(QToolButton, f"view.workspace_{workspace_id}"))
        QApplication.processEvents()

    def _find_visible(self, kind, names):
        found = self.window
        for depth, name in enumerate(names, 1):
            candidates = found.findChildren(kind if depth == len(names) else QWidget, name)
            found = next(each for each in candidates if each.isVisible())
        return found

    def click(self, widget, at=None):
        self.reach(widget)
        QTest.mouseClick(widget, LEFT, pos=at or widget.rect().center())

    def drop(self, *paths, on=None):
        """Drop files on the middle of a widget, or on the window's corner."""
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        point = on.mapTo(self.window, on.rect().center()) if on else QPoint(5, 5)
        for kind, at in ((QDragEnterEvent, point), (QDropEvent, QPointF(point))):
            event = kind(at, Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
            QApplication.sendEvent(self.window.windowHandle(), event)
            assert event.isAccepted()
        QApplication.processEvents()
        self.wait()

    def press(self, command_id, wait=True):
        self.click(self.find(QToolButton, command_id))
        return self.wait() if wait else None

    def keys(self, sequence):
        self.activate()
        QTest.keySequence(QApplication.focusWidget() or self.window, sequence)

    def type(self, widget, text, replace=True):
        self.activate()
        self.reach(widget)
        widget.setFocus()
        if replace:
            widget.selectAll()
        for number, line in enumerate(text.split("\n")):
            if number:
                QTest.keyClick(widget, Qt.Key.Key_Return)
            QTest.keyClicks(widget, line)

    def enter(self, option, text):
        self.type(self.find(QLineEdit, "inspector", option), text + "\n")

    def choose(self, text, *names):
        combo = self.find(QComboBox, *names)
        combo.showPopup()
        view = combo.view()
        index = view.model().index(combo.findText(text), 0)
        assert index.isValid(), text
        view.scrollTo(index)
        QTest.mouseMove(view.viewport(), view.visualRect(index).center())
        self.click(view.viewport(), view.visualRect(index).center())
        assert combo.currentText() == text

    def tick(self, *names):
        box = self.find(QCheckBox, "next_clock", *names)
        self.click(box, QPoint(6, box.height() // 2))

    def chips(self, coder):
        buttons = self.find(QWidget, "next_clock", coder).findChildren(QToolButton)
        return [button for button in buttons if button.property("role") == "chip"]

    def pick(self, coder, name):
        self.click(next(chip for chip in self.chips(coder) if chip.text() == name and chip.isVisible()))

    def teach(self, name="round"):
        self.pick("CU", name)
        return self.press("run.teach")

    def select(self, node_id):
        self.click(self.canvas.viewport(), self.canvas.node_point(node_id))

    def submenu(self, name):
        menu = self.window.findChild(QMenu, name)
        menu.aboutToShow.emit()
        return menu.actions()

    def full_speed(self):
        QTest.keyClick(self.find(QSlider, "speed"), Qt.Key.Key_End)

    def texts(self, panel):
        labels = self.find(QWidget, panel).findChildren(QLabel)
        return "\n".join(label.text() for label in labels if label.isVisible())

    @property
    def hint(self):
        return self.find(QLabel, "hint").text()

    @property
    def output(self):
        return self.window.docks["output"].toPlainText()

    def _answer_dialog(self):
        dialog = QApplication.activeModalWidget()
        if dialog is None or dialog is self.driven_dialog:
            return
        is_question = isinstance(dialog, QMessageBox)
        self.asked.append(dialog.text() if is_question else dialog.windowTitle())
        if not self.answers or (is_question and dialog.textFormat() != Qt.TextFormat.PlainText):
            self.unexpected.append(self.asked[-1])
            dialog.reject()
        elif is_question:
            self.click(dialog.button(getattr(QMessageBox.StandardButton, self.answers.pop(0))))
        elif callable(self.answers[0]):
            self.answers.pop(0)(self, dialog)
        elif (path := self.answers.pop(0)) is None:
            dialog.reject()
        else:
            # A file that is marked in the list would count for more than the name in the box.
            dialog.findChild(QListView, "listView").clearSelection()
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()


@pytest.fixture(scope="session", autouse=True)
def themed(qapp):
    create_application()


@pytest.fixture(autouse=True)
def no_leaked_thread():
    before = set(threading.enumerate())
    yield
    for thread in set(threading.enumerate()) - before:
        thread.join(5)
        assert not thread.is_alive(), f"{thread.name} is still running"


@pytest.fixture
def user(qtbot, tmp_path, no_leaked_thread):
    user = User(qtbot, QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat))
    yield user
    user.dialog_watch.stop()
    user.window.shut_down()
    user.window.hide()
    user.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert (user.unexpected, user.answers) == ([], [])


@pytest.fixture
def tiny_path(tmp_path):
    """A coder that feeds an associative field, which can be opened into a buffer."""
    project = ap.Project(neurons=1024, assembly=32)
    project.add("CU", "coder", at=(0, 0))
    project.add("AF", "associative", at=(260, 0))
    project.add("BF", "buffer", at=(520, 0))
    project.link("CU", "AF")
    project.link("AF", "BF")
    ap.save(project, tmp_path / "tiny.aps")
    return tmp_path / "tiny.aps"


@pytest.fixture
def tiny(user, tiny_path):
    user.open(tiny_path)
    return user


@pytest.fixture
def with_program(user, tiny_path):
    def open_with(program):
        project = ap.load(tiny_path)
        project.program = program
        ap.save(project, tiny_path)
        user.open(tiny_path)
        user.full_speed()
        return user

    return open_with
