"""A pixmap cache for one layer of a scene, such as its background, that is cheap to pan."""

import math
from collections.abc import Callable, Iterable
from typing import cast

from PySide6.QtCore import QMargins, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPixmap, QRegion, QTransform

# Panning uncovers a few pixels at a time, and painting this many more takes hardly longer.
_AHEAD = QMargins(200, 200, 200, 200)
_MAX_PATCHES = 40


class LayerCache:
    """Keeps a painted layer as rectangular patches, which stay where they are as the view pans.

    Qt's own background cache moves all its pixels, and paints the uncovered strips, at every step.
    """

    def __init__(self, paint: Callable[[QPainter, QRectF], None], opaque: bool) -> None:
        """`paint` draws the layer in a rectangle of the scene. If `opaque`, it fills every pixel there."""
        self._paint, self._opaque = paint, opaque
        self._scale = (0.0, 0.0)
        self.clear()

    @property
    def is_empty(self) -> bool:
        return not self._patches

    def clear(self) -> None:
        self._patches: list[tuple[QRect, QPixmap]] = []
        """Each pixmap, and its rectangle in device pixels from the origin of the scene."""
        self._covered = QRect()

    def draw(self, painter: QPainter) -> None:
        """Draw the cached pixmaps over the whole viewport. The painter must be in scene coordinates."""
        transform, device = painter.worldTransform(), painter.device()
        ratio = device.devicePixelRatioF()
        if (scale := (transform.m11(), ratio)) != self._scale:
            self._scale = scale
            self.clear()
        # Patches start at whole device pixels, or lines would jog between them on a scaled screen.
        corner = QPointF(-transform.dx(), -transform.dy()) * ratio
        view = QRect(
            corner.toPoint(), QSize(math.ceil(device.width() * ratio), math.ceil(device.height() * ratio))
        )
        if not self._covered.contains(view):
            # An erratic pan leaves many small patches, which are slow to draw.
            if len(self._patches) > _MAX_PATCHES:
                self.clear()
            self._cover(view + _AHEAD if self._covered.intersects(view) else view)
        painter.setWorldTransform(QTransform.fromTranslate(-view.x() / ratio, -view.y() / ratio))
        for rect, pixmap in self._patches:
            painter.drawPixmap(QPointF(rect.topLeft()) / ratio, pixmap)
        painter.setWorldTransform(transform)

    def _cover(self, area: QRect) -> None:
        self._patches = [(rect, pixmap) for rect, pixmap in self._patches if rect.intersects(area)]
        missing = QRegion(area)
        for rect, _pixmap in self._patches:
            missing -= QRegion(rect)
        for rect in cast(Iterable[QRect], missing):
            self._patches.append((rect, self._render(rect)))
        self._covered = area

    def _render(self, area: QRect) -> QPixmap:
        zoom, pixel_ratio = self._scale
        pixmap = QPixmap(area.size())
        pixmap.setDevicePixelRatio(pixel_ratio)
        if not self._opaque:
            pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.translate(-QPointF(area.topLeft()) / pixel_ratio)
            painter.scale(zoom, zoom)
            pixel = 1 / (zoom * pixel_ratio)
            self._paint(painter, QTransform.fromScale(pixel, pixel).mapRect(QRectF(area)))
        return pixmap
