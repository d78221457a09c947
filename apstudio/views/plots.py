"""Rasters and overlap curves of the chosen nodes, on one time axis."""

from functools import partial

from PySide6.QtCore import QPoint, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QStackedLayout, QVBoxLayout, QWidget

from apstudio import theme
from apstudio.i18n import _
from apstudio.model.elements import Node
from apstudio.model.project import Project
from apstudio.simulation.snapshot import RasterRequest, Snapshot, TraceRequest
from apstudio.views.colours import AssemblyColours
from apstudio.views.labels import Label, margin_width, row_height
from apstudio.views.lanes import Lane, OverlapLane, RasterLane
from apstudio.views.notice import Notice
from apstudio.views.shown_nodes import ShownNodes
from apstudio.views.snapshot_view import SnapshotView
from apstudio.views.strips import Ruler
from apstudio.views.time_axis import TimeAxis
from apstudio.views.toolbar import Toolbar

LANE_GAP = 1
FEWEST_ROWS = 3
FEWEST_ROWS_WITH_CURVES = 5


class Plots(SnapshotView):
    """It asks, by `request`, for just as much of the run as it has pixels to show."""

    request_changed = Signal(object)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.request = TraceRequest()
        self.axis = TimeAxis(self)
        self.toolbar = Toolbar(self.axis)
        self.notice = Notice()
        self.lanes: list[Lane] = []
        self._shown = ShownNodes(Project())
        self._colours = AssemblyColours()
        self._lay_out()
        # One resize of the dock resizes every lane, and one refresh serves them all.
        self._after_resize = QTimer(self, singleShot=True, interval=0)
        self._after_resize.timeout.connect(self._refresh)
        self.axis.steered.connect(self._refresh)
        self.toolbar.style_changed.connect(self._arrange_lanes)
        self.toolbar.pin_asked.connect(self._pin_everywhere)
        self.toolbar.nodes_menu.aboutToShow.connect(self._fill_nodes_menu)
        self._arrange_lanes()

    def _lay_out(self) -> None:
        sheet = QWidget()
        self._lane_stack = _tight(QVBoxLayout(sheet))
        # The sheet shows between the lanes as the lines that part them.
        sheet.setObjectName("sheet")
        sheet.setStyleSheet(f"#sheet {{ background: {theme.current().outline}; }}")
        self._lane_stack.setSpacing(LANE_GAP)
        self._lane_stack.setContentsMargins(0, LANE_GAP, 0, LANE_GAP)
        self.scroller = QScrollArea()
        self.scroller.setFrameShape(QFrame.Shape.NoFrame)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setWidgetResizable(True)
        self.scroller.setWidget(sheet)
        self.ruler = Ruler(self.axis)
        self._under_lanes = QHBoxLayout()
        self._under_lanes.addWidget(self.ruler)
        self._timeline = QWidget()
        column = _tight(QVBoxLayout(self._timeline))
        column.addWidget(self.scroller, 1)
        column.addLayout(self._under_lanes)
        self._pages = QStackedLayout()
        whole = _tight(QVBoxLayout(self))
        whole.addWidget(self.toolbar)
        whole.addLayout(self._pages, 1)
        self._pages.addWidget(self.notice)
        self._pages.addWidget(self._timeline)

    def sizeHint(self) -> QSize:
        return QSize(900, 340)

    def set_project(self, project: Project) -> None:
        """Start on a new document."""
        self._shown = ShownNodes(project)
        self._colours = AssemblyColours()
        self._snapshot = Snapshot()
        self._arrange_lanes()
        self.axis.chosen_span = None
        self.axis.set_following(True)

    def follow_edit(self) -> None:
        self._shown.follow_edit()
        self._arrange_lanes()

    def show_node(self, node_id: str) -> None:
        """Give the node a lane, if it has none, and scroll to it."""
        self._set_shown(self._shown.project.node(node_id), True)
        # A new lane has its place only after the layout has run.
        QTimer.singleShot(0, self, partial(self._scroll_to, node_id))

    def band_rect(self, node_id: str, name: str | None, clock: int) -> QRect:
        """Where a raster shows that assembly (None for the rest) at that clock. Empty if it does not."""
        for lane in self._lanes_of(node_id):
            if isinstance(lane, RasterLane) and (row := lane.row_of(name)) is not None:
                cell = lane.cell(row, clock).intersected(lane.strip.rect())
                return cell.translated(lane.strip.mapTo(self, QPoint()))
        return QRect()

    def label_rect(self, node_id: str, name: str | None) -> QRect:
        """Where that band's label is. Empty if there is none."""
        for lane in self._lanes_of(node_id):
            if (row := lane.row_of(name)) is not None:
                return lane.margin.label_rect(row).translated(lane.margin.mapTo(self, QPoint()))
        return QRect()

    def band_colour(self, name: str | None) -> str:
        """The full colour of a band that is shown."""
        return self._colours.of(name)

    def _lanes_of(self, node_id: str) -> list[Lane]:
        return [lane for lane in self.lanes if lane.node.id == node_id]

    def _scroll_to(self, node_id: str) -> None:
        for lane in reversed(self._lanes_of(node_id)):
            self.scroller.ensureWidgetVisible(lane, 0, 0)

    def _fill_nodes_menu(self) -> None:
        menu = self.toolbar.nodes_menu
        menu.clear()
        for node in self._shown.candidates():
            action = menu.addAction(node.id)
            action.setCheckable(True)
            action.setChecked(node in self._shown.nodes)
            action.toggled.connect(partial(self._set_shown, node))

    def _set_shown(self, node: Node, shown: bool) -> None:
        self._shown.set_shown(node, shown)
        self._arrange_lanes()

    def _pin_everywhere(self, name: str) -> None:
        for node in self._shown.nodes:
            self._shown.set_pinned(node, name, True)
        self._arrange_lanes()

    def _toggle_pin(self, node: Node, label: Label) -> None:
        if label.name is not None:
            self._shown.set_pinned(node, label.name, not label.pinned)
            self._arrange_lanes()

    def _arrange_lanes(self) -> None:
        """Make the lanes match the choices, keeping those that stay."""
        wanted = {RasterLane: self.toolbar.shows_rasters, OverlapLane: self.toolbar.shows_curves}
        styles = [style for style, shown in wanted.items() if shown]
        fewest_rows = FEWEST_ROWS_WITH_CURVES if self.toolbar.shows_curves else FEWEST_ROWS
        spare = {(lane.node.key, type(lane)): lane for lane in self.lanes}
        self.lanes = []
        for node in self._shown.nodes:
            for style in styles:
                lane = spare.pop((node.key, style), None) or self._new_lane(style, node)
                lane.node, lane.pins = node, self._shown.pins(node)
                lane.assembly_size = self._shown.project.settings_of(node)["assembly"]
                lane.setMinimumHeight(max(fewest_rows, len(lane.pins) + 2) * row_height())
                if self._lane_stack.indexOf(lane) != len(self.lanes):
                    self._lane_stack.insertWidget(len(self.lanes), lane, 1)
                    lane.show()
                self.lanes.append(lane)
        for lane in spare.values():
            self._lane_stack.removeWidget(lane)
            lane.hide()
            lane.deleteLater()
        self.toolbar.nodes.setEnabled(bool(self.lanes or self._shown.candidates()))
        self._refresh()

    def _new_lane(self, style: type[Lane], node: Node) -> Lane:
        lane = style(node, self.axis)
        lane.margin.clicked.connect(partial(self._toggle_pin, node))
        lane.pointer_moved.connect(self._show_reading)
        lane.strip.resized.connect(self._after_resize.start)
        return lane

    def _refresh(self) -> None:
        """After a change of the choices or the size."""
        scroll_bar = self.scroller.width() - self.scroller.viewport().width()
        self._under_lanes.setContentsMargins(margin_width(), 0, scroll_bar, 0)
        self.axis.pixels = int((self.scroller.viewport().width() - margin_width()) * self.devicePixelRatioF())
        self._draw()

    def _differ(self, old: Snapshot, new: Snapshot) -> bool:
        return old.trace is not new.trace or _moment(old) != _moment(new)

    def _draw(self) -> None:
        trace = self._snapshot.trace
        self.axis.follow_run(self._snapshot)
        self._colours.cover(
            [[band.name for band in raster.bands if band.name is not None] for raster in trace.rasters]
        )
        for lane in self.lanes:
            # Curves beside a raster in neuron order have an answer of their own, the node's second.
            answers = [raster for raster in trace.rasters if raster.node == lane.node.id]
            raster = answers[0 if isinstance(lane, RasterLane) else -1] if answers else None
            lane.show_raster(raster, trace.first_clock, self._colours)
        self.ruler.viewport().update()
        self.toolbar.show_axis()
        self.toolbar.offer_names(self._snapshot.names)
        self._show_reading()
        self.notice.setText(self._advice())
        self._pages.setCurrentWidget(self._timeline if self.lanes else self.notice)
        self._ask()

    def _advice(self) -> str:
        if self.toolbar.nodes.isEnabled():
            return _("No field is plotted. Choose one under “Nodes”, or add one from the palette.")
        return _(
            "Drag a field from the palette to the canvas. Its spikes will be shown here, clock by clock."
        )

    def _show_reading(self) -> None:
        reading = next((text for lane in self.lanes if (text := lane.reading())), "")
        if not reading and self.lanes and self._snapshot.latest == self._snapshot.earliest:
            reading = _("Press Step or Run: each clock adds a column.")
        self.toolbar.reading.setText(reading)

    def _ask(self) -> None:
        rasters = [each for node in self._shown.nodes for each in self._requests_for(node)]
        request = TraceRequest(tuple(rasters), self.axis.clocks_wanted, self.axis.first_wanted)
        if request != self.request:
            self.request = request
            self.request_changed.emit(request)

    def _requests_for(self, node: Node) -> list[RasterRequest]:
        lanes = self._lanes_of(node.id)
        most_bands = min(lane.room_for_bands for lane in lanes)
        rows = lanes[0].room_for_rows if isinstance(lanes[0], RasterLane) else 1
        orders = dict.fromkeys(self.toolbar.by_assembly or isinstance(lane, OverlapLane) for lane in lanes)
        return [RasterRequest(node.id, order, self._shown.pins(node), most_bands, rows) for order in orders]


def _moment(snapshot: Snapshot) -> tuple[int, int, int]:
    return snapshot.clock, snapshot.earliest, snapshot.latest


def _tight(layout: QVBoxLayout) -> QVBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    return layout
