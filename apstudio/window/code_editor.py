"""A text box for code: line numbers, indentation and a marked line. It keeps no undo history of its own."""

from PySide6.QtCore import QEvent, QObject, QRect, Qt
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QKeyEvent,
    QPainter,
    QResizeEvent,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QTextEdit, QWidget

from apstudio import theme
from apstudio.window.editing import share_undo
from apstudio.window.highlighter import qt_length
from apstudio.window.style import code_font

INDENT = 4
_KEEP = QTextCursor.MoveMode.KeepAnchor
_GUTTER_PADDING = 6


def _common_start(one: str, other: str) -> int:
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


class CodeEditor(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__()
        self.marked_line: int | None = None
        self._gutter = QWidget(self)
        self._gutter.installEventFilter(self)
        self.setFont(code_font())
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setTabStopDistance(self.fontMetrics().horizontalAdvance(" " * INDENT))
        self.setUndoRedoEnabled(False)
        share_undo(self)
        self.blockCountChanged.connect(self._place_gutter)
        self.updateRequest.connect(lambda: self._gutter.update())

    def text(self) -> str:
        """`toPlainText` would turn a no-break space in a name into a plain one."""
        return self.document().toRawText().replace("\u2029", "\n")

    def replace_text(self, new: str) -> None:
        """Change only the stretch that differs, so that the view stays put; the caret goes to its end."""
        old = self.text()
        head = _common_start(old, new)
        tail = _common_start(old[head:][::-1], new[head:][::-1])
        cursor = QTextCursor(self.document())
        cursor.setPosition(qt_length(old[:head]))
        cursor.setPosition(qt_length(old[: len(old) - tail]), _KEEP)
        cursor.insertText(new[head : len(new) - tail])
        if self.hasFocus():
            self.setTextCursor(cursor)

    def go_to_line(self, line: int) -> None:
        self.setTextCursor(self._cursor_at(line))
        self.centerCursor()
        self.setFocus()

    def mark_line(self, line: int | None) -> None:
        self.marked_line = line
        marks = []
        if line is not None:
            mark = QTextEdit.ExtraSelection()
            mark.cursor = self._cursor_at(line)
            mark.format.setBackground(QColor(theme.current().running_line))
            mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            marks.append(mark)
        self.setExtraSelections(marks)
        self._gutter.update()

    def scroll_to_line(self, line: int) -> None:
        """Bring it into view without moving the caret."""
        bar = self.verticalScrollBar()
        if not bar.value() < line <= bar.value() + bar.pageStep():
            bar.setValue(line - 1 - bar.pageStep() // 2)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        cursor, key = self.textCursor(), event.key()
        line = cursor.block().text()
        before = line[: cursor.selectionStart() - cursor.block().position()]
        if key == Qt.Key.Key_Backtab or (key == Qt.Key.Key_Tab and cursor.hasSelection()):
            self._shift_lines(outward=key == Qt.Key.Key_Backtab)
        elif key == Qt.Key.Key_Tab:
            self.insertPlainText(" " * (INDENT - len(before) % INDENT))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            margin = before[: len(before) - len(before.lstrip())]
            self.insertPlainText("\n" + margin + " " * INDENT * before.rstrip().endswith(":"))
        elif key == Qt.Key.Key_Backspace and set(before) == {" "} and not cursor.hasSelection():
            cursor.movePosition(QTextCursor.MoveOperation.Left, _KEEP, (len(before) - 1) % INDENT + 1)
            cursor.removeSelectedText()
        else:
            super().keyPressEvent(event)
            return
        self.ensureCursorVisible()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = self.createStandardContextMenu()
        for action in menu.actions():
            if action.objectName() in ("edit-undo", "edit-redo"):
                menu.removeAction(action)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(event.globalPos())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_gutter()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and watched is self._gutter:
            self._paint_gutter()
        return super().eventFilter(watched, event)

    def _cursor_at(self, line: int) -> QTextCursor:
        return QTextCursor(self.document().findBlockByNumber(min(max(line, 1), self.blockCount()) - 1))

    def _shift_lines(self, outward: bool) -> None:
        cursor = self.textCursor()
        start, document = cursor.selectionStart(), self.document()
        first, last = (
            document.findBlock(at).blockNumber() for at in (start, max(start, cursor.selectionEnd() - 1))
        )
        cursor.beginEditBlock()
        for number in range(first, last + 1):
            line = self._cursor_at(number + 1)
            text = line.block().text()
            if outward:
                width = 1 if text.startswith("\t") else min(INDENT, len(text) - len(text.lstrip(" ")))
                line.movePosition(QTextCursor.MoveOperation.Right, _KEEP, width)
                line.removeSelectedText()
            elif text:
                line.insertText(" " * INDENT)
        cursor.endEditBlock()

    def _place_gutter(self) -> None:
        width = self.fontMetrics().horizontalAdvance(str(max(self.blockCount(), 99))) + 2 * _GUTTER_PADDING
        self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(0, 0, width, self.viewport().height())

    def _paint_gutter(self) -> None:
        colours, area = theme.current(), self._gutter.rect()
        with QPainter(self._gutter) as painter:
            painter.fillRect(area, QColor(colours.background))
            painter.setFont(self.font())
            block = self.firstVisibleBlock()
            while block.isValid():
                place = self.blockBoundingGeometry(block).translated(self.contentOffset()).toRect()
                if place.top() > area.bottom():
                    break
                row, number = (
                    QRect(0, place.top(), area.width(), self.fontMetrics().height()),
                    block.blockNumber() + 1,
                )
                if number == self.marked_line:
                    painter.fillRect(row, QColor(colours.excitation))
                painter.setPen(QColor(colours.text if number == self.marked_line else colours.faint_text))
                painter.drawText(
                    row.adjusted(0, 0, -_GUTTER_PADDING, 0), Qt.AlignmentFlag.AlignRight, str(number)
                )
                block = block.next()
