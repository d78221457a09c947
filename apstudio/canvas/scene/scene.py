"""The graphics scene that keeps an item for each node, link and annotation as a diagram is edited."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce

from PySide6.QtCore import QRectF, Qt, Signal

from apstudio.canvas.items.annotations import GroupItem, NoteItem
from apstudio.canvas.items.base import BoxItem, CanvasItem
from apstudio.canvas.items.link import LinkItem
from apstudio.canvas.items.node import NodeItem, create_node_item
from apstudio.canvas.scene.link_manager import Pair
from apstudio.canvas.scene.painted_scene import PaintedScene
from apstudio.model.arranging.layout import Point, lay_out
from apstudio.model.arranging.spacing import separate_concepts
from apstudio.model.changes import Change, LinkChange, SettingChange
from apstudio.model.diagram import Diagram
from apstudio.model.elements import Link, Node

# Above this many nodes and links, links are batched.
_LARGE_DIAGRAM = 200


@dataclass(frozen=True)
class ViewFilter:
    """What one view of a diagram hides or restyles. Nodes are given by ID, and links by serial."""

    hidden_nodes: Collection[str] = frozenset()
    """The IDs of the nodes to hide, together with their links."""
    hidden_links: Collection[int] = frozenset()
    colours: Mapping[str, str] = field(default_factory=dict)
    sizes: Mapping[str, float] = field(default_factory=dict)
    """The scale factor of each node's size, by node ID. Useful values are from about 0.8 to 1.6."""
    link_labels: bool = True
    """If False, a link's label shows only while the link is selected, or it or its node is hovered."""
    places: Mapping[str, Point] = field(default_factory=dict)
    """Positions, by node ID, that override the stored ones. Dragging changes these and not the diagram."""


_NO_FILTER = ViewFilter()


