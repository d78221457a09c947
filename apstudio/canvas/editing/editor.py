"""Undoable edits. Every change that a user makes to a diagram goes through an `Editor`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from apstudio.model.changes import Change, LinkChange, NodeChange, inverse
from apstudio.model.diagram import Diagram
from apstudio.model.elements import Node
from apstudio.model.interior import Interior, create_interior


class Editor(QObject):
    edited = Signal()
    """Emitted after each edit, undo and redo of the diagram."""

    def __init__(self, diagram: Diagram) -> None:
        super().__init__()
        self.diagram = diagram
        self.undo_stack = QUndoStack(self)
        self.guard: Callable[[list[Change]], bool] = lambda changes: True
        """Called with the changes of each edit, undo or redo. If it returns False, they are reverted."""
        self.last_edit_applied = False
        """Whether the last edit changed something and was not reverted."""
        self._editing = False
        self.undo_stack.indexChanged.connect(self.edited)

    @contextmanager
    def edit(self, title: str, merge: object = None) -> Iterator[None]:
        """Record the changes made in the `with` block as one undo step. If it raises, revert them.

        Consecutive edits with an equal `merge` key share one step. A nested edit is part of the outer one.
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
        self.last_edit_applied = kept

    def undo(self) -> None:
        """Undo the last edit, unless the callback `self.guard` rejects the changes that undoing makes."""
        if isinstance(edit := self.undo_stack.command(self.undo_stack.index() - 1), _Edit):
            edit.undo()
            if self.guard([inverse(change) for change in reversed(edit.changes)]):
                self.undo_stack.undo()
            else:
                edit.redo()

    def redo(self) -> None:
        """Redo the last undone edit, unless the callback `self.guard` rejects its changes."""
        if isinstance(edit := self.undo_stack.command(self.undo_stack.index()), _Edit):
            edit.redo()
            if self.guard(edit.changes):
                self.undo_stack.redo()
            else:
                edit.undo()

    @contextmanager
    def _recording(self) -> Iterator[tuple[list[Change], bool]]:
        nested, self._editing, self.last_edit_applied = self._editing, True, False
        try:
            with self.diagram.transaction() as changes:
                yield changes, nested
        finally:
            self._editing = nested


class _Edit(QUndoCommand):
    def __init__(self, title: str, diagram: Diagram, changes: list[Change], merge: object) -> None:
        super().__init__(title)
        self._diagram = diagram
        self.changes = list(changes)
        self._merge = merge
        self._applied = True

    def id(self) -> int:
        return -1 if self._merge is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or other._merge != self._merge:
            return False
        for change in other.changes:
            self._append(change)
        self.setObsolete(not self.changes)
        return True

    def undo(self) -> None:
        if self._applied:
            self._diagram.revert(self.changes)
        self._applied = False

    def redo(self) -> None:
        # The undo stack also calls this when the changes are already made: on a push, and after `guard`.
        if not self._applied:
            self._diagram.apply_all(self.changes)
        self._applied = True

    def _append(self, change: Change) -> None:
        """Add a change to this undo step. To save memory, successive changes of one value are merged."""
        if self.changes and _continues(self.changes[-1], change):
            first: Any = self.changes.pop().before
            change = replace(change, before=first)
        if change.before != change.after:
            self.changes.append(change)


def _continues(earlier: Change, later: Change) -> bool:
    same_setting = getattr(earlier, "name", None) == getattr(later, "name", None)
    return same_setting and later.before is not None and earlier.after == later.before


class InnerEditor(Editor):
    diagram: Interior

    def __init__(self, outer_editor: Editor, outer: Node) -> None:
        super().__init__(create_interior(outer))
        self.undo_stack = outer_editor.undo_stack
        self.outer = outer
        """The node that contains the inner diagram, in the version from which that diagram was built."""
        self._outer_editor = outer_editor

    @contextmanager
    def edit(self, title: str, merge: object = None) -> Iterator[None]:
        with self._recording() as (changes, nested):
            yield
            if not nested:
                self.last_edit_applied = bool(changes) and self._store(title, merge)
                if not self.last_edit_applied:
                    self.diagram.revert(list(changes))
        if not nested:
            self.edited.emit()

    def sync_with(self, outer: Node) -> bool:
        """Update the inner diagram from `outer`, a new version of the node that contains it.

        Return False if nodes or links were added, removed or reconnected, so that it must be rebuilt instead.
        """
        if (outer.options, outer.annotations) != (self.outer.options, self.outer.annotations):
            shown, fresh = self.diagram, create_interior(outer)
            if _topology(shown) != _topology(fresh):
                return False
            shown.update_from(fresh)
            for before, after in zip(shown.nodes, fresh.nodes, strict=True):
                shown.apply(NodeChange(before, after))
            for old, new in zip(shown.links, fresh.links, strict=True):
                shown.apply(LinkChange(old, new))
            shown.set_annotations(fresh.annotations)
            self.edited.emit()
        self.outer = outer
        return True

    def _store(self, title: str, merge: object) -> bool:
        before, editor = self.outer, self._outer_editor
        with editor.edit(title, merge):
            inner = self.diagram
            editor.diagram.edit(before.id, **inner.to_options())
            names = {node.key: inner.name(node) for node in inner.nodes}
            self.outer = editor.diagram.set_inner_annotations(
                before.id, inner.annotations.rename_members(names)
            )
        if not editor.last_edit_applied:
            self.outer = before
        return editor.last_edit_applied


def _topology(diagram: Interior) -> object:
    nodes = [(node.id, node.key, node.serial, node.kind.name) for node in diagram.nodes]
    return nodes, [(link.source, link.target, link.serial) for link in diagram.links]
