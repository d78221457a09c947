"""The Memory panel's charts: the energy during recall, the capacity curve and the gauge of the load."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from apstudio import theme
from apstudio.app.services import BackgroundTasks
from apstudio.i18n import _
from apstudio.model.elements import Node
from apstudio.networks.memories.capacity import CUE_NOISE, MIN_OVERLAP, CapacityCurve, measure_capacity
from apstudio.networks.memories.patterns import layers_of
from apstudio.plots.charts import ThemedPlot
from apstudio.style import faded, named, plain_label
from apstudio.widgets import show_text, stack_vertically

_MIN_CLOCKS = 4
_CLOCK_TICKS = 6
_CAPACITY_POSITION = 0.8
_TICK_LENGTH = 5


class _FixedPlot(ThemedPlot):
    def __init__(self, x_label: str) -> None:
        super().__init__(fixed=True)
        self.setMinimumSize(150, 90)
        self.setLabel("bottom", x_label)
        for side in ("left", "bottom"):
            self.getAxis(side).setStyle(maxTickLevel=1, hideOverlappingLabels=False)


class EnergyChart(_FixedPlot):
    def __init__(self) -> None:
        super().__init__(_("clock"))
        self.energies: Sequence[float] = ()
        self._last_clock = 0
        self._redraw()
        theme.changed.connect(self._redraw)

    def show_energies(self, energies: Sequence[float], last_clock: int) -> None:
        if (energies, last_clock) != (self.energies, self._last_clock):
            self.energies, self._last_clock = energies, last_clock
            self._redraw()

    def _redraw(self) -> None:
        self.clear()
        energies, first = self.energies, self._last_clock + 1 - len(self.energies)
        span = max(len(energies) - 1, _MIN_CLOCKS)
        ticks = range(first, first + span + 1, span // _CLOCK_TICKS + 1)
        self.getAxis("bottom").setTicks([[(clock, str(clock)) for clock in ticks]])
        self.getAxis("left").setStyle(showValues=bool(energies))
        low, high = min(energies, default=0), max(energies, default=0)
        margin = 0.12 * (high - low or abs(high) or 1)
        self.setRange(
            xRange=(first - 0.3, first + span + 0.3), yRange=(low - margin, high + margin), padding=0
        )
        if energies:
            self.add_curve(range(first, self._last_clock + 1), energies, theme.current().accent)


class CapacityChart(QWidget):
    """Plots how recall worsens as a memory stores more random patterns, measured in the background."""

    def __init__(self, tasks: BackgroundTasks) -> None:
        super().__init__()
        self.curve: CapacityCurve | None = None
        self._tasks = tasks
        self._options: dict[str, object] = {}
        self._load = 0
        self._plot = _FixedPlot(_("random patterns stored"))
        self._plot.getAxis("left").setTicks([[(share / 100, f"{share}%") for share in range(0, 101, 25)]])
        self._plot.getAxis("bottom").setStyle(maxTickLevel=0)
        self._legend = pg.LegendItem(colCount=2, verSpacing=-6)
        self._plot.getPlotItem().layout.addItem(self._legend, 4, 0, 1, 3, Qt.AlignmentFlag.AlignHCenter)
        self._note = named(plain_label(role="help", wrap=True), "capacity_note")
        tooltip = _(
            "Measured on random patterns with this memory's settings. A stable pattern stays exactly as it "
            "is. A recalled one comes back from {noise:.0%} noise with an overlap above {overlap:.0%}."
        )
        named(self, "capacity", tooltip.format(noise=CUE_NOISE, overlap=MIN_OVERLAP))
        stack_vertically(self, self._plot, self._note, filling=self._plot)
        theme.changed.connect(self._redraw)

    def clear(self) -> None:
        """Discard the capacity curve, and ignore the result of any measurement that is still running."""
        self._options, self.curve = {}, None
        self._redraw()

    def show_node(self, node: Node, load: int) -> None:
        options = {**node.all_options(), "patterns": ()}
        if (options, load) == (self._options, self._load):
            return
        if options != self._options:
            self._options, self.curve = options, None

            def on_measured(curve: CapacityCurve) -> None:
                if options == self._options:
                    self.curve = curve
                    self._redraw()

            self._tasks.compute(self, lambda: measure_capacity(node.kind.name, options), on_measured)
        self._load = load
        self._redraw()

    def _redraw(self) -> None:
        plot, curve, colours = self._plot, self.curve, theme.current()
        plot.clear()
        self._legend.clear()
        show_text(self._note, _("Measuring…") if curve is None else "")
        if curve is None:
            return
        self._legend.setLabelTextColor(colours.text)
        self._legend.addItem(plot.add_curve(curve.loads, curve.recalled, colours.series[0]), _("recalled"))
        self._legend.addItem(plot.add_curve(curve.loads, curve.stable, colours.series[1], "s"), _("stable"))
        self._add_mark(curve.capacity, _("theory: {count}"), colours.faint_text, 0.93)
        right = curve.loads[-1]
        if curve.sizes == tuple(layer.size for layer in layers_of(self._options)):
            right = max(right, self._load)
            self._add_mark(self._load, _("stored: {count}"), colours.text, 0.12)
        else:
            text = _("This memory is too large to measure, so the curve is for {sizes} neurons.")
            show_text(self._note, text.format(sizes=" + ".join(map(str, curve.sizes))))
        plot.setRange(xRange=(0, 1.04 * right), yRange=(-0.04, 1.2), padding=0)

    def _add_mark(self, load: float, text: str, colour: str, height: float) -> None:
        line = pg.InfiniteLine(load, pen=pg.mkPen(colour, style=Qt.PenStyle.DashLine))
        pg.InfLineLabel(
            line, text.format(count=round(load)), position=height, color=colour, fill=theme.current().surface
        )
        self._plot.addItem(line)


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
            text = self.fontMetrics().elidedText(self.text, Qt.TextElideMode.ElideRight, self.width() - 8)
            painter.drawText(bar.adjusted(6, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
