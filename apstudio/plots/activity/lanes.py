"""A lane, which is one row of the activity plots, and the image and curve layers that draw in it."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QHelpEvent, QImage, QPixmap, QTransform
from PySide6.QtWidgets import QGraphicsLineItem, QToolTip, QWidget

from apstudio import theme
from apstudio.plots.activity.time_axis import TimePlot
from apstudio.plots.labels import LaneMargin
from apstudio.plots.value_range import ValueRange
from apstudio.style import plain_tooltip
from apstudio.widgets import hbox

LONGEST_SMOOTH = 80
"""Curves over more clocks than this are not antialiased, which would be slow and barely visible."""


class Lane(QWidget):
    pointer_moved = Signal()

    def __init__(self, plot: TimePlot, title_share: float) -> None:
        super().__init__()
        self.margin = LaneMargin(title_share)
        self.plot = plot
        self._first_clock = 0
        self.margin.pointer_moved.connect(self.pointer_moved)
        self.plot.pointer_moved.connect(self.pointer_moved)
        self.setLayout(hbox(self.margin, self.plot, spacing=0))
        self.plot.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Show the hover text as a tooltip too, because the toolbar may be too narrow for it."""
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), plain_tooltip(self.hover_text()), self.plot)
            return True
        return False

    def hover_text(self) -> str:
        """Return a description of the data under the pointer, or "" if the pointer is not over this plot."""
        raise NotImplementedError

    def _column_at(self, x: int, columns: int) -> int | None:
        column = self.plot.clock_at(x) - self._first_clock
        return column if 0 <= column < columns else None

    def _row_at(self, y: int, rows: int) -> int:
        return min(max(((y + 1) * rows - 1) // self.height(), 0), rows - 1)

    def _pixel_height(self) -> int:
        return round(self.height() * self.devicePixelRatioF())


class ImageLayer:
    """Draws an image in a plot, with one column of pixels for each clock."""

    def __init__(self, plot: TimePlot) -> None:
        self._plot = plot
        self._item = plot.scene().addPixmap(QPixmap())

    def draw(self, pixels: NDArray[np.uint8] | None, first_clock: int, height: int) -> None:
        self._item.setVisible(pixels is not None)
        if pixels is not None:
            rows, clocks = pixels.shape[:2]
            image = QImage(pixels.data, clocks, rows, QImage.Format.Format_RGBX8888)
            self._item.setPixmap(QPixmap.fromImage(image.convertToFormat(QImage.Format.Format_RGB32)))
            left, clock_width = self._plot.x_of(first_clock), self._plot.clock_width()
            self._item.setTransform(QTransform(clock_width, 0, 0, height / rows, left, 0))


class CurveLayer:
    INSET = 4
    SLOPE = 0.3
    """The fraction of a clock over which a curve slopes to its next value. Vertical jumps would overlap."""

    def __init__(self, plot: TimePlot) -> None:
        self.scale = ValueRange()
        self._plot = plot
        self._height = 1
        self._curves: list[pg.PlotCurveItem] = []
        self._colours: dict[int, str] = {}
        self._levels = {share: QGraphicsLineItem() for share in (0, 0.5, 1)}
        for line in self._levels.values():
            plot.addItem(line)

    def y_of(self, value: float) -> float:
        return self._y_of_share(self.scale.fraction(value))

    def draw(
        self, series: Sequence[NDArray[np.floating]], colours: Sequence[str], first_clock: int, height: int
    ) -> None:
        self._height = height
        dashes = pg.mkPen(theme.current().grid, style=Qt.PenStyle.DashLine)
        for share, line in self._levels.items():
            line.setPen(dashes)
            line.setLine(0, self._y_of_share(share), self._plot.width(), self._y_of_share(share))
        while len(self._curves) < len(series):
            self._curves.append(pg.PlotCurveItem(connect="finite"))
            # Qt paints separate wide lines far faster than one wide path.
            self._curves[-1].setSegmentedLineMode("on")
            self._plot.addItem(self._curves[-1])
        for row, curve in enumerate(self._curves):
            curve.setVisible(row < len(series))
        smooth = self._plot.axis.span <= LONGEST_SMOOTH
        for row, (values, colour) in enumerate(zip(series, colours, strict=True)):
            if self._colours.get(row) != colour:
                self._colours[row] = colour
                self._curves[row].setPen(colour, width=2)
            self._curves[row].setData(*self._corners(values, first_clock), antialias=smooth)

    def _y_of_share(self, share: float) -> float:
        return self.INSET + (1 - share) * (self._height - 2 * self.INSET)

    def _corners(self, values: NDArray[np.floating], first_clock: int) -> tuple[NDArray[np.floating], ...]:
        """Return a curve's corner points in pixels, with each run of equal values as one segment."""
        bottom, top = self._y_of_share(0), self._y_of_share(1)
        heights = np.rint(bottom + self.scale.fraction(values.astype(np.float64)) * (top - bottom))
        starts = np.flatnonzero(np.append(True, heights[1:] != heights[:-1]))
        corners = np.column_stack((starts + self.SLOPE, np.append(starts[1:], len(heights)) - self.SLOPE))
        across = self._plot.x_of(first_clock) + corners.ravel() * self._plot.clock_width()
        return across, heights[starts].repeat(2)
