"""The Memory panel's energy curve and capacity gauge."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from apstudio import theme
from apstudio.app.style import faded
from apstudio.i18n import _

_MIN_CLOCKS = 5
_MAX_DOTS = 20
_CAPACITY_POSITION = 0.8
_TICK_LENGTH = 5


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
            first, last = (_format_energy(self.energies[index]) for index in (0, -1))
            area, align = frame.adjusted(5, 2, -5, -2), Qt.AlignmentFlag
            painter.setPen(QColor(colours.faint_text))
            painter.drawText(area, align.AlignTop | align.AlignLeft, first if len(self.energies) > 1 else "")
            painter.setPen(QColor(colours.text))
            painter.drawText(area, align.AlignBottom | align.AlignRight, last)
            points = self._points(area.adjusted(2, line + 4, -2, -line - 4))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours.accent), 1.5))
            painter.setBrush(QColor(colours.accent))
            painter.drawPolyline(points)
            for point in points if len(points) <= _MAX_DOTS else points[-1:]:
                painter.drawEllipse(point, 2, 2)

    def _points(self, area: QRectF) -> list[QPointF]:
        high, step = max(self.energies), area.width() / max(len(self.energies) - 1, _MIN_CLOCKS)
        scale = area.height() / (high - min(self.energies) or 1)
        return [
            QPointF(area.left() + clock * step, area.top() + (high - energy) * scale)
            for clock, energy in enumerate(self.energies)
        ]


def _format_energy(energy: float) -> str:
    return (f"{energy:.0f}" if 1000 <= abs(energy) < 1e8 else f"{energy:.4g}").replace("-", "−")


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
