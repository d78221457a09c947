"""A text box for code: line numbers, indentation, marks and underlines. It has no undo history of its own."""

import re
from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject, QRect, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QTextEdit, QToolTip, QWidget

from apstudio import theme
from apstudio.app.style import code_font, faded, named, plain_tooltip
from apstudio.app.undo import share_undo
from apstudio.i18n import _
from apstudio.model.problems import Problem
from apstudio.panels.program.highlighter import qt_length
from apstudio.program.assist import common_start

INDENT = 4
_KEEP = QTextCursor.MoveMode.KeepAnchor
_GUTTER_PADDING = 6
_DOT = 10
_CLICKS = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)


def _culprit(line: str, message: str) -> tuple[int, int]:
    """The stretch of the line that the message quotes, or else all of its text."""
    for quoted in re.findall("[“«](.+?)[”»]", message):
        if found := re.search(rf"(?<!\w){re.escape(quoted)}(?!\w)", line):
            return found.span()
    return len(line) - len(line.lstrip()) if line.strip() else 0, len(line)


class CodeEditor(QPlainTextEdit):
    gutter_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.marked_line: int | None = None
        self.menu_actions: list[QAction] = []
        """Added to the context menu."""
        self._failed = False
        self._breakpoints: frozenset[int] = frozenset()
        self._line_marks: list[QTextEdit.ExtraSelection] = []
        self._underlines: list[tuple[QTextEdit.ExtraSelection, str]] = []
        self._gutter = named(QWidget(self), "gutter", _("Click to set or remove a breakpoint."))
        self._gutter.setCursor(Qt.CursorShape.PointingHandCursor)
        self._gutter.installEventFilter(self)
        self.setFont(code_font())
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setTabStopDistance(self.fontMetrics().horizontalAdvance(" " * INDENT))
        self.setUndoRedoEnabled(False)
        share_undo(self)
        self.blockCountChanged.connect(self._place_gutter)
        self.updateRequest.connect(lambda: self._gutter.update())

    @property
    def caret_line(self) -> int:
        return self.textCursor().blockNumber() + 1

    def text(self) -> str:
        """`toPlainText` would turn a no-break space in a name into a plain one."""
        return self.document().toRawText().replace("\u2029", "\n")

    def replace_text(self, new: str) -> None:
        """Change only the stretch that differs, so that the view stays put; the caret goes to its end."""
        old = self.text()
        head = common_start(old, new)
        tail = common_start(old[head:][::-1], new[head:][::-1])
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

    def mark_line(self, line: int | None, failed: bool = False) -> None:
        self.marked_line, self._failed, self._line_marks = line, failed, []
        if line is not None:
            colours, mark = theme.current(), QTextEdit.ExtraSelection()
            mark.cursor = self._cursor_at(line)
            mark.format.setBackground(faded(colours.error, 0.16) if failed else QColor(colours.running_line))
            mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            self._line_marks.append(mark)
        self._show_marks()

    def show_breakpoints(self, lines: Iterable[int]) -> None:
        self._breakpoints = frozenset(lines)
        self._gutter.update()

    def underline(self, problems: Iterable[Problem]) -> None:
        colours, self._underlines = theme.current(), []
        for problem in problems:
            if problem.line is None:
                continue
            cursor = self._cursor_at(problem.line)
            text, start = cursor.block().text(), cursor.position()
            begin, end = _culprit(text, problem.message)
            cursor.setPosition(start + qt_length(text[:begin]))
            cursor.setPosition(start + qt_length(text[:end]), _KEEP)
            mark = QTextEdit.ExtraSelection()
            colour = colours.error if problem.severity == "error" else colours.warning
            mark.cursor = cursor
            mark.format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            mark.format.setUnderlineColor(QColor(colour))
            mark.format.setBackground(faded(colour, 0.08))
            self._underlines.append((mark, problem.message))
        self._show_marks()

    def complaints_about(self, line: int) -> list[str]:
        return [message for mark, message in self._underlines if mark.cursor.blockNumber() + 1 == line]

    def scroll_to_line(self, line: int) -> None:
        """Bring it into view without moving the caret."""
        bar = self.verticalScrollBar()
        if not bar.value() < line <= bar.value() + bar.pageStep():
            bar.setValue(line - 1 - bar.pageStep() // 2)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        cursor, key = self.textCursor(), event.key()
        head = QTextCursor(cursor)
        head.setPosition(cursor.selectionStart())
        head.movePosition(QTextCursor.MoveOperation.StartOfBlock, _KEEP)
        before = head.selectedText()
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
        if event.reason() == QContextMenuEvent.Reason.Mouse and not self.textCursor().hasSelection():
            self.setTextCursor(self.cursorForPosition(event.pos()))
        menu = self.createStandardContextMenu()
        for action in menu.actions():
            if action.objectName() in ("edit-undo", "edit-redo"):
                menu.removeAction(action)
        menu.addSeparator()
        menu.addActions(self.menu_actions)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(event.globalPos())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_gutter()
        # A message that appears below must not cover the line that it is about.
        for line in filter(None, (self.hasFocus() and self.caret_line, self.marked_line)):
            place = self.cursorRect(self._cursor_at(line))
            if event.size().height() <= place.bottom() and place.top() < event.oldSize().height():
                self.scroll_to_line(line)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            complaints = self.complaints_about(self.cursorForPosition(event.pos()).blockNumber() + 1)
            QToolTip.showText(event.globalPos(), plain_tooltip(" ".join(complaints)) if complaints else "")
            return True
        return super().viewportEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and watched is self._gutter:
            self._paint_gutter()
        elif event.type() in _CLICKS and watched is self._gutter and isinstance(event, QMouseEvent):
            if event.button() == Qt.MouseButton.LeftButton:
                self.gutter_clicked.emit(self.cursorForPosition(event.position().toPoint()).blockNumber() + 1)
            return True
        return super().eventFilter(watched, event)

    def _show_marks(self) -> None:
        self.setExtraSelections([*self._line_marks, *(mark for mark, _message in self._underlines)])
        self._gutter.update()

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
        digits = self.fontMetrics().horizontalAdvance(str(max(self.blockCount(), 99)))
        width = _DOT + digits + 2 * _GUTTER_PADDING
        self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(0, 0, width, self.viewport().height())

    def _paint_gutter(self) -> None:
        colours, area = theme.current(), self._gutter.rect()
        with QPainter(self._gutter) as painter:
            painter.fillRect(area, QColor(colours.background))
            painter.setFont(self.font())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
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
                    painter.fillRect(row, faded(colours.error if self._failed else colours.excitation, 0.45))
                if number in self._breakpoints:
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(QColor(colours.error))
                    painter.drawEllipse(3, row.center().y() - _DOT // 2 + 1, _DOT, _DOT)
                painter.setPen(QColor(colours.text if number == self.marked_line else colours.faint_text))
                painter.drawText(
                    row.adjusted(0, 0, -_GUTTER_PADDING, 0), Qt.AlignmentFlag.AlignRight, str(number)
                )
                block = block.next()
