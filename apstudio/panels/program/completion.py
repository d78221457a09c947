"""Code completion. The list is a child widget, not a popup window, so shortcuts keep working."""

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QListWidget, QWidget

from apstudio.app.services import Document, LiveRun
from apstudio.panels.program.code_editor import CodeEditor
from apstudio.panels.program.highlighter import utf16_length
from apstudio.program.completion import CompletionList, complete
from apstudio.style import named, plain_label
from apstudio.widgets import ENTER_KEYS, show_text, stack_vertically

_ROWS = 6
_MAX_LISTED = 200
_WIDTH = 380
_MIN_PREFIX_LENGTH = 2
_ARROW_STEPS = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}
_MODIFIER_KEYS = (Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_AltGr, Qt.Key.Key_Meta)


class CompletionPopup(QFrame):
    """The list of completions. Tab accepts one, and Enter does so only after Ctrl+Space or an arrow key."""

    def __init__(self, editor: CodeEditor, document: Document, run: LiveRun, window: QWidget) -> None:
        super().__init__(window, frameShape=QFrame.Shape.StyledPanel)
        self.setAutoFillBackground(True)
        self._editor = editor
        self._document, self._run, self._window = document, run, window
        self._completions = CompletionList()
        self._explicit = False
        self._list = named(QListWidget(), "completions")
        self._list.setFrameShape(QFrame.Shape.NoFrame)
        self._list.setFont(editor.font())
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._help = plain_label(role="help", wrap=True)
        self._help.setContentsMargins(4, 2, 4, 2)
        stack_vertically(self, self._list, self._help)
        self.hide()
        self._list.itemClicked.connect(self._accept)
        editor.installEventFilter(self)
        editor.cursorPositionChanged.connect(self.hide)
        editor.verticalScrollBar().valueChanged.connect(self._on_scrolled)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusOut, QEvent.Type.Hide):
            self.hide()
        elif event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            return self._handle_key(event)
        return False

    def _handle_key(self, event: QKeyEvent) -> bool:
        key, is_open = Qt.Key(event.key()), self.isVisible()
        # Qt reports the Control key as Meta on macOS.
        control = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier
        if key == Qt.Key.Key_Space and event.modifiers() & control:
            self._explicit = True
            self._refresh()
        elif is_open and key in _ARROW_STEPS:
            self._explicit = True
            self._select_row((self._list.currentRow() + _ARROW_STEPS[key]) % self._list.count())
        elif is_open and (key == Qt.Key.Key_Tab or (key in ENTER_KEYS and self._explicit)):
            self._accept()
        elif is_open and key == Qt.Key.Key_Escape:
            self.hide()
        elif (event.text() and event.text().isprintable()) or (is_open and key == Qt.Key.Key_Backspace):
            self._explicit &= is_open and (event.text().isalnum() or key == Qt.Key.Key_Backspace)
            self._editor.keyPressEvent(event)
            self._refresh()
        else:
            if key not in _MODIFIER_KEYS:
                self.hide()
            return False
        return True

    def _refresh(self) -> None:
        editor = self._editor
        head = editor.textCursor()
        head.movePosition(QTextCursor.MoveOperation.Start, QTextCursor.MoveMode.KeepAnchor)
        completions = complete(
            self._document.project, editor.text(), len(head.selectedText()), self._run.snapshot.names
        )
        unfinished = all(choice.text != completions.prefix for choice in completions.choices)
        begun = completions.is_restricted or len(completions.prefix) >= _MIN_PREFIX_LENGTH
        if not completions.choices or not (self._explicit or (begun and unfinished)):
            self.hide()
            return
        self._completions = completions
        self._list.clear()
        self._list.addItems([choice.caption for choice in completions.choices[:_MAX_LISTED]])
        self._list.setFixedHeight(min(self._list.count(), _ROWS) * self._list.sizeHintForRow(0))
        self._select_row(0)

    def _select_row(self, row: int) -> None:
        self._list.setCurrentRow(row)
        show_text(self._help, self._completions.choices[row].help)
        self._show_at_caret()

    def _on_scrolled(self) -> None:
        if self.isVisible() and self._editor.viewport().rect().intersects(self._editor.cursorRect()):
            self._show_at_caret()
        else:
            self.hide()

    def _show_at_caret(self) -> None:
        editor, window = self._editor, self._window
        caret = editor.cursorRect().translated(editor.viewport().mapTo(window, QPoint()))
        height = self._list.height() + 2 * self.frameWidth()
        height += self._help.heightForWidth(_WIDTH) if self._help.text() else 0
        left = caret.left() - editor.fontMetrics().horizontalAdvance(self._completions.prefix) - 4
        top = caret.bottom() + 1 if caret.bottom() + height < window.height() else caret.top() - height
        self.setGeometry(min(left, window.width() - _WIDTH), top, _WIDTH, height)
        self.show()
        self.raise_()

    def _accept(self) -> None:
        cursor = self._editor.textCursor()
        cursor.setPosition(
            cursor.position() - utf16_length(self._completions.prefix), QTextCursor.MoveMode.KeepAnchor
        )
        cursor.insertText(self._completions.choices[self._list.currentRow()].text)
        self._editor.setTextCursor(cursor)
        self.hide()
