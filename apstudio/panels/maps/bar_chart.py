"""A bar chart of how much each scenario changes each concept from the baseline."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from apstudio import theme
from apstudio.app.style import faded, plain_tooltip
from apstudio.i18n import _
from apstudio.networks.maps.formatting import format_number, format_range
from apstudio.networks.maps.what_if import Effect
from apstudio.plots.labels import label_font

Align = Qt.AlignmentFlag
_AXIS_WIDTH, _MIN_GROUP_WIDTH, _MAX_BAR_WIDTH = 52, 58, 34


class ScenarioSeries(NamedTuple):
    name: str
    colour: str
    effect: Effect


class BarChart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setFont(label_font())
        self._concepts: Sequence[str] = ()
        self._series: Sequence[ScenarioSeries] = ()

    def show_series(self, concepts: Sequence[str], series: Sequence[ScenarioSeries]) -> None:
        self._concepts, self._series = concepts, series
        self.update()

    def copy_for_export(self) -> "BarChart":
        """Return a copy that is sized for its bars rather than for the panel."""
        copy = BarChart()
        copy.show_series(self._concepts, self._series)
        group = max(100, 16 * len(self._series))
        copy.resize(min(max(720, _AXIS_WIDTH + group * len(self._concepts)), 2400), 380)
        return copy

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 110)

    def shown_concepts(self) -> list[int]:
        """Return the indices of the concepts to draw. If not all fit, keep those that change most."""
        if not self._series:
            return []
        capacity = max(1, int(self._plot_rect().width() // max(_MIN_GROUP_WIDTH, 6 * len(self._series))))
        magnitude = np.abs([(each.effect.least, each.effect.greatest) for each in self._series]).max(
            axis=(0, 1)
        )
        return sorted(np.argsort(-magnitude, kind="stable")[:capacity].tolist())

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.surface))
            painter.setPen(QColor(colours.faint_text))
            if shown := self.shown_concepts():
                self._draw(painter, shown)
            else:
                advice = _("Clamp concepts in the Map panel, and their effect on the others is charted here.")
                painter.drawText(self.rect(), Align.AlignCenter | Qt.TextFlag.TextWordWrap, advice)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        plot, shown = self._plot_rect(), self.shown_concepts()
        if 0 <= (slot := (event.position().x() - plot.left()) / plot.width() * len(shown)) < len(shown):
            concept = shown[int(slot)]
            lines = [self._concepts[concept]]
            for name, _colour, effect in self._series:
                change = format_range(effect.least[concept], effect.greatest[concept], signed=True)
                lines.append(f"{name}: {_('clamped') if concept in effect.run.clamped else change}")
            tip = "".join(f"<div>{plain_tooltip(line)}</div>" for line in lines)
            QToolTip.showText(event.globalPosition().toPoint(), tip, self)

    def _plot_rect(self) -> QRectF:
        line = self.fontMetrics().height()
        return QRectF(self.rect()).adjusted(_AXIS_WIDTH, 1.8 * line, -8, -2 * line - 8)

    def _wrap_label(self, name: str, width: int) -> str:
        metrics, words = self.fontMetrics(), name.split()
        fitting = (
            end
            for end in range(len(words), 1, -1)
            if metrics.horizontalAdvance(" ".join(words[:end])) <= width
        )
        cut = next(fitting, 1)
        lines = " ".join(words[:cut]), " ".join(words[cut:])
        return "\n".join(metrics.elidedText(line, Qt.TextElideMode.ElideRight, width) for line in lines)

    def _draw(self, painter: QPainter, shown: list[int]) -> None:
        colours, plot, line = theme.current(), self._plot_rect(), self.fontMetrics().height()
        title = _("Change from the baseline")
        if len(shown) < len(self._concepts):
            title = _("Change from the baseline: the {shown} of {count:,} concepts that change most")
        painter.drawText(6, line, title.format(shown=len(shown), count=len(self._concepts)))
        low = min(0, *(each.effect.least.min() for each in self._series))
        high = max(0, *(each.effect.greatest.max() for each in self._series)) or float(not low)

        def height(value: float) -> float:
            return float(plot.bottom() - (value - low) / (high - low) * plot.height())

        for value in {0, *(end for end in (low, high) if abs(height(end) - height(0)) > line)}:
            painter.setPen(QColor(colours.grid if value else colours.outline))
            painter.drawLine(QLineF(plot.left(), height(value), plot.right(), height(value)))
            painter.setPen(QColor(colours.faint_text))
            tick = QRectF(0, height(value) - line / 2, _AXIS_WIDTH - 5, line)
            painter.drawText(tick, Align.AlignRight | Align.AlignVCenter, format_number(value, signed=True))
        group = plot.width() / len(shown)
        width = min(0.8 * group / len(self._series), _MAX_BAR_WIDTH)
        for slot, concept in enumerate(shown):
            if slot % 2:
                stripe = QRectF(plot.left() + slot * group, plot.top(), group, plot.height())
                painter.fillRect(stripe, faded(colours.grid, 0.3))
            painter.setPen(QColor(colours.text))
            label = QRectF(plot.left() + slot * group + 2, plot.bottom() + 5, group - 4, 2 * line)
            painter.drawText(
                label, Align.AlignHCenter, self._wrap_label(self._concepts[concept], int(label.width()))
            )
            for number, (_name, colour, effect) in enumerate(self._series):
                left = label.center().x() + (number - len(self._series) / 2) * width
                least, greatest = effect.least[concept], effect.greatest[concept]
                top, bottom = map(
                    height, (greatest, least) if least < greatest else (max(least, 0), min(least, 0))
                )
                bar = QRectF(left + 0.5, top, width - 1, bottom - top)
                if concept in effect.run.clamped:
                    painter.setPen(QColor(colour))
                    painter.drawText(bar.adjusted(-line, -line, line, line), Align.AlignCenter, "◆")
                elif least < greatest:
                    painter.fillRect(bar, faded(colour, 0.15))
                    painter.setPen(QPen(QColor(colour), 1, Qt.PenStyle.DashLine))
                    painter.drawRect(bar)
                else:
                    painter.fillRect(bar, QColor(colour))
