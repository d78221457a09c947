"""A horizontal bar chart of a map's concepts, with wrapped names and error bars, to show or export."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip

from apstudio import theme
from apstudio.i18n import _
from apstudio.networks.maps.formatting import format_number, format_range
from apstudio.networks.maps.links import Floats
from apstudio.networks.maps.report import axis_ticks
from apstudio.networks.maps.what_if import Effect
from apstudio.plots.image_export import FigureWidget
from apstudio.plots.labels import label_font
from apstudio.style import faded, plain_tooltip

Align = Qt.AlignmentFlag
_WRAP = Qt.TextFlag.TextWordWrap
_MARGIN, _ROW_GAP = 8, 5
_MIN_COLUMN_WIDTH, _MIN_BAR_HEIGHT, _MAX_BAR_HEIGHT = 380, 7, 26
_NAME_SHARE = 0.42


class BarSeries(NamedTuple):
    name: str
    number: int
    """The index of this series' colour in the theme's list of series colours."""
    values: Floats
    errors: tuple[Floats, Floats] | None = None
    ranges: tuple[Floats, Floats] | None = None
    """The least and greatest value of each bar. They differ for a concept whose level oscillates."""
    clamped: Collection[int] = ()

    @classmethod
    def of_effect(cls, name: str, number: int, effect: Effect) -> "BarSeries":
        ranges = effect.least, effect.greatest
        return cls(name, number, effect.change, ranges=ranges, clamped=set(effect.run.clamped.tolist()))

    @property
    def colour(self) -> str:
        return theme.current().series_colour(self.number)

    @property
    def extremes(self) -> Floats:
        """The bars' values and the ends of their error bars and oscillations, with a column per concept."""
        return np.array([self.values, *(self.errors or ()), *(self.ranges or ())])


class ChartData(NamedTuple):
    title: str
    concepts: Sequence[str] = ()
    series: Sequence[BarSeries] = ()
    note: str = ""

    def for_scenario(self, name: str) -> "ChartData":
        return self._replace(title=f"{name}. {self.title}") if name else self

    def ranked(self) -> list[int]:
        """Return the indices of the concepts, those with the longest bars first."""
        if not self.series:
            return []
        lengths = np.abs([row for each in self.series for row in (each.values, *(each.ranges or ()))])
        order: list[int] = np.argsort(-lengths.max(axis=0), stable=True).tolist()
        return order


