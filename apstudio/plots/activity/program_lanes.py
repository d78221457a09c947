"""The activity plots that show the program: the values of watch expressions, and the control signals."""

import math

import numpy as np
from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QPainter

from apstudio import theme
from apstudio.i18n import _
from apstudio.plots.activity.lanes import CurveLayer, ImageLayer, Lane
from apstudio.plots.activity.time_axis import TimeAxis, TimePlot
from apstudio.plots.band_images import pulse_image
from apstudio.plots.labels import BandLabel, draw_label, one_line, row_extent, row_height
from apstudio.plots.value_range import ValueRange
from apstudio.simulation.live.snapshot import SignalTrace, WatchCurve

MAX_SIGNALS = 200
LETTER_WIDTH = 7
FEWEST_LETTERS = 9
"""The label on a pulse is not drawn if it would have to be cut to fewer characters than this."""


class WatchLane(Lane):
    """A plot of one watch expression over time, with its own y range since watches differ in scale."""

    def __init__(self, axis: TimeAxis) -> None:
        super().__init__(TimePlot(axis), title_share=0.98)
        self._watch = WatchCurve("", np.empty(0))
        self._curves = CurveLayer(self.plot)
        self.plot.clicked.connect(self.plot.go_to)
        self.setMinimumHeight(3 * row_height())

    def show_watch(self, watch: WatchCurve, first_clock: int) -> None:
        self._watch, self._first_clock = watch, first_clock
        self._curves.scale = ValueRange.covering([watch.values])
        self.margin.show_labels(watch.expression, str(self._curves.scale), ())
        self._curves.draw([watch.values], [theme.current().accent], first_clock, self.height())
        self.plot.redraw()

    def hover_text(self) -> str:
        pointer, watch = self.plot.pointer, self._watch
        if pointer is None or (column := self._column_at(pointer.x(), len(watch.values))) is None:
            return ""
        value = float(watch.values[column])
        if math.isnan(value):
            text = _("Clock {clock} · {expression} has no number")
        else:
            text = _("Clock {clock} · {expression} = {value:.6g}")
        return text.format(
            clock=self._first_clock + column, expression=one_line(watch.expression), value=value
        )


class _PulsePlot(TimePlot):
    """The plot of control signals. It writes a signal's arguments where its pulse starts, if they fit."""

    def __init__(self, axis: TimeAxis) -> None:
        super().__init__(axis)
        self.rows: tuple[SignalTrace, ...] = ()
        self.first_clock = 0

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        ink = theme.current().text
        clock_width, origin = self.clock_width(), self.x_of(self.first_clock)
        for row, signal in enumerate(self.rows):
            top, height = row_extent(row, len(self.rows), self.height())
            details = signal.details
            starts = sorted(column for column, text in details.items() if details.get(column - 1) != text)
            for start, beyond in zip(starts, [*starts[1:], self.axis.span], strict=False):
                room = round((beyond - start) * clock_width) - 4
                if room >= LETTER_WIDTH * min(len(details[start]), FEWEST_LETTERS):
                    box = QRect(round(origin + start * clock_width) + 2, top, room, height)
                    draw_label(painter, box, details[start], ink)


class SignalLane(Lane):
    def __init__(self, axis: TimeAxis) -> None:
        self._pulses = _PulsePlot(axis)
        super().__init__(self._pulses, title_share=0)
        self._columns = ImageLayer(self.plot)
        self.plot.clicked.connect(self.plot.go_to)

    def show_signals(self, signals: tuple[SignalTrace, ...], first_clock: int) -> None:
        if len(signals) > MAX_SIGNALS:
            rest = signals[MAX_SIGNALS - 1 :]
            name = _("Other signals: {count}").format(count=len(rest))
            others = SignalTrace(name, np.logical_or.reduce([signal.raised for signal in rest]), {})
            signals = (*signals[: MAX_SIGNALS - 1], others)
        self._pulses.rows = signals
        self._first_clock = self._pulses.first_clock = first_clock
        self.setMinimumHeight(max(len(signals), 1) * (row_height() + 2))
        colours = [theme.current().signal_colour(signal.name.partition("(")[0]) for signal in signals]
        labels = tuple(
            BandLabel(signal.name, colour) for signal, colour in zip(signals, colours, strict=True)
        )
        nothing = BandLabel(_("No signal is raised in these clocks"), theme.current().surface)
        self.margin.show_labels("", "", labels or (nothing,))
        height = max(self._pixel_height(), self.minimumHeight())
        pixels = pulse_image([signal.raised for signal in signals], colours, height) if signals else None
        self._columns.draw(pixels, first_clock, max(self.height(), self.minimumHeight()))
        self.plot.redraw()

    def hover_text(self) -> str:
        pointer, rows = self.plot.pointer, self._pulses.rows
        if pointer is None or not rows:
            return ""
        signal = rows[self._row_at(pointer.y(), len(rows))]
        if (column := self._column_at(pointer.x(), len(signal.raised))) is None:
            return ""
        if column in signal.details:
            text = _("Clock {clock} · {name}: {details}")
        elif signal.raised[column]:
            text = _("Clock {clock} · {name} is raised")
        else:
            text = _("Clock {clock} · {name} is not raised")
        details = one_line(signal.details.get(column, ""))
        return text.format(clock=self._first_clock + column, name=signal.name, details=details)
