"""The items of one diagram, kept in step with it change by change."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from PySide6.QtCore import QLineF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QGraphicsItem, QGraphicsScene

from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.compact_item import item_for
from apstudio.canvas.item import Item
from apstudio.canvas.link_item import LinkItem
from apstudio.canvas.node_item import NodeItem
from apstudio.canvas.routing import route
from apstudio.canvas.shapes import to_qt
from apstudio.model.changes import Change, LinkChange, NodeChange
from apstudio.model.diagram import FARTHEST, Diagram
from apstudio.model.elements import Link, Node
from apstudio.model.layout import Point, layered

# With more nodes and links than this, detours round nodes are rarely to be found, and speed matters more.
CROWD = 200
_GRID = 65.0

Pair = tuple[str, str]
"""The keys of two linked nodes, in order."""


class Scene(QGraphicsScene):
    selection_changed = Signal()
    diagram_changed = Signal()

    def __init__(self, diagram: Diagram) -> None:
        super().__init__(-FARTHEST, -FARTHEST, 2 * FARTHEST, 2 * FARTHEST)
        # Keeping Qt's index up to date through a drag costs more than it saves in painting.
        self.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.diagram = diagram
        self.nodes: dict[str, NodeItem] = {}
        """By the node's key."""
        self.links: dict[int, LinkItem] = {}
        self.selection: set[Item] = set()
        self._bundles: dict[Pair, set[int]] = defaultdict(set)
        self._pair_of: dict[int, Pair] = {}
        self._pairs_at: dict[str, set[Pair]] = defaultdict(set)
        self._automatic_places: dict[str, Point] = {}
        self._sketching = False
        self._crowded = len(diagram.nodes) + len(diagram.links) > CROWD
        self._add_nodes(diagram.nodes)
        self._route({self._add_link(link) for link in diagram.links})
        diagram.listeners.append(self._follow)

    def detach(self) -> None:
        self.diagram.listeners.remove(self._follow)

    def node_item(self, node_id: str) -> NodeItem:
        return self.nodes[self.diagram.node(node_id).key]

    def places(self) -> list[Point]:
        return [(item.centre.real, item.centre.imag) for item in self.nodes.values()]

    def items_in(self, area: QRectF) -> list[Item]:
        """Those whose bounds touch the area, the topmost first."""
        found = self.items(area, Qt.ItemSelectionMode.IntersectsItemBoundingRect)
        return [item for item in found if isinstance(item, Item)]

    def select(self, items: Iterable[Item]) -> None:
        chosen = set(items)
        changed, self.selection = chosen ^ self.selection, chosen
        for item in changed:
            item.show_state(selected=item in chosen)
        if changed:
            self.repaint_sketch()
            self.selection_changed.emit()

    def move(self, centres: Mapping[NodeItem, complex]) -> None:
        """Move items, and their links with them. The diagram is not told."""
        pairs: set[Pair] = set()
        for item, centre in centres.items():
            if centre != item.centre:
                pairs |= self._passing(item)
                item.move_to(centre)
                pairs |= self._passing(item) | self._pairs_at[item.node.key]
        self._route(pairs)

    def refresh_looks(self) -> None:
        """A link's look may depend on the others, so all are asked again once an edit is whole."""
        changed = set()
        for serial, item in self.links.items():
            if (look := self.diagram.look(item.link)) != item.look:
                item.look = look
                changed.add(self._pair_of[serial])
        self._route(changed)

    def set_zoom(self, zoom: float) -> None:
        """When small, links are drawn all at once behind the nodes, and not by their items."""
        if self._sketching != (zoom < style.SKETCH_ZOOM):
            self._sketching = not self._sketching
            for item in self.links.values():
                item.setFlag(QGraphicsItem.GraphicsItemFlag.ItemHasNoContents, self._sketching)

    def repaint_sketch(self) -> None:
        """Call after changing links' items, which cannot repaint themselves while they are sketched."""
        if self._sketching:
            self.update()

    def drawBackground(self, painter: QPainter, exposed: QRectF | QRect) -> None:
        colours, area = theme.current(), QRectF(exposed)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.fillRect(area, QColor(colours.background))
        if not self._sketching:
            painter.setPen(style.pen(style.blend(colours.grid, colours.background, 0.5), 0))
            painter.drawLines(_grid_lines(area))
        painter.restore()
        if self._sketching:
            strokes: dict[str, list[QLineF]] = defaultdict(list)
            for item in self.links.values():
                strokes[item.colour()] += item.strokes
            for colour, lines in strokes.items():
                painter.setPen(style.pen(colour, 0))
                painter.drawLines(lines)

    def _follow(self, change: Change) -> None:
        match change:
            case NodeChange(None, Node() as node):
                self._add_nodes([node])
                self._route(self._passing(self.nodes[node.key]))
            case NodeChange(Node() as node, None):
                item = self.nodes.pop(node.key)
                self._route(self._passing(item))
                self._remove(item)
            case NodeChange(Node() as before, Node() as node):
                self._edit_node(before, node)
            case LinkChange(before, after):
                self._change_link(before, after)
            case _:
                return
        if self._crowded != (len(self.nodes) + len(self.links) > CROWD):
            self._crowded = not self._crowded
            for link_item in self.links.values():
                link_item.show_state(hairlines=self._crowded)
        self.diagram_changed.emit()

    def _add_nodes(self, nodes: list[Node]) -> None:
        self._place(nodes)
        for node in nodes:
            item = self.nodes[node.key] = item_for(node, self.diagram)
            item.move_to(self._centre_of(node))
            self.addItem(item)

    def _place(self, nodes: list[Node]) -> None:
        """Automatic places are remembered, so that no later edit, undo or redo makes a node jump."""
        unplaced = [node.id for node in nodes if not node.at and node.key not in self._automatic_places]
        if unplaced:
            taken = self.places() + [node.at for node in nodes if node.at]
            for node_id, place in layered(self.diagram, unplaced, taken).items():
                self._automatic_places[self.diagram.node(node_id).key] = place

    def _centre_of(self, node: Node) -> complex:
        return complex(*(node.at or self._automatic_places[node.key]))

    def _edit_node(self, before: Node, node: Node) -> None:
        item = self.nodes[node.key]
        item.show_state(
            node=node, caption=self.diagram.caption(node) if self.diagram.compact else item.caption
        )
        if node.id != before.id:
            for link in self.diagram.links_at(node.id):
                self.links[link.serial].link = link
        self._place([node])
        self.move({item: self._centre_of(node)})

    def _change_link(self, before: Link | None, after: Link | None) -> None:
        pairs = {self._unbundle(before.serial)} if before else set()
        if before and after:
            item = self.links[after.serial]
            item.link, item.look = after, self.diagram.look(after)
            pairs.add(self._bundle(after))
        elif after:
            pairs.add(self._add_link(after))
        gone = self.links.pop(before.serial) if before and not after else None
        self._route(pairs)
        if gone:
            self._remove(gone)

    def _add_link(self, link: Link) -> Pair:
        item = self.links[link.serial] = LinkItem(link, self.diagram)
        item.hairlines = self._crowded
        if self._sketching:
            item.setFlag(QGraphicsItem.GraphicsItemFlag.ItemHasNoContents)
        self.addItem(item)
        return self._bundle(link)

    def _remove(self, item: Item) -> None:
        # All at once, or redoing a large deletion would report a new selection for each item.
        if item.selected:
            self.select([])
        self.removeItem(item)

    def _bundle(self, link: Link) -> Pair:
        one, other = sorted((self.diagram.node(link.source).key, self.diagram.node(link.target).key))
        pair = self._pair_of[link.serial] = (one, other)
        self._bundles[pair].add(link.serial)
        self._pairs_at[one].add(pair)
        self._pairs_at[other].add(pair)
        return pair

    def _unbundle(self, serial: int) -> Pair:
        pair = self._pair_of.pop(serial)
        self._bundles[pair].remove(serial)
        if not self._bundles[pair]:
            del self._bundles[pair]
            for key in pair:
                self._pairs_at[key].discard(pair)
        return pair

    def _passing(self, node: NodeItem) -> set[Pair]:
        """The pairs whose links may have to go round this node."""
        if self._crowded:
            return set()
        near = self.items_in(node.rect().translated(to_qt(node.centre)))
        serials = (item.link.serial for item in near if isinstance(item, LinkItem))
        return {self._pair_of[serial] for serial in serials if serial in self._pair_of}

    def _route(self, pairs: set[Pair]) -> None:
        if not pairs:
            return
        obstacles = None if self._crowded else np.array([item.centre for item in self.nodes.values()])
        for pair in pairs & self._bundles.keys():
            items = [self.links[serial] for serial in sorted(self._bundles[pair])]
            one, other = self.nodes[pair[0]], self.nodes[pair[1]]
            ends = []
            for link in (item.link for item in items):
                source, target = (one, other) if link.source == one.node.id else (other, one)
                ends.append(
                    (source.end(link.source_port, output=True), target.end(link.target_port, output=False))
                )
            for item, curve in zip(items, route(ends, obstacles), strict=True):
                item.set_curve(curve)
        if self.diagram.compact and not self._crowded:
            for item in self.links.values():
                if item.look and (ground := self.links.get(item.look.onto or 0)):
                    item.set_curve(item.curve.ending_at(ground.curve.at(0.72)))
        self.repaint_sketch()


def _grid_lines(area: QRectF) -> list[QLineF]:
    def marks(low: float, high: float) -> list[float]:
        return [step * _GRID for step in range(math.floor(low / _GRID), math.ceil(high / _GRID) + 1)]

    left, top, right, bottom = area.left(), area.top(), area.right(), area.bottom()
    upright = [QLineF(x, top, x, bottom) for x in marks(left, right)]
    return upright + [QLineF(left, y, right, y) for y in marks(top, bottom)]
