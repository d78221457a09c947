from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QHBoxLayout, QWidget

from apstudio.canvas.editing.editor import Editor
from apstudio.canvas.interactive_view import Canvas
from apstudio.canvas.palette_list import Palette
from apstudio.formats.projects.storage import load
from apstudio.model.kinds import KINDS
from apstudio.model.project import Project
from tests.canvas.hand import LEFT, PLAIN, drag, drop_kind, hold, port_point


class Desk(QWidget):
    """A palette and a canvas, and a hand to work them."""

    def __init__(self):
        super().__init__()
        self.kinds, self.canvas = Palette(), Canvas()
        self.kinds.kind_activated.connect(self.canvas.add_node)
        self.viewport = self.canvas.viewport()
        row = QHBoxLayout(self)
        row.addWidget(self.kinds)
        row.addWidget(self.canvas, 1)
        self.resize(1100, 700)
        self.open(Project())

    def open(self, project):
        self.project, self.editor = project, Editor(project)
        self.undo_stack = self.editor.undo_stack
        self.canvas.set_editor(self.editor)
        self.scene = self.canvas.diagram_scene
        self.scene.finish_routing()
        return self

    def hold(self, start, end):
        hold(self.viewport, start, end)

    def release(self, position):
        QTest.mouseRelease(self.viewport, LEFT, PLAIN, position)

    def drag(self, start, end, button=LEFT):
        drag(self.canvas, start, end, button=button)

    def click(self, position, modifier=PLAIN):
        QTest.mouseClick(self.viewport, LEFT, modifier, position)

    def draw(self, source, target, keys=""):
        drag(self.canvas, port_point(self.canvas, source), self.canvas.node_point(target), keys)

    def drop_kind(self, name, position):
        drop_kind(self.kinds, name, self.canvas, position)

    def selected(self):
        return [node.id for node in self.canvas.selected_nodes()]

    def picture(self, around=None):
        QApplication.processEvents()
        image = self.viewport.grab().toImage()
        if around is None:
            return image
        corner = around - QPoint(8, 8)
        return image.copy(corner.x(), corner.y(), 16, 16)


@pytest.fixture
def desk(qtbot):
    made = Desk()
    qtbot.addWidget(made)
    with qtbot.waitActive(made):
        made.show()
    return made


@pytest.fixture
def trio(desk):
    project = Project()
    project.add("CU", "coder", at=(0, 0))
    project.add("AF", "associative", at=(300, 0))
    project.add("BF", "buffer", at=(300, 240))
    return desk.open(project)


@pytest.fixture
def football(desk, football_path):
    return desk.open(load(football_path))


@pytest.fixture
def two_ported(monkeypatch):
    ports = tuple(replace(KINDS["buffer"].inputs[0], name=name) for name in "xy")
    monkeypatch.setitem(KINDS, "pair", replace(KINDS["buffer"], name="pair", inputs=ports, outputs=ports))
    return "pair"
