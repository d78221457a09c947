"""What lets a large matrix be seen: upright names above it, and all of it as one picture."""

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QWidget

from apstudio import theme
from apstudio.networks.maps import CognitiveMap
from apstudio.panels.maps.rows import sign_colour

_LEAST_SPOT = 2


class UprightHeader(QHeaderView):
    """Names that read upwards, so that columns can be narrow."""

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
        room = QRect(4, 0, rect.height() - 4, rect.width())
        flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
        if not room.contains(self.fontMetrics().boundingRect(room, flags, name)):
            name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, room.width())
        painter.drawText(room, flags, name)
        painter.restore()


class Overview(QWidget):
    """Where many cells share a spot, the strongest shows, so that no link vanishes."""

    pointed = Signal(int, int)
    chosen = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self._chart = CognitiveMap()
        self._picture: QImage | None = None
        theme.changed.connect(self._drop_picture)

    def _drop_picture(self) -> None:
        self._picture = None

    def show_map(self, chart: CognitiveMap) -> None:
        if chart.links is not self._chart.links or chart.concepts != self._chart.concepts:
            self._chart, self._picture = chart, None
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        spots = max(1, min(len(self._chart.concepts), int(self._square().width()) // _LEAST_SPOT))
        if self._picture is None or self._picture.width() != spots:
            self._picture = self._drawn(spots)
        with QPainter(self) as painter:
            painter.fillRect(self._square(), QColor(theme.current().surface))
            painter.drawImage(self._square(), self._picture)
            painter.setPen(QColor(theme.current().grid))
            painter.drawRect(self._square())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if cell := self._cell_at(event.position()):
            self.pointed.emit(*cell)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if cell := self._cell_at(event.position()):
            self.chosen.emit(*cell)

    def _square(self) -> QRectF:
        side = max(min(self.width(), self.height()) - 1, 1)
        return QRectF((self.width() - side) // 2, 0, side, side)

    def _cell_at(self, point: QPointF) -> tuple[int, int] | None:
        """The strongest link of the spot under the point, or else the plain cell."""
        square, links, count = self._square(), self._chart.links, len(self._chart.concepts)
        row, column = (int(each / square.width() * count) for each in (point.y(), point.x() - square.left()))
        if not (square.contains(point) and max(row, column) < count):
            return None
        reach = int(_LEAST_SPOT * count / square.width())
        near = np.flatnonzero((abs(links.causes - row) <= reach) & (abs(links.effects - column) <= reach))
        if not len(near):
            return row, column
        link = near[np.abs(links.weights[near]).argmax()]
        return int(links.causes[link]), int(links.effects[link])

    def _drawn(self, spots: int) -> QImage:
        links, count = self._chart.links, max(len(self._chart.concepts), 1)
        places = links.causes * spots // count, links.effects * spots // count
        rising, falling = np.zeros((2, spots, spots))
        np.maximum.at(rising, places, links.weights)
        np.maximum.at(falling, places, -links.weights)
        strength = np.maximum(rising, falling)
        up, down = (sign_colour(sign).rgb() & 0xFFFFFF for sign in (1, -1))
        opacity = (strength > 0) * (70 + 185 * strength / (strength.max() or 1))
        pixels = opacity.astype(np.uint32) << 24 | np.where(rising >= falling, up, down).astype(np.uint32)
        return QImage(pixels.tobytes(), spots, spots, QImage.Format.Format_ARGB32).copy()
