"""One node over time: a margin of labels beside a raster or overlap curves."""

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtWidgets import QGraphicsLineItem, QHBoxLayout, QWidget

from apstudio import theme
from apstudio.i18n import _
from apstudio.model.elements import Node
from apstudio.simulation.snapshot import Band, Raster
from apstudio.views.colours import AssemblyColours
from apstudio.views.labels import Label, Margin, one_line, row_extent, row_height
from apstudio.views.shading import raster_image
from apstudio.views.strips import Strip
from apstudio.views.time_axis import TimeAxis

MOST_BANDS = 16
LONGEST_SMOOTH = 80
"""Over more clocks, smoothing the curves costs much and shows little."""


class Lane(QWidget):
    pointer_moved = Signal()

    def __init__(self, node: Node, axis: TimeAxis) -> None:
        super().__init__()
        self.node = node
        self.pins: tuple[str, ...] = ()
        self.assembly_size = 1
        self.bands: tuple[Band, ...] = ()
        self._first_clock = 0
        self.margin = Margin()
        self.strip = Strip(axis)
        self.margin.pointer_moved.connect(self.pointer_moved)
        self.strip.pointer_moved.connect(self.pointer_moved)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.margin)
        layout.addWidget(self.strip)

    @property
    def room_for_bands(self) -> int:
        """How many assemblies can be labelled, beside the band of the rest."""
        height = max(self.height(), self.minimumHeight())
        return max(len(self.pins), min(MOST_BANDS, height // row_height() - 1))

    def show_raster(self, raster: Raster | None, first_clock: int, colours: AssemblyColours) -> None:
        self.bands = self._bands_of(raster) if raster and len(raster.counts) else ()
        self._first_clock = first_clock
        labels = tuple(
            Label(self._caption(band), colours.of(band.name), band.name, band.name in self.pins)
            for band in self.bands
        )
        self.margin.show_labels(self.node.id, self._subtitle(), labels)
        self._draw([label.colour for label in labels])
        self.strip.viewport().update()

    def row_of(self, name: str | None) -> int | None:
        return next((row for row, band in enumerate(self.bands) if band.name == name), None)

    def reading(self) -> str:
        """What is under the pointer, in words; empty if it is elsewhere."""
        if (label := self.margin.pointed) and label.name is not None:
            pin = _("Click to unpin “{name}”.") if label.pinned else _("Click to pin “{name}”.")
            return pin.format(name=one_line(label.name))
        if self.strip.pointer is None or not self.bands:
            return ""
        clock = self.strip.clock_at(self.strip.pointer.x())
        column = clock - self._first_clock
        if not 0 <= column < len(self.bands[0].overlap):
            return ""
        band = self._band_at(self.strip.pointer.y(), column)
        share = float(band.overlap[column])
        if band.name is None:
            text = _("Clock {clock} · {node} · {name}: {firing} of {size} neurons")
        else:
            text = _("Clock {clock} · {node} · {name}: overlap {share:.2f}, {firing} of {size} neurons")
        name, size = one_line(self._caption(band)), len(band.neurons)
        return text.format(
            clock=clock, node=self.node.id, name=name, share=share, firing=round(share * size), size=size
        )

    def _caption(self, band: Band) -> str:
        if band.name is not None:
            return band.name
        return _("the rest") if len(self.bands) > 1 else _("whole field")

    def _subtitle(self) -> str:
        return self.node.label

    def _bands_of(self, raster: Raster) -> tuple[Band, ...]:
        return raster.bands

    def _band_at(self, y: int, column: int) -> Band:
        raise NotImplementedError

    def _draw(self, colours: list[str]) -> None:
        raise NotImplementedError


class RasterLane(Lane):
    def __init__(self, node: Node, axis: TimeAxis) -> None:
        super().__init__(node, axis)
        self._image = pg.ImageItem(axisOrder="row-major")
        self.strip.addItem(self._image)

    @property
    def room_for_rows(self) -> int:
        """The device pixels of a band, while there are as many bands as now."""
        return max(1, self._pixel_height() // max(1, len(self.bands)) - 1)

    def cell(self, row: int, clock: int) -> QRect:
        """In the strip."""
        top, height = row_extent(row, len(self.bands), self.height())
        column = self.strip.column(clock)
        return QRect(column.left(), top, column.width(), height - 1)

    def _pixel_height(self) -> int:
        return round(self.height() * self.devicePixelRatioF())

    def _band_at(self, y: int, column: int) -> Band:
        return self.bands[min(max(y * len(self.bands) // self.height(), 0), len(self.bands) - 1)]

    def _draw(self, colours: list[str]) -> None:
        self._image.setVisible(bool(self.bands))
        if self.bands:
            pixels = raster_image(self.bands, colours, self._pixel_height(), self.assembly_size)
            self._image.setImage(pixels, autoLevels=False)
            left = self.strip.x_of(self._first_clock)
            right = self.strip.x_of(self._first_clock + pixels.shape[1])
            self._image.setRect(QRectF(left, 0, right - left, self.height()))


class OverlapLane(Lane):
    """The labels are the legend of curves that run from 0 at the bottom to 1 at the top."""

    INSET = 4
    SLOPE = 0.3
    """The share of a clock, at each side, in which a curve changes. Upright steps hide each other."""

    def __init__(self, node: Node, axis: TimeAxis) -> None:
        super().__init__(node, axis)
        self._curves: list[pg.PlotCurveItem] = []
        self._colours: dict[int, str] = {}
        self._levels = {level: QGraphicsLineItem() for level in (0, 0.5, 1)}
        for line in self._levels.values():
            line.setPen(pg.mkPen(theme.current().grid, style=Qt.PenStyle.DashLine))
            self.strip.addItem(line)

    def y_of(self, overlap: float) -> float:
        return self.INSET + (1 - overlap) * (self.height() - 2 * self.INSET)

    def _subtitle(self) -> str:
        return _("overlap, 0–1")

    def _bands_of(self, raster: Raster) -> tuple[Band, ...]:
        return tuple(band for band in raster.bands if band.name is not None)

    def _band_at(self, y: int, column: int) -> Band:
        return min(self.bands, key=lambda band: abs(self.y_of(band.overlap[column]) - y))

    def _draw(self, colours: list[str]) -> None:
        for level, line in self._levels.items():
            line.setLine(0, self.y_of(level), self.strip.width(), self.y_of(level))
        while len(self._curves) < len(self.bands):
            self._curves.append(pg.PlotCurveItem(skipFiniteCheck=True))
            # Qt paints separate wide lines far faster than one wide path.
            self._curves[-1].setSegmentedLineMode("on")
            self.strip.addItem(self._curves[-1])
        for row, curve in enumerate(self._curves):
            curve.setVisible(row < len(self.bands))
        for row, (band, colour) in enumerate(zip(self.bands, colours, strict=True)):
            if self._colours.get(row) != colour:
                self._colours[row] = colour
                self._curves[row].setPen(colour, width=2)
            self._curves[row].setData(*self._corners(band), antialias=self.strip.axis.span <= LONGEST_SMOOTH)

    def _corners(self, band: Band) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
        """The corners of the band's curve in pixels. A level stretch is one line, however long."""
        bottom, top = self.y_of(0), self.y_of(1)
        heights = np.rint(bottom + band.overlap * (top - bottom))
        starts = np.flatnonzero(np.append(True, heights[1:] != heights[:-1]))
        corners = np.column_stack((starts + self.SLOPE, np.append(starts[1:], len(heights)) - self.SLOPE))
        left = self.strip.x_of(self._first_clock)
        clock_width = self.strip.x_of(self._first_clock + 1) - left
        return left + corners.ravel() * clock_width, heights[starts].repeat(2)
