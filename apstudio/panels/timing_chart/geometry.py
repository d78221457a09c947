"""Computes where a timing chart's rows, columns and cells lie in its view, and what is at a point."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QFontMetrics

from apstudio.program.chart.actions import NAME_PARAMETERS, ActionCall, ControlSignal
from apstudio.program.chart.reading import Chart, Statement

GUTTER_HEIGHT = 10
PADDING = 6
_CLOCK_WIDTH = 32
_TEXT_WIDTH = 22
_WIDE_WIDTH = 64
_CALL_WIDTH = 120
_MAX_WIDTH = 150
_NAMES_WIDTH = (170, 260)
_MAX_LANES = 4


class ChartHit(NamedTuple):
    """What lies under a point of the timing chart: the kind of part, and its column, row or code block.

    The column after the last one is the “+” button that adds a clock.
    """

    part: Literal["nothing", "bracket", "gutter", "header", "cell", "name", "add_row"]
    column: int = 0
    row: int = 0
    block: Statement | None = None


def cell_text(action: ActionCall) -> str:
    """Return an action's arguments as its cell shows them. Names are in quotes, and variables are not."""
    is_only = len(action.arguments) == 1
    return ", ".join(
        code if is_only or key in NAME_PARAMETERS else f"{key}={code}" for key, code in action.arguments
    )


def row_text(signal: ControlSignal) -> str:
    """Return a signal's row label without its node, such as "learn" or "→ Buffer"."""
    if not signal.target:
        return signal.verb
    arrow = "→" if signal.verb == "send" else "⊸"
    return f"{arrow} {signal.target}" + (f" ({signal.shift})" if signal.shift else "")


def one_line(code: str) -> str:
    return " ".join(code[:500].split())


class ChartGeometry:
    """The layout of a timing chart in view coordinates. The row labels and the header do not scroll."""

    def __init__(self, chart: Chart, rows: Sequence[ControlSignal], metrics: QFontMetrics) -> None:
        self.chart, self.rows = chart, rows
        self.row_index = {signal: index for index, signal in enumerate(rows)}
        self.scroll = QPoint()
        self.row_height = metrics.height() + 3
        self._metrics = metrics
        self._lane_height = metrics.height() + 1
        self.lanes: dict[Statement, int] = {}
        """The nesting depth, capped at `_MAX_LANES - 1`, of each block drawn as a bracket above its columns.

        A `with` block is not listed, since it is drawn in the rows of its signals.
        """
        for block in chart.blocks:
            if not block.actions:
                outer = next((self.lanes[each] for each in block.ancestors() if each in self.lanes), -1)
                self.lanes[block] = min(outer + 1, _MAX_LANES - 1)
        self.gutter_top = (max(self.lanes.values(), default=-1) + 1) * self._lane_height
        self.top = self.gutter_top + GUTTER_HEIGHT + self.row_height
        advance = metrics.horizontalAdvance
        self.node_width = min(max((advance(each.node) for each in rows), default=0) + 4 * PADDING, 130)
        widest = max((advance(row_text(each)) for each in rows), default=0)
        self.left = min(max(self.node_width + widest + 2 * PADDING, _NAMES_WIDTH[0]), _NAMES_WIDTH[1])
        widths = list(map(self._column_width, chart.columns))
        # Widen the columns of each block, up to a limit, to fit its text. The inner blocks come first.
        for block in reversed(chart.blocks):
            texts = [cell_text(each) for each in block.actions] or [block.code]
            wanted = self._text_width(max(texts, key=len), 2 * _MAX_WIDTH)
            columns = range(block.first, block.last + 1)
            if (
                len(columns) * _TEXT_WIDTH < wanted
                and (lack := wanted - sum(widths[each] for each in columns)) > 0
            ):
                for index in columns:
                    widths[index] += min(lack // len(columns) + 1, _CALL_WIDTH)
        self._edges = [0, *accumulate([*widths, _CLOCK_WIDTH])]
        self.clock_numbers = list(accumulate(int(each.kind in ("clock", "wait")) for each in chart.columns))

    @property
    def width(self) -> int:
        return self.left + self._edges[-1]

    @property
    def height(self) -> int:
        return self.top + (len(self.rows) + 1) * self.row_height

    def x(self, column: int) -> int:
        return self.left + self._edges[column] - self.scroll.x()

    def y(self, row: int) -> int:
        return self.top + row * self.row_height - self.scroll.y()

    def columns_rect(self, first: int, last: int, top: int, height: int) -> QRect:
        return QRect(self.x(first), top, self.x(last + 1) - self.x(first), height)

    def cell_rect(self, first: int, last: int, row: int) -> QRect:
        return self.columns_rect(first, last, self.y(row), self.row_height)

    def header_rect(self, column: int) -> QRect:
        return self.columns_rect(column, column, self.top - self.row_height, self.row_height)

    def gutter_rect(self, column: int) -> QRect:
        return self.columns_rect(column, column, self.gutter_top, GUTTER_HEIGHT)

    def bracket_rect(self, block: Statement) -> QRect:
        return self.columns_rect(
            block.first, block.last, self.lanes[block] * self._lane_height, self._lane_height
        )

    def column_at(self, x: int) -> int:
        """Return the index of the column at `x`, or of the nearest one. The “+” button counts as a column."""
        index = bisect_right(self._edges, x - self.left + self.scroll.x()) - 1
        return min(max(index, 0), len(self.chart.columns))

    def row_at(self, y: int) -> int:
        return (y - self.top + self.scroll.y()) // self.row_height

    def hit(self, point: QPoint) -> ChartHit:
        column, row, is_name = self.column_at(point.x()), self.row_at(point.y()), point.x() < self.left
        if point.x() >= self.width - self.scroll.x():
            return ChartHit("nothing")
        if point.y() >= self.top:
            if row < len(self.rows):
                return ChartHit("name" if is_name else "cell", column, row)
            return ChartHit("add_row" if is_name and row == len(self.rows) else "nothing", 0, row)
        if is_name:
            return ChartHit("nothing")
        if point.y() >= self.gutter_top:
            in_gutter = self.gutter_rect(column).contains(point) and column < len(self.chart.columns)
            return ChartHit("gutter" if in_gutter else "header", column)
        block = next((each for each in reversed(self.lanes) if self.bracket_rect(each).contains(point)), None)
        return ChartHit("bracket", column, block=block) if block else ChartHit("nothing")

    def _column_width(self, column: Statement) -> int:
        if column.kind == "other":
            return _TEXT_WIDTH
        if column.kind == "call":
            return max(
                _WIDE_WIDTH,
                self._text_width(f"{column.callee}  ›"),
                self._text_width(column.code, _CALL_WIDTH),
            )
        if column.kind == "wait":
            return max(_WIDE_WIDTH, self._text_width(f"00  {column.code}"))
        texts = [cell_text(each) for each in column.actions if each.arguments]
        return max(_CLOCK_WIDTH, self._text_width(max(texts, key=len))) if texts else _CLOCK_WIDTH

    def _text_width(self, text: str, most: int = _MAX_WIDTH) -> int:
        # Measuring each text of a very long procedure would stall the window, so those are estimated.
        if len(self.chart.columns) > 1000:
            return min(len(text) * 8 + 3 * PADDING, most)
        return min(self._metrics.horizontalAdvance(one_line(text)) + 3 * PADDING, most)
