"""The Activity panel's widget, which stacks plots of nodes, watches and control signals on one time axis."""

from functools import partial

from PySide6.QtCore import QPoint, QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QMenu, QWidget

from apstudio import theme
from apstudio.i18n import _
from apstudio.model.elements import Node
from apstudio.model.project import Project
from apstudio.plots.activity.colours import AssemblyColours
from apstudio.plots.activity.figure import ActivityFigure, LaneSpec
from apstudio.plots.activity.footer import TimeFooter
from apstudio.plots.activity.lanes import Lane
from apstudio.plots.activity.node_lanes import NodeLane, OverlapLane, RasterCell, RasterLane
from apstudio.plots.activity.program_lanes import SignalLane, WatchLane
from apstudio.plots.activity.shown_nodes import ShownNodes
from apstudio.plots.activity.time_axis import TimeAxis
from apstudio.plots.activity.toolbar import ActivityToolbar
from apstudio.plots.image_export import ExportPart
from apstudio.plots.labels import BandLabel, margin_width, row_height
from apstudio.plots.lazy_view import LazyView, plot_placeholder
from apstudio.runtime.raster import RasterRequest
from apstudio.simulation.live.snapshot import Snapshot, TraceRequest
from apstudio.style import named
from apstudio.widgets import add_checkable, refill_on_show, scroll_area, stack_pages, stack_vertically, vbox

LANE_GAP = 1
LAYOUT_MS = 30
MIN_ROWS = 5
"""The minimum height of a node's plot, in rows: four for assemblies and one for all other neurons."""


