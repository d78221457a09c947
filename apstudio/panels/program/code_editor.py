"""A code editor with line numbers, indentation, breakpoints and error underlines, but no undo stack."""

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
from apstudio.app.undo import use_global_undo
from apstudio.i18n import _
from apstudio.model.problems import Problem
from apstudio.panels.program.highlighter import utf16_length
from apstudio.style import code_font, faded, named, plain_tooltip
from apstudio.text_utils import common_prefix_length
from apstudio.widgets import ENTER_KEYS

INDENT = 4
_ONE_INDENT = re.compile(rf"^(\t| {{1,{INDENT}}})", re.MULTILINE)
_LINE_START = re.compile("^(?=.)", re.MULTILINE)
_KEEP_ANCHOR = QTextCursor.MoveMode.KeepAnchor
_GUTTER_PADDING = 6
_BREAKPOINT_SIZE = 10
_CLICKS = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)


def _error_span(line: str, message: str) -> tuple[int, int]:
    """Return the start and end of the text to underline: what the message quotes, or the whole line."""
    for quoted in re.findall("[“«](.+?)[”»]", message):
        if found := re.search(rf"(?<!\w){re.escape(quoted)}(?!\w)", line):
            return found.span()
    return len(line) - len(line.lstrip()) if line.strip() else 0, len(line)


