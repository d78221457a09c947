"""The footer of the activity plots: a ruler of clock numbers, and a bar that spans the whole history."""

import math

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from apstudio import theme
from apstudio.i18n import _
from apstudio.plots.activity.time_axis import TimeAxis, TimePlot
from apstudio.plots.labels import PADDING, label_font, margin_width, row_height
from apstudio.style import faded


class Ruler(TimePlot):
    """Shows clock numbers under their columns. Pressing it moves the time cursor to that clock."""

    TICK = 2
    LEAD = 0

    def __init__(self, axis: TimeAxis) -> None:
        super().__init__(axis)
        self.setFont(label_font())
        self.setFixedHeight(row_height() + self.TICK + 1)

    def _apply_theme(self) -> None:
        colours = theme.current()
        self.setBackground(colours.background if self.axis.has_cursor else colours.surface)

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        painter.setFont(self.font())
        painter.setPen(QColor(theme.current().faint_text))
        shown, metrics, present = self.axis.shown, self.fontMetrics(), QRect()

        def middle_of(clock: int) -> int:
            return round(float((clock + 0.5 - shown.start) * self.width() / len(shown)))

        def box_of(clock: int) -> QRect:
            width = metrics.horizontalAdvance(f"{clock}0")
            left = max(0, min(middle_of(clock) - width // 2, self.width() - width))
            return QRect(left, self.TICK, width, self.height() - self.TICK - 1)

        if self.axis.has_cursor and self.axis.present in shown:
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
        if self._press:
            self._dragging = True
            self._drag_cursor(self._press.start.x())

    def _is_on_cursor(self, x: int) -> bool:
        return True

    def _round_clocks(self) -> range:
        first, end = self.axis.first, self.axis.first + self.axis.span
        room = self.fontMetrics().horizontalAdvance(f"{end}00000")
        least = max(1, room * self.axis.span / max(1, self.width()))
        power = 10 ** int(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        return range(first + -first % step, end, step)


class HistoryBar(QWidget):
    """A bar for the whole history, on which the visible range is a box. Pressing it goes to a clock."""

    HEIGHT = 8
    NARROWEST_BOX = 6

    def __init__(self, axis: TimeAxis) -> None:
        super().__init__()
        self._axis = axis
        self.setFixedHeight(self.HEIGHT)
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self.setAccessibleName(_("The whole history"))
        self.setToolTip(_("The whole history. Press or drag to go to any clock in it"))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, axis = theme.current(), self._axis
        left, right = self._x_of(axis.shown.start), self._x_of(min(axis.shown.stop, axis.history.stop))
        width = max(right - left, self.NARROWEST_BOX)
        box = faded(colours.accent, 0.35)
        with QPainter(self) as painter:
            painter.fillRect(
                QRect(0, 1, self._x_of(axis.history.stop), self.HEIGHT - 2), QColor(colours.grid)
            )
            painter.fillRect(QRect(min(left, self.width() - width), 1, width, self.HEIGHT - 2), box)
            cursor = min(self._x_of(axis.present + 1), self.width() - 2)
            painter.fillRect(QRect(cursor, 0, 2, self.HEIGHT), QColor(colours.text))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            share = event.position().x() / max(self.width() - 1, 1)
            self._axis.drag_cursor(self._axis.history.start + int(share * self._clocks()), centre=True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._axis.drop_cursor()

    def _x_of(self, clock: int) -> int:
        return round(min(max((clock - self._axis.history.start) / self._clocks(), 0), 1) * self.width())

    def _clocks(self) -> int:
        """Return the number of clocks that the bar's width stands for, which is at least the visible span."""
        return max(len(self._axis.history), self._axis.span)


class TimeFooter(QWidget):
    def __init__(self, axis: TimeAxis) -> None:
        super().__init__()
        self._axis = axis
        self.ruler = Ruler(axis)
        self.ruler.setToolTip(_("Press or drag to go to a clock"))
        self.history_bar = HistoryBar(axis)
        self.range_label = QLabel(indent=PADDING)
        self.range_label.setFont(label_font())
        # The size is fixed, or each new text would lay out the whole window again.
        self.range_label.setFixedSize(margin_width(), self.range_label.fontMetrics().height())
        self.range_label.setToolTip(
            _("How far back you can go. When the history is full, its oldest clocks go")
        )
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.addWidget(self.range_label, 0, 0, 2, 1)
        grid.addWidget(self.ruler, 0, 1)
        grid.addWidget(self.history_bar, 1, 1)
        grid.setColumnStretch(1, 1)

    def redraw(self) -> None:
        history = self._axis.history
        self.range_label.setText(
            _("History: clocks {first}–{last}").format(first=history[0], last=history[-1])
        )
        self.ruler.viewport().update()
        self.history_bar.update()
