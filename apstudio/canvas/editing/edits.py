"""The canvas's editing operations. Each is one undo step and selects what it creates."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from apstudio.canvas.editing.editor import Editor
from apstudio.canvas.items.annotations import AnnotationItem, GroupItem, NoteItem
from apstudio.canvas.items.base import BoxItem, CanvasItem
from apstudio.canvas.items.link import LinkItem
from apstudio.canvas.items.node import NodeItem
from apstudio.canvas.items.shapes import NodeShape, node_shape
from apstudio.canvas.scene.scene import DiagramScene
from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.annotations import Group, Note
from apstudio.model.arranging.spacing import nearest_free_point
from apstudio.model.changes import Change
from apstudio.model.copying.fragment import InsertedItems
from apstudio.model.elements import Link, Node
from apstudio.model.options import validate_position

# A moved node's gap fits its neighbours' ports and labels. A new node's gap also fits a link.
_MOVED_GAP = 24 + 24j
_NEW_GAP = 64 + 40j
_MAX_PAIRS = 200_000


class EditOperations(QObject):
    refused = Signal(str)

    def __init__(self, editor: Editor, scene: DiagramScene) -> None:
        super().__init__()
        self._editor, self._diagram, self._scene = editor, editor.diagram, scene

    def add_node(
        self,
        kind_name: str,
        centre: complex,
        label: str = "",
        then: Callable[[Node], object] | None = None,
        grid: float = 1,
    ) -> Node | None:
        """Add a node at the free place nearest `centre`, and pass it to `then` within the same undo step."""
        diagram = self._diagram
        with self._edit(_("Add node")):
            kind = diagram.get_kind(kind_name)
            shape = node_shape(kind, diagram.compact, diagram.labelled)
            at = centre + _offset_to_clear([(centre, shape)], self._scene.obstacles(), _NEW_GAP, grid)
            node = diagram.add(diagram.unique_id(kind.abbreviation), kind_name, label=label, at=_rounded(at))
            if then:
                then(node)
        if not self._editor.last_edit_applied:
            return None
        self._scene.select([self._scene.nodes[node.key]])
        return node

    def add_link(self, source: str, target: str, options: Mapping[str, object]) -> bool:
        return self._link(_("Draw link"), lambda: self._diagram.link(source, target, **options))

    def move_link(self, link: Link, source: str, target: str) -> bool:
        return self._link(_("Move a link's end"), lambda: self._diagram.move_link(link, source, target))

    def move(self, centres: Mapping[BoxItem, complex], title: str = "", merge: object = None) -> bool:
        title = title or (_("Move node") if len(centres) == 1 else _("Move nodes"))
        view_filter = self._scene.view_filter
        nodes = {
            body.node.id: _rounded(centre) for body, centre in centres.items() if isinstance(body, NodeItem)
        }
        if view_filter.places.keys() & nodes.keys():
            self._scene.set_view_filter(replace(view_filter, places={**view_filter.places, **nodes}))
            centres = {body: centre for body, centre in centres.items() if not isinstance(body, NodeItem)}
            if not centres:
                return True
        with self._edit(title, merge):
            self._store_positions(centres)
        return self._editor.last_edit_applied

    def drop(self, bodies: Collection[BoxItem], grid: float = 1) -> bool:
        """Store where dragged items were released, shifted together if they would cover another node."""
        scene = self._scene
        dragged, obstacles = set(map(scene.visible_box, bodies)), scene.obstacles()
        moved = [(body.centre, body.form) for body in obstacles if body in dragged]
        offset = _offset_to_clear(
            moved, [body for body in obstacles if body not in dragged], _MOVED_GAP, grid
        )
        return self.move({body: body.centre + offset for body in bodies})

    def set_weight(self, link: Link, weight: float) -> None:
        with self._edit(_("Change weight"), ("weight", link.serial)):
            self._diagram.edit_link(link, weight=weight)

    def move_by(self, offsets: Mapping[BoxItem, complex], title: str, merge: object = None) -> None:
        """Move each item by its offset. A group moves together with its nodes."""
        movers = self._scene.movable_items
        centres = {each: each.centre + by for body, by in offsets.items() for each in movers([body]) if by}
        if centres:
            self.move(centres, title, merge)

    def insert(self, title: str, build: Callable[[], InsertedItems]) -> bool:
        with self._edit(title):
            inserted = build()
        if applied := self._editor.last_edit_applied:
            self.select_inserted(inserted)
        return applied

    def apply_changes(self, title: str, changes: Sequence[Change]) -> bool:
        """Apply changes that were made on a copy of the diagram, and return whether they were accepted."""
        with self._edit(title):
            self._diagram.apply_all(changes)
        return self._editor.last_edit_applied

    def select_inserted(self, inserted: InsertedItems) -> None:
        scene = self._scene
        items = [
            *(scene.node_item(each) for each in inserted.nodes if each in scene.diagram),
            *filter(None, map(scene.annotations.get, inserted.annotations)),
        ]
        scene.select(item for item in items if not scene.is_in_collapsed_group(item))

    def add_note(self, centre: complex) -> bool:
        return self._add_annotation(
            _("Add note"), Note(self._diagram.annotations.next_number(), "", _rounded(centre))
        )

    def group(self) -> bool:
        scene, annotations = self._scene, self._diagram.annotations
        keys = frozenset(item.node.key for item in scene.nodes_in(scene.selection))
        title = annotations.unique_title(_("Group {number}").format(number=len(annotations.groups) + 1))
        return bool(keys) and self._add_annotation(_("Group"), Group(annotations.next_number(), title, keys))

    def ungroup(self) -> None:
        groups, diagram = self.selected_groups(), self._diagram
        members = [*self._scene.movable_items(groups), *(each for group in groups for each in group.inner)]
        with self._edit(_("Ungroup")):
            diagram.set_annotations(diagram.annotations.without(item.annotation.number for item in groups))
        self._scene.select(item for item in members if item.scene() and item.isVisible())

    def toggle_collapsed(self, groups: list[GroupItem]) -> None:
        """Collapse the groups, or expand them if all are already collapsed."""
        annotations = self._diagram.annotations
        collapsed = not all(item.annotation.collapsed for item in groups)
        for item in groups:
            annotations = annotations.with_annotation(replace(item.annotation, collapsed=collapsed))
        with self._edit(_("Collapse") if collapsed else _("Expand")):
            self._diagram.set_annotations(annotations)
        self._scene.select(map(self._scene.visible_box, groups))

    def selected_groups(self) -> list[GroupItem]:
        """Return the selected groups, and the innermost group of each selected node outside them."""
        scene = self._scene
        groups = {item for item in scene.selection if isinstance(item, GroupItem)}
        covered = {member for group in groups for member in group.members}
        loose = (item for item in scene.selection if isinstance(item, NodeItem) and item not in covered)
        return list(groups.union(filter(None, map(scene.group_of.get, loose))))

    def delete(self, title: str = "") -> None:
        """Delete the selection. Deleting a group also deletes its nodes."""
        scene, diagram, chosen = self._scene, self._diagram, set(self._scene.selection)
        if not chosen:
            return
        nodes = [item.node for item in scene.nodes_in(chosen)]
        numbers = [item.annotation.number for item in chosen if isinstance(item, AnnotationItem)]
        with self._edit(title or _("Delete")):
            diagram.set_annotations(diagram.annotations.without(numbers))
            for link in [item.link for item in chosen if isinstance(item, LinkItem)]:
                diagram.unlink(link)
            for node in nodes:
                diagram.remove(node.id)
        if not self._editor.last_edit_applied:
            scene.select(map(self._restored_item, chosen))

    def _restored_item(self, item: CanvasItem) -> CanvasItem:
        """Return the item that the scene created in place of `item` when its deletion was rolled back."""
        if isinstance(item, NodeItem):
            return self._scene.nodes[item.node.key]
        if isinstance(item, LinkItem):
            return self._scene.links[item.link.serial]
        return self._scene.annotations[item.annotation.number] if isinstance(item, AnnotationItem) else item

    def _add_annotation(self, title: str, annotation: Note | Group) -> bool:
        def add() -> InsertedItems:
            self._diagram.set_annotations(self._diagram.annotations.with_annotation(annotation))
            return InsertedItems(annotations=[annotation.number])

        return self.insert(title, add)

    def _link(self, title: str, change: Callable[[], Link]) -> bool:
        with self._edit(title):
            link = change()
        if applied := self._editor.last_edit_applied:
            self._scene.select([self._scene.links[link.serial]])
        return applied

    @contextmanager
    def _edit(self, title: str, merge: object = None) -> Iterator[None]:
        """Make the `with` block one undo step. If the model rejects it, emit `refused` instead of raising."""
        scene = self._scene
        try:
            with self._editor.edit(title, merge), self._diagram.batch():
                with self._diagram.transaction() as changes:
                    yield
                # Automatic positions depend on the graph, so unless stored they would differ on reopening.
                if changes:
                    places = {item: scene.unfiltered_place(item.node) for item in scene.nodes.values()}
                    self._store_positions(
                        {item: complex(*at) for item, at in places.items() if at != item.node.at}
                    )
        except ModelError as error:
            self.refused.emit(str(error))

    def _store_positions(self, centres: Mapping[BoxItem, complex]) -> None:
        annotations = self._diagram.annotations
        for body, centre in centres.items():
            at = centre.real, centre.imag
            if isinstance(body, NodeItem):
                self._diagram.edit(body.node.id, at=at)
            elif isinstance(body, NoteItem):
                annotations = annotations.with_annotation(
                    replace(body.annotation, at=validate_position(at, body.annotation.text[:30]))
                )
        self._diagram.set_annotations(annotations)


def _offset_to_clear(
    moved: Sequence[tuple[complex, NodeShape]], others: Sequence[BoxItem], gap: complex, grid: float
) -> complex:
    """Return the shortest offset that puts the (centre, shape) pairs `gap` (x + yj) away from `others`."""
    if not 0 < len(moved) * len(others) <= _MAX_PAIRS:
        return 0
    centres, halves = np.array([(at, form.half_size) for at, form in moved]).T
    other_centres, other_halves = np.array([(body.centre, body.form.half_size) for body in others]).T
    reaches = other_halves[:, None] + halves + gap
    return nearest_free_point(0, (other_centres[:, None] - centres).ravel(), reaches.ravel(), grid)


def _rounded(point: complex) -> tuple[float, float]:
    return float(round(point.real)), float(round(point.imag))
