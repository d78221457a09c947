"""The plots of one node over time: a spike raster, or the share of each assembly's neurons that fire."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPoint, QRect, QRectF, Signal
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QGraphicsRectItem

from apstudio import theme
from apstudio.i18n import _
from apstudio.model.actions import Neurons
from apstudio.model.elements import Node
from apstudio.model.fields import assembly_size, has_assemblies
from apstudio.model.project import Project
from apstudio.plots.activity.colours import AssemblyColours
from apstudio.plots.activity.lanes import CurveLayer, ImageLayer, Lane
from apstudio.plots.activity.time_axis import TimeAxis, TimePlot
from apstudio.plots.band_images import raster_image
from apstudio.plots.labels import BandLabel, one_line, row_extent, row_height
from apstudio.plots.value_range import ValueRange
from apstudio.program.builtins.queries import MIN_RECOGNIZED_OVERLAP
from apstudio.runtime.raster import Band, Raster
from apstudio.simulation.live.snapshot import Trace
from apstudio.style import escape_mnemonic
from apstudio.widgets import create_popup_menu

MAX_BANDS = 16


@dataclass(frozen=True, eq=False)
class RasterCell:
    """A clicked point of a spike raster, which covers several neurons if they outnumber the pixels."""

    node: str
    clock: int
    neurons: Neurons = field(default_factory=lambda: np.empty(0, np.int32))
    """The indices of the neurons under the clicked point.

    If there are none, the click refers to the assembly named `band`, or to the whole field if that is None.
    """
    band: str | None = None


class NodeLane(Lane):
    cell_clicked = Signal(object)

    def __init__(self, node: Node, axis: TimeAxis) -> None:
        super().__init__(TimePlot(axis), title_share=0.4)
        self.node = node
        self.pins: tuple[str, ...] = ()
        self.assembly_size = 1
        self.bands: tuple[Band, ...] = ()
        self._scale = ValueRange()

    def set_node(self, project: Project, node: Node, pins: tuple[str, ...]) -> None:
        self.node, self.pins = node, pins
        self.assembly_size = assembly_size(project, node)

    @property
    def max_bands(self) -> int:
        """How many assemblies to plot: those that fit, up to `MAX_BANDS`, but at least all pinned ones."""
        height = max(self.height(), self.minimumHeight())
        return max(len(self.pins), min(MAX_BANDS, height // row_height() - 1))

    def show_trace(self, trace: Trace, colours: AssemblyColours) -> None:
        # If the raster is shown in neuron order, the trace holds a second one, grouped by assembly, for the
        # overlap curves.
        answers = [raster for raster in trace.rasters if raster.node == self.node.id]
        raster = answers[0 if isinstance(self, RasterLane) else -1] if answers else None
        self.bands = self._bands_of(raster) if raster and len(raster.counts) else ()
        self._first_clock = trace.first_clock
        if self._has_levels:
            self._scale = ValueRange.covering(band.overlap for band in self.bands).symmetric()
        labels = tuple(
            BandLabel(self._caption(band), colours.of(band.name), band.name, band.name in self.pins)
            for band in self.bands
        )
        self.margin.show_labels(self.node.id, self._subtitle(), labels)
        self._draw([label.colour for label in labels])
        self.plot.redraw()

    def row_of(self, name: str | None) -> int | None:
        return next((row for row, band in enumerate(self.bands) if band.name == name), None)

    def hover_text(self) -> str:
        if (label := self.margin.hovered_label) and label.name is not None:
            pin = _("Click to unpin “{name}”.") if label.pinned else _("Click to pin “{name}”.")
            return pin.format(name=one_line(label.name))
        if self.plot.pointer is None or (column := self._column_under(self.plot.pointer)) is None:
            return ""
        band = self._band_at(self.plot.pointer.y(), column)
        share = float(band.overlap[column])
        size = len(band.neurons)
        if band.name is None:
            text = _("Clock {clock} · {node} · {name}: {firing:.0f} of {size} neurons")
        elif self._has_levels:
            text = _("Clock {clock} · {node} · {name}: {share:.3g}")
        else:
            text = _("Clock {clock} · {node} · {name}: overlap {share:.2f}, {firing:.0f} of {size} neurons")
        clock, name = self._first_clock + column, one_line(self._caption(band))
        return text.format(
            clock=clock, node=self.node.id, name=name, share=share, firing=share * size, size=size
        )

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Show a menu that asks why the assembly under the pointer fired, or did not, at that clock.

        Over the labels at the left, the questions are about the current clock.
        """
        if not (self.bands and has_assemblies(self.node)):
            return
        point = self.plot.mapFrom(self, event.pos())
        column = self._column_under(point) if point.x() >= 0 else None
        if column is None:
            clock, band = self.plot.axis.present, self.bands[self._row_at(point.y(), len(self.bands))]
        else:
            clock, band = self._first_clock + column, self._band_at(point.y(), column)
        questions: dict[str | None, str] = {}
        if band.name is not None:
            shares = band.overlap[max(clock - self._first_clock, 0) :][:1]
            fires = (shares >= MIN_RECOGNIZED_OVERLAP).any()
            questions[band.name] = (
                _("Why “{name}” at clock {clock}?") if fires else _("Why not “{name}” at clock {clock}?")
            )
        questions[None] = _("What won at clock {clock}, and why?")
        menu = create_popup_menu(self)
        for name, text in questions.items():
            caption = text.format(name=escape_mnemonic(one_line(name or "")), clock=clock)
            menu.addAction(
                caption, partial(self.cell_clicked.emit, RasterCell(self.node.id, clock, band=name))
            )
        menu.popup(event.globalPos())

    @property
    def _has_levels(self) -> bool:
        """Whether the node is plotted as signed values, such as activations, and not as spikes."""
        return self.node.kind.behaviour is not None

    def _column_under(self, point: QPoint) -> int | None:
        return self._column_at(point.x(), len(self.bands[0].overlap)) if self.bands else None

    def _caption(self, band: Band) -> str:
        if band.name is not None:
            return band.name
        if self._has_levels:
            return _("above zero")
        return _("the rest") if len(self.bands) > 1 else _("whole field")

    def _subtitle(self) -> str:
        return self.node.label if self._scale == ValueRange() else str(self._scale)

    def _bands_of(self, raster: Raster) -> tuple[Band, ...]:
        return raster.bands

    def _band_at(self, y: int, column: int) -> Band:
        raise NotImplementedError

    def _draw(self, colours: list[str]) -> None:
        raise NotImplementedError


