"""Plots that share the time axis, and the ruler under them."""

import math

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QSizePolicy

from apstudio import theme
from apstudio.views.labels import label_font, row_height
from apstudio.views.time_axis import TimeAxis

WHEEL_NOTCH = 120
VEIL_OPACITY = 0.65


class Strip(pg.GraphicsView):  # type: ignore[misc]
    """A scene in pixels across the time axis. It marks the present; the wheel zooms and dragging scrolls."""

    pointer_moved = Signal()
    resized = Signal()

    def __init__(self, axis: TimeAxis) -> None:
        super().__init__(background=theme.current().surface)
        self.axis = axis
        self.pointer: QPoint | None = None
        self._grip: tuple[int, int] | None = None
        """Where the button went down, and the first clock then."""
        self._dragging = False
        self._turned = 0
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def x_of(self, clock: float) -> float:
        return float((clock - self.axis.first) * self.width() / self.axis.span)

    def clock_at(self, x: int) -> int:
        return self.axis.first + int((x + 0.5) * self.axis.span // self.width())

    def column(self, clock: int) -> QRect:
        left, right = round(self.x_of(clock)), round(self.x_of(clock + 1))
        return QRect(left, 0, max(1, right - left), self.height())

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        edge = round(min(max(self.x_of(self.axis.present + 1), -2), self.width() + 2))
        veil = QColor(theme.current().background)
        veil.setAlphaF(VEIL_OPACITY)
        painter.fillRect(QRect(edge, 0, self.width() + 2 - edge, self.height()), veil)
        # The mark lies just after the present clock, so that it hides none of its spikes.
        painter.fillRect(QRect(edge, 0, 2, self.height()), QColor(theme.current().text))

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
            self._grip = round(event.position().x()), self.axis.first

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer = event.position().toPoint()
        if self._grip:
            start, first = self._grip
            moved = self.pointer.x() - start
            self._dragging = self._dragging or abs(moved) >= QApplication.startDragDistance()
            if self._dragging:
                self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
                self.axis.scroll_to(first - round(moved * self.axis.span / self.width()))
        self.pointer_moved.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip, self._dragging = None, False
        self.viewport().unsetCursor()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.pointer_moved.emit()


class Ruler(Strip):
    """Clock numbers, each under the middle of its column."""

    TICK = 3

    def __init__(self, axis: TimeAxis) -> None:
        super().__init__(axis)
        self.setBackground(theme.current().background)
        self.setFont(label_font())
        self.setFixedHeight(row_height() + 2 * self.TICK)

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        painter.setFont(self.font())
        painter.setPen(QColor(theme.current().faint_text))
        present = self._box(self.axis.present)
        for clock in self._round_clocks():
            middle = round(self.x_of(clock + 0.5))
            painter.drawLine(middle, 0, middle, self.TICK - 1)
            if not (box := self._box(clock)).intersects(present):
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(clock))
        if not present.isEmpty():
            painter.fillRect(present, QColor(theme.current().text))
            painter.setPen(QColor(theme.current().surface))
            painter.drawText(present, Qt.AlignmentFlag.AlignCenter, str(self.axis.present))

    def _round_clocks(self) -> range:
        first, end = self.axis.first, self.axis.first + self.axis.span
        room = self.fontMetrics().horizontalAdvance(f"{end}00000")
        least = max(1, room * self.axis.span / max(1, self.width()))
        power = 10 ** int(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        return range(first + -first % step, end, step)

    def _box(self, clock: int) -> QRect:
        """For a clock's number, kept inside the ruler. It is empty if the clock is not shown."""
        if not 0 <= clock - self.axis.first < self.axis.span:
            return QRect()
        width = self.fontMetrics().horizontalAdvance(f"{clock}0")
        left = max(0, min(round(self.x_of(clock + 0.5) - width / 2), self.width() - width))
        return QRect(left, self.TICK, width, self.height() - self.TICK - 1)
