"""Small widgets and layout helpers that the panels share."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QIcon, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QSizePolicy,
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
        self, name: str, icon_name: str, title: str, slot: Callable[[], object], help_text: str = ""
    ) -> QAction:
        """Add a button that is not a menu command. It shows its title only if `help_text` is given."""
        action = QAction(icon(icon_name), title, self)
        action.setObjectName(name)
        action.setToolTip(plain_tooltip(help_text or title))
        action.triggered.connect(lambda: slot())
        self.add(action, caption=bool(help_text))
        return action


class CanvasTools(QWidget):
    """The area at the end of the hint bar, where a feature can put controls for the diagram on the canvas."""

    def __init__(self) -> None:
        super().__init__()
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(0, 0, 0, 0)


class ElidedLabel(QLabel):
    """One line of plain text. If it does not fit, it ends in an ellipsis and the tooltip has all of it."""

    def __init__(self, role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        self.setToolTip(plain_tooltip(text) if text else "")

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


def tool_button(
    name: str, icon_name: str, tooltip: str, slot: Callable[[], object] | None = None, caption: str = ""
) -> QToolButton:
    button = named(QToolButton(autoRaise=not caption), name, tooltip)
    button.setIcon(icon(icon_name))
    button.setText(caption)
    button.setAccessibleName(caption or tooltip)
    if caption:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    if slot:
        button.clicked.connect(lambda: slot())
    return button


def create_combo(name: str, tooltip: str, min_chars: int) -> QComboBox:
    """Return a combo box whose minimum width is `min_chars` characters, however long its items are."""
    combo = named(QComboBox(minimumContentsLength=min_chars), name, tooltip)
    combo.setAccessibleName(tooltip)
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return combo


def set_combo_items(combo: QComboBox, items: Iterable[tuple[str, object]], *wanted: object) -> None:
    """Fill the combo box with (caption, value) items, and select the first `wanted` value among them.

    If the items are unchanged they are not replaced, so an open list stays as it is.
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
    view: QWidget, title: str, key: QKeySequence.StandardKey, slot: Callable[[], object]
) -> None:
    """Add an action to the view's context menu, with a shortcut that works while it has the focus."""
    action = QAction(title, view)
    # The key that a Mac labels "delete" is Backspace.
    extra = [QKeySequence("Backspace")] if key == QKeySequence.StandardKey.Delete else []
    action.setShortcuts(list(dict.fromkeys([*QKeySequence.keyBindings(key), *extra])))
    action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
    action.triggered.connect(lambda: slot())
    view.addAction(action)
    view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)


def create_flat_tree(name: str, columns: int) -> QTreeWidget:
    tree = named(QTreeWidget(columnCount=columns), name)
    tree.setRootIsDecorated(False)
    tree.setUniformRowHeights(True)
    tree.setFrameShape(QFrame.Shape.NoFrame)
    return tree


def stack_vertically(panel: QWidget, *parts: QWidget | QLayout, filling: QWidget | None = None) -> None:
    """Lay out `parts` in a column with no gaps. The widget `filling` takes the extra height."""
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
