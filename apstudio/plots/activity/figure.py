"""The activity plots laid out for export: on white, with no time cursor, and with no name cut short."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent

from apstudio import theme
from apstudio.model.elements import Node
from apstudio.model.project import Project
from apstudio.plots.activity.colours import AssemblyColours
from apstudio.plots.activity.footer import Ruler
from apstudio.plots.activity.lanes import Lane
from apstudio.plots.activity.node_lanes import NodeLane, OverlapLane, RasterLane
from apstudio.plots.activity.program_lanes import SignalLane, WatchLane
from apstudio.plots.activity.time_axis import FixedAxis
from apstudio.plots.image_export import FigureWidget
from apstudio.plots.labels import row_height
from apstudio.runtime.raster import RasterRequest
from apstudio.simulation.live.snapshot import Trace, TraceRequest

_MAX_BANDS = 8
_MIN_ROWS = 3
_UNBANDED_ROWS = 6
_MIN_PLOT_WIDTH = 400


class LaneSpec(NamedTuple):
    """The node, the style and the always shown assemblies of one plot in an exported figure."""

    node: Node
    style: type[NodeLane] = RasterLane
    pins: tuple[str, ...] = ()
    by_assembly: bool = True

    @property
    def is_banded(self) -> bool:
        return self.by_assembly and self.style is RasterLane


def figure_request(specs: Sequence[LaneSpec], clocks: range, signals: bool = False) -> TraceRequest:
    """Return a request for the recorded data that is needed to draw the plots in `specs` over `clocks`."""
    rasters = (
        RasterRequest(
            spec.node.id,
            spec.by_assembly or spec.style is OverlapLane,
            spec.pins,
            max(_MAX_BANDS, len(spec.pins)),
            row_height() * (1 if spec.is_banded else _UNBANDED_ROWS),
        )
        for spec in specs
    )
    return TraceRequest(tuple(rasters), len(clocks), clocks.start, signals)


class ActivityFigure(FigureWidget):
    def __init__(self, project: Project, specs: Sequence[LaneSpec], trace: Trace, clocks: range) -> None:
        super().__init__()
        self._specs, self._trace, self._axis = specs, trace, FixedAxis(clocks, self)
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        with theme.override(theme.LIGHT):
            self.node_lanes = [spec.style(spec.node, self._axis) for spec in specs]
            self._watch_lanes = [WatchLane(self._axis) for _watch in trace.watches]
            self._signal_lanes = [SignalLane(self._axis)] if trace.signals else []
            self._ruler = Ruler(self._axis)
        for lane, spec in zip(self.node_lanes, specs, strict=True):
            lane.set_node(project, spec.node, spec.pins)
        self._lanes: list[Lane] = [*self.node_lanes, *self._watch_lanes, *self._signal_lanes]
        for each in self._lanes:
            each.setParent(self)
        self._ruler.setParent(self)

    def draw(self, width: int, colours: AssemblyColours | None = None) -> None:
        """Lay out and fill the plots at this width, or wider if they or their clocks would be too narrow."""
        colours = colours or AssemblyColours()
        colours.assign(self._trace.band_names())
        with theme.override(theme.LIGHT):
            # The first pass finds the labels, which decide the sizes for the second.
            self._fill(colours)
            self._lay_out(width)
            self.show()
            self._fill(colours)
            self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.LIGHT.surface)
            painter.fillRect(QRect(0, 0, self.width(), self._ruler.y()), theme.LIGHT.outline)

    def area_after(self, clock: int) -> QRect:
        """Return the rectangle of the figure that shows the clocks later than `clock`."""
        left = self._ruler.x() + round(self._ruler.x_of(clock + 1))
        return QRect(left, 0, self.width() - left, self._ruler.y())

    def _fill(self, colours: AssemblyColours) -> None:
        trace = self._trace
        for lane in self.node_lanes:
            lane.show_trace(trace, colours)
        for watch_lane, watch in zip(self._watch_lanes, trace.watches, strict=True):
            watch_lane.show_watch(watch, trace.first_clock)
        for signal_lane in self._signal_lanes:
            signal_lane.show_signals(trace.signals, trace.first_clock)

    def _lay_out(self, width: int) -> None:
        texts = [lane.margin.text_widths() for lane in self._lanes]
        margin = max(map(sum, texts), default=0)
        width = max(width, margin + max(_MIN_PLOT_WIDTH, self._axis.span))
        unbanded = [
            lane for lane, spec in zip(self.node_lanes, self._specs, strict=True) if not spec.is_banded
        ]
        top = 1
        for lane, (title, _labels) in zip(self._lanes, texts, strict=True):
            rows = max(len(lane.margin.labels), _UNBANDED_ROWS if lane in unbanded else _MIN_ROWS)
            lane.margin.set_widths(title, margin)
            lane.setGeometry(0, top, width, rows * (row_height() + 1))
            top += lane.height() + 1
        self._ruler.setGeometry(margin, top, width - margin, self._ruler.height())
        self.resize(width, top + self._ruler.height())
