"""Small parts that panels are built from."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QIcon, QKeySequence
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QLayout,
    QToolBar,
    QToolButton,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from apstudio import theme
from apstudio.app.style import icon, named, plain_tooltip

Index: TypeAlias = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()


class ButtonBar(QToolBar):
    def __init__(self, icon_size: int = 18) -> None:
        super().__init__(iconSize=QSize(icon_size, icon_size))

    def add(self, action: QAction, caption: bool = False) -> QToolButton:
        self.addAction(action)
        button = self.widgetForAction(action)
        assert isinstance(button, QToolButton)
        button.setObjectName(action.objectName())
        if caption:
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        return button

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


def tool_button(
    name: str, sign: str, purpose: str, act: Callable[[], object] | None = None, caption: str = ""
) -> QToolButton:
    button = named(QToolButton(autoRaise=not caption), name, purpose)
    button.setIcon(icon(sign))
    button.setText(caption)
    button.setAccessibleName(caption or purpose)
    if caption:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    if act:
        button.clicked.connect(lambda: act())
    return button


def chooser(name: str, purpose: str, letters: int) -> QComboBox:
    """It asks for room for so many letters, however long its items are."""
    combo = named(QComboBox(minimumContentsLength=letters), name, purpose)
    combo.setAccessibleName(purpose)
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return combo


def offer(combo: QComboBox, items: Iterable[tuple[str, object]], *wanted: object) -> None:
    """Each item is a caption and a value. It chooses the first wanted value that is there, or else the top.

    An open list is left alone while its items stay.
    """
    listed = list(items)
    values = [value for _caption, value in listed]
    with QSignalBlocker(combo):
        if listed != [(combo.itemText(row), combo.itemData(row)) for row in range(combo.count())]:
            combo.clear()
            for caption, value in listed:
                combo.addItem(caption, value)
        combo.setCurrentIndex(next((values.index(value) for value in wanted if value in values), 0))


def add_menu_action(
    view: QWidget, title: str, key: QKeySequence.StandardKey, act: Callable[[], object]
) -> None:
    """In the view's context menu, and on the key while the view has the focus."""
    action = QAction(title, view)
    action.setShortcut(key)
    action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
    action.triggered.connect(lambda: act())
    view.addAction(action)
    view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)


def flat_tree(name: str, columns: int) -> QTreeWidget:
    tree = named(QTreeWidget(columnCount=columns), name)
    tree.setRootIsDecorated(False)
    tree.setUniformRowHeights(True)
    tree.setFrameShape(QFrame.Shape.NoFrame)
    return tree


def stack_up(panel: QWidget, *parts: QWidget | QLayout, filling: QWidget | None = None) -> None:
    """One under another with no gaps. `filling` is the one that takes the spare height."""
    column = QVBoxLayout(panel)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(0)
    for part in parts:
        if isinstance(part, QLayout):
            column.addLayout(part)
        else:
            column.addWidget(part, part is filling)


def severity_icon(severity: str) -> QIcon:
    colours = theme.current()
    return icon("close-circle", colours.error) if severity == "error" else icon("alert", colours.warning)
