import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import apstudio as ap
from apstudio.model.kinds import KINDS
from tests.window.canvas_commands.nets import NET


@pytest.fixture
def net_path(monkeypatch, tmp_path):
    monkeypatch.setitem(KINDS, "net", NET)
    project = ap.Project(neurons=1024, assembly=32)
    things = [("Rain", 0.0, 0.0), ("Crops", 260.0, 0.0), ("Price of <b>bread</b> in town", 260.0, 160.0)]
    project.add("Net", "net", at=(0, 0), things=things, arrows=[(0, 1, 0.8), (1, 2, -0.5)])
    ap.save(project, tmp_path / "net.aps")
    return tmp_path / "net.aps"


@pytest.fixture
def inside(user, net_path):
    user.open(net_path)
    QTest.mouseDClick(user.canvas.viewport(), Qt.MouseButton.LeftButton, pos=user.canvas.node_point("Net"))
    return user


@pytest.fixture
def pick():
    def pick(text=""):
        """Type into the open list, and take its first entry."""
        line = QApplication.activePopupWidget().line
        QTest.keyClicks(line, text)
        QTest.keyClick(line, Qt.Key.Key_Return)

    return pick


@pytest.fixture
def football(user, football_path):
    user.open(football_path)
    user.canvas.setFocus()
    return user
