"""Turns pictures and heat maps into images, and lets the user draw a picture."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent

from apstudio import theme
from apstudio.plots.band_images import to_qimage
from apstudio.widgets import PictureView

Pixels = NDArray[Any]
PixelRange = tuple[float, float]


def picture_image(pixels: Pixels, value_range: PixelRange) -> QImage:
    """Return a grey or coloured picture as an image in which the range runs from black to white."""
    lowest, highest = value_range
    levels = (np.atleast_3d(pixels).astype(float) - lowest) / (highest - lowest or 1)
    return _rgb_image(255 * np.broadcast_to(levels[..., :3], (*pixels.shape[:2], 3)))


def heat_image(pixels: Pixels, heat: Pixels) -> QImage:
    """Return the heat map over a faint copy of the picture."""
    colours = theme.current()
    paper, ink = theme.rgb(colours.surface), theme.rgb(colours.text)
    positive, negative = theme.rgb(colours.excitation), theme.rgb(colours.inhibition)
    grey = np.atleast_3d(pixels).mean(axis=2, keepdims=True)
    ground = paper + (ink - paper) * 0.2 * (grey - grey.min()) / (np.ptp(grey) or 1)
    share = heat[..., None] / (np.abs(heat).max() or 1)
    return _rgb_image(ground + (np.where(share > 0, positive, negative) - ground) * np.abs(share))


def _rgb_image(channels: Pixels) -> QImage:
    return to_qimage(np.nan_to_num(channels).clip(0, 255))


class DrawingPad(PictureView):
    """A pad for drawing a picture: the left button paints with a soft brush, and the right one erases."""

    drawn = Signal()

    def __init__(self, name: str, tooltip: str) -> None:
        super().__init__(name, tooltip)
        self.pixels: Pixels = np.zeros((1, 1))
        self.value_range: PixelRange = (0, 1)
        self.dark_ink = False
        self.brush_width = 2.0
        """The width of a stroke, in the picture's pixels."""
        self._last_point: QPointF | None = None
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def set_pixels(self, pixels: Pixels) -> None:
        self.pixels = pixels.astype(float)
        self.show_image(picture_image(self.pixels, self.value_range))

    def clear(self) -> None:
        self.set_pixels(np.full(self.pixels.shape, self.value_range[self.dark_ink]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last_point = None
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        rect = self.image_rect
        point = (event.position() - rect.topLeft()) * (self.image.width() / rect.width())
        erasing = bool(event.buttons() & Qt.MouseButton.RightButton)
        start, self._last_point = point if self._last_point is None else self._last_point, point
        self._paint_line(QLineF(start, point), self.value_range[self.dark_ink == erasing])
        self.drawn.emit()

    def _paint_line(self, line: QLineF, value: float) -> None:
        y, x = np.indices(self.pixels.shape[:2]) + 0.5
        x, y = x - line.x1(), y - line.y1()
        along = ((x * line.dx() + y * line.dy()) / (line.length() ** 2 or 1)).clip(0, 1)
        distance = np.hypot(x - along * line.dx(), y - along * line.dy())
        coverage = (self.brush_width / 2 + 0.5 - distance).clip(0, 1)
        coverage = coverage.reshape(coverage.shape + (1,) * (self.pixels.ndim - 2))
        # Each pixel keeps its strongest coverage, so that a slow stroke is as thin as a quick one.
        lowest, highest = self.value_range
        if value == highest:
            self.set_pixels(np.maximum(self.pixels, lowest + coverage * (highest - lowest)))
        else:
            self.set_pixels(np.minimum(self.pixels, highest - coverage * (highest - lowest)))
