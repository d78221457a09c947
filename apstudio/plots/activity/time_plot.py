"""The plot area of a lane, with the mouse gestures that zoom and scroll the shared time axis."""

from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QGraphicsView, QSizePolicy

from apstudio import theme
from apstudio.plots.activity.time_axis import TimeAxis

WHEEL_NOTCH = 120
VEIL_OPACITY = 0.65
CURSOR_REACH = 6
EDGE_SCROLL_MS = 60


class _Press(NamedTuple):
    start: QPoint
    first: int
    """The first visible clock at the moment the button was pressed."""
    on_cursor: bool


class TimePlot(pg.GraphicsView):  # type: ignore[misc]
    """A plot area along the time axis, with a cursor at the current clock.

    The wheel zooms. Dragging the cursor goes to another clock, and dragging elsewhere scrolls.
    """

    LEAD = 0.5
    """How far the cursor's line lies after the middle of its clock's column, as a fraction of a clock."""

    pointer_moved = Signal()
    resized = Signal()
    clicked = Signal(QPoint)

    # Painting without a Python override does not take the GIL from the running program.
    paintEvent = QGraphicsView.paintEvent  # noqa: N815

    def __init__(self, axis: TimeAxis) -> None:
        super().__init__()
        self.axis = axis
        self.pointer: QPoint | None = None
        self._press: _Press | None = None
        self._edge_timer = QTimer(self, interval=EDGE_SCROLL_MS)
        self._edge_timer.timeout.connect(self._autoscroll)
        self._dragging = False
        self._wheel_delta = 0
        self._future_shade, self._cursor_line = (
            self.scene().addRect(QRectF(), Qt.PenStyle.NoPen) for _part in range(2)
        )
        self._future_shade.setOpacity(VEIL_OPACITY)
        self._future_shade.setZValue(1)
        self._cursor_line.setZValue(1)
        self._future_shade.setVisible(axis.has_cursor)
        self._cursor_line.setVisible(axis.has_cursor)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._apply_theme()
        theme.changed.connect(self._apply_theme)

    def _apply_theme(self) -> None:
        self.setBackground(theme.current().surface)
        self._future_shade.setBrush(QColor(theme.current().background))
        self._cursor_line.setBrush(QColor(theme.current().text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def x_of(self, clock: float) -> float:
        return float((clock - self.axis.first) * self.width() / self.axis.span)

    def clock_width(self) -> float:
        return float(self.width() / self.axis.span)

    def clock_at(self, x: int) -> int:
        return self.axis.first + int((x + 0.5) * self.axis.span // self.width())

    def column(self, clock: int) -> QRect:
        left, right = round(self.x_of(clock)), round(self.x_of(clock + 1))
        return QRect(left, 0, max(1, right - left), self.height())

    def redraw(self) -> None:
        edge = round(min(max(self.x_of(self.axis.present + 1), -2), self.width() + 2))
        if self.axis.present in self.axis.shown:
            edge = min(edge, self.width() - 2)
        self._future_shade.setRect(edge, 0, self.width() + 2 - edge, self.height())
        # The cursor lies just after the current clock, so that it hides none of its spikes.
        self._cursor_line.setRect(edge, 0, 2, self.height())
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event:
            self.resized.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        # A touchpad turns by a small part of a notch at a time.
        self._wheel_delta += event.angleDelta().y()
        if abs(self._wheel_delta) >= WHEEL_NOTCH:
            self.axis.zoom(self._wheel_delta > 0, event.position().x() / self.width())
            self._wheel_delta = 0
        event.accept()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.pointer = event.position().toPoint()
            self._press = _Press(self.pointer, self.axis.first, self._is_on_cursor(self.pointer.x()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer = event.position().toPoint()
        if press := self._press:
            moved = self.pointer.x() - press.start.x()
            self._dragging = self._dragging or abs(moved) >= QApplication.startDragDistance()
            if self._dragging and press.on_cursor:
                self._drag_cursor(min(max(self.pointer.x(), 0), self.width() - 1))
            elif self._dragging:
                self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
                self.axis.scroll_to(press.first - round(moved * self.axis.span / self.width()))
        elif self._is_on_cursor(self.pointer.x()):
            self.viewport().setCursor(Qt.CursorShape.SplitHCursor)
        else:
            self.viewport().unsetCursor()
        self.pointer_moved.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._press and not self._dragging:
            self.clicked.emit(self._press.start)
        self._press, self._dragging = None, False
        self._edge_timer.stop()
        self.axis.drop_cursor()
        self.viewport().unsetCursor()

    def go_to(self, point: QPoint) -> None:
        """Move the time cursor to the clock under `point`."""
        self.axis.drag_cursor(self.clock_at(point.x()))

    def _is_on_cursor(self, x: int) -> bool:
        return abs(x - self.x_of(self.axis.present + 1)) <= CURSOR_REACH

    def _drag_cursor(self, x: int) -> None:
        # The cursor's line is drawn after its clock, so it snaps to the nearest gap between two columns.
        self.axis.drag_cursor(self.clock_at(x - round(self.LEAD * self.clock_width())))
        if not self._edge_timer.isActive():
            self._edge_timer.start()

    def _autoscroll(self) -> None:
        """Scroll the plots while the cursor is held beyond an edge, faster the farther out it is."""
        if self.pointer is not None and not 0 <= self.pointer.x() < self.width():
            self.axis.drag_cursor(self.clock_at(self.pointer.x()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.pointer_moved.emit()
