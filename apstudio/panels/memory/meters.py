"""The curve of the energy, and the gauge of load against capacity."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from apstudio import theme
from apstudio.app.style import faded
from apstudio.i18n import _

_LEAST_CLOCKS = 5
_MAX_DOTS = 20
_CAPACITY_AT = 0.8
_TICK = 5


class EnergyCurve(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.energies: Sequence[float] = ()
        self.setMinimumSize(84, 60)

    def show_energies(self, energies: Sequence[float]) -> None:
        self.energies = energies
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, line = theme.current(), self.fontMetrics().height()
        frame = QRectF(self.rect()).adjusted(0, 1, -1, -2)
        with QPainter(self) as painter:
            painter.setPen(QColor(colours.grid))
            painter.setBrush(QColor(colours.surface))
            painter.drawRect(frame)
            if not self.energies:
                return
            first, last = (_figure(self.energies[index]) for index in (0, -1))
            room, align = frame.adjusted(5, 2, -5, -2), Qt.AlignmentFlag
            painter.setPen(QColor(colours.faint_text))
            painter.drawText(room, align.AlignTop | align.AlignLeft, first if len(self.energies) > 1 else "")
            painter.setPen(QColor(colours.text))
            painter.drawText(room, align.AlignBottom | align.AlignRight, last)
            points = self._points(room.adjusted(2, line + 4, -2, -line - 4))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours.accent), 1.5))
            painter.setBrush(QColor(colours.accent))
            painter.drawPolyline(points)
            for point in points if len(points) <= _MAX_DOTS else points[-1:]:
                painter.drawEllipse(point, 2, 2)

    def _points(self, room: QRectF) -> list[QPointF]:
        high, step = max(self.energies), room.width() / max(len(self.energies) - 1, _LEAST_CLOCKS)
        scale = room.height() / (high - min(self.energies) or 1)
        return [
            QPointF(room.left() + clock * step, room.top() + (high - energy) * scale)
            for clock, energy in enumerate(self.energies)
        ]


def _figure(energy: float) -> str:
    return (f"{energy:.0f}" if 1000 <= abs(energy) < 1e8 else f"{energy:.4g}").replace("-", "−")


class Gauge(QWidget):
    """A bar with a mark at the capacity. The patterns that are not stable make its far end."""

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
        each = bar.width() / max(self._capacity / _CAPACITY_AT, self._count)
        stable = each * (self._count - self._unstable)
        tint = colours.warning if self._count > self._capacity else colours.accent
        with QPainter(self) as painter:
            painter.fillRect(bar, QColor(colours.surface))
            painter.fillRect(QRectF(0, 0, stable, bar.height()), faded(tint, 0.25))
            painter.fillRect(
                QRectF(stable, 0, each * self._unstable, bar.height()), faded(colours.error, 0.3)
            )
            for top in (0, bar.height() - _TICK):
                painter.fillRect(QRectF(each * self._capacity - 1, top, 2, _TICK), QColor(colours.outline))
            painter.setPen(QColor(colours.grid))
            painter.drawRect(bar)
            painter.setPen(QColor(colours.text))
            painter.drawText(bar.adjusted(6, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, self.text)
