"""Drawing many links in a few calls, because painting thousands of items one by one is too slow."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsRectItem, QStyleOptionGraphicsItem, QWidget

from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.items.base import BoxItem
from apstudio.canvas.items.link import DOUBLE_LINE_OFFSET, LinkItem
from apstudio.canvas.items.shapes import from_qt
from apstudio.canvas.style import Points
from apstudio.theme import blend

_HEAD_REACH = 20.0
# Once lines cover this share of the screen, single links cannot be followed and detail is dropped.
_DENSE_COVERAGE = 0.3
_FEW_PIXELS = 150_000
_MANY_LINKS = 100


class LinkBatch:
    """The line segments of many links, drawn together. It is rebuilt after any change."""

    def __init__(self, items: Sequence[LinkItem], low_detail: bool) -> None:
        self._items, self._low_detail = items, low_detail
        pens: dict[tuple[str, float | None, bool], int] = {}
        background = theme.current().background
        starts, ends, owners, pen_numbers, self._colours = [], [], [], [], []
        # When many links are seen from far out, they are drawn fainter so that the nodes' names stand out.
        strength = 0.45 if low_detail and len(items) > _MANY_LINKS else 1
        for number, item in enumerate(items):
            colour = blend(
                item.colour() if low_detail else item.own_colour(), background, strength * item.emphasis
            )
            width = round(2 * item.link_style.width) / 2 if item.link_style else None
            self._colours.append(colour)
            pen_numbers.append(pens.setdefault((colour, width, item.dashed), len(pens)))
            for start, end in pairwise(item.curve.points if low_detail else item.polyline):
                starts.append(start)
                ends.append(end)
                owners.append(number)
        self._pens = list(pens)
        self._starts, self._ends = np.array(starts, complex), np.array(ends, complex)
        self._owners = np.array(owners, int)
        self._pen_numbers = np.array(pen_numbers, int)[self._owners]
        self._tips = np.array([item.curve.end for item in items], complex)
        marks = [] if low_detail else [item.mark_position for item in items]
        self._marks = np.array([np.nan if mark is None else mark for mark in marks], complex)
        self._reach = 0.0 if low_detail else max((item.mark_radius for item in items), default=0.0)
        self._length = float(abs(self._ends - self._starts).sum())
        self._area = max(1.0, float(np.ptp(self._tips.real) * np.ptp(self._tips.imag))) if items else 1.0

    def near(self, area: QRectF) -> list[LinkItem]:
        """Return the links that cross the area, or whose arrowhead, gate or label may lie in it."""
        crossing, _starts, _ends = _clipped(self._starts, self._ends, area.adjusted(-16, -16, 16, 16))
        numbers = {*self._owners[crossing].tolist(), *_within(self._marks, area, self._reach)}
        return [self._items[number] for number in sorted(numbers)]

    def draw(self, painter: QPainter, area: QRectF, zoom: float) -> None:
        tangled = self._length * zoom > max(_FEW_PIXELS, _DENSE_COVERAGE * self._area * zoom**2)
        plain = tangled or self._low_detail
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, not tangled)
        margin = 4 + 2 / zoom
        shown, starts, ends = _clipped(
            self._starts, self._ends, area.adjusted(-margin, -margin, margin, margin)
        )
        for number, (colour, width, dashed) in enumerate(self._pens):
            chosen = self._pen_numbers[shown] == number
            a, b = starts[chosen], ends[chosen]
            if width is None and not plain:
                aside = DOUBLE_LINE_OFFSET * np.exp(1j * (np.angle(b - a) + np.pi / 2))
                a, b = np.concatenate([a + aside, a - aside]), np.concatenate([b + aside, b - aside])
            elif dashed and not plain:
                # Lines are clipped at whole dashes, so that dashes join up across the cached patches.
                whole = self._starts[shown[chosen]]
                a = a - abs(a - whole) % style.DASH_PERIOD * np.exp(1j * np.angle(b - whole))
            painter.setPen(style.pen(colour, 0) if plain else style.pen(colour, width or 0, dashed))
            style.draw_lines(painter, np.column_stack([a, b]))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if not self._low_detail:
            for number in _within(self._tips, area, _HEAD_REACH):
                self._items[number].draw_head(painter, self._colours[number])
        if not plain:
            for number in _within(self._marks, area, self._reach):
                if self._items[number].emphasis > 0.5:
                    self._items[number].draw_marks(painter, self._colours[number])


class DragPreview(QGraphicsRectItem):
    """Plain lines that stand in for the links of many nodes while these are dragged."""

    def __init__(self, pairs: Sequence[tuple[BoxItem, BoxItem]], bounds: QRectF) -> None:
        super().__init__(bounds)
        self._pairs = pairs
        self.setFlag(QGraphicsRectItem.GraphicsItemFlag.ItemUsesExtendedStyleOption)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        centres = np.array([(one.centre, other.centre) for one, other in self._pairs])
        _shown, starts, ends = _clipped(centres[:, 0], centres[:, 1], option.exposedRect)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(style.pen(theme.current().accent, 0))
        style.draw_lines(painter, np.column_stack([starts, ends]))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def _clipped(starts: Points, ends: Points, area: QRectF) -> tuple[NDArray[np.intp], Points, Points]:
    """Return the indices of the segments that cross the area, and their ends clipped to it."""
    spans = ends - starts
    enter, leave = np.zeros(len(starts)), np.ones(len(starts))
    for start, span, low, high in (
        (starts.real, spans.real, area.left(), area.right()),
        (starts.imag, spans.imag, area.top(), area.bottom()),
    ):
        moving = np.where(span == 0, 1e-9, span)
        one, other = (low - start) / moving, (high - start) / moving
        enter, leave = np.maximum(enter, np.minimum(one, other)), np.minimum(leave, np.maximum(one, other))
    shown = np.flatnonzero(enter <= leave)
    return shown, starts[shown] + (enter * spans)[shown], starts[shown] + (leave * spans)[shown]


def _within(points: Points, area: QRectF, reach: float) -> list[int]:
    gaps = points - from_qt(area.center())
    inside = (abs(gaps.real) <= area.width() / 2 + reach) & (abs(gaps.imag) <= area.height() / 2 + reach)
    numbers: list[int] = np.flatnonzero(inside).tolist()
    return numbers
