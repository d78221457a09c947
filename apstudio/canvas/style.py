"""The fonts, pens and small marks that the canvas's items share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen, QPixmap

from apstudio import theme
from apstudio.i18n import _
from apstudio.model.kinds import Kind
from apstudio.model.options import Choice, Option
from apstudio.model.problems import Problem

Points = NDArray[np.complex128]

# Below this zoom text is unreadable, so items are drawn in low detail.
LOW_DETAIL_ZOOM = 0.3
TEXT_SIZE = 14
DASH_PERIOD = 14.0
BADGE_RADIUS = 10.0

LEFT = Qt.AlignmentFlag.AlignLeft
RIGHT = Qt.AlignmentFlag.AlignRight
CENTRE = Qt.AlignmentFlag.AlignHCenter

# No item has room for more characters. Truncating first keeps very long text cheap to measure.
_LONGEST_TEXT = 120

_export_themes: list[theme.Theme] = []


def colours() -> theme.Theme:
    return _export_themes[-1] if _export_themes else theme.current()


def is_exporting() -> bool:
    """Return whether an exported figure is being drawn, which has no ports, shadows or activity."""
    return bool(_export_themes)


@contextmanager
def export_theme(inks: theme.Theme) -> Iterator[None]:
    _export_themes.append(inks)
    try:
        yield
    finally:
        _export_themes.pop()


@cache
def font(size: int = TEXT_SIZE, bold: bool = False) -> QFont:
    made = QFont()
    made.setPixelSize(size)
    made.setBold(bold)
    # Hinted text does not keep its width as it is zoomed.
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return made


@cache
def pen(colour: str, width: float = 1.0, dashed: bool = False) -> QPen:
    """Return a cached pen. A width of 0 is one pixel at any zoom, and is several times faster to draw."""
    made = QPen(QColor(colour), width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.RoundJoin)
    if dashed:
        made.setDashPattern([share * DASH_PERIOD / max(width, 1) for share in (0.7, 0.3)])
    return made


def kind_colour(kind: Kind, palette: Sequence[Kind]) -> str:
    """Return the colour of a node kind, which follows from its position in the palette."""
    series, names = colours().series, [each.name for each in palette]
    return series[names.index(kind.name) % len(series)]


def format_option(option: Option, value: Any) -> str:
    if isinstance(option, Choice):
        value = _(option.captions[value])
    return f"{_(option.title)}: {value:.4g}" if isinstance(value, float) else f"{_(option.title)}: {value}"


def text_width(text: str, size: int = TEXT_SIZE, bold: bool = False) -> float:
    return _metrics(size, bold).horizontalAdvance(text[:_LONGEST_TEXT]) + 1


def draw_text(
    painter: QPainter,
    box: QRectF,
    text: str,
    colour: str,
    align: Qt.AlignmentFlag = LEFT,
    size: int = TEXT_SIZE,
    bold: bool = False,
) -> None:
    """Draw one line of text, elided to fit the box."""
    shown = " ".join(text[:_LONGEST_TEXT].split())
    shown = _metrics(size, bold).elidedText(shown, Qt.TextElideMode.ElideRight, box.width())
    painter.setFont(font(size, bold))
    painter.setPen(pen(colour))
    painter.drawText(box, align | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, shown)


def fitting_size(text: str, width: float, largest: int, bold: bool = False) -> int:
    """Return the largest font size at which the text fits. Figures have no tooltips, so allow smaller."""
    smallest = 7 if is_exporting() else 11
    sizes = range(largest, smallest, -1)
    return next((size for size in sizes if text_width(text, size, bold) <= width), smallest)


def draw_wrapped(painter: QPainter, box: QRectF, text: str, colour: str) -> None:
    """Draw centred text on one line or, if it is too wide, on two lines in a smaller font."""
    words = text[:_LONGEST_TEXT].split()
    if text_width(text) <= box.width() or len(words) < 2 or box.height() < 30:
        draw_text(painter, box, text, colour, CENTRE, fitting_size(text, box.width(), TEXT_SIZE))
        return
    splits = ((" ".join(words[:cut]), " ".join(words[cut:])) for cut in range(1, len(words)))
    lines = min(splits, key=lambda pair: max(map(text_width, pair)))
    size = min(fitting_size(line, box.width(), 13) for line in lines)
    for line, top in zip(lines, (box.center().y() - 15, box.center().y()), strict=True):
        draw_text(painter, QRectF(box.left(), top, box.width(), 15), line, colour, CENTRE, size)


def draw_badge(painter: QPainter, centre: complex, problems: tuple[Problem, ...]) -> None:
    """Draw the problem badge: a disc for an error and a square for a warning, so shape tells them apart."""
    ink = colours()
    error = any(problem.severity == "error" for problem in problems)
    box = square(centre, BADGE_RADIUS)
    rounding = BADGE_RADIUS if error else 4
    painter.setPen(pen(ink.surface, 1.5))
    painter.setBrush(QColor(ink.error if error else ink.warning))
    painter.drawRoundedRect(box, rounding, rounding)
    draw_text(painter, box, "!", ink.surface, CENTRE, bold=True)


def draw_lines(painter: QPainter, starts: Points, ends: Points) -> None:
    if len(starts):
        parts = (part.tolist() for part in (starts.real, starts.imag, ends.real, ends.imag))
        painter.drawLines(list(map(QLineF, *parts)))


def blank_pixmap(size: QSize, pixel_ratio: float) -> QPixmap:
    """Return a transparent pixmap of this logical size and device pixel ratio."""
    picture = QPixmap(size * pixel_ratio)
    picture.setDevicePixelRatio(pixel_ratio)
    picture.fill(Qt.GlobalColor.transparent)
    return picture


def square(centre: complex, radius: float) -> QRectF:
    return QRectF(centre.real - radius, centre.imag - radius, 2 * radius, 2 * radius)


@cache
def _metrics(size: int, bold: bool) -> QFontMetricsF:
    return QFontMetricsF(font(size, bold))
