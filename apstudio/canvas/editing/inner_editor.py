"""Edits of the graph inside a node. Each becomes an edit of that node, on the project's undo stack."""

from collections.abc import Iterator
from contextlib import contextmanager

from apstudio.canvas.editing.editor import Editor
from apstudio.model.changes import LinkChange, NodeChange
from apstudio.model.elements import Node
from apstudio.model.interior import Interior, interior_of


class InnerEditor(Editor):
    diagram: Interior

    def __init__(self, outer_editor: Editor, outer: Node) -> None:
        super().__init__(interior_of(outer))
        self.undo_stack = outer_editor.undo_stack
        self.outer = outer
        """The outer node, in the version whose contents are shown."""
        self._outer_editor = outer_editor

    @contextmanager
    def edit(self, title: str, merge: object = None) -> Iterator[None]:
        with self._recording() as (changes, nested):
            yield
            if not nested:
                self.kept = bool(changes) and self._store(title, merge)
                if not self.kept:
                    self.diagram.revert(list(changes))
        if not nested:
            self.edited.emit()

    def catch_up(self, outer: Node) -> bool:
        """Update the inner diagram from its changed outer node.

        Return False if it must be rebuilt instead.
        """
        if (outer.options, outer.sheet) != (self.outer.options, self.outer.sheet):
            shown, fresh = self.diagram, interior_of(outer)
            if _skeleton(shown) != _skeleton(fresh):
                return False
            shown.follow(fresh)
            for before, after in zip(shown.nodes, fresh.nodes, strict=True):
                shown.apply(NodeChange(before, after))
            for old, new in zip(shown.links, fresh.links, strict=True):
                shown.apply(LinkChange(old, new))
            shown.set_sheet(fresh.sheet)
            self.edited.emit()
        self.outer = outer
        return True

    def _store(self, title: str, merge: object) -> bool:
        before, editor = self.outer, self._outer_editor
        with editor.edit(title, merge):
            inner = self.diagram
            editor.diagram.edit(before.id, **inner.contents())
            names = {node.key: inner.name(node) for node in inner.nodes}
            self.outer = editor.diagram.set_inner_sheet(before.id, inner.sheet.translated(names))
        if not editor.kept:
            self.outer = before
        return editor.kept


def _skeleton(diagram: Interior) -> object:
    nodes = [(node.id, node.key, node.serial, node.kind.name) for node in diagram.nodes]
    return nodes, [(link.source, link.target, link.serial) for link in diagram.links]
