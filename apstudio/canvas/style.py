"""The fonts, pens and small marks that the canvas's items share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QPainter, QPen
from shiboken6 import wrapInstance

from apstudio import theme
from apstudio.i18n import _
from apstudio.model.options import Choice, Option
from apstudio.model.problems import Problem

Points = NDArray[np.complex128]

# Below this zoom text is unreadable, so labels are dropped and names keep their size on the screen.
TEXT_ZOOM = 0.52
# Below this zoom, ports, gates and arrowheads are not drawn either.
LOW_DETAIL_ZOOM = 0.3
TEXT_SIZE = 14
DASH_PERIOD = 14.0
BADGE_RADIUS = 10.0

LEFT = Qt.AlignmentFlag.AlignLeft
RIGHT = Qt.AlignmentFlag.AlignRight
CENTRE = Qt.AlignmentFlag.AlignHCenter

# No name or label has room for more characters. Truncating first keeps very long text cheap to measure.
_LONGEST_TEXT = 120

_exporting = ContextVar("exporting", default=False)


def shows_text(zoom: float) -> bool:
    """Return whether ordinary text is drawn: at a zoom at which it is legible, and in any exported figure."""
    return zoom >= TEXT_ZOOM or is_exporting()


def is_exporting() -> bool:
    """Return whether the diagram is being drawn for an exported figure, without single ports or shadows."""
    return _exporting.get()


@contextmanager
def export_theme(colours: theme.Theme) -> Iterator[None]:
    """Within the `with` block, draw the diagram as an exported figure in these colours."""
    token = _exporting.set(True)
    try:
        with theme.override(colours):
            yield
    finally:
        _exporting.reset(token)


@cache
def font(size: int = TEXT_SIZE, bold: bool = False) -> QFont:
    result = QFont()
    result.setPixelSize(size)
    result.setBold(bold)
    # Hinted text does not keep its width as it is zoomed.
    result.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return result


@cache
def pen(colour: str, width: float = 1.0, dashed: bool = False) -> QPen:
    """Return a cached pen. A width of 0 is one pixel at any zoom, and is several times faster to draw."""
    result = QPen(QColor(colour), width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.RoundJoin)
    if dashed:
        result.setDashPattern([share * DASH_PERIOD / max(width, 1) for share in (0.7, 0.3)])
    return result


@cache
def brush(colour: str) -> QBrush:
    return QBrush(QColor(colour))


def format_option(option: Option, value: Any) -> str:
    if isinstance(option, Choice):
        value = _(option.captions[value])
    return f"{_(option.title)}: {value:.4g}" if isinstance(value, float) else f"{_(option.title)}: {value}"


@lru_cache(maxsize=4096)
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
    painter.setFont(font(size, bold))
    painter.setPen(pen(colour))
    painter.drawText(
        box,
        align | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip,
        _elide(text, box.width(), size, bold),
    )


def draw_fitted(painter: QPainter, box: QRectF, text: str, colour: str) -> None:
    """Draw one line of text, in a smaller font if that saves it from being elided."""
    draw_text(painter, box, text, colour, size=fitting_size(text, box.width(), TEXT_SIZE))


def fitting_size(text: str, width: float, largest: int, bold: bool = False) -> int:
    """Return the largest font size, up to `largest`, that fits the text in `width`, or else the minimum."""
    smallest = _smallest_size()
    sizes = range(largest, smallest, -1)
    return next((size for size in sizes if text_width(text, size, bold) <= width), smallest)


def wrap(text: str, width: float, max_lines: int, size: int) -> tuple[str, ...]:
    """Break text at spaces into at most `max_lines` lines, and elide any that is still wider than `width`."""
    lines = [""]
    for word in text[:_LONGEST_TEXT].split():
        longer = f"{lines[-1]} {word}".lstrip()
        if lines[-1] and len(lines) < max_lines and text_width(longer, size) > width:
            lines.append(word)
        else:
            lines[-1] = longer
    return tuple(_elide(line, width, size, False) for line in lines)


def draw_wrapped(painter: QPainter, box: QRectF, text: str, colour: str, largest: int = TEXT_SIZE) -> None:
    """Draw centred text on a few lines, in the largest font that fits. If none fits, elide the text."""
    for size in range(largest, _smallest_size() - 1, -1):
        # Two lines of smaller text look better than three that fill the box.
        room = min(int(box.height() // (size + 2)), 2 if size > largest - 2 else 5)
        lines = wrap(text, box.width(), max(1, room), size)
        if not any(line.endswith("…") for line in lines):
            break
    draw_text_lines(painter, box, lines, colour, CENTRE, size)


def draw_text_lines(
    painter: QPainter, box: QRectF, lines: Sequence[str], colour: str, align: Qt.AlignmentFlag, size: int
) -> None:
    height = size + 2
    top = box.center().y() - height * len(lines) / 2
    for row, line in enumerate(lines):
        draw_text(
            painter, QRectF(box.left(), top + row * height, box.width(), height), line, colour, align, size
        )


@lru_cache(maxsize=4096)
def _elide(text: str, width: float, size: int, bold: bool) -> str:
    line = " ".join(text[:_LONGEST_TEXT].split())
    return _metrics(size, bold).elidedText(line, Qt.TextElideMode.ElideRight, width)


def _smallest_size() -> int:
    # Figures have no tooltips to show the rest of an elided text.
    return 7 if is_exporting() else 11


def draw_badge(painter: QPainter, centre: complex, problems: tuple[Problem, ...]) -> None:
    """Draw the problem badge: a disc for an error and a square for a warning, so shape tells them apart."""
    palette = theme.current()
    error = any(problem.severity == "error" for problem in problems)
    box = square(centre, BADGE_RADIUS)
    rounding = BADGE_RADIUS if error else 4
    painter.setPen(pen(palette.surface, 1.5))
    painter.setBrush(QColor(palette.error if error else palette.warning))
    painter.drawRoundedRect(box, rounding, rounding)
    draw_text(painter, box, "!", palette.surface, CENTRE, bold=True)


def draw_lines(painter: QPainter, lines: ArrayLike) -> None:
    """Draw line segments, each given as a pair of complex numbers."""
    ends = np.ascontiguousarray(lines, complex)
    if len(ends):
        # A pair has the memory layout of a QLineF, so Qt reads the array with no Python object for each line.
        painter.drawLines(cast(QLineF, wrapInstance(ends.ctypes.data, QLineF)), len(ends))


def square(centre: complex, radius: float) -> QRectF:
    return QRectF(centre.real - radius, centre.imag - radius, 2 * radius, 2 * radius)


@cache
def _metrics(size: int, bold: bool) -> QFontMetricsF:
    return QFontMetricsF(font(size, bold))
