"""Qt's own containers keep the colours that they were given. Here each is exchanged for its counterpart."""

import re
from collections.abc import Iterator

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QBrush, QColor, QTextCursor, QTextDocument
from PySide6.QtWidgets import (
    QGraphicsView,
    QTextBrowser,
    QTreeWidget,
    QTreeWidgetItem,
    QTreeWidgetItemIterator,
    QWidget,
)

from apstudio import theme

# With or without two digits of opacity in front.
_COLOUR = re.compile(r"#([0-9a-f]{2})?([0-9a-f]{6})\b")


def recolour(window: QWidget) -> None:
    for widget in window.findChildren(QWidget):
        if sheet := widget.styleSheet():
            widget.setStyleSheet(_in_markup(sheet))
        if isinstance(widget, QTextBrowser):
            _recolour_text(widget.document())
        elif isinstance(widget, QTreeWidget):
            _recolour_rows(widget)
        elif isinstance(widget, QGraphicsView):
            _drop_pictures(widget)
        QWidget.update(widget)


def _in_markup(text: str) -> str:
    return _COLOUR.sub(lambda found: f"#{found[1] or ''}{theme.counterpart(f'#{found[2]}')[1:]}", text)


def _counterpart(brush: QBrush) -> QColor:
    return QColor(_in_markup(brush.color().name(QColor.NameFormat.HexArgb)))


def _recolour_text(document: QTextDocument) -> None:
    cursor, block = QTextCursor(document), document.firstBlock()
    cursor.beginEditBlock()
    while block.isValid():
        for stretch in block.textFormats():
            look = stretch.format
            if look.foreground().style() != Qt.BrushStyle.NoBrush:
                look.setForeground(_counterpart(look.foreground()))
                start = block.position() + stretch.start
                cursor.setPosition(start)
                cursor.setPosition(start + stretch.length, QTextCursor.MoveMode.KeepAnchor)
                cursor.setCharFormat(look)
        block = block.next()
    cursor.endEditBlock()


def _recolour_rows(tree: QTreeWidget) -> None:
    # A new colour is no edit by the user.
    with QSignalBlocker(tree):
        for row in _rows(tree):
            for column in range(row.columnCount()):
                for role in (Qt.ItemDataRole.ForegroundRole, Qt.ItemDataRole.BackgroundRole):
                    if (kept := row.data(column, role)) is not None:
                        row.setData(column, role, QBrush(_counterpart(QBrush(kept))))


def _rows(tree: QTreeWidget) -> Iterator[QTreeWidgetItem]:
    return (each.value() for each in QTreeWidgetItemIterator(tree))  # type: ignore[attr-defined]


def _drop_pictures(view: QGraphicsView) -> None:
    view.resetCachedContent()
    for item in view.items():
        item.update()