class ActivityPlots(LazyView):
    """The stacked plots of a run's activity. Its `request` attribute says which recorded data it needs."""

    request_changed = Signal(object)
    cell_clicked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.request = TraceRequest()
        self.axis = TimeAxis(self)
        self.toolbar = ActivityToolbar(self.axis)
        self.placeholder = plot_placeholder()
        self.lanes: list[NodeLane] = []
        self.watch_lanes: list[WatchLane] = []
        self.signal_lane = SignalLane(self.axis)
        self._snapshot = Snapshot()
        self._highlighted: RasterCell | None = None
        self._signals_unseen = False
        self._shown = ShownNodes(Project())
        self._colours = AssemblyColours()
        # Resizing the dock resizes every lane, and this timer merges those events into one refresh.
        self._after_resize = QTimer(self, singleShot=True, interval=0)
        self._after_resize.timeout.connect(self._refresh)
        self._lay_out()
        self.axis.range_changed.connect(self._refresh)
        self.toolbar.style_changed.connect(self._arrange_lanes)
        self.toolbar.signals.toggled.connect(self._show_signals)
        self.toolbar.pin_requested.connect(self._pin_everywhere)
        refill_on_show(self.toolbar.nodes_menu, self._fill_nodes_menu)
        self._arrange_lanes()

    def _lay_out(self) -> None:
        self._lane_stack = vbox(self.signal_lane, spacing=LANE_GAP, margins=(0, LANE_GAP, 0, LANE_GAP))
        container = named(QWidget(), "lanes")
        container.setLayout(self._lane_stack)
        # The container's background shows between the lanes as dividing lines.
        container.setStyleSheet(f"#lanes {{ background: {theme.current().outline}; }}")
        self.signal_lane.hide()
        self.signal_lane.pointer_moved.connect(self._show_hover_text)
        self.scroller = named(scroll_area(container), "lane_scroller")
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.footer = TimeFooter(self.axis)
        self.footer.ruler.resized.connect(self._after_resize.start)
        self._timeline = QWidget()
        stack_vertically(self._timeline, self.scroller, self.footer, filling=self.scroller)
        self._pages = stack_pages(self.placeholder, self._timeline)
        stack_vertically(self, self.toolbar, self._pages, filling=self._pages)

    def sizeHint(self) -> QSize:
        return QSize(900, 310)

    def set_project(self, project: Project) -> None:
        self._shown = ShownNodes(project)
        self._colours = AssemblyColours()
        self._snapshot, self._highlighted = Snapshot(), None
        self._arrange_lanes()
        self.axis.chosen_span = None
        self.axis.set_following(True)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        before, self._snapshot = self._snapshot, snapshot
        self._update(before.trace is not snapshot.trace or _clock_range(before) != _clock_range(snapshot))

    def on_project_edited(self) -> None:
        added = self._shown.refresh()
        self._arrange_lanes()
        if added:
            self.show_node(added[0].id)

    def show_node(self, node_id: str) -> None:
        node = self._shown.project.node(node_id)
        if node not in self._shown.nodes:
            self._set_shown(node, True)
        # A new lane has its place only after the layout has run.
        QTimer.singleShot(0, self, partial(self._scroll_to, node_id))

    def highlight(self, cell: RasterCell | None) -> None:
        """Frame a neuron or assembly at one clock in its raster, and scroll there. None removes the frame."""
        self._highlighted = cell
        if cell and cell.node in self._shown.project:
            self.show_node(cell.node)
            self.axis.reveal(cell.clock)
        self._draw()

    def export_parts(self) -> list[ExportPart]:
        """Return a figure of the visible clocks for export, with all plots, even those scrolled away."""
        shown, history = self.axis.shown, self.axis.history
        clocks = range(max(shown.start, history.start), min(shown.stop, history.stop))
        if not (clocks and self._all_lanes()):
            return []
        figure = ActivityFigure(self._shown.project, self.lane_specs(), self._snapshot.trace, clocks)
        figure.draw(self.scroller.viewport().width(), self._colours)
        return [(figure, QPoint())]

    def lane_specs(self) -> list[LaneSpec]:
        return [LaneSpec(lane.node, type(lane), lane.pins, self.toolbar.by_assembly) for lane in self.lanes]

    def _lanes_of(self, node_id: str) -> list[NodeLane]:
        return [lane for lane in self.lanes if lane.node.id == node_id]

    def _scroll_to(self, node_id: str) -> None:
        for lane in reversed(self._lanes_of(node_id)):
            self.scroller.ensureWidgetVisible(lane, 0, 0)

    def _show_signals(self, shown: bool) -> None:
        self.signal_lane.setVisible(shown)
        self._signals_unseen = shown
        self._refresh()

    def _scroll_to_signals(self) -> None:
        """Scroll down until the plot of control signals is in view, or fills half of the viewport."""
        half = self.scroller.viewport().height() // 2
        self.scroller.ensureVisible(0, self.signal_lane.y() + min(self.signal_lane.height(), half), 0, 0)

    def _fill_nodes_menu(self, menu: QMenu) -> None:
        for node in self._shown.candidates():
            shown = node in self._shown.nodes
            add_checkable(menu, node.id, shown, partial(self._set_shown, node, not shown))

    def _set_shown(self, node: Node, shown: bool) -> None:
        self._shown.set_shown(node, shown)
        self._arrange_lanes()

    def _pin_everywhere(self, name: str) -> None:
        for node in self._shown.nodes:
            self._shown.set_pinned(node, name, True)
        self._arrange_lanes()

    def _toggle_pin(self, node: Node, label: BandLabel) -> None:
        if label.name is not None:
            self._shown.set_pinned(node, label.name, not label.pinned)
            self._arrange_lanes()

    def _arrange_lanes(self) -> None:
        """Create, reuse and remove plots, so that each chosen node has one in each chosen style."""
        wanted = {RasterLane: self.toolbar.shows_rasters, OverlapLane: self.toolbar.shows_curves}
        styles = [style for style, shown in wanted.items() if shown]
        unused = {(lane.node.key, type(lane)): lane for lane in self.lanes}
        self.lanes = []
        for node in self._shown.nodes:
            for style in styles:
                lane = unused.pop((node.key, style), None) or self._new_lane(style, node)
                lane.set_node(self._shown.project, node, self._shown.pins(node))
                lane.setMinimumHeight(max(MIN_ROWS, len(lane.pins) + 2) * row_height())
                if self._lane_stack.indexOf(lane) != len(self.lanes):
                    self._lane_stack.insertWidget(len(self.lanes), lane, 1)
                    lane.show()
                self.lanes.append(lane)
        for lane in unused.values():
            self._remove(lane)
        self.toolbar.nodes.setEnabled(bool(self.lanes or self._shown.candidates()))
        self._refresh()

    def _new_lane(self, style: type[NodeLane], node: Node) -> NodeLane:
        lane = style(node, self.axis)
        lane.margin.clicked.connect(partial(self._toggle_pin, node))
        lane.pointer_moved.connect(self._show_hover_text)
        lane.plot.resized.connect(self._after_resize.start)
        lane.cell_clicked.connect(self.cell_clicked)
        return lane

    def _remove(self, lane: Lane) -> None:
        self._lane_stack.removeWidget(lane)
        lane.hide()
        lane.deleteLater()

    def _draw_watches(self) -> None:
        trace = self._snapshot.trace
        while len(self.watch_lanes) > len(trace.watches):
            self._remove(self.watch_lanes.pop())
        while len(self.watch_lanes) < len(trace.watches):
            lane = WatchLane(self.axis)
            lane.pointer_moved.connect(self._show_hover_text)
            lane.plot.resized.connect(self._after_resize.start)
            self._lane_stack.insertWidget(self._lane_stack.indexOf(self.signal_lane), lane, 1)
            self.watch_lanes.append(lane)
            QTimer.singleShot(LAYOUT_MS, lane, partial(self.scroller.ensureWidgetVisible, lane, 0, 0))
        for lane, watch in zip(self.watch_lanes, trace.watches, strict=True):
            lane.show_watch(watch, trace.first_clock)

    def _refresh(self) -> None:
        """Measure the plots' width again and redraw them, after a resize or a change of settings."""
        scroll_bar = self.scroller.width() - self.scroller.viewport().width()
        self.footer.setContentsMargins(0, 0, scroll_bar, 0)
        self.axis.pixels = int((self.scroller.viewport().width() - margin_width()) * self.devicePixelRatioF())
        self._draw()

    def _draw(self) -> None:
        trace = self._snapshot.trace
        self.axis.set_snapshot(self._snapshot)
        self._colours.assign(trace.band_names())
        for lane in self.lanes:
            lane.show_trace(trace, self._colours)
            if isinstance(lane, RasterLane):
                lane.highlight(self._highlighted)
        self._draw_watches()
        if self.toolbar.signals.isChecked():
            self.signal_lane.show_signals(trace.signals, trace.first_clock)
        if self._signals_unseen and trace.signals:
            self._signals_unseen = False
            QTimer.singleShot(LAYOUT_MS, self, self._scroll_to_signals)
        self.footer.redraw()
        self.toolbar.show_axis()
        self.toolbar.set_names(self._snapshot.names)
        self._show_hover_text()
        self.placeholder.setText(self._placeholder_text())
        self._pages.setCurrentWidget(self._timeline if self._all_lanes() else self.placeholder)
        self._update_request()

    def _all_lanes(self) -> list[Lane]:
        signals = [self.signal_lane] if self.toolbar.signals.isChecked() else []
        return [*self.lanes, *self.watch_lanes, *signals]

    def _placeholder_text(self) -> str:
        if self.toolbar.nodes.isEnabled():
            return _("No field is plotted. Choose one under “Nodes”, or add one from the palette.")
        return _(
            "Drag a field from the palette to the canvas. Its spikes will be shown here, clock by clock."
        )

    def _show_hover_text(self) -> None:
        text = next(filter(None, (lane.hover_text() for lane in self._all_lanes())), "")
        if not text and self.lanes and self._snapshot.latest == self._snapshot.earliest:
            text = _("Press Step or Run: each clock adds a column.")
        elif not text and self.toolbar.shows_rasters and self.lanes:
            text = _("Click a cell to ask why.")
        self.toolbar.hover_label.setText(text)

    def _update_request(self) -> None:
        rasters = [each for node in self._shown.nodes for each in self._requests_for(node)]
        signals = self.toolbar.signals.isChecked()
        request = TraceRequest(tuple(rasters), self.axis.requested_span, self.axis.requested_first, signals)
        if request != self.request:
            self.request = request
            self.request_changed.emit(request)

    def _requests_for(self, node: Node) -> list[RasterRequest]:
        lanes = self._lanes_of(node.id)
        max_bands = min(lane.max_bands for lane in lanes)
        rows = lanes[0].band_height if isinstance(lanes[0], RasterLane) else 1
        orders = dict.fromkeys(self.toolbar.by_assembly or isinstance(lane, OverlapLane) for lane in lanes)
        return [RasterRequest(node.id, order, self._shown.pins(node), max_bands, rows) for order in orders]


def _clock_range(snapshot: Snapshot) -> tuple[int, int, int]:
    return snapshot.clock, snapshot.earliest, snapshot.latest
