"""The plot of a sweep's means, with error bars of one standard deviation."""

import html
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from apstudio import theme
from apstudio.analysis.sweep.csv_cells import encode_cell
from apstudio.analysis.sweep.plan import CLOCKS, SweepPlan
from apstudio.analysis.sweep.point import Outcome
from apstudio.analysis.sweep.run import format_point, is_number, means
from apstudio.formats.json_values import format_key
from apstudio.i18n import _
from apstudio.plots.charts import MAX_SERIES, Charts
from apstudio.plots.labels import one_line
from apstudio.style import faded

_MAX_TICK_LENGTH = 20
_MAX_TICKS = 12
_ERROR_BAR_CAP = 0.012


@dataclass(frozen=True)
class SweepCurves:
    """The data for the plot of a parameter sweep: its curves, and the available choices for the two axes."""

    results: list[str] = field(default_factory=list)
    """The names of the numeric result columns."""
    axes: list[str] = field(default_factory=list)
    """The names of the varied parameters, any of which can be the x axis."""
    x: str = ""
    y: str = ""
    """The name of the plotted result, or "" if several are plotted."""
    ticks: list[str] = field(default_factory=list)
    """The tick labels for x = 0, 1, 2…, if the swept values are not numbers."""
    series: dict[str, list[tuple[float, float, float]]] = field(default_factory=dict)
    """The points of each curve by its title, as (x, mean, standard deviation)."""


def compute_curves(
    plan: SweepPlan, outcomes: Mapping[int, Outcome], result: str | None, x: str | None
) -> SweepCurves:
    """Return curves of the mean of the result named `result` against the swept parameter `x`.

    By default the numeric results are plotted together, against the parameter with the most values.
    """
    found = {name: None for p in sorted(outcomes) for name, value in outcomes[p].items() if is_number(value)}
    results = [name for name in found if name != CLOCKS]
    drawn = [result] if result in found and result is not None else results[:MAX_SERIES] or list(found)
    varied = {axis.column: axis.values for axis in plan.axes[:-1] if len(axis.values) > 1}
    if x is None or x not in varied:
        x = max(varied, key=lambda name: len(varied[name]), default="")
    x_values = varied.get(x, (plan.procedure,))
    categorical = not all(is_number(value) and not isinstance(value, bool) for value in x_values)
    positions = {
        encode_cell(value): position if categorical else value for position, value in enumerate(x_values)
    }
    series = defaultdict(list)
    for column in drawn:
        for at, mean, spread, _runs in means(plan, outcomes, column):
            others = format_point({name: at[name] for name in varied if name != x})
            title = f"{column}, {others}" if others and len(drawn) > 1 else others or column
            series[title].append((float(positions[encode_cell(at[x])] if x else 0), mean, spread))
    return SweepCurves(
        [*results, *([CLOCKS] if found else [])],
        list(varied),
        x,
        drawn[0] if len(drawn) == 1 else "",
        list(map(format_key, x_values)) if categorical else [],
        {title: sorted(points) for title, points in series.items()},
    )


class SweepPlot(Charts):
    def __init__(self) -> None:
        super().__init__()
        self.curves = SweepCurves()
        self.bars: list[pg.ErrorBarItem] = []
        self._had_ticks = False
        self.legend.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.placeholder.setText(
            _(
                "Choose a procedure that returns a number or a dict of numbers. "
                "Give its arguments values, such as 10, 20, 50 or 20:100:10, and press Start."
            )
        )

    def show_curves(self, curves: SweepCurves) -> None:
        self.curves = curves
        self._wanted = {
            title: tuple(point[:2] for point in points) for title, points in curves.series.items()
        }
        # Force a redraw, because the error bars can change while the means stay the same.
        self._update(True)

    def _draw(self) -> None:
        while self.bars:
            self.plot.removeItem(self.bars.pop())
        super()._draw()
        for number, points in enumerate(islice(self.curves.series.values(), MAX_SERIES)):
            x, mean, spread = np.array(points).T
            pen = pg.mkPen(faded(theme.current().series_colour(number), 0.7), width=1)
            self.bars.append(
                pg.ErrorBarItem(x=x, y=mean, height=2 * spread, beam=np.ptp(x) * _ERROR_BAR_CAP, pen=pen)
            )
            self.plot.addItem(self.bars[-1])
        ticks = [
            (position, one_line(name)[:_MAX_TICK_LENGTH]) for position, name in enumerate(self.curves.ticks)
        ]
        bottom = self.plot.getAxis("bottom")
        bottom.setTicks([ticks[:: 1 + len(ticks) // _MAX_TICKS]] if ticks else None)
        bottom.setLabel(html.escape(self.curves.x))
        self.plot.getAxis("left").setLabel(html.escape(self.curves.y))
        if ticks:
            self.plot.setXRange(-0.5, len(ticks) - 0.5, padding=0)
        elif self._had_ticks:
            self.plot.enableAutoRange()
        self._had_ticks = bool(ticks)
