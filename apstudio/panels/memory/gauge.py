"""The Memory panel's gauge, which compares the number of stored patterns with the capacity."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from apstudio import theme
from apstudio.app.style import faded
from apstudio.i18n import _

_CAPACITY_POSITION = 0.8
_TICK_LENGTH = 5


class CapacityGauge(QWidget):
    """A bar of the number of stored patterns, with a mark at the capacity and unstable ones in red."""

    def __init__(self) -> None:
        super().__init__()
        self.text = ""
        self._count, self._unstable, self._capacity = 0, 0, 1.0
        self.setFixedHeight(self.fontMetrics().height() + 6)

    def show_load(self, count: int, unstable: int, capacity: float) -> None:
        self._count, self._unstable, self._capacity = count, unstable, capacity
        text = _("{count} kept, capacity about {most}")
        self.text = text.format(count=count, most=max(round(capacity), 1))
        if unstable:
            self.text = _("{load}; {count} not stable").format(load=self.text, count=unstable)
        self.setAccessibleDescription(self.text)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, bar = theme.current(), QRectF(self.rect()).adjusted(0, 0, -1, -1)
        unit_width = bar.width() / max(self._capacity / _CAPACITY_POSITION, self._count)
        stable = unit_width * (self._count - self._unstable)
        tint = colours.warning if self._count > self._capacity else colours.accent
        with QPainter(self) as painter:
            painter.fillRect(bar, QColor(colours.surface))
            painter.fillRect(QRectF(0, 0, stable, bar.height()), faded(tint, 0.25))
            painter.fillRect(
                QRectF(stable, 0, unit_width * self._unstable, bar.height()), faded(colours.error, 0.3)
            )
            for top in (0, bar.height() - _TICK_LENGTH):
                painter.fillRect(
                    QRectF(unit_width * self._capacity - 1, top, 2, _TICK_LENGTH), QColor(colours.outline)
                )
            painter.setPen(QColor(colours.grid))
            painter.drawRect(bar)
            painter.setPen(QColor(colours.text))
            painter.drawText(bar.adjusted(6, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, self.text)
