"""Undo and redo, on the one stack that the canvas, the inspector and the program share."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from apstudio.app.services import Command, CommandRegistry, Document
from apstudio.i18n import N_, _
from apstudio.style import escape_mnemonic

UNDO = Command("edit.undo", N_("&Undo"), N_("Take back the last edit."), "undo", ("Ctrl+Z",))
REDO = Command("edit.redo", N_("&Redo"), N_("Make the edit again."), "redo", ("Ctrl+Shift+Z", "Ctrl+Y"))


class UndoCommands(QObject):
    def __init__(self, document: Document, commands: CommandRegistry) -> None:
        super().__init__()
        self._document = document
        self._undo = commands.add(UNDO, self.undo)
        self._redo = commands.add(REDO, self.redo)
        document.opened.connect(self._refresh)
        document.edited.connect(self._refresh)

    def undo(self) -> None:
        self._document.finish_typing()
        self._document.editor.undo()

    def redo(self) -> None:
        self._document.finish_typing()
        self._document.editor.redo()

    def _refresh(self) -> None:
        stack = self._document.editor.undo_stack
        self._undo.setEnabled(stack.canUndo())
        self._redo.setEnabled(stack.canRedo())
        undone, redone = escape_mnemonic(stack.undoText()), escape_mnemonic(stack.redoText())
        self._undo.setText(_("&Undo: {edit}").format(edit=undone) if stack.canUndo() else _(UNDO.title))
        self._redo.setText(_("&Redo: {edit}").format(edit=redone) if stack.canRedo() else _(REDO.title))


class _UndoKeyFilter(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            return any(map(event.matches, (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)))
        return False


def use_global_undo(box: QWidget) -> None:
    """Make a text box leave the undo and redo keys to the window's undo stack."""
    box.installEventFilter(_UndoKeyFilter(box))
