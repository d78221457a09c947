"""Draws a memory's layers as grids of pixels, on which the user can also paint."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from apstudio import theme
from apstudio.networks.memories.patterns import Layer
from apstudio.plots.band_images import to_qimage
from apstudio.style import faded

_GAP = 6
_MIN_CELL_FOR_GRID = 6


class PixelGrid(QWidget):
    """A grid of a memory's neurons, on which the user draws.

    A left-button drag flips the first cell and paints the others to match. A right-button drag erases.
    """

    drawn = Signal(object)
    """Emitted when the user ends a drag, with one array of every neuron's value: 1, −1 or 0."""

    def __init__(self, erased_value: int) -> None:
        super().__init__()
        self.editable = True
        self.shades: NDArray[Any] = np.empty(0)
        self._erased_value = erased_value
        self.layers: Sequence[Layer] = ()
        self._stroke: tuple[int, QPointF] | None = None
        self.setMinimumSize(60, 60)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def show_shades(self, layers: Sequence[Layer], shades: NDArray[Any]) -> None:
        if self._stroke is None or layers != self.layers:
            self.layers, self.shades, self._stroke = layers, shades, None
            self.update()

    def boxes(self) -> list[QRectF]:
        return (
            layer_rects(self.layers, QRectF(self.rect()).adjusted(1, 1, -1, -1), _GAP) if self.layers else []
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            for layer, box in zip(self.layers, self.boxes(), strict=True):
                cell = box.width() / layer.columns
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, cell < 1)
                painter.drawImage(box, layer_image(layer, self.shades))
                if cell >= _MIN_CELL_FOR_GRID:
                    painter.setPen(faded(colours.outline, 0.3))
                    for x in box.left() + cell * np.arange(1, layer.columns):
                        painter.drawLine(QLineF(x, box.top(), x, box.bottom()))
                    for y in box.top() + cell * np.arange(1, layer.rows):
                        painter.drawLine(QLineF(box.left(), y, box.right(), y))
                painter.setPen(QColor(colours.outline))
                painter.drawRect(box)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        neuron = self._neuron_at(event.position())
        if self.editable and neuron is not None:
            inverse = -1 if self.shades[neuron] > 0 else 1
            ink = self._erased_value if event.button() == Qt.MouseButton.RightButton else inverse
            self.shades, self._stroke = np.sign(self.shades).astype(np.int8), (ink, event.position())
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._stroke is None:
            return
        ink, last = self._stroke
        # Interpolate, because a fast drag skips cells between two mouse events.
        path = QLineF(last, event.position())
        for share in np.linspace(0, 1, int(path.length()) + 1):
            if (neuron := self._neuron_at(path.pointAt(share))) is not None:
                self.shades[neuron] = ink
        self._stroke = ink, event.position()
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._stroke is not None:
            self._stroke = None
            self.drawn.emit(self.shades)

    def _neuron_at(self, point: QPointF) -> int | None:
        for layer, box in zip(self.layers, self.boxes(), strict=True):
            place = (point - box.topLeft()) * (layer.columns / box.width())
            neuron = int(place.y()) * layer.columns + int(place.x())
            if 0 <= place.x() < layer.columns and place.y() >= 0 and neuron < layer.size:
                return layer.start + neuron
        return None


def layer_image(layer: Layer, shades: NDArray[Any]) -> QImage:
    """Return an image with a pixel for each neuron: +1 in the text colour, −1 in the background colour."""
    colours = theme.current()
    paper, ink = (np.array(QColor(each).getRgb()) for each in (colours.surface, colours.text))
    pixels = np.rint(paper + (ink - paper) * (layer.picture(shades)[..., None] + 1) / 2)
    pixels.reshape(-1, 4)[layer.size :] = 0
    return to_qimage(pixels)


def layer_rects(layers: Sequence[Layer], area: QRectF, gap: float) -> list[QRectF]:
    """Return a rectangle for each layer, side by side and centred in `area`, with cells of equal size."""
    free_width = area.width() - gap * (len(layers) - 1)
    columns = sum(layer.columns for layer in layers)
    cell = max(min(free_width / columns, area.height() / max(layer.rows for layer in layers)), 0.001)
    cell = int(cell) if cell >= 3 else cell
    left, boxes = round(area.left() + (free_width - cell * columns) / 2), []
    for layer in layers:
        top = round(area.center().y() - cell * layer.rows / 2)
        boxes.append(QRectF(left, top, cell * layer.columns, cell * layer.rows))
        left = round(boxes[-1].right() + gap)
    return boxes
