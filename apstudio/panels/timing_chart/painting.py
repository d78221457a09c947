"""Paints the visible part of a timing chart."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from apstudio import theme
from apstudio.i18n import _
from apstudio.model.problems import Problem
from apstudio.panels.timing_chart.geometry import (
    PADDING,
    ChartGeometry,
    ChartHit,
    cell_text,
    one_line,
    row_text,
)
from apstudio.program.chart.actions import ControlSignal
from apstudio.program.chart.reading import Span, Statement
from apstudio.style import faded
from apstudio.theme import blend

_CENTRE = Qt.AlignmentFlag.AlignCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


@dataclass
class ChartMarks:
    """What is drawn over a timing chart: the running line, breakpoints, problems, and mouse feedback."""

    running_line: int | None = None
    failed: bool = False
    breakpoints: Collection[int] = ()
    problems: Mapping[int, Problem] = field(default_factory=dict)
    hover: ChartHit = ChartHit("nothing")  # noqa: RUF009 - it is immutable
    is_drawing: bool = False
    """Whether a drag is turning the selected cells' signal on or off."""
    drop_x: int | None = None


class ChartPainter:
    def __init__(self, painter: QPainter, area: QRect, geometry: ChartGeometry, marks: ChartMarks) -> None:
        self._painter, self._area, self._geometry, self._marks = painter, area, geometry, marks
        self._colours, self._font = theme.current(), QFont(painter.font())
        self._chart = geometry.chart
        first, last = geometry.column_at(geometry.left), geometry.column_at(area.right())
        self._columns = self._chart.columns[first : last + 1]
        self._blocks = [each for each in self._chart.blocks if each.first <= last and first <= each.last]
        last_row = min(geometry.row_at(area.bottom()) + 1, len(geometry.rows))
        self._rows = range(geometry.row_at(geometry.top), last_row)

    def paint(self, span: Span | None, signal: ControlSignal | None) -> None:
        painter, geometry, area = self._painter, self._geometry, self._area
        painter.fillRect(area, QColor(self._colours.surface))
        painter.fillRect(0, 0, area.width(), geometry.top, QColor(self._colours.background))
        painter.setClipRect(area.adjusted(geometry.left, 0, 0, 0))
        self._paint_columns(span)
        self._paint_header(span)
        painter.setClipRect(area.adjusted(0, geometry.top, 0, 0))
        self._paint_names(signal)
        painter.setClipRect(area.adjusted(geometry.left, geometry.top, 0, 0))
        self._paint_cells()
        self._paint_cursor(span, signal)
        painter.setClipping(False)
        painter.fillRect(0, geometry.top - 1, area.width(), 1, faded(self._colours.outline, 0.5))
        if (x := self._marks.drop_x) is not None:
            painter.fillRect(x - 1, geometry.gutter_top, 3, area.height(), QColor(self._colours.accent))

    def _paint_columns(self, span: Span | None) -> None:
        painter, geometry, colours, marks = self._painter, self._geometry, self._colours, self._marks

        def fill(first: int, last: int, colour: QColor) -> None:
            painter.fillRect(
                geometry.columns_rect(first, last, geometry.gutter_top, self._area.height()), colour
            )

        for column in self._columns:
            index = column.first
            if column.kind != "clock":
                fill(index, index, faded(colours.outline, 0.09 if column.kind == "call" else 0.05))
            if column.line == marks.running_line:
                fill(
                    index, index, faded(colours.error, 0.2) if marks.failed else QColor(colours.running_line)
                )
            painter.fillRect(
                geometry.x(index + 1) - 1, geometry.gutter_top, 1, self._area.height(), QColor(colours.grid)
            )
        if span:
            fill(span.first, span.last, faded(colours.accent, 0.1))

    def _paint_header(self, span: Span | None) -> None:
        geometry, colours, marks = self._geometry, self._colours, self._marks
        selected = self._chart.blocks[span.block] if span and span.block is not None else None
        for block in self._blocks:
            if block in geometry.lanes:
                self._paint_bracket(block, block is selected)
        for column in self._columns:
            index, rect = column.first, geometry.header_rect(column.first)
            number = geometry.clock_numbers[index]
            captions = {
                "clock": str(number),
                "wait": f"{number}  {column.code}",
                "call": f"{column.callee}  ›",
            }
            is_selected = span is not None and index in span.columns
            colour = colours.accent if is_selected or column.kind == "call" else colours.text
            self._draw_text(rect.adjusted(1, 0, -1, 0), captions.get(column.kind, ""), colour)
            if is_selected:
                self._painter.fillRect(rect.adjusted(0, rect.height() - 3, 0, 0), QColor(colours.accent))
            if problem := marks.problems.get(column.line):
                colour = colours.severity_colour(problem.severity)
                self._painter.fillRect(rect, faded(colour, 0.25))
            centre = geometry.gutter_rect(index).center() + QPoint(1, 2)
            if column.line in marks.breakpoints:
                self._draw_dot(centre, QColor(colours.error))
            elif marks.hover.part in ("gutter", "header") and marks.hover.column == index:
                self._draw_dot(centre, faded(colours.error, 0.5 if marks.hover.part == "gutter" else 0.2))
        self._draw_text(geometry.header_rect(len(self._chart.columns)), "+", colours.accent, bold=True)

    def _paint_bracket(self, block: Statement, is_selected: bool) -> None:
        colours, marks = self._colours, self._marks
        colour = colours.accent if block.kind == "loop" else colours.outline
        if block.line in marks.problems:
            colour = colours.error
        rect = self._geometry.bracket_rect(block).adjusted(1, 1, -2, 0)
        ground = QColor(colours.running_line) if block.line == marks.running_line else None
        self._painter.fillRect(rect, ground or faded(colour, 0.3 if is_selected else 0.1))
        self._painter.setPen(QColor(colour))
        self._painter.drawPolyline([rect.bottomLeft(), rect.topLeft(), rect.topRight(), rect.bottomRight()])
        rect.setLeft(max(rect.left(), self._geometry.left) + PADDING)
        if block.line in marks.breakpoints:
            self._draw_dot(QPoint(rect.left() + 3, rect.center().y() + 1), QColor(colours.error))
            rect.adjust(10, 0, 0, 0)
        self._draw_text(rect, block.code.removesuffix(":"), colours.text, _LEFT)

    def _paint_names(self, current: ControlSignal | None) -> None:
        painter, geometry, colours = self._painter, self._geometry, self._colours
        right = geometry.width - geometry.scroll.x()
        for row in self._rows:
            signal, rect = geometry.rows[row], QRect(0, geometry.y(row), geometry.left, geometry.row_height)
            hover = self._marks.hover
            if signal == current or (hover.part in ("cell", "name") and hover.row == row):
                painter.fillRect(0, rect.top(), right, rect.height(), faded(colours.accent, 0.07))
            starts_group = row == 0 or geometry.rows[row - 1].node != signal.node
            start = 0 if starts_group else geometry.node_width
            painter.fillRect(
                start, rect.top() - 1, right - start, 1, faded(colours.grid, 1 if starts_group else 0.45)
            )
            if starts_group or row == self._rows.start:
                name = QRect(PADDING, rect.top(), geometry.node_width - PADDING, rect.height())
                is_variable = signal.node.partition(".")[0] not in self._chart.project
                self._draw_text(
                    name, signal.node, colours.text, _LEFT, bold=not is_variable, italic=is_variable
                )
            colour = colours.text if signal in self._chart.signals else colours.faint_text
            self._draw_text(rect.adjusted(geometry.node_width, 0, -2, 0), row_text(signal), colour, _LEFT)
        end = geometry.y(len(geometry.rows))
        painter.fillRect(0, end - 1, right, 1, QColor(colours.grid))
        painter.fillRect(geometry.left - 1, 0, 1, self._area.height(), QColor(colours.grid))
        adding = QRect(PADDING, end, geometry.left - PADDING, geometry.row_height)
        self._draw_text(adding, "+ " + _("Add a signal"), colours.accent, _LEFT)

    def _paint_cells(self) -> None:
        geometry, painter = self._geometry, self._painter
        for statement in (*self._blocks, *self._columns):
            texts: dict[ControlSignal, list[str]] = {}
            for action in statement.actions:
                texts.setdefault(action.signal, []).append(cell_text(action))
            for signal, parts in texts.items():
                if (row := geometry.row_index[signal]) in self._rows:
                    rect = geometry.cell_rect(statement.first, statement.last, row)
                    self._paint_pulse(rect, signal, "; ".join(filter(None, parts)), statement.kind == "with")
        for column in self._columns:
            if column.kind in ("other", "call") and column.code != f"{column.callee}()":
                self._paint_code(column)
        hover = self._marks.hover
        hovered = self._chart.columns[hover.column : hover.column + 1]
        is_shown = hover.row in self._rows and hover.column <= len(self._chart.columns)
        if hover.part == "cell" and is_shown and all(each.kind in ("clock", "wait") for each in hovered):
            rect = geometry.cell_rect(hover.column, hover.column, hover.row).adjusted(2, 2, -3, -3)
            painter.fillRect(rect, faded(self._colours.signal_colour(geometry.rows[hover.row].verb), 0.2))

    def _paint_code(self, column: Statement) -> None:
        """Draw a column's code: wrapped in a wide column, and turned on its side in a narrow one."""
        painter, top = self._painter, self._geometry.top + PADDING
        rect = self._geometry.columns_rect(column.first, column.first, top, self._area.bottom() - top)
        colour = self._colours.error if column.line == self._chart.error_line else self._colours.faint_text
        if rect.width() > 2 * self._geometry.row_height:
            painter.setFont(self._font)
            painter.setPen(QColor(colour))
            text = one_line(column.code).replace("(", "(\N{ZERO WIDTH SPACE}")
            flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(rect.adjusted(2, -3, -2, 0), flags, text)
            return
        painter.save()
        painter.translate(rect.topRight())
        painter.rotate(90)
        self._draw_text(QRect(0, 0, rect.height(), rect.width()), column.code, colour, _LEFT)
        painter.restore()

    def _paint_pulse(self, cell: QRect, signal: ControlSignal, text: str, is_bar: bool) -> None:
        painter, colour = self._painter, self._colours.signal_colour(signal.verb)
        rect = cell.adjusted(2, 1, -3, -2) if text else cell.adjusted(2, 3, -3, -4)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(colour))
        painter.setBrush(QColor(blend(colour, self._colours.surface, 0.2 if text else 0.5 if is_bar else 1)))
        painter.drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        visible = rect.intersected(self._area.adjusted(self._geometry.left, -cell.height(), 0, cell.height()))
        self._draw_text((visible if is_bar else rect).adjusted(2, -2, -2, 2), text, self._colours.text)

    def _paint_cursor(self, span: Span | None, signal: ControlSignal | None) -> None:
        if span and signal:
            rect = self._geometry.cell_rect(span.first, span.last, self._geometry.row_index[signal])
            self._painter.setPen(QPen(QColor(self._colours.accent), 1))
            self._painter.setBrush(
                faded(self._colours.signal_colour(signal.verb), 0.35 if self._marks.is_drawing else 0)
            )
            self._painter.drawRect(rect.adjusted(0, -1, -2, -1))

    def _draw_dot(self, centre: QPoint, colour: QColor) -> None:
        self._painter.save()
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setBrush(colour)
        self._painter.drawEllipse(centre, 4, 4)
        self._painter.restore()

    def _draw_text(
        self,
        rect: QRect,
        text: str,
        colour: str,
        alignment: Qt.AlignmentFlag = _CENTRE,
        bold: bool = False,
        italic: bool = False,
    ) -> None:
        if text:
            font = QFont(self._font)
            font.setBold(bold)
            font.setItalic(italic)
            self._painter.setFont(font)
            self._painter.setPen(QColor(colour))
            shown = self._painter.fontMetrics().elidedText(
                one_line(text), Qt.TextElideMode.ElideRight, rect.width()
            )
            self._painter.drawText(rect, alignment, shown)