class RasterLane(NodeLane):
    RING = 2
    """The gap in pixels between the highlighted part of the raster and the frame round it."""

    def __init__(self, node: Node, axis: TimeAxis) -> None:
        super().__init__(node, axis)
        self._columns = ImageLayer(self.plot)
        self.ring = QGraphicsRectItem()
        self.ring.hide()
        self.plot.addItem(self.ring)
        self.plot.clicked.connect(self._click)

    @property
    def band_height(self) -> int:
        """The height in device pixels of the raster's strip for one assembly."""
        return max(1, self._pixel_height() // max(1, len(self.bands)) - 1)

    def cell(self, row: int, clock: int) -> QRect:
        """Return the rectangle in pixels where the raster's strip `row` meets the column of `clock`."""
        top, height = row_extent(row, len(self.bands), self.height())
        column = self.plot.column(clock)
        return QRect(column.left(), top, column.width(), height - 1)

    def highlight(self, cell: RasterCell | None) -> None:
        """Draw a frame round the neuron or assembly that `cell` refers to. None removes the frame."""
        self.ring.hide()
        if cell is None or cell.node != self.node.id or cell.clock not in self.plot.axis.shown:
            return
        clicked = self.row_of(cell.band) if cell.band else None
        if not len(cell.neurons):
            whole = self.plot.column(cell.clock) if clicked is None else self.cell(clicked, cell.clock)
            self._frame(QRectF(whole))
            return
        # A neuron can belong to several assemblies, so the one that was clicked is searched first.
        for row in sorted(range(len(self.bands)), key=lambda row: row != clicked):
            members = self.bands[row].neurons
            if len(places := np.flatnonzero(members == cell.neurons[0])):
                box = QRectF(self.cell(row, cell.clock))
                height = box.height() / len(members)
                self._frame(QRectF(box.left(), box.top() + int(places[0]) * height, box.width(), height))
                return

    def _frame(self, box: QRectF) -> None:
        box.adjust(-self.RING, -self.RING - 1, self.RING, self.RING + 1)
        self.ring.setRect(box.intersected(QRectF(self.plot.rect()).adjusted(1, 1, -1, -1)))
        self.ring.setPen(pg.mkPen(theme.current().text, width=2))
        self.ring.show()

    def _click(self, point: QPoint) -> None:
        if (column := self._column_under(point)) is None:
            return
        row = self._row_at(point.y(), len(self.bands))
        band = self.bands[row]
        top, height = row_extent(row, len(self.bands), self.height())
        # The band of a memory's stored pattern has no neurons, so the click refers to the whole output, which
        # is the last band.
        neurons = (
            _neurons_at(band, point.y() - top, height - 1) if len(band.neurons) else self.bands[-1].neurons
        )
        if len(neurons):
            self.cell_clicked.emit(RasterCell(self.node.id, self._first_clock + column, neurons, band.name))

    def _band_at(self, y: int, column: int) -> Band:
        return self.bands[self._row_at(y, len(self.bands))]

    def _draw(self, colours: list[str]) -> None:
        pixels = None
        if self.bands:
            full = max(len(self.bands[-1].neurons), 1) if self._has_levels else self.assembly_size
            levels = self._scale if self._has_levels else None
            pixels = raster_image(self.bands, colours, self._pixel_height(), full, levels)
        self._columns.draw(pixels, self._first_clock, self.height())


class OverlapLane(NodeLane):
    """Shows a node's overlap with each assembly as curves, with the margin's labels as their legend."""

    def __init__(self, node: Node, axis: TimeAxis) -> None:
        super().__init__(node, axis)
        self._curves = CurveLayer(self.plot)
        self.plot.clicked.connect(self.plot.go_to)

    def y_of(self, overlap: float) -> float:
        return self._curves.y_of(overlap)

    def _subtitle(self) -> str:
        return str(self._scale) if self._has_levels else _("overlap, 0–1")

    def _bands_of(self, raster: Raster) -> tuple[Band, ...]:
        return tuple(band for band in raster.bands if band.name is not None)

    def _band_at(self, y: int, column: int) -> Band:
        return min(self.bands, key=lambda band: abs(self.y_of(band.overlap[column]) - y))

    def _draw(self, colours: list[str]) -> None:
        self._curves.scale = self._scale
        self._curves.draw([band.overlap for band in self.bands], colours, self._first_clock, self.height())


def _neurons_at(band: Band, y: int, height: int) -> Neurons:
    """Return the neurons drawn at pixel row `y` of an assembly's strip, which is `height` pixels high."""
    height, rows, members = max(height, 1), len(band.spikes), len(band.neurons)
    y = min(max(y, 0), height - 1)
    first = y * rows // height
    beyond = max((y + 1) * rows // height, first + 1)
    return band.neurons[-(-first * members // rows) : -(-beyond * members // rows)]
