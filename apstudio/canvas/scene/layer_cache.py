"""A pixmap cache for one layer of a scene, such as its background, that is cheap to pan."""

import math
from collections.abc import Callable, Iterable
from typing import cast

from PySide6.QtCore import QMargins, QRect, QRectF, Qt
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
        """Each pixmap, and its rectangle in scene coordinates times the zoom."""
        self._covered = QRect()

    def draw(self, painter: QPainter) -> None:
        """Draw the layer on the whole of a view, with a painter in scene coordinates."""
        transform, device = painter.worldTransform(), painter.device()
        if (scale := (transform.m11(), device.devicePixelRatioF())) != self._scale:
            self._scale = scale
            self.clear()
        view = QRect(-round(transform.dx()), -round(transform.dy()), device.width(), device.height())
        if not self._covered.contains(view):
            # An erratic pan leaves many small patches, which are slow to draw.
            if len(self._patches) > _MAX_PATCHES:
                self.clear()
            self._cover(view + _AHEAD if self._covered.intersects(view) else view)
        painter.setWorldTransform(QTransform.fromTranslate(-view.x(), -view.y()))
        for rect, pixmap in self._patches:
            painter.drawPixmap(rect.topLeft(), pixmap)
        painter.setWorldTransform(transform)

    def _cover(self, area: QRect) -> None:
        """Paint the parts of the area that are missing, and drop the patches outside it."""
        self._patches = [(rect, pixmap) for rect, pixmap in self._patches if rect.intersects(area)]
        missing = QRegion(area)
        for rect, _pixmap in self._patches:
            missing -= QRegion(rect)
        for rect in cast(Iterable[QRect], missing):
            self._patches.append((rect, self._render(rect)))
        self._covered = area

    def _render(self, area: QRect) -> QPixmap:
        zoom, pixel_ratio = self._scale
        # The size is rounded up, so that a fractional pixel ratio leaves no gap between patches.
        pixmap = QPixmap(math.ceil(area.width() * pixel_ratio), math.ceil(area.height() * pixel_ratio))
        pixmap.setDevicePixelRatio(pixel_ratio)
        if not self._opaque:
            pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setWorldTransform(QTransform(zoom, 0, 0, zoom, -area.x(), -area.y()))
            self._paint(painter, QTransform.fromScale(1 / zoom, 1 / zoom).mapRect(QRectF(area)))
        return pixmap
