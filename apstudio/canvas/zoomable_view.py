"""A graphics view that zooms, pans and fits its contents."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QNativeGestureEvent, QPainter, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QFrame, QGraphicsView, QWidget

from apstudio.canvas.items.shapes import from_qt, to_qt

MIN_ZOOM = 0.01
MAX_ZOOM = 4.0

_ZOOM_STEP = 1.25
_FIT_MARGIN = 6
_NOTCH = 120
_NEARLY_ALL = 0.9


class Viewpoint(NamedTuple):
    zoom: float
    scroll: QPoint
    fitted: bool


class ZoomableView(QGraphicsView):
    view_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.fitted = False
        """Whether the view fits the diagram again each time it is resized."""
        self.kept: tuple[QRectF, float] | None = None
        """A part of the scene that stays in view when the view is resized, and the largest zoom for it."""
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.SmartViewportUpdate)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setOptimizationFlag(QGraphicsView.OptimizationFlag.DontSavePainterState)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.NoAnchor)
        self._pending_scroll: QPoint | None = None

    @property
    def zoom(self) -> float:
        return self.transform().m11()

    def scene_point(self, position: QPoint) -> complex:
        return from_qt(self.mapToScene(position))

    def view_point(self, point: complex) -> QPoint:
        return self.mapFromScene(to_qt(point))

    def visible_area(self) -> QRectF:
        return self.mapToScene(self.viewport().rect()).boundingRect()

    def viewpoint(self) -> Viewpoint:
        scroll = QPoint(self.horizontalScrollBar().value(), self.verticalScrollBar().value())
        return Viewpoint(self.zoom, scroll, self.fitted)

    def restore_viewpoint(self, viewpoint: Viewpoint) -> None:
        self.zoom_to(viewpoint.zoom)
        self.pan(self.viewpoint().scroll - viewpoint.scroll)
        self.fitted = viewpoint.fitted

    def extent(self) -> QRectF:
        """Return the scene rectangle that holds all the visible items."""
        raise NotImplementedError

    def zoom_in(self) -> None:
        self.zoom_to(self.zoom * _ZOOM_STEP)

    def zoom_out(self) -> None:
        self.zoom_to(self.zoom / _ZOOM_STEP)

    def zoom_to(self, zoom: float, fixed: QPoint | None = None) -> None:
        """Set the zoom, keeping the viewport point `fixed` (by default the middle) in place."""
        fixed = self.viewport().rect().center() if fixed is None else fixed
        point = self.mapToScene(fixed)
        zoom = min(MAX_ZOOM, max(MIN_ZOOM, zoom))
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.pan(fixed - self.mapFromScene(point))

    def pan(self, by: QPoint) -> None:
        self.fitted, self.kept = False, None
        # Each scroll bar would move all the pixels of the viewport, so their steps are added up first.
        self._pending_scroll = step = QPoint()
        self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() - by.x())
        self.verticalScrollBar().setValue(self.verticalScrollBar().value() - by.y())
        self._pending_scroll = None
        if not step.isNull():
            self.scrollContentsBy(step.x(), step.y())
        self.view_changed.emit()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        if self._pending_scroll is not None:
            self._pending_scroll += QPoint(dx, dy)
            return
        # Floating widgets are children of the viewport, because Qt repaints all of a viewport that a sibling
        # covers. Children scroll with the contents, so they are put back.
        floating = {child: child.pos() for child in self.viewport().children() if isinstance(child, QWidget)}
        super().scrollContentsBy(dx, dy)
        for child, position in floating.items():
            child.move(position)

    def pan_into_view(self, area: QRectF) -> bool:
        """Pan just enough to show all of a partly visible scene rectangle. Return whether all of it shows."""
        view, box = self.viewport().rect(), self.mapFromScene(area).boundingRect()
        if self.visible_area().contains(area):
            return True
        if not view.intersects(box) or box.width() > view.width() or box.height() > view.height():
            return False
        across = max(0, -box.left()) + min(0, view.right() - box.right())
        self.pan(QPoint(across, max(0, -box.top()) + min(0, view.bottom() - box.bottom())))
        return True

    def fit(self) -> None:
        """Zoom so that everything is visible, but to no more than 100%."""
        self._zoom_to_area(self.extent(), 1.0, _FIT_MARGIN)
        self.fitted = True

    def keep_in_view(self) -> None:
        """Make what is visible stay so when the view is resized. If that is nearly everything, show all."""
        whole = self.extent()
        shown = whole & self.visible_area()
        if self.kept or shown.isEmpty():
            return
        if shown.width() * shown.height() >= _NEARLY_ALL * whole.width() * whole.height():
            self.fitted = True
        else:
            self.kept = shown, self.zoom

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.fitted:
            self.fit()
        elif kept := self.kept:
            self._zoom_to_area(*kept)
            self.kept = kept

    def _zoom_to_area(self, area: QRectF, max_zoom: float, margin: int = 0) -> None:
        room = self.viewport().size()
        spans = ((room.width(), area.width()), (room.height(), area.height()))
        self.zoom_to(min([max_zoom, *((have - 2 * margin) / need for have, need in spans if need)]))
        self.centerOn(area.center())
        self.view_changed.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_to(self.zoom * _ZOOM_STEP ** (turn.y() / _NOTCH), event.position().toPoint())
            return
        by = (QPointF(turn) / 2).toPoint() if event.pixelDelta().isNull() else event.pixelDelta()
        sideways = event.modifiers() & Qt.KeyboardModifier.ShiftModifier and not by.x()
        self.pan(by.transposed() if sideways else by)

    def viewportEvent(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self.zoom_to(self.zoom * (1 + event.value()), event.position().toPoint())
            return True
        return super().viewportEvent(event)
