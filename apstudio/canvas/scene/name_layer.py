"""The names of nodes in a zoomed-out view, drawn at a fixed size on the screen as a map's are."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap, QTransform

from apstudio.canvas import style
from apstudio.canvas.items.node import NodeItem
from apstudio.canvas.items.shapes import from_qt, to_qt
from apstudio.canvas.routing.boxes import Boxes

_SIZE = 10
_LINE_HEIGHT = 11
# Pairs of a width and a line limit. A name is wrapped to each in turn until it covers no other name.
_SHAPES = ((100, 3), (100, 2), (76, 3), (76, 2), (60, 2), (60, 1))
# No screen has room for more names.
_MAX_NAMES = 1000
_CELL = 64


class NameLayer:
    """Draws node names in a zoomed-out view. Where names would overlap, the nodes with the most links win."""

    def __init__(self, nodes: Callable[[], Sequence[NodeItem]]) -> None:
        self._nodes = nodes
        self._zoom = 0.0
        self._names: list[tuple[NodeItem, str, QRectF]] = []
        self._boxes = Boxes.from_rects([])

    def invalidate(self) -> None:
        self._zoom = 0.0

    def names(self, zoom: float) -> list[tuple[NodeItem, str, QRectF]]:
        """Return each shown name's node, text and rectangle, in scene coordinates times the zoom."""
        if zoom != self._zoom:
            self._zoom, self._names = zoom, self._place(zoom)
            self._boxes = Boxes.from_rects(box for _node, _text, box in self._names)
        return self._names

    def node_at(self, point: complex, zoom: float) -> NodeItem | None:
        """Return the node whose name is drawn at this point of the scene."""
        names = self.names(zoom)
        under = np.flatnonzero(self._boxes.overlap(np.array([point * zoom]))[0])
        return names[under[0]][0] if len(under) else None

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        transform = painter.worldTransform()
        zoom = transform.m11()
        names = self.names(zoom)
        half = complex(exposed.width(), exposed.height()) / 2
        [in_view] = self._boxes.overlap(np.array([zoom * from_qt(exposed.center())]), zoom * half)
        painter.save()
        painter.setWorldTransform(QTransform.fromTranslate(round(transform.dx()), round(transform.dy())))
        for number in np.flatnonzero(in_view).tolist():
            node, text, box = names[number]
            if node.name_picture is None:
                node.name_picture = _draw_name(node, text, box.size(), painter.device().devicePixelRatioF())
            painter.drawPixmap(int(box.left()), int(box.top()), node.name_picture)
        painter.restore()

    def _place(self, zoom: float) -> list[tuple[NodeItem, str, QRectF]]:
        taken: dict[tuple[int, int], list[QRectF]] = defaultdict(list)
        names = []
        # Pictures are kept from one zoom to the next, since drawing a thousand of them takes too long.
        before = {node: (text, _overflows(node)) for node, text, _box in self._names}
        for node in self._nodes()[:_MAX_NAMES]:
            node.name_area = None
            for text, size in _wrappings(node.diagram.name(node.node)):
                box = QRectF(
                    to_qt(node.name_centre(zoom) * zoom) - QPointF(size.width(), size.height()) / 2, size
                )
                columns = range(int(box.left() // _CELL), int(box.right() // _CELL) + 1)
                cells = list(product(columns, range(int(box.top() // _CELL), int(box.bottom() // _CELL) + 1)))
                if not any(box.intersects(other) for cell in cells for other in taken[cell]):
                    names.append((node, text, box))
                    node.name_area = QRectF(box.topLeft() / zoom, box.bottomRight() / zoom)
                    if before.get(node) != (text, _overflows(node)):
                        node.name_picture = None
                    for cell in cells:
                        taken[cell].append(box)
                    break
        return names


def _overflows(node: NodeItem) -> bool:
    area, form = node.name_area or QRectF(), node.form
    return area.width() > 2 * form.half_width + 8 or area.height() > 2 * form.half_height + 8


def _draw_name(node: NodeItem, text: str, size: QSizeF, pixel_ratio: float) -> QPixmap:
    """Return the picture of a name. One that does not fit in its node gets a box of its own."""
    picture = style.blank_pixmap(size.toSize(), pixel_ratio)
    box = QRectF(QPointF(), size.toSize())
    with QPainter(picture) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        painter.setOpacity(node.emphasis)
        if _overflows(node):
            painter.setPen(node.low_detail_pen(2))
            painter.setBrush(QColor(node.fill_colour()))
            painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)
        painter.setFont(style.font(_SIZE))
        painter.setPen(style.pen(style.colours().text))
        for row, line in enumerate(text.split("\n")):
            line_box = QRectF(0, 1 + row * _LINE_HEIGHT, box.width(), _LINE_HEIGHT)
            painter.drawText(line_box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, line)
    return picture


@lru_cache(maxsize=4 * _MAX_NAMES)
def _wrappings(name: str) -> list[tuple[str, QSizeF]]:
    """Return the ways to write a name, with their sizes, from the most complete to the smallest."""
    shapes = _SHAPES[-1:] if style.text_width(name, _SIZE) <= _SHAPES[-1][0] else _SHAPES
    wrapped = dict.fromkeys(style.wrap(name, width, lines, _SIZE) for width, lines in shapes)
    sized = [("\n".join(lines), _size(lines)) for lines in wrapped]
    # Narrow names leave more room for their neighbours, but an elided one should show as much as it can.
    return sorted(sized, key=lambda each: (1, -len(each[0])) if "…" in each[0] else (0, each[1].width()))


def _size(lines: Sequence[str]) -> QSizeF:
    return QSizeF(max(style.text_width(line, _SIZE) for line in lines) + 4, _LINE_HEIGHT * len(lines) + 2)
