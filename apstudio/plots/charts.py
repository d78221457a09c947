"""The charts that a program draws with `plot(series, x, y)`."""

from collections.abc import Mapping
from functools import cached_property
from itertools import islice

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QWidget

from apstudio import theme
from apstudio.i18n import _, ngettext
from apstudio.plots.image_export import ExportPart
from apstudio.plots.labels import PADDING, draw_label, label_width, margin_width, one_line, row_height
from apstudio.plots.lazy_view import LazyView, plot_placeholder
from apstudio.style import blank_pixmap, plain_tooltip
from apstudio.widgets import hbox, stack_pages, stack_vertically

SYMBOLS = ("o", "s", "t1", "d", "star")
MAX_SERIES = 40
MAX_MARKED_POINTS = 300

Points = tuple[tuple[float, float], ...]


class Charts(LazyView):
    def __init__(self) -> None:
        super().__init__()
        self.placeholder = plot_placeholder(
            _('A program draws here with plot(series, x, y), such as plot("recalled", load, share).')
        )
        self.legend = QListWidget()
        self.legend.setWordWrap(True)
        self.legend.setFrameShape(QFrame.Shape.NoFrame)
        self.legend.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.legend.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.legend.setFixedWidth(margin_width())
        self.legend.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._series: list[pg.PlotDataItem] = []
        self._wanted: Mapping[str, Points] = {}
        self._drawn: dict[str, Points] = {}
        self._page = QWidget()
        self._row = hbox(self.legend, spacing=0)
        self._page.setLayout(self._row)
        self._pages = stack_pages(self.placeholder, self._page)
        stack_vertically(self, self._pages)

    @cached_property
    def plot(self) -> pg.PlotWidget:
        """The plot widget, created on first use because most projects draw no chart."""
        plot = ThemedPlot()
        self._row.insertWidget(0, plot, 1)
        return plot

    @property
    def has_points(self) -> bool:
        return bool(self._wanted)

    def export_parts(self) -> list[ExportPart]:
        if not self._drawn:
            return []
        key = _ExportLegend([self.legend.item(row).text() for row in range(self.legend.count())])
        return [(self.plot, QPoint()), (key, QPoint(self.plot.width(), 8))]

    def show_series(self, series: Mapping[str, Points]) -> None:
        before, self._wanted = self._wanted, series
        self._update(before != series)

    def _draw(self) -> None:
        charts = dict(islice(self._wanted.items(), MAX_SERIES))
        if list(charts) != list(self._drawn):
            self._start_series(list(charts))
        for number, (name, points) in enumerate(charts.items()):
            if points != self._drawn.get(name):
                _set_points(self._series[number], number, points)
        self._drawn = charts
        self._show_unlisted(len(self._wanted) - len(charts))
        self._pages.setCurrentWidget(self._page if charts else self.placeholder)

    def _apply_theme(self) -> None:
        if self._drawn:
            self._start_series(list(self._drawn))
        super()._apply_theme()

    def _start_series(self, names: list[str]) -> None:
        self.plot.clear()
        self.plot.enableAutoRange()
        self.legend.clear()
        self._series, self._drawn = [], {}
        for number, name in enumerate(names):
            colour, symbol = _series_style(number)
            series = self.plot.plot(symbolBrush=colour, symbolPen=None, symbolSize=8, symbol=symbol)
            # Cached marks are pixmaps, which come out garbled in SVG.
            series.opts["useCache"] = False
            self._series.append(series)
            entry = QListWidgetItem(_icon(colour, symbol), one_line(name), self.legend)
            entry.setToolTip(plain_tooltip(name))

    def _show_unlisted(self, count: int) -> None:
        self.legend.takeItem(MAX_SERIES)
        if count:
            text = ngettext("{count} more is not drawn", "{count} more are not drawn", count)
            self.legend.addItem(text.format(count=count))


class _ExportLegend(QWidget):
    """The legend of an exported chart. It lists every drawn series, with markers that stay vectors in SVG."""

    def __init__(self, names: list[str]) -> None:
        super().__init__()
        self._names, self._pitch = names, row_height() + 4
        self.resize(self._pitch + max(map(label_width, names)) + PADDING, len(names) * self._pitch)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, pitch = theme.current(), self._pitch
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours.surface)
            for number, name in enumerate(self._names):
                draw_label(
                    painter, QRect(pitch, number * pitch, self.width() - pitch, pitch), name, colours.text
                )
                if number < MAX_SERIES:
                    _paint_mark(painter, QRect(0, number * pitch, pitch, pitch), *_series_style(number))


class ThemedPlot(pg.PlotWidget):  # type: ignore[misc]
    """A pyqtgraph plot with a grid, whose colours follow the theme. If `fixed`, it cannot pan or zoom."""

    def __init__(self, fixed: bool = False) -> None:
        super().__init__(enableMenu=False)
        if fixed:
            self.setMouseEnabled(False, False)
            self.hideButtons()
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.showGrid(x=True, y=True, alpha=0.15)
        self.getPlotItem().setContentsMargins(4, 8, 8, 4)
        for side in ("left", "bottom"):
            self.getAxis(side).enableAutoSIPrefix(False)
        self._apply_theme()
        theme.changed.connect(self._apply_theme)

    def add_curve(self, x: ArrayLike, y: ArrayLike, colour: str, symbol: str = "o") -> object:
        pen = pg.mkPen(colour, width=2)
        return self.plot(
            x, y, pen=pen, symbol=symbol, symbolSize=7, symbolBrush=colour, symbolPen=None, antialias=True
        )

    def _apply_theme(self) -> None:
        colours = theme.current()
        self.setBackground(colours.surface)
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(colours.outline)
            self.getAxis(side).setTextPen(colours.faint_text)


def _series_style(number: int) -> tuple[str, str]:
    return theme.current().series_colour(number), SYMBOLS[number % len(SYMBOLS)]


def _set_points(series: pg.PlotDataItem, number: int, points: Points) -> None:
    colour, symbol = _series_style(number)
    x, y = np.array(points, float).reshape(-1, 2).T
    # Marks, and wide smooth lines, are slow to paint and only blur a long series.
    few = len(points) <= MAX_MARKED_POINTS
    pen = pg.mkPen(colour, width=2 if few else 1)
    series.setData(x, y, pen=pen, symbol=symbol if few else None, antialias=few, connect="finite")


def _icon(colour: str, symbol: str) -> QIcon:
    pixmap = blank_pixmap(QSize(32, 32), 1)
    with QPainter(pixmap) as painter:
        _paint_mark(painter, pixmap.rect(), colour, symbol)
    return QIcon(pixmap)


def _paint_mark(painter: QPainter, box: QRect, colour: str, symbol: str) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.translate(QRectF(box).center())
    drawSymbol(painter, symbol, 0.7 * box.height(), pg.mkPen(None), pg.mkBrush(colour))
    painter.restore()
