"""Plots that share the time axis, and the ruler under them."""

import math
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QGraphicsView, QSizePolicy

from apstudio import theme
from apstudio.views.labels import label_font, row_height
from apstudio.views.time_axis import TimeAxis

WHEEL_NOTCH = 120
VEIL_OPACITY = 0.65
CURSOR_REACH = 6
EDGE_SCROLL_MS = 60


class _Grip(NamedTuple):
    start: QPoint
    first: int
    """The first clock in view when the button went down."""
    on_cursor: bool


class Strip(pg.GraphicsView):  # type: ignore[misc]
    """A scene in pixels across the time axis, with a cursor at the present.

    The wheel zooms. Dragging the cursor travels in time, and dragging elsewhere scrolls.
    """

    LEAD = 0.5
    """By what share of a clock the cursor's handle lies after the middle of its column."""

    pointer_moved = Signal()
    resized = Signal()
    clicked = Signal(QPoint)

    # Painting that passes through no Python leaves the interpreter to the running program.
    paintEvent = QGraphicsView.paintEvent  # noqa: N815

    def __init__(self, axis: TimeAxis) -> None:
        super().__init__()
        self.axis = axis
        self.pointer: QPoint | None = None
        self._grip: _Grip | None = None
        self._edge_timer = QTimer(self, interval=EDGE_SCROLL_MS)
        self._edge_timer.timeout.connect(self._push_past_edge)
        self._dragging = False
        self._turned = 0
        self._veil, self._mark = (self.scene().addRect(QRectF(), Qt.PenStyle.NoPen) for _part in range(2))
        self._veil.setOpacity(VEIL_OPACITY)
        self._veil.setZValue(1)
        self._mark.setZValue(1)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._take_colours()
        theme.changed.connect(self._take_colours)

    def _take_colours(self) -> None:
        self.setBackground(theme.current().surface)
        self._veil.setBrush(QColor(theme.current().background))
        self._mark.setBrush(QColor(theme.current().text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def x_of(self, clock: float) -> float:
        return float((clock - self.axis.first) * self.width() / self.axis.span)

    def clock_at(self, x: int) -> int:
        return self.axis.first + int((x + 0.5) * self.axis.span // self.width())

    def column(self, clock: int) -> QRect:
        left, right = round(self.x_of(clock)), round(self.x_of(clock + 1))
        return QRect(left, 0, max(1, right - left), self.height())

    def redraw(self) -> None:
        edge = round(min(max(self.x_of(self.axis.present + 1), -2), self.width() + 2))
        if self.axis.present in self.axis.shown:
            edge = min(edge, self.width() - 2)
        self._veil.setRect(edge, 0, self.width() + 2 - edge, self.height())
        # The mark lies just after the present clock, so that it hides none of its spikes.
        self._mark.setRect(edge, 0, 2, self.height())
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event:
            self.resized.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        # A touchpad turns by a small part of a notch at a time.
        self._turned += event.angleDelta().y()
        if abs(self._turned) >= WHEEL_NOTCH:
            self.axis.zoom(self._turned > 0, event.position().x() / self.width())
            self._turned = 0
        event.accept()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.pointer = event.position().toPoint()
            self._grip = _Grip(self.pointer, self.axis.first, self._is_on_cursor(self.pointer.x()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer = event.position().toPoint()
        if grip := self._grip:
            moved = self.pointer.x() - grip.start.x()
            self._dragging = self._dragging or abs(moved) >= QApplication.startDragDistance()
            if self._dragging and grip.on_cursor:
                self._drag_cursor(min(max(self.pointer.x(), 0), self.width() - 1))
            elif self._dragging:
                self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
                self.axis.scroll_to(grip.first - round(moved * self.axis.span / self.width()))
        elif self._is_on_cursor(self.pointer.x()):
            self.viewport().setCursor(Qt.CursorShape.SplitHCursor)
        else:
            self.viewport().unsetCursor()
        self.pointer_moved.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._grip and not self._dragging:
            self.clicked.emit(self._grip.start)
        self._grip, self._dragging = None, False
        self._edge_timer.stop()
        self.axis.drop_cursor()
        self.viewport().unsetCursor()

    def go_to(self, point: QPoint) -> None:
        """What a click does on a plot that has nothing to explain."""
        self.axis.drag_cursor(self.clock_at(point.x()))

    def _is_on_cursor(self, x: int) -> bool:
        return abs(x - self.x_of(self.axis.present + 1)) <= CURSOR_REACH

    def _drag_cursor(self, x: int) -> None:
        # The line stands after its clock, and snaps to the nearest gap between two.
        self.axis.drag_cursor(self.clock_at(x - round(self.LEAD * self.width() / self.axis.span)))
        if not self._edge_timer.isActive():
            self._edge_timer.start()

    def _push_past_edge(self) -> None:
        """While the cursor is held beyond an edge the plots scroll, the faster the farther it is."""
        if self.pointer is not None and not 0 <= self.pointer.x() < self.width():
            self.axis.drag_cursor(self.clock_at(self.pointer.x()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.pointer_moved.emit()


class Ruler(Strip):
    """Clock numbers, each under the middle of its column. The cursor comes to wherever it is pressed."""

    TICK = 3
    LEAD = 0

    def __init__(self, axis: TimeAxis) -> None:
        super().__init__(axis)
        self.setFont(label_font())
        self.setFixedHeight(row_height() + 2 * self.TICK)

    def _take_colours(self) -> None:
        self.setBackground(theme.current().background)

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        painter.setFont(self.font())
        painter.setPen(QColor(theme.current().faint_text))
        shown, metrics, present = self.axis.shown, self.fontMetrics(), QRect()

        def middle_of(clock: int) -> int:
            return round(float((clock + 0.5 - shown.start) * self.width() / len(shown)))

        def box_of(clock: int) -> QRect:
            """For a clock's number, kept inside the ruler."""
            width = metrics.horizontalAdvance(f"{clock}0")
            left = max(0, min(middle_of(clock) - width // 2, self.width() - width))
            return QRect(left, self.TICK, width, self.height() - self.TICK - 1)

        if self.axis.present in shown:
            present = box_of(self.axis.present)
        for clock in self._round_clocks():
            middle = middle_of(clock)
            painter.drawLine(middle, 0, middle, self.TICK - 1)
            if not (box := box_of(clock)).intersects(present):
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(clock))
        if not present.isEmpty():
            painter.fillRect(present, QColor(theme.current().text))
            painter.setPen(QColor(theme.current().surface))
            painter.drawText(present, Qt.AlignmentFlag.AlignCenter, str(self.axis.present))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if self._grip:
            self._dragging = True
            self._drag_cursor(self._grip.start.x())

    def _is_on_cursor(self, x: int) -> bool:
        return True

    def _round_clocks(self) -> range:
        first, end = self.axis.first, self.axis.first + self.axis.span
        room = self.fontMetrics().horizontalAdvance(f"{end}00000")
        least = max(1, room * self.axis.span / max(1, self.width()))
        power = 10 ** int(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        return range(first + -first % step, end, step)
