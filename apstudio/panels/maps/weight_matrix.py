"""Shows a cognitive map's weights as a table or a heat map, with causes as rows and effects as columns."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QWidget

from apstudio import theme
from apstudio.networks.maps import CognitiveMap
from apstudio.networks.maps.formatting import describe_link_with_opinions, format_number
from apstudio.networks.maps.links import pair_keys
from apstudio.panels.maps.result_view import tint_colour
from apstudio.style import plain_tooltip, sign_colour
from apstudio.widgets import HeadedTableModel, Index, Role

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


class MatrixModel(HeadedTableModel):
    """A map's weights as a table. With `on_edit`, which gets the cause, effect and text, it is editable."""

    def __init__(self, parent: QObject, on_edit: Callable[[str, str, str], object] | None = None) -> None:
        super().__init__(parent)
        self.cognitive_map, self._scale, self._on_edit = CognitiveMap(), 1.0, on_edit

    def show(self, cognitive_map: CognitiveMap) -> None:
        """Show a map's weights. The model is reset only if the concepts differ, so repaint the view after."""
        self.cognitive_map, self._scale = cognitive_map, cognitive_map.links.scale
        if cognitive_map.concepts != self.headers:
            self.reset(cognitive_map.concepts, cognitive_map.concepts)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == Role.ToolTipRole:
            return plain_tooltip(self.describe_link(index))
        if role not in (Role.DisplayRole, Role.EditRole, Role.BackgroundRole):
            return None
        weight = float(self.cognitive_map.links.weights_at(pair_keys(index.row(), index.column())))
        if role == Role.BackgroundRole:
            plain = QColor(theme.current().background) if index.row() == index.column() else None
            return tint_colour(weight / self._scale) or plain
        if not weight:
            return ""
        if role == Role.EditRole:
            return f"{weight:.12g}"
        # The editable matrix has narrow cells, so it rounds the weights.
        return format_number(round(weight, 2) or weight) if self._on_edit else format_number(weight, True)

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = super().flags(index)
        return usual | Qt.ItemFlag.ItemIsEditable if self._on_edit else usual

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if self._on_edit and value != self.data(index, Role.EditRole):
            self._on_edit(*self.ends(index), value)
        return True

    def ends(self, index: Index) -> tuple[str, str]:
        return self.cognitive_map.concepts[index.row()], self.cognitive_map.concepts[index.column()]

    def describe_link(self, index: Index) -> str:
        return describe_link_with_opinions(self.cognitive_map, *self.ends(index))
