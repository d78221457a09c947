"""A small overview of the whole diagram in a corner of the canvas. Clicking it pans the view."""

from collections.abc import Callable
from functools import cached_property

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap, QTransform
from PySide6.QtWidgets import QWidget

from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.items.node import NodeItem
from apstudio.canvas.scene.scene import DiagramScene
from apstudio.canvas.zoomable_view import ZoomableView
from apstudio.i18n import _
from apstudio.style import blank_pixmap

_SIZE = QSize(160, 100)
_GAP = 8
_MIN_NODES = 8


class Minimap(QWidget):
    """A thumbnail of the whole diagram, shown only while a large diagram is partly out of view."""

    def __init__(self, canvas: ZoomableView, scene: Callable[[], DiagramScene]) -> None:
        super().__init__(canvas.viewport())
        self._canvas, self._scene = canvas, scene
        self._wanted = True
        self.setAccessibleName(_("Minimap"))
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedSize(_SIZE)
        self.hide()

    def set_wanted(self, wanted: bool) -> None:
        self._wanted = wanted
        self.update_view()

    def invalidate(self) -> None:
        for name in ("_extent", "_transform", "_picture"):
            vars(self).pop(name, None)
        self.update_view()

    def update_view(self) -> None:
        canvas = self._canvas
        useful = self._wanted and len(self._scene().nodes) >= _MIN_NODES
        self.setVisible(useful and not canvas.visible_area().contains(self._extent))
        self.move(canvas.width() - self.width() - _GAP, canvas.height() - self.height() - _GAP)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.setPen(style.pen(colours.accent, 2))
            painter.drawRect(self._transform.mapRect(self._canvas.visible_area()))
            painter.setPen(style.pen(colours.outline))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        canvas, (enlarging, _invertible) = self._canvas, self._transform.inverted()
        canvas.pan(canvas.viewport().rect().center() - canvas.mapFromScene(enlarging.map(event.position())))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    @cached_property
    def _extent(self) -> QRectF:
        return self._canvas.extent()

    @cached_property
    def _transform(self) -> QTransform:
        """The transform from the scene to the minimap."""
        whole = self._extent.adjusted(-1, -1, 1, 1)
        scale = min((self.width() - _GAP) / whole.width(), (self.height() - _GAP) / whole.height())
        transform = QTransform.fromTranslate(self.width() / 2, self.height() / 2).scale(scale, scale)
        return transform.translate(-whole.center().x(), -whole.center().y())

    @cached_property
    def _picture(self) -> QPixmap:
        colours, shrinking = theme.current(), self._transform
        picture = blank_pixmap(self.size(), self.devicePixelRatioF())
        picture.fill(QColor(colours.surface))
        with QPainter(picture) as painter:
            painter.setTransform(shrinking)
            half_pixel = 0.5 / shrinking.m11()
            for body in self._scene().obstacles():
                colour = body.colour() if isinstance(body, NodeItem) else colours.outline
                painter.fillRect(body.box().adjusted(0, 0, half_pixel, half_pixel), style.brush(colour))
        return picture
