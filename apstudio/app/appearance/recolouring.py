"""Updates the colours that style sheets, documents and item views still hold after a theme change."""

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

# Matches #rrggbb and #aarrggbb.
_COLOUR = re.compile(r"#([0-9a-f]{2})?([0-9a-f]{6})\b")


def recolour(window: QWidget) -> None:
    for widget in window.findChildren(QWidget):
        if sheet := widget.styleSheet():
            widget.setStyleSheet(_recolour_markup(sheet))
        if isinstance(widget, QTextBrowser):
            _recolour_text(widget.document())
        elif isinstance(widget, QTreeWidget):
            _recolour_rows(widget)
        elif isinstance(widget, QGraphicsView):
            _clear_view_cache(widget)
        QWidget.update(widget)


def _recolour_markup(text: str) -> str:
    return _COLOUR.sub(lambda found: f"#{found[1] or ''}{theme.to_current_theme(f'#{found[2]}')[1:]}", text)


def _recolour_brush(brush: QBrush) -> QColor:
    return QColor(_recolour_markup(brush.color().name(QColor.NameFormat.HexArgb)))


def _recolour_text(document: QTextDocument) -> None:
    cursor, block = QTextCursor(document), document.firstBlock()
    cursor.beginEditBlock()
    while block.isValid():
        for span in block.textFormats():
            char_format = span.format
            if char_format.foreground().style() != Qt.BrushStyle.NoBrush:
                char_format.setForeground(_recolour_brush(char_format.foreground()))
                start = block.position() + span.start
                cursor.setPosition(start)
                cursor.setPosition(start + span.length, QTextCursor.MoveMode.KeepAnchor)
                cursor.setCharFormat(char_format)
        block = block.next()
    cursor.endEditBlock()


def _recolour_rows(tree: QTreeWidget) -> None:
    # Block signals, so that a new colour is not taken for an edit by the user.
    with QSignalBlocker(tree):
        for row in _tree_items(tree):
            for column in range(row.columnCount()):
                for role in (Qt.ItemDataRole.ForegroundRole, Qt.ItemDataRole.BackgroundRole):
                    if (kept := row.data(column, role)) is not None:
                        row.setData(column, role, QBrush(_recolour_brush(QBrush(kept))))


def _tree_items(tree: QTreeWidget) -> Iterator[QTreeWidgetItem]:
    return (each.value() for each in QTreeWidgetItemIterator(tree))  # type: ignore[attr-defined]


def _clear_view_cache(view: QGraphicsView) -> None:
    view.resetCachedContent()
    for item in view.items():
        item.update()
