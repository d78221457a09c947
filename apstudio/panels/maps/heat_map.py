"""Widgets for large weight matrices: a header with rotated names, and a heat map."""

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QWidget

from apstudio import theme
from apstudio.networks.maps import CognitiveMap
from apstudio.panels.maps.result_view import sign_colour

_MIN_BLOCK_PIXELS = 2


class RotatedHeader(QHeaderView):
    """A header that draws its names vertically, so that columns can be narrow."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setSectionsClickable(True)

    def sizeHint(self) -> QSize:
        return QSize(0, 5 * self.fontMetrics().height())

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        colours, name = theme.current(), self.model().headerData(section, self.orientation())
        painter.save()
        painter.setFont(self.font())
        painter.fillRect(rect, QColor(colours.background))
        painter.setPen(QColor(colours.grid))
        painter.drawLine(rect.topRight(), rect.bottomRight())
        painter.setPen(QColor(colours.text))
        painter.translate(rect.bottomLeft())
        painter.rotate(-90)
        text_rect = QRect(4, 0, rect.height() - 4, rect.width())
        flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
        if not text_rect.contains(self.fontMetrics().boundingRect(text_rect, flags, name)):
            name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, text_rect.width())
        painter.drawText(text_rect, flags, name)
        painter.restore()


class HeatMap(QWidget):
    """Draws a map's whole weight matrix as colours. Where cells share pixels, the strongest link shows."""

    cell_hovered = Signal(int, int)
    cell_clicked = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self._map = CognitiveMap()
        self._image: QImage | None = None
        theme.changed.connect(self._clear_image)

    def _clear_image(self) -> None:
        self._image = None

    def show_map(self, cognitive_map: CognitiveMap) -> None:
        if cognitive_map.links is not self._map.links or cognitive_map.concepts != self._map.concepts:
            self._map, self._image = cognitive_map, None
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        blocks = max(1, min(len(self._map.concepts), int(self._square().width()) // _MIN_BLOCK_PIXELS))
        if self._image is None or self._image.width() != blocks:
            self._image = self._render_image(blocks)
        with QPainter(self) as painter:
            painter.fillRect(self._square(), QColor(theme.current().surface))
            painter.drawImage(self._square(), self._image)
            painter.setPen(QColor(theme.current().grid))
            painter.drawRect(self._square())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if cell := self._cell_at(event.position()):
            self.cell_hovered.emit(*cell)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if cell := self._cell_at(event.position()):
            self.cell_clicked.emit(*cell)

    def _square(self) -> QRectF:
        side = max(min(self.width(), self.height()) - 1, 1)
        return QRectF((self.width() - side) // 2, 0, side, side)

    def _cell_at(self, point: QPointF) -> tuple[int, int] | None:
        """Return the row and column of the strongest link near `point`, or else of the cell under it."""
        square, links, count = self._square(), self._map.links, len(self._map.concepts)
        row, column = (int(each / square.width() * count) for each in (point.y(), point.x() - square.left()))
        if not (square.contains(point) and max(row, column) < count):
            return None
        radius = int(_MIN_BLOCK_PIXELS * count / square.width())
        near = np.flatnonzero((abs(links.causes - row) <= radius) & (abs(links.effects - column) <= radius))
        if not len(near):
            return row, column
        link = near[np.abs(links.weights[near]).argmax()]
        return int(links.causes[link]), int(links.effects[link])

    def _render_image(self, blocks: int) -> QImage:
        links, count = self._map.links, max(len(self._map.concepts), 1)
        places = links.causes * blocks // count, links.effects * blocks // count
        positive, negative = np.zeros((2, blocks, blocks))
        np.maximum.at(positive, places, links.weights)
        np.maximum.at(negative, places, -links.weights)
        strength = np.maximum(positive, negative)
        up, down = (sign_colour(sign).rgb() & 0xFFFFFF for sign in (1, -1))
        opacity = (strength > 0) * (70 + 185 * strength / (strength.max() or 1))
        pixels = opacity.astype(np.uint32) << 24 | np.where(positive >= negative, up, down).astype(np.uint32)
        return QImage(pixels.tobytes(), blocks, blocks, QImage.Format.Format_ARGB32).copy()