class BarChart(FigureWidget):
    """A horizontal bar chart of a map's concepts, which shows as many of them as fit.

    With `as_page` it is laid out for export, with a legend and a caption.
    """

    def __init__(self, as_page: bool = False) -> None:
        super().__init__()
        self.setMouseTracking(True)
        if not as_page:
            self.setFont(label_font())
        self._as_page, self._data = as_page, ChartData("")
        self._chosen: list[int] = []

    def show_data(self, data: ChartData, chosen: list[int] | None = None) -> None:
        self._data, self._chosen = data, data.ranked() if chosen is None else chosen
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 110)

    def shown_concepts(self) -> list[int]:
        return [concept for column in self._columns() for concept in column]

    def fit_page(self, size: QSize) -> None:
        """Resize the chart to the proportions of `size`, and enlarge it until all the chosen concepts fit."""
        self.resize(size)
        while len(self.shown_concepts()) < len(self._chosen):
            self.resize(size := size * 1.15)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.surface))
            painter.setPen(QColor(colours.faint_text))
            if columns := self._columns():
                self._draw(painter, columns)
            elif not self._as_page:
                advice = _("Clamp concepts in the Map panel, and their effect on the others is charted here.")
                painter.drawText(self.rect(), Align.AlignCenter | _WRAP, advice)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        for column in self._columns():
            for concept, row in column.items():
                if row.contains(event.position()):
                    lines = [self._data.concepts[concept]]
                    lines += (f"{each.name}: {_describe_bar(each, concept)}" for each in self._data.series)
                    QToolTip.showText(event.globalPosition().toPoint(), plain_tooltip(*lines), self)

    def _text_size(self, text: str, width: float) -> QSize:
        return self.fontMetrics().boundingRect(QRect(0, 0, int(width), 0), _WRAP, text).size()

    def _legend(self) -> list[tuple[BarSeries, QRectF]]:
        if not self._as_page or len(self._data.series) < 2:
            return []
        line, room = self.fontMetrics().height(), self.width() - 2 * _MARGIN
        left, top = _MARGIN, _MARGIN + self._text_size(self._data.title, room).height() + _ROW_GAP
        places = []
        for each in self._data.series:
            width = self.fontMetrics().horizontalAdvance(each.name) + 2 * line
            if left > _MARGIN and left + width > room:
                left, top = _MARGIN, top + line
            places.append((each, QRectF(left, top, width, line)))
            left += width
        return places

    def _plot_rect(self) -> QRectF:
        line, room = self.fontMetrics().height(), self.width() - 2 * _MARGIN
        # In the panel, a second line is kept for the title, which grows when not all the concepts fit.
        title_end = _MARGIN + (
            self._text_size(self._data.title, room).height() if self._as_page else 2 * line
        )
        top = max((place.bottom() for _series, place in self._legend()), default=title_end) + _ROW_GAP
        note = self._text_size(self._data.note, room).height() + _MARGIN if self._as_page else 0
        return QRectF(_MARGIN, top, room, self.height() - top - line - _MARGIN - note)

    def _columns(self) -> list[dict[int, QRectF]]:
        """Lay out the chosen concepts in as few columns as possible, leaving out those that do not fit.

        Return a dict for each column, from a concept's index to the rectangle of its row.
        """
        plot, series = self._plot_rect(), len(self._data.series)
        columns: list[dict[int, float]] = []
        width = plot.width()
        for count in range(1, max(1, int(plot.width() // _MIN_COLUMN_WIDTH)) + 1):
            columns, width, used = [], plot.width() / count, math.inf
            for concept in self._chosen:
                name = self._text_size(self._data.concepts[concept], width * _NAME_SHARE)
                height = max(name.height(), _MIN_BAR_HEIGHT * series) + _ROW_GAP
                if (used := used + height) > plot.height():
                    if len(columns) == count:
                        break
                    columns, used = [*columns, {}], height
                columns[-1][concept] = height
            else:
                break
        tallest = max((sum(column.values()) for column in columns), default=1)
        stretch, rows = plot.height() / tallest, []
        for number, column in enumerate(columns):
            left, heights = plot.left() + number * width, stretch * np.array(list(column.values()))
            places = zip(column, plot.top() + heights.cumsum() - heights, heights, strict=True)
            rows.append({concept: QRectF(left, top, width, height) for concept, top, height in places})
        return rows

    def _draw(self, painter: QPainter, columns: list[dict[int, QRectF]]) -> None:
        data, colours, line = self._data, theme.current(), self.fontMetrics().height()
        shown, title = [concept for column in columns for concept in column], data.title
        if len(shown) < len(self._chosen):
            text = _("{title}: the {shown} of {count:,} concepts that change most")
            title = text.format(title=title, shown=len(shown), count=len(self._chosen))
        page = self.rect().adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        if self._as_page:
            painter.drawText(page, Align.AlignBottom | _WRAP, data.note)
            painter.setPen(QColor(colours.text))
        painter.drawText(page, Align.AlignTop | _WRAP, title)
        for each, place in self._legend():
            painter.fillRect(QRectF(place.left(), place.top() + 3, line - 6, line - 6), QColor(each.colour))
            painter.drawText(place.adjusted(line, 0, 0, 0), Align.AlignVCenter, each.name)
        drawn = np.vstack([each.extremes[:, shown] for each in data.series])
        ticks = axis_ticks([0, float(drawn.min()), float(drawn.max())])
        for column in columns:
            self._draw_column(painter, column, ticks)

    def _draw_column(self, painter: QPainter, rows: dict[int, QRectF], ticks: list[float]) -> None:
        data, colours, line = self._data, theme.current(), self.fontMetrics().height()
        first, plot = next(iter(rows.values())), self._plot_rect()
        names = max(
            self._text_size(data.concepts[each], first.width() * _NAME_SHARE).width() for each in rows
        )
        names = min(names + 2, int(first.width() * 0.7))
        left, right = first.left() + names + 2 * _MARGIN, first.right() - 3 * _MARGIN

        def x(value: float) -> float:
            return float(left + (value - ticks[0]) / (ticks[-1] - ticks[0]) * (right - left))

        widest = max(self.fontMetrics().horizontalAdvance(format_number(tick)) for tick in ticks)
        every = math.ceil((widest + _MARGIN) / max(x(ticks[1]) - x(ticks[0]), 1))
        for number, tick in enumerate(ticks, -ticks.index(0)):
            painter.setPen(QColor(colours.grid if tick else colours.outline))
            painter.drawLine(QLineF(x(tick), plot.top(), x(tick), plot.bottom()))
            if not number % every:
                painter.setPen(QColor(colours.faint_text))
                label = QRectF(x(tick) - widest, plot.bottom() + 2, 2 * widest, line)
                painter.drawText(label, Align.AlignCenter, format_number(tick))
        for place, (concept, row) in enumerate(rows.items()):
            if place % 2:
                painter.fillRect(row.adjusted(0, 0, -_MARGIN, 0), faded(colours.grid, 0.25))
            painter.setPen(QColor(colours.text))
            label = QRectF(row.left(), row.top(), names, row.height())
            painter.drawText(label, Align.AlignRight | Align.AlignVCenter | _WRAP, data.concepts[concept])
            height = min(0.8 * row.height() / len(data.series), _MAX_BAR_HEIGHT)
            for number, each in enumerate(data.series):
                top = row.center().y() + (number - len(data.series) / 2) * height
                least, greatest = _ends(each, concept)
                start, end = (least, greatest) if least < greatest else sorted((0, least))
                _draw_bar(painter, QRectF(x(start), top + 0.5, x(end) - x(start), height - 1), each, concept)
                if each.errors and each.errors[0][concept] < each.errors[1][concept]:
                    low, high = (x(ends[concept]) for ends in each.errors)
                    middle, cap = top + height / 2, height / 4
                    painter.setPen(QColor(colours.text))
                    painter.drawLine(QLineF(low, middle, high, middle))
                    painter.drawLines([QLineF(at, middle - cap, at, middle + cap) for at in (low, high)])


def _ends(series: BarSeries, concept: int) -> tuple[float, float]:
    least, greatest = series.ranges or (series.values, series.values)
    return float(least[concept]), float(greatest[concept])


def _describe_bar(series: BarSeries, concept: int) -> str:
    return _("clamped") if concept in series.clamped else format_range(*_ends(series, concept), signed=True)


def _draw_bar(painter: QPainter, bar: QRectF, series: BarSeries, concept: int) -> None:
    least, greatest = _ends(series, concept)
    if concept in series.clamped:
        painter.setPen(QColor(series.colour))
        painter.drawText(bar.adjusted(-20, -20, 20, 20), Align.AlignCenter, "◆")
    elif least < greatest:
        painter.fillRect(bar, faded(series.colour, 0.15))
        painter.setPen(QPen(QColor(series.colour), 1, Qt.PenStyle.DashLine))
        painter.drawRect(bar)
    else:
        painter.fillRect(bar, faded(series.colour, 0.7 if series.errors else 1))
