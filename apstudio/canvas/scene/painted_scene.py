"""The base of a diagram's scene: painting the grid, batched links, labels and highlighting."""

import math
from collections.abc import Iterable, Iterator

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QGraphicsRectItem, QGraphicsScene

from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.items.annotations import AnnotationItem
from apstudio.canvas.items.base import BoxItem, CanvasItem
from apstudio.canvas.items.link import FADE_Z, LinkItem
from apstudio.canvas.items.node import NodeItem
from apstudio.canvas.scene.layer_cache import LayerCache
from apstudio.canvas.scene.link_manager import LinkManager
from apstudio.canvas.scene.name_layer import NameLayer
from apstudio.model.arranging.alignment import GRID_SIZE
from apstudio.model.diagram import Diagram
from apstudio.model.options import MAX_COORDINATE
from apstudio.theme import blend

# With more links than this, hovering over a node fades all links but its own.
_FEW_LINKS = 12
_FADED_OPACITY = 0.25


class PaintedScene(QGraphicsScene):
    """Holds the items of a diagram, and paints what lies behind and in front of them."""

    def __init__(self, diagram: Diagram) -> None:
        super().__init__(-MAX_COORDINATE, -MAX_COORDINATE, 2 * MAX_COORDINATE, 2 * MAX_COORDINATE)
        # Keeping Qt's index up to date through a drag costs more than it saves in painting.
        self.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.diagram = diagram
        self.nodes: dict[str, NodeItem] = {}
        """The node items, by node key."""
        self.links: dict[int, LinkItem] = {}
        self.annotations: dict[int, AnnotationItem] = {}
        self.link_manager = LinkManager(self, self.boxes, self.repaint_background)
        self.name_layer = NameLayer(self, self._nodes_by_degree)
        self._background = LayerCache(self._paint_background, opaque=True)
        self._hovered: CanvasItem | None = None
        self._fade: QGraphicsRectItem | None = None

    def boxes(self) -> Iterator[BoxItem]:
        """Yield the nodes, notes and groups that are not filtered out or hidden in a collapsed group."""
        yield from (item for item in (*self.nodes.values(), *self.annotations.values()) if item.isVisible())

    def set_hovered(self, item: CanvasItem | None) -> None:
        """Highlight the link under the pointer, or the links of the node under it."""
        if item is not self._hovered:
            self._hovered, manager = item, self.link_manager
            links = manager.links_at(item) if isinstance(item, BoxItem) else []
            if self._fade:
                self.removeItem(self._fade)
            self._fade = self._add_fade() if links and len(self.links) > _FEW_LINKS else None
            manager.set_hovered([item] if isinstance(item, LinkItem) else links)

    def repaint_background(self) -> None:
        if not self._background.is_empty:
            self._background.clear()
            self.update()

    def drawBackground(self, painter: QPainter, exposed: QRectF | QRect) -> None:
        if style.is_exporting():
            painter.fillRect(QRectF(exposed).adjusted(-1, -1, 1, 1), QColor(theme.current().background))
        else:
            self._background.draw(painter)

    def _paint_background(self, painter: QPainter, exposed: QRectF) -> None:
        colours, zoom = theme.current(), painter.worldTransform().m11()
        area = exposed.adjusted(-1 / zoom, -1 / zoom, 1 / zoom, 1 / zoom)
        painter.fillRect(area, QColor(colours.background))
        if not self.link_manager.low_detail:
            painter.setPen(style.pen(blend(colours.grid, colours.background, 0.5), 0))
            style.draw_lines(painter, _grid_lines(area))
        if self.link_manager.batched:
            self.link_manager.batch().draw(painter, area, zoom)

    def drawForeground(self, painter: QPainter, exposed: QRectF | QRect) -> None:
        """Paint the gates and labels of links above all lines and, when zoomed out, the names of nodes."""
        area = QRectF(exposed)
        links = [item for item in self.link_manager.unbatched if item.bounds.intersects(area)]
        for item in sorted(links, key=lambda item: (item.highlighted, item.link.serial)):
            faded = bool(self._fade) and not item.highlighted
            painter.setOpacity(_FADED_OPACITY if faded else item.emphasis)
            item.draw_marks(painter, item.colour(), with_label=not faded)
        painter.setOpacity(1)
        if not style.shows_text(painter.worldTransform().m11()):
            self.name_layer.draw(painter)

    def _add_fade(self) -> QGraphicsRectItem:
        """Add and return one translucent item that fades all the links that are not highlighted."""
        fade = QGraphicsRectItem(self.sceneRect())
        fade.setBrush(QColor(theme.current().background))
        fade.setOpacity(1 - _FADED_OPACITY)
        fade.setZValue(FADE_Z)
        self.addItem(fade)
        return fade

    def _nodes_by_degree(self) -> list[NodeItem]:
        shown = (item for item in self.nodes.values() if item.isVisible())
        degrees = dict(self.diagram.graph.degree)
        return sorted(shown, key=lambda item: -degrees[item.node.id])


def _grid_lines(area: QRectF) -> list[tuple[complex, complex]]:
    def positions(low: float, high: float) -> Iterable[int]:
        return range(math.ceil(low / GRID_SIZE) * GRID_SIZE, math.floor(high) + 1, GRID_SIZE)

    left, top, right, bottom = area.left(), area.top(), area.right(), area.bottom()
    upright = [(complex(x, top), complex(x, bottom)) for x in positions(left, right)]
    return upright + [(complex(left, y), complex(right, y)) for y in positions(top, bottom)]
