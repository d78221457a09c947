"""The list of completions under the caret. It is no popup window, so the window's shortcuts keep working."""

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QListWidget, QWidget

from apstudio.app.services import Document, LiveRun
from apstudio.app.style import named, plain_label
from apstudio.app.widgets import stack_up
from apstudio.panels.program.code_editor import CodeEditor
from apstudio.panels.program.highlighter import qt_length
from apstudio.program.assist import Offer, complete

_ROWS = 6
_MAX_LISTED = 200
_WIDTH = 380
_LETTERS_BEFORE_OFFER = 2
_MOVES = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_SHIFTS = (Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_AltGr, Qt.Key.Key_Meta)


class Completer(QFrame):
    """Tab takes the marked choice. Enter does so only once the user has turned to the list."""

    def __init__(self, editor: CodeEditor, document: Document, run: LiveRun, window: QWidget) -> None:
        super().__init__(window, frameShape=QFrame.Shape.StyledPanel)
        self.setAutoFillBackground(True)
        self._editor = editor
        self._document, self._run, self._window = document, run, window
        self._offer = Offer()
        self._wanted = False
        self._list = named(QListWidget(), "completions")
        self._list.setFrameShape(QFrame.Shape.NoFrame)
        self._list.setFont(editor.font())
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._help = plain_label(role="help", wrap=True)
        self._help.setContentsMargins(4, 2, 4, 2)
        stack_up(self, self._list, self._help)
        self.hide()
        self._list.itemClicked.connect(self._accept)
        editor.installEventFilter(self)
        editor.cursorPositionChanged.connect(self.hide)
        editor.verticalScrollBar().valueChanged.connect(self._follow_scroll)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusOut, QEvent.Type.Hide):
            self.hide()
        elif event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            return self._take_key(event)
        return False

    def _take_key(self, event: QKeyEvent) -> bool:
        key, is_open = Qt.Key(event.key()), self.isVisible()
        # Control, whichever of the two names Qt gives it on this system.
        control = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier
        if key == Qt.Key.Key_Space and event.modifiers() & control:
            self._wanted = True
            self._refresh()
        elif is_open and key in _MOVES:
            self._wanted = True
            self._mark((self._list.currentRow() + _MOVES[key]) % self._list.count())
        elif is_open and (key == Qt.Key.Key_Tab or (key in _ENTER and self._wanted)):
            self._accept()
        elif is_open and key == Qt.Key.Key_Escape:
            self.hide()
        elif (event.text() and event.text().isprintable()) or (is_open and key == Qt.Key.Key_Backspace):
            self._wanted &= is_open and (event.text().isalnum() or key == Qt.Key.Key_Backspace)
            self._editor.keyPressEvent(event)
            self._refresh()
        else:
            if key not in _SHIFTS:
                self.hide()
            return False
        return True

    def _refresh(self) -> None:
        editor = self._editor
        head = editor.textCursor()
        head.movePosition(QTextCursor.MoveOperation.Start, QTextCursor.MoveMode.KeepAnchor)
        offer = complete(
            self._document.project, editor.text(), len(head.selectedText()), self._run.snapshot.names
        )
        unfinished = all(choice.text != offer.typed for choice in offer.choices)
        begun = offer.narrow or len(offer.typed) >= _LETTERS_BEFORE_OFFER
        if not offer.choices or not (self._wanted or (begun and unfinished)):
            self.hide()
            return
        self._offer = offer
        self._list.clear()
        self._list.addItems([choice.caption for choice in offer.choices[:_MAX_LISTED]])
        self._list.setFixedHeight(min(self._list.count(), _ROWS) * self._list.sizeHintForRow(0))
        self._mark(0)

    def _mark(self, row: int) -> None:
        self._list.setCurrentRow(row)
        self._help.setText(self._offer.choices[row].help)
        self._help.setVisible(bool(self._help.text()))
        self._place()

    def _follow_scroll(self) -> None:
        if self.isVisible() and self._editor.viewport().rect().intersects(self._editor.cursorRect()):
            self._place()
        else:
            self.hide()

    def _place(self) -> None:
        editor, window = self._editor, self._window
        caret = editor.cursorRect().translated(editor.viewport().mapTo(window, QPoint()))
        height = self._list.height() + 2 * self.frameWidth()
        height += self._help.heightForWidth(_WIDTH) if self._help.text() else 0
        left = caret.left() - editor.fontMetrics().horizontalAdvance(self._offer.typed) - 4
        top = caret.bottom() + 1 if caret.bottom() + height < window.height() else caret.top() - height
        self.setGeometry(min(left, window.width() - _WIDTH), top, _WIDTH, height)
        self.show()
        self.raise_()

    def _accept(self) -> None:
        cursor = self._editor.textCursor()
        cursor.setPosition(cursor.position() - qt_length(self._offer.typed), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(self._offer.choices[self._list.currentRow()].text)
        self._editor.setTextCursor(cursor)
        self.hide()