class CodeEditor(QPlainTextEdit):
    gutter_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.marked_line: int | None = None
        self.has_failed = False
        self.menu_actions: list[QAction] = []
        self._breakpoints: frozenset[int] = frozenset()
        self._line_marks: list[QTextEdit.ExtraSelection] = []
        self._underlines: list[tuple[QTextEdit.ExtraSelection, str]] = []
        self._gutter = named(QWidget(self), "gutter", _("Click to set or remove a breakpoint."))
        self._gutter.setCursor(Qt.CursorShape.PointingHandCursor)
        self._gutter.installEventFilter(self)
        self.setFont(code_font())
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTabStopDistance(self.fontMetrics().horizontalAdvance(" " * INDENT))
        self.setUndoRedoEnabled(False)
        use_global_undo(self)
        self.blockCountChanged.connect(self._update_gutter)
        self.updateRequest.connect(lambda: self._gutter.update())

    @property
    def caret_line(self) -> int:
        return self.textCursor().blockNumber() + 1

    def text(self) -> str:
        """Return the text. Unlike `toPlainText`, this keeps no-break spaces, which may occur in names."""
        return self.document().toRawText().replace("\u2029", "\n")

    def replace_text(self, new: str) -> None:
        """Set the text by replacing only the part that differs, so that the view does not scroll."""
        old = self.text()
        head = common_prefix_length(old, new)
        tail = common_prefix_length(old[head:][::-1], new[head:][::-1])
        cursor = QTextCursor(self.document())
        cursor.setPosition(utf16_length(old[:head]))
        cursor.setPosition(utf16_length(old[: len(old) - tail]), _KEEP_ANCHOR)
        cursor.insertText(new[head : len(new) - tail])
        if self.hasFocus():
            self.setTextCursor(cursor)

    def go_to_line(self, line: int) -> None:
        self.setTextCursor(self._cursor_at(line))
        self.centerCursor()
        self.setFocus()

    def mark_line(self, line: int | None, failed: bool) -> None:
        self.marked_line, self.has_failed, self._line_marks = line, failed, []
        if line is not None:
            colours, mark = theme.current(), QTextEdit.ExtraSelection()
            mark.cursor = self._cursor_at(line)
            mark.format.setBackground(faded(colours.error, 0.16) if failed else QColor(colours.running_line))
            mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            self._line_marks.append(mark)
        self._update_selections()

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
            begin, end = _error_span(text, problem.message)
            cursor.setPosition(start + utf16_length(text[:begin]))
            cursor.setPosition(start + utf16_length(text[:end]), _KEEP_ANCHOR)
            mark = QTextEdit.ExtraSelection()
            colour = colours.severity_colour(problem.severity)
            mark.cursor = cursor
            mark.format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            mark.format.setUnderlineColor(QColor(colour))
            mark.format.setBackground(faded(colour, 0.08))
            self._underlines.append((mark, problem.message))
        self._update_selections()

    def messages_at(self, line: int) -> list[str]:
        return [message for mark, message in self._underlines if mark.cursor.blockNumber() + 1 == line]

    def scroll_to_line(self, line: int) -> None:
        """Scroll the line into view without moving the caret."""
        bar = self.verticalScrollBar()
        # The scroll bar counts rows, and a wrapped line has several.
        row = self._cursor_at(line).block().firstLineNumber()
        if not bar.value() <= row < bar.value() + bar.pageStep():
            bar.setValue(row - bar.pageStep() // 2)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        cursor, key = self.textCursor(), event.key()
        head = QTextCursor(cursor)
        head.setPosition(cursor.selectionStart())
        head.movePosition(QTextCursor.MoveOperation.StartOfBlock, _KEEP_ANCHOR)
        before = head.selectedText()
        if key == Qt.Key.Key_Backtab or (key == Qt.Key.Key_Tab and cursor.hasSelection()):
            self._indent_lines(dedent=key == Qt.Key.Key_Backtab)
        elif key == Qt.Key.Key_Tab:
            self.insertPlainText(" " * (INDENT - len(before) % INDENT))
        elif key in ENTER_KEYS:
            margin = before[: len(before) - len(before.lstrip())]
            self.insertPlainText("\n" + margin + " " * INDENT * before.rstrip().endswith(":"))
        elif key == Qt.Key.Key_Backspace and set(before) == {" "} and not cursor.hasSelection():
            cursor.movePosition(QTextCursor.MoveOperation.Left, _KEEP_ANCHOR, (len(before) - 1) % INDENT + 1)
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
        self._update_gutter()
        # Keep the current line visible when an error label appears below and shrinks the editor.
        for line in filter(None, (self.hasFocus() and self.caret_line, self.marked_line)):
            bounds = self.cursorRect(self._cursor_at(line))
            if event.size().height() <= bounds.bottom() and bounds.top() < event.oldSize().height():
                self.scroll_to_line(line)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            messages = self.messages_at(self.cursorForPosition(event.pos()).blockNumber() + 1)
            QToolTip.showText(event.globalPos(), plain_tooltip(" ".join(messages)) if messages else "")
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

    def _update_selections(self) -> None:
        self.setExtraSelections([*self._line_marks, *(mark for mark, _message in self._underlines)])
        self._gutter.update()

    def _cursor_at(self, line: int) -> QTextCursor:
        return QTextCursor(self.document().findBlockByNumber(min(max(line, 1), self.blockCount()) - 1))

    def _indent_lines(self, dedent: bool) -> None:
        cursor, document = self.textCursor(), self.document()
        start, end = cursor.selectionStart(), cursor.selectionEnd()
        first, last = document.findBlock(start), document.findBlock(max(start, end - 1))
        top, length = first.position(), document.characterCount()
        cursor.setPosition(top)
        cursor.setPosition(last.position() + last.length() - 1, _KEEP_ANCHOR)
        lines = cursor.selectedText().replace("\u2029", "\n")
        cursor.insertText(_ONE_INDENT.sub("", lines) if dedent else _LINE_START.sub(" " * INDENT, lines))
        moved_end = max(end + document.characterCount() - length, top)
        cursor.setPosition(top if start < end else moved_end)
        cursor.setPosition(moved_end, _KEEP_ANCHOR)
        self.setTextCursor(cursor)

    def _update_gutter(self) -> None:
        digits = self.fontMetrics().horizontalAdvance(str(max(self.blockCount(), 99)))
        width = _BREAKPOINT_SIZE + digits + 2 * _GUTTER_PADDING
        self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(0, 0, width, self.viewport().height())

    def _paint_gutter(self) -> None:
        colours, area = theme.current(), self._gutter.rect()
        marked_colour = colours.error if self.has_failed else colours.excitation
        with QPainter(self._gutter) as painter:
            painter.fillRect(area, QColor(colours.background))
            painter.setFont(self.font())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            block = self.firstVisibleBlock()
            while block.isValid():
                bounds = self.blockBoundingGeometry(block).translated(self.contentOffset()).toRect()
                if bounds.top() > area.bottom():
                    break
                row = QRect(0, bounds.top(), area.width(), self.fontMetrics().height())
                number = block.blockNumber() + 1
                if number == self.marked_line:
                    painter.fillRect(row, faded(marked_colour, 0.45))
                if number in self._breakpoints:
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(QColor(colours.error))
                    painter.drawEllipse(
                        3, row.center().y() - _BREAKPOINT_SIZE // 2 + 1, _BREAKPOINT_SIZE, _BREAKPOINT_SIZE
                    )
                painter.setPen(QColor(colours.text if number == self.marked_line else colours.faint_text))
                painter.drawText(
                    row.adjusted(0, 0, -_GUTTER_PADDING, 0), Qt.AlignmentFlag.AlignRight, str(number)
                )
                block = block.next()
