"""What the debugger's panels are built from."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QToolBar, QToolButton, QTreeWidget, QVBoxLayout, QWidget

from apstudio.model.problems import Problem
from apstudio.window.session import Session
from apstudio.window.style import icon, named, plain_tooltip

Feature = TypeVar("Feature", bound=QObject)


def feature(session: Session, kind: type[Feature]) -> Feature:
    found = session.findChild(kind)
    assert found is not None
    return found


class ButtonBar(QToolBar):
    def __init__(self) -> None:
        super().__init__(iconSize=QSize(18, 18))

    def add(self, action: QAction, caption: bool = False) -> None:
        self.addAction(action)
        button = self.widgetForAction(action)
        assert isinstance(button, QToolButton)
        button.setObjectName(action.objectName())
        if caption:
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def add_button(
        self, name: str, sign: str, title: str, act: Callable[[], object], help_text: str = ""
    ) -> QAction:
        """One that is no command of the window. With help for its tooltip, it shows its title."""
        action = QAction(icon(sign), title, self)
        action.setObjectName(name)
        action.setToolTip(plain_tooltip(help_text or title))
        action.triggered.connect(lambda: act())
        self.add(action, caption=bool(help_text))
        return action


def table(name: str, columns: int) -> QTreeWidget:
    tree = named(QTreeWidget(columnCount=columns), name)
    tree.setRootIsDecorated(False)
    tree.setUniformRowHeights(True)
    tree.setFrameShape(QFrame.Shape.NoFrame)
    return tree


def stack_up(panel: QWidget, *widgets: QWidget) -> None:
    column = QVBoxLayout(panel)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(0)
    for widget in widgets:
        column.addWidget(widget, isinstance(widget, QTreeWidget))


def go_to_line(session: Session, line: int) -> None:
    session.place_wanted.emit(Problem("warning", "", line=line))


def abridged(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[:longest] + "…"