class DiagramScene(PaintedScene):
    selection_changed = Signal()
    diagram_changed = Signal()

    def __init__(
        self,
        diagram: Diagram,
        places: Mapping[str, Point] | None = None,
        view_filter: ViewFilter | None = None,
    ) -> None:
        """Create the diagram's items. `places` positions, by node key, the nodes that store no position."""
        super().__init__(diagram)
        self.selection: set[CanvasItem] = set()
        self.view_filter = _NO_FILTER
        self.automatic_places = dict(places or {})
        self.group_of: dict[BoxItem, GroupItem] = {}
        """The innermost group round each node or group."""
        self._stale_pairs: set[Pair] | None = None
        """The pairs whose links must be redrawn after this batch of changes, or None if nothing changed."""
        self._separated = separate_concepts(diagram)
        nodes, links = diagram.nodes, diagram.links
        self.link_manager.set_large(len(nodes) + len(links) > _LARGE_DIAGRAM)
        self._add_nodes(nodes)
        self._update_annotations()
        self.link_manager.route({self._add_link(link) for link in links})
        if view_filter:
            self.set_view_filter(view_filter)
        diagram.listeners.append(self._on_change)
        diagram.batch_listeners.append(self._after_batch)

    def detach(self) -> None:
        """Stop following the diagram's changes, and free the cached layers."""
        self.diagram.listeners.remove(self._on_change)
        self.diagram.batch_listeners.remove(self._after_batch)
        self.repaint_background()
        self.name_layer.invalidate()

    def finish_routing(self) -> None:
        self.link_manager.routing.finish()

    def set_view_filter(self, view_filter: ViewFilter) -> None:
        self.view_filter = view_filter
        self.set_hovered(None)
        for item in self.nodes.values():
            self._apply_filter(item)
        self.move({item: self._centre_of(item.node) for item in self.nodes.values()})
        self._refit_groups(self.nodes.values())
        self._update_collapsed(list(self.nodes.values()))
        self.link_manager.restyle()
        self.diagram_changed.emit()

    def is_filtered_out(self, item: CanvasItem) -> bool:
        hidden = self.view_filter.hidden_nodes
        if isinstance(item, LinkItem):
            link = item.link
            return (
                link.serial in self.view_filter.hidden_links or link.source in hidden or link.target in hidden
            )
        return isinstance(item, NodeItem) and item.node.id in hidden

    def node_item(self, node_id: str) -> NodeItem:
        return self.nodes[self.diagram.node(node_id).key]

    def visible_box(self, body: BoxItem) -> BoxItem:
        """Return the outermost collapsed group that contains this node or group, or else the item itself."""
        shown = body
        while group := self.group_of.get(body):
            body, shown = group, group if group.annotation.collapsed else shown
        return shown

    def visible_item(self, item: CanvasItem) -> CanvasItem:
        """Return the collapsed group that hides this node or link, or else the item itself."""
        if isinstance(item, LinkItem) and item.drawn_by == "nobody" and not self.is_filtered_out(item):
            return self.visible_box(self.node_item(item.link.source))
        return self.visible_box(item) if isinstance(item, BoxItem) else item

    def is_in_collapsed_group(self, item: CanvasItem) -> bool:
        return self.visible_item(item) is not item

    def obstacles(self) -> list[BoxItem]:
        """Return the visible nodes and collapsed groups."""
        return [box for box in self.boxes() if box.blocks_links and not isinstance(box, NoteItem)]

    def movable_items(self, items: Iterable[CanvasItem]) -> list[BoxItem]:
        """Return the nodes and notes among `items`, with each group replaced by its nodes."""
        parts = (item.members if isinstance(item, GroupItem) else [item] for item in items)
        return list(dict.fromkeys(each for part in parts for each in part if isinstance(each, BoxItem)))

    def nodes_in(self, items: Iterable[CanvasItem]) -> list[NodeItem]:
        """Return the nodes among `items`, including the members of any groups."""
        return [each for each in self.movable_items(items) if isinstance(each, NodeItem)]

    def places(self) -> list[Point]:
        return [item.place for item in self.nodes.values()]

    def extent(self) -> QRectF:
        curves = (
            item.bounds for item in self.links.values() if item.drawn_by != "nobody" and item.may_overhang
        )
        boxes = [*(body.sceneBoundingRect() for body in self.boxes()), *curves]
        return reduce(QRectF.united, boxes, QRectF())

    def items_in(self, area: QRectF) -> list[CanvasItem]:
        """Return the items that may touch the area, topmost first."""
        found = self.items(area, Qt.ItemSelectionMode.IntersectsItemBoundingRect)
        batched = self.link_manager.batch().near(area) if self.link_manager.batched else []
        return list(dict.fromkeys(item for item in (*found, *batched) if isinstance(item, CanvasItem)))

    def select(self, items: Iterable[CanvasItem]) -> None:
        chosen = {item for item in items if not self.is_filtered_out(item)}
        changed, self.selection = chosen ^ self.selection, chosen
        for item in changed:
            item.set_state(selected=item in chosen)
        self.link_manager.repaint_highlights(changed)
        if changed:
            self.selection_changed.emit()

    def set_dragged(self, bodies: Iterable[BoxItem]) -> None:
        """Declare the items that are about to be dragged. An empty list ends the drag."""
        self.link_manager.set_dragged(set(map(self.visible_box, bodies)))

    def move(self, centres: Mapping[BoxItem, complex]) -> None:
        """Move items on screen, with their links and groups, without changing the diagram."""
        moved = [body for body, centre in centres.items() if centre != body.centre]
        if not moved:
            return
        for body in moved:
            body.move_to(centres[body])
        self._refit_groups(moved)
        self._redraw(self.link_manager.pairs_at(map(self.visible_box, moved)))
        self.name_layer.invalidate()

    def refresh_link_styles(self) -> None:
        """Update every link's appearance after an edit, since it may depend on the other links."""
        changed = set()
        for item in self.links.values():
            if (link_style := self.diagram.link_style(item.link)) != item.link_style:
                item.link_style = link_style
                changed.add(self.link_manager.pair_of(item))
        if changed:
            self.link_manager.route(changed)

    def _on_change(self, change: Change) -> None:
        if isinstance(change, SettingChange) and change.name != "annotations":
            return
        if self._stale_pairs is None:
            self._stale_pairs = set()
            self.set_hovered(None)
        if isinstance(change, SettingChange):
            self._update_annotations()
        elif isinstance(change, LinkChange):
            self._change_link(change.before, change.after)
        elif change.before and change.after:
            self._edit_node(change.before, change.after)
        elif change.after:
            self._add_nodes([change.after])
        elif change.before:
            self._remove(self.nodes.pop(change.before.key))
        self.link_manager.set_large(len(self.nodes) + len(self.links) > _LARGE_DIAGRAM)

    def _after_batch(self) -> None:
        pairs, self._stale_pairs = self._stale_pairs, None
        if pairs is not None:
            self.link_manager.route(pairs)
            self.name_layer.invalidate()
            self.diagram_changed.emit()

    def _redraw(self, pairs: set[Pair]) -> None:
        """Redraw the links between these pairs of items, at once or when a batch of changes ends."""
        if self._stale_pairs is None:
            self.link_manager.route(pairs)
        else:
            self._stale_pairs |= pairs

    def _add_nodes(self, nodes: list[Node]) -> None:
        self._place(nodes)
        for node in nodes:
            item = self.nodes[node.key] = create_node_item(node, self.diagram)
            item.move_to(self._centre_of(node))
            if self.view_filter is not _NO_FILTER:
                self._apply_filter(item)
            self.addItem(item)

    def _apply_filter(self, item: NodeItem) -> None:
        item.resize(self.view_filter.sizes.get(item.node.id, 1))
        item.set_state(custom_colour=self.view_filter.colours.get(item.node.id))
        item.setVisible(not self.is_filtered_out(item))

    def _place(self, nodes: list[Node]) -> None:
        """Choose and remember positions for nodes that store none, so that later edits do not move them."""
        unplaced = [node.id for node in nodes if not node.at and node.key not in self.automatic_places]
        if unplaced:
            taken = self.places() + [node.at for node in nodes if node.at]
            for node_id, place in lay_out(self.diagram, unplaced, taken).items():
                self.automatic_places[self.diagram.node(node_id).key] = place

    def unfiltered_place(self, node: Node) -> Point:
        """Return a node's stored or automatic position, with a map's overlapping concepts moved apart."""
        return self._separated.get((node.key, node.at), node.at) or self.automatic_places[node.key]

    def _centre_of(self, node: Node) -> complex:
        return complex(*(self.view_filter.places.get(node.id) or self.unfiltered_place(node)))

    def _edit_node(self, before: Node, node: Node) -> None:
        item = self.nodes[node.key]
        # The caption of a full-size node shows its pending actions, and the overlay sets it.
        caption = self.diagram.caption(node) if self.diagram.compact else item.caption
        item.set_state(node=node, caption=caption)
        if node.id != before.id:
            for link in self.diagram.links_at(node.id):
                self.links[link.serial].link = link
        self._place([node])
        self.move({item: self._centre_of(node)})

    def _change_link(self, before: Link | None, after: Link | None) -> None:
        pairs = {self.link_manager.detach(self.links[before.serial])} if before else set()
        if before and after:
            item = self.links[after.serial]
            item.link, item.link_style = after, self.diagram.link_style(after)
            pairs.add(self._attach_link(item))
        elif after:
            pairs.add(self._add_link(after))
        elif before:
            gone = self.links.pop(before.serial)
            gone.set_state(drawn_by="nobody")
            self._remove(gone)
        self._redraw(pairs)

    def _add_link(self, link: Link) -> Pair:
        item = self.links[link.serial] = LinkItem(link, self.diagram, self.link_manager.unbatched)
        pair = self._attach_link(item)
        self.addItem(item)
        return pair

    def _attach_link(self, item: LinkItem) -> Pair:
        item.set_state(labels_enabled=self.view_filter.link_labels)
        if self.is_filtered_out(item):
            item.set_state(drawn_by="nobody")
            return frozenset()
        source, target = (
            self.visible_box(self.node_item(end)) for end in (item.link.source, item.link.target)
        )
        return self.link_manager.attach(item, source, target)

    def _remove(self, item: CanvasItem) -> None:
        # The whole selection is cleared in one go, or a large deletion would emit a signal for each item.
        if item.selected:
            self.select([])
        self.removeItem(item)

    def _update_annotations(self) -> None:
        annotations, old = self.diagram.annotations, self.annotations
        were = {item: self.visible_box(item) for item in self.nodes.values()}
        places = {body: body.centre for body in were.values()}
        self.annotations = {}
        for note in annotations.notes:
            kept = old.get(note.number)
            self.annotations[note.number] = note_item = kept if isinstance(kept, NoteItem) else NoteItem(note)
            if note_item.annotation != note:
                note_item.show_note(note)
        self.group_of = {}
        for group in annotations.outermost_first():
            kept, members = old.get(group.number), [self.nodes[key] for key in sorted(group.members)]
            frame = kept if isinstance(kept, GroupItem) else GroupItem()
            frame.show_group(group, members)
            self.annotations[group.number] = frame
            if outer := self.group_of.get(members[0]):
                self.group_of[frame] = outer
                outer.inner.append(frame)
            self.group_of |= dict.fromkeys(members, frame)
        self._refit_groups(self.nodes.values())
        for item in set(self.annotations.values()) - set(old.values()):
            self.addItem(item)
        for item in set(old.values()) - set(self.annotations.values()):
            self._remove(item)
        moved = {body for body, centre in places.items() if body.centre != centre}
        self._update_collapsed(
            [item for item, was in were.items() if self.visible_box(item) is not was or was in moved]
        )

    def _refit_groups(self, bodies: Iterable[BoxItem]) -> None:
        """Resize the frames of the groups that contain these items, and update whether each is visible."""
        pending = {self.group_of[body] for body in bodies if body in self.group_of}
        if not pending:
            return
        # Inner groups are stored after the outer ones, and must be fitted before them.
        for group in reversed(self.annotations.values()):
            if isinstance(group, GroupItem) and group in pending:
                group.refit()
                is_filtered_out = all(map(self.is_filtered_out, group.members))
                group.setVisible(self.visible_box(group) is group and not is_filtered_out)
                pending.add(self.group_of.get(group, group))

    def _update_collapsed(self, nodes: list[NodeItem]) -> None:
        """Show or hide these nodes, and attach their links to them or to the groups that hide them."""
        pairs = set()
        for node in nodes:
            node.setVisible(self.visible_box(node) is node and not self.is_filtered_out(node))
        for serial in {link.serial for node in nodes for link in self.diagram.links_at(node.node.id)}:
            if item := self.links.get(serial):
                pairs |= {self.link_manager.detach(item), self._attach_link(item)}
        self._redraw(pairs)
        if nodes:
            self.select(item for item in self.selection if not self.is_in_collapsed_group(item))
