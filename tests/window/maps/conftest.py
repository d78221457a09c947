import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QLabel,
    QTableView,
    QTabWidget,
    QToolButton,
    QWidget,
)

import apstudio as ap
from apstudio.networks.maps import map_of


class MapUser:
    def __init__(self, user, tmp_path):
        self.user, self.folder = user, tmp_path
        self.document, self.run, self.commands = user.document, user.run, user.commands

    def open(self, **maps):
        project = ap.Project(neurons=64, assembly=4)
        for number, (name, chart) in enumerate(maps.items()):
            project.add(name, "map", at=(250 * number, 0), map=chart)
        ap.save(project, self.folder / "maps.aps")
        self.user.open(self.folder / "maps.aps")
        self.document.enter_node(next(iter(maps)))
        self.rest()

    def rest(self):
        for _ in range(3):
            self.user.wait()
            QTest.qWait(2)

    def page(self, name):
        tabs = self.user.find(QTabWidget, "pages")
        tabs.setCurrentWidget(tabs.findChild(QWidget, name))
        self.rest()

    def choose(self, value, name):
        combo = self.user.find(QComboBox, "map", name)
        combo.setCurrentIndex(combo.findData(value))
        combo.activated.emit(combo.currentIndex())
        self.rest()

    def press(self, name):
        self.user.click(self.user.find(QToolButton, "map", name))
        self.rest()

    def click(self, table, row, column):
        view = self.user.find(QTableView, table)
        self.user.click(view.viewport(), view.visualRect(view.model().index(row, column)).center())
        self.rest()
        return view

    def type(self, table, row, column, text):
        view = self.click(table, row, column)
        if view.state() != QTableView.State.EditingState:
            QTest.keyClick(view, Qt.Key.Key_F2)
        self.user.type(view.indexWidget(view.currentIndex()), text + "\n")
        self.rest()

    def answer(self, button, text):
        """Press a button that asks for a name. Later questions go to `user.answers` again."""

        def reply():
            dialog = QApplication.activeModalWidget()
            dialog.setTextValue(text)
            dialog.accept()
            self.user.dialog_watch.start()

        pressed = self.user.find(QToolButton, "map", button)
        self.user.dialog_watch.stop()
        QTimer.singleShot(0, reply)
        pressed.click()
        self.rest()

    def dialog(self, opening):
        """Call `opening`, and return the dialog that it shows, once that has its preview."""
        self.user.dialog_watch.stop()
        opening()
        self.rest()
        return QApplication.activeModalWidget()

    def accept(self, dialog, *answers):
        self.answering(dialog, dialog.accept_button.click, *answers)

    def answering(self, dialog, action, *answers):
        """Do something in an open dialog, and answer the questions that it asks."""
        self.rest()
        self.user.answers = list(answers)
        watch = QTimer(interval=5)
        watch.timeout.connect(
            lambda: QApplication.activeModalWidget() is dialog or self.user._answer_dialog()
        )
        watch.start()
        action()
        watch.stop()
        self.rest()

    def rename(self, concept_id, name):
        with self.document.diagram_editor.edit("Rename"):
            self.document.diagram.edit(concept_id, label=name)
        self.rest()

    def column(self, table, column):
        model = self.user.find(QTableView, table).model()
        return [model.index(row, column).data() for row in range(model.rowCount())]

    def says(self, name):
        return self.user.find(QLabel, "map", name).text()

    @property
    def cognitive_map(self):
        return map_of(self.document.project.node(self.document.entered_node))


@pytest.fixture
def maps(user, tmp_path):
    return MapUser(user, tmp_path)
