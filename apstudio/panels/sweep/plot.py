"""Means as curves, with bars of one standard deviation each way."""

import html
from itertools import islice

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from apstudio import theme
from apstudio.app.style import faded, plain_tooltip
from apstudio.i18n import _
from apstudio.panels.sweep.curves import Curves
from apstudio.plots.charts import MAX_SERIES, Charts
from apstudio.plots.labels import one_line

_LONGEST_TICK = 20
_MAX_TICKS = 12
_CAP_SHARE = 0.012


class SweepPlot(Charts):
    def __init__(self) -> None:
        super().__init__()
        self.curves = Curves()
        self.bars: list[pg.ErrorBarItem] = []
        self._had_ticks = False
        self.legend.setWordWrap(True)
        self.legend.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.notice.setText(
            _(
                "Choose a procedure that returns a number or a dict of numbers. "
                "Give its arguments values, such as 10, 20, 50 or 20:100:10, and press Start."
            )
        )

    def show_curves(self, curves: Curves) -> None:
        self.curves = curves
        self._wanted = {
            title: tuple(point[:2] for point in points) for title, points in curves.series.items()
        }
        # The spread can change while the means stay.
        self._update(True)

    def _draw(self) -> None:
        while self.bars:
            self.plot.removeItem(self.bars.pop())
        super()._draw()
        colours = theme.current().series
        for number, (title, points) in enumerate(islice(self.curves.series.items(), MAX_SERIES)):
            x, mean, spread = np.array(points).T
            pen = pg.mkPen(faded(colours[number % len(colours)], 0.7), width=1)
            self.bars.append(
                pg.ErrorBarItem(x=x, y=mean, height=2 * spread, beam=np.ptp(x) * _CAP_SHARE, pen=pen)
            )
            self.plot.addItem(self.bars[-1])
            self.legend.item(number).setToolTip(plain_tooltip(title))
        ticks = [(place, one_line(name)[:_LONGEST_TICK]) for place, name in enumerate(self.curves.ticks)]
        bottom = self.plot.getAxis("bottom")
        bottom.setTicks([ticks[:: 1 + len(ticks) // _MAX_TICKS]] if ticks else None)
        bottom.enableAutoSIPrefix(False)
        bottom.setLabel(html.escape(self.curves.x))
        left = self.plot.getAxis("left")
        left.enableAutoSIPrefix(False)
        left.setLabel(html.escape(self.curves.y))
        if ticks:
            self.plot.setXRange(-0.5, len(ticks) - 0.5, padding=0)
        elif self._had_ticks:
            self.plot.enableAutoRange()
        self._had_ticks = bool(ticks)
