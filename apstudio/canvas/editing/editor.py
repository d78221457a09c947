"""Undoable edits. Every change that a user makes to a diagram goes through an `Editor`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from apstudio.model.changes import Change
from apstudio.model.diagram import Diagram


class Editor(QObject):
    edited = Signal()
    """After each edit, undo and redo."""

    def __init__(self, diagram: Diagram) -> None:
        super().__init__()
        self.diagram = diagram
        self.undo_stack = QUndoStack(self)
        self.guard: Callable[[list[Change]], bool] = lambda changes: True
        """Asked after an edit's changes are made and before they are kept. False takes them back."""
        self.kept = False
        """Whether the last edit changed anything, and was not taken back."""
        self._editing = False
        self.undo_stack.indexChanged.connect(self.edited)

    @contextmanager
    def edit(self, title: str, merge: object = None) -> Iterator[None]:
        """Make one undo step of the changes in the block. If it raises, they are all taken back.

        Edits in a row with an equal `merge` key join, and an edit inside another is part of it.
        """
        with self._recording() as (changes, nested):
            yield
        if nested or not changes:
            return
        kept = self.guard(changes)
        if kept:
            self.undo_stack.push(_Edit(title, self.diagram, changes, merge))
        else:
            self.diagram.revert(changes)
        self.kept = kept

    @contextmanager
    def _recording(self) -> Iterator[tuple[list[Change], bool]]:
        nested, self._editing, self.kept = self._editing, True, False
        try:
            with self.diagram.recording() as changes:
                yield changes, nested
        finally:
            self._editing = nested


class _Edit(QUndoCommand):
    def __init__(self, title: str, diagram: Diagram, changes: list[Change], merge: object) -> None:
        super().__init__(title)
        self._diagram = diagram
        self._changes = list(changes)
        self._merge = merge
        self._applied = True

    def id(self) -> int:
        return -1 if self._merge is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or other._merge != self._merge:
            return False
        for change in other._changes:
            self._append(change)
        self.setObsolete(not self._changes)
        return True

    def undo(self) -> None:
        self._diagram.revert(self._changes)
        self._applied = False

    def redo(self) -> None:
        # The stack calls this on a push too, when the changes are already made.
        if not self._applied:
            for change in self._changes:
                self._diagram.apply(change)
        self._applied = True

    def _append(self, change: Change) -> None:
        """Fold a change into the one it continues, or typing would keep a copy of the text for each key."""
        if self._changes and _continues(self._changes[-1], change):
            first: Any = self._changes.pop().before
            change = replace(change, before=first)
        if change.before != change.after:
            self._changes.append(change)


def _continues(earlier: Change, later: Change) -> bool:
    same_setting = getattr(earlier, "name", None) == getattr(later, "name", None)
    return same_setting and later.before is not None and earlier.after == later.before
