"""The names of nodes in a zoomed-out view, which keep a fixed size on the screen."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import compress, product
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPixmap, QTransform
from PySide6.QtWidgets import QGraphicsScene

from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.items.node import NodeItem
from apstudio.canvas.items.shapes import from_qt
from apstudio.canvas.routing.boxes import Boxes
from apstudio.canvas.scene.layer_cache import LayerCache
from apstudio.style import blank_pixmap

_SIZE = 10
_LINE_HEIGHT = 11
# Pairs of a width and a line limit. A name is wrapped to each in turn until it covers no other name.
_SHAPES = ((100, 3), (100, 2), (76, 3), (76, 2), (60, 2), (60, 1))
# No screen has room for more names.
_MAX_NAMES = 1000
_CELL = 64
_TEXT_FLAGS = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip


class Name(NamedTuple):
    node: NodeItem
    text: str
    box: QRectF
    """The rectangle in which the name is drawn, in screen pixels from the origin of the scene."""
    overflows: bool
    """Whether the name is larger than its node, and so is drawn in a box of its own."""


class NameLayer:
    """Draws node names in a zoomed-out view. Where names would overlap, the earlier of `nodes` wins."""

    def __init__(self, scene: QGraphicsScene, nodes: Callable[[], Sequence[NodeItem]]) -> None:
        self._scene, self._nodes = scene, nodes
        self._zoom = 0.0
        self._names: list[Name] = []
        self._boxes = Boxes.from_rects([])
        # Drawing a thousand names takes too long. Texts and frames are kept apart, so that a new zoom or
        # selection reuses the texts, and many names share a frame.
        self._text_picture = lru_cache(2 * _MAX_NAMES)(_draw_text)
        self._frame_picture = lru_cache(2 * _MAX_NAMES)(_draw_frame)
        self._cache = LayerCache(self._paint, opaque=False)

    def invalidate(self) -> None:
        self._zoom = 0.0
        self._repaint()

    def names(self, zoom: float) -> list[Name]:
        """Return the names that fit without overlapping at this zoom."""
        if zoom != self._zoom:
            self._zoom, self._names = zoom, list(self._place(zoom))
            self._boxes = Boxes.from_rects(name.box for name in self._names)
        return self._names

    def node_at(self, point: complex, zoom: float) -> NodeItem | None:
        names = self.names(zoom)
        under = np.flatnonzero(self._boxes.overlap(np.array([point * zoom]))[0])
        return names[under[0]].node if len(under) else None

    def draw(self, painter: QPainter) -> None:
        self._cache.draw(painter)

    def _paint(self, painter: QPainter, area: QRectF) -> None:
        transform = painter.worldTransform()
        zoom = transform.m11()
        names = self.names(zoom)
        half = complex(area.width(), area.height()) / 2
        [in_view] = self._boxes.overlap(np.array([zoom * from_qt(area.center())]), zoom * half + 1 + 1j)
        painter.setWorldTransform(QTransform.fromTranslate(transform.dx(), transform.dy()))
        ratio, ink = painter.device().devicePixelRatioF(), theme.current().text
        for node, text, box, overflows in compress(names, in_view):
            corner, size = QPoint(int(box.left()), int(box.top())), box.size().toSize()
            node.on_refresh = self._repaint
            painter.setOpacity(node.emphasis)
            if overflows:
                frame = self._frame_picture(size, ratio, node.low_detail_border(2), node.fill_colour())
                painter.drawPixmap(corner, frame)
            painter.drawPixmap(corner, self._text_picture(size, ratio, text, ink))

    def _repaint(self) -> None:
        if not self._cache.is_empty:
            self._cache.clear()
            self._scene.update()

    def _place(self, zoom: float) -> Iterator[Name]:
        taken: dict[tuple[int, int], list[QRectF]] = defaultdict(list)
        for node in self._nodes()[:_MAX_NAMES]:
            centre, form = node.name_centre(zoom) * zoom, node.form
            for text, width, height in _wrappings(node.diagram.name(node.node)):
                left, top = centre.real - width / 2, centre.imag - height / 2
                box = QRectF(left, top, width, height)
                cells = list(product(_cells(left, width), _cells(top, height)))
                if not any(box.intersects(other) for cell in cells for other in taken[cell]):
                    overflows = (
                        width / zoom > 2 * form.half_width + 8 or height / zoom > 2 * form.half_height + 8
                    )
                    yield Name(node, text, box, overflows)
                    for cell in cells:
                        taken[cell].append(box)
                    break


def _cells(start: float, length: float) -> range:
    return range(int(start // _CELL), int((start + length) // _CELL) + 1)


def _draw_frame(size: QSize, pixel_ratio: float, border: tuple[str, float], fill: str) -> QPixmap:
    picture = blank_pixmap(size, pixel_ratio)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(style.pen(*border))
        painter.setBrush(style.brush(fill))
        painter.drawRoundedRect(QRectF(0.5, 0.5, size.width() - 1, size.height() - 1), 3, 3)
    return picture


def _draw_text(size: QSize, pixel_ratio: float, text: str, colour: str) -> QPixmap:
    picture = blank_pixmap(size, pixel_ratio)
    with QPainter(picture) as painter:
        painter.setFont(style.font(_SIZE))
        painter.setPen(style.pen(colour))
        for row, line in enumerate(text.split("\n")):
            painter.drawText(QRectF(0, 1 + row * _LINE_HEIGHT, size.width(), _LINE_HEIGHT), _TEXT_FLAGS, line)
    return picture


@lru_cache(maxsize=4 * _MAX_NAMES)
def _wrappings(name: str) -> list[tuple[str, float, float]]:
    """Return the ways to wrap a name as (text, width, height): complete ones first, then elided ones."""
    shapes = _SHAPES[-1:] if style.text_width(name, _SIZE) <= _SHAPES[-1][0] else _SHAPES
    wrapped = dict.fromkeys(style.wrap(name, width, lines, _SIZE) for width, lines in shapes)
    sized = [("\n".join(lines), *_size(lines)) for lines in wrapped]
    # Narrow names leave more room for their neighbours, but an elided one should show as much as it can.
    return sorted(sized, key=lambda each: (1, -len(each[0])) if "…" in each[0] else (0, each[1]))


def _size(lines: Sequence[str]) -> tuple[float, float]:
    return (max(style.text_width(line, _SIZE) for line in lines) + 4, _LINE_HEIGHT * len(lines) + 2)
