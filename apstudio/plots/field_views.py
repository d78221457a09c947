"""Views of one field: a histogram of its input sums, and a heat map of synapses or assembly overlaps."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from apstudio import theme
from apstudio.analysis.field_report import GroupedMatrix, SumHistogram
from apstudio.i18n import _
from apstudio.plots.band_images import share_image, to_qimage
from apstudio.plots.charts import ThemedPlot
from apstudio.plots.labels import PADDING, draw_label, one_line, row_extent, row_height
from apstudio.widgets import stack_vertically


class Histogram(QWidget):
    """A histogram of the input sums of a field's neurons, with a log scale so that small counts show."""

    FLOOR = -0.4
    """The log count at the base of the bars. It is below zero so that one neuron makes a visible bar."""

    def __init__(self) -> None:
        super().__init__()
        self.plot = ThemedPlot(fixed=True)
        self.plot.setLabel("left", _("neurons"))
        self.plot.getAxis("left").setTicks([[(power, f"{10**power}") for power in range(8)]])
        self.plot.getAxis("bottom").setStyle(maxTickLevel=0)
        self._legend = self.plot.addLegend(offset=(-4, 1), colCount=2)
        self.silent, self.fired = (pg.BarGraphItem(x=[], height=[], width=1) for _each in range(2))
        for bars, name in ((self.silent, _("silent")), (self.fired, _("fired"))):
            self.plot.addItem(bars)
            self._legend.addItem(bars, name)
        self.threshold = pg.InfiniteLine()
        self._caption = pg.InfLineLabel(self.threshold, position=0.72)
        self.threshold.setZValue(-1)
        self.plot.addItem(self.threshold)
        stack_vertically(self, self.plot)
        self._apply_theme()
        theme.changed.connect(self._apply_theme)

    def _apply_theme(self) -> None:
        colours = theme.current()
        self._legend.setBrush(colours.surface)
        for _sample, label in self._legend.items:
            label.setText(label.text, color=colours.text)
        for bars, colour in ((self.silent, colours.faint_text), (self.fired, colours.excitation)):
            bars.setOpts(brush=colour, pen=colour)
        self.threshold.setPen(colours.error, style=Qt.PenStyle.DashLine)
        self._caption.setColor(colours.error)

    def show_sums(self, sums: SumHistogram) -> None:
        # The bars of the neurons that fired are drawn over the bars of all neurons.
        for bars, counts in ((self.silent, sums.silent + sums.fired), (self.fired, sums.fired)):
            filled = np.flatnonzero(counts)
            heights = np.log10(counts[filled]) - self.FLOOR
            bars.setOpts(
                x=(filled + 0.5) * sums.step - 0.5, width=0.9 * sums.step, y0=self.FLOOR, height=heights
            )
        right = max(len(sums.fired) * sums.step, 10)
        top = np.log10((sums.silent + sums.fired).max())
        self.plot.setRange(
            xRange=(-0.02 * right - 0.5, 1.02 * right), yRange=(self.FLOOR, 1.15 * top + 0.5), padding=0
        )
        self.plot.setLabel("bottom", _("sum in clock {clock}").format(clock=sums.clock))
        self.threshold.setVisible(sums.threshold > 0)
        self.threshold.setPos(sums.threshold - 0.5)
        self._caption.setFormat(_("threshold {threshold}").format(threshold=sums.threshold))


class MatrixView(QWidget):
    """A square heat map whose rows are labelled at the left. The columns are in the same order."""

    hovered = Signal(str)
    """Emitted with a text that describes the matrix cell under the pointer, or "" if there is none."""

    def __init__(self, template: str) -> None:
        """Create the view. `template` formats the hover text from the fields `row`, `column` and `share`."""
        super().__init__()
        self._template = template
        self.matrix = GroupedMatrix((), np.empty((0, 0)))
        self.setMouseTracking(True)

    def show_matrix(self, matrix: GroupedMatrix) -> None:
        self.matrix = matrix
        self.update()

    def square(self) -> QRect:
        side = max(min(self.height() - 2 * PADDING, self.width() * 2 // 3), 1)
        return QRect(self.width() - side - max(PADDING, (self.width() - side) // 5), PADDING, side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, square, names = theme.current(), self.square(), self._captions()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.surface))
            if not names:
                return
            image = to_qimage(share_image(self.matrix.shares, colours.accent))
            shrunk = image.width() > square.width() * self.devicePixelRatioF()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, shrunk)
            painter.drawImage(square, image)
            rows_a_label = -(-row_height() * len(names) // square.height())
            for row, name in enumerate(names):
                top, height = row_extent(row, len(names), square.height())
                painter.setPen(QColor(colours.grid))
                painter.drawLine(square.left(), square.top() + top, square.right(), square.top() + top)
                painter.drawLine(square.left() + top, square.top(), square.left() + top, square.bottom())
                if row % rows_a_label == 0:
                    box = QRect(PADDING, square.top() + top, square.left() - 2 * PADDING, height)
                    draw_label(painter, box, name, colours.text, at_right=True)
            painter.setPen(QColor(colours.outline))
            painter.drawRect(square)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.hovered.emit(self._hover_text_at(event.position().toPoint()))

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit("")

    def _captions(self) -> list[str]:
        return [_("other neurons") if name is None else one_line(name) for name in self.matrix.names]

    def _hover_text_at(self, point: QPoint) -> str:
        square, names = self.square(), self._captions()
        if not names or not square.contains(point):
            return ""
        inside, side = point - square.topLeft(), len(self.matrix.shares) // len(names)
        row, column = (place * len(names) // square.width() for place in (inside.y(), inside.x()))
        block = self.matrix.shares[row * side : (row + 1) * side, column * side : (column + 1) * side]
        share = block.mean() if side == 1 else (block > 0).mean()
        return self._template.format(row=names[row], column=names[column], share=share)
