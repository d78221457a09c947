"""The scrollable widget that shows a timing chart. It handles selection, and emits signals for edits."""

from typing import Literal

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame, QToolTip, QWidget

from apstudio.i18n import N_, _
from apstudio.model.builtins import BUILTINS
from apstudio.panels.timing_chart.geometry import ChartGeometry, ChartHit, one_line
from apstudio.panels.timing_chart.model import ChartModel
from apstudio.panels.timing_chart.painting import ChartMarks, ChartPainter
from apstudio.program.chart.editing import Position
from apstudio.program.chart.reading import Span
from apstudio.style import plain_tooltip

Key = Qt.Key
_TIPS = {
    "gutter": N_("Click to set or remove a breakpoint."),
    "add_row": N_("Add a row for another signal of the structure."),
}


class ChartView(QAbstractScrollArea):
    cell_clicked = Signal()
    cells_dragged = Signal(int)
    """Emitted when a drag along one row ends, with the column at which it began."""
    double_clicked = Signal()
    columns_dropped = Signal(object)
    """Emitted with the `Position` to which the selected columns were dragged, or with None for the end."""
    gutter_clicked = Signal(int)
    """Emitted with a column's program line when the breakpoint gutter above that column is clicked."""
    add_clock_clicked = Signal()
    add_row_clicked = Signal(QPoint)
    menu_requested = Signal(QPoint)

    def __init__(self, model: ChartModel, corner: QWidget) -> None:
        super().__init__()
        self._model, self._corner = model, corner
        self.chart_geometry: ChartGeometry | None = None
        self.marks = ChartMarks()
        self._pressed: ChartHit | None = None
        self._pressed_at = QPoint()
        self._drag: Literal["select", "draw", "move"] | None = None
        self._anchor = 0
        """The column at which the selection began. Its other end moves."""
        corner.setParent(self)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(_("Timing chart"))
        self.viewport().setMouseTracking(True)
        model.changed.connect(self._lay_out)
        model.selection_changed.connect(self._on_selection_changed)

    def selection_point(self) -> QPoint:
        """Return the point on the screen below the selection, where a form or a menu opens."""
        geometry, span, signal = self.chart_geometry, self._model.span, self._model.signal
        point = QPoint(self.width() // 3, 0)
        if geometry:
            x = geometry.x(span.first) if span else 0
            y = geometry.y(geometry.row_index[signal] + 1) if signal else geometry.top
            point = QPoint(min(max(x, geometry.left), self.width()), y)
        return self.viewport().mapToGlobal(point)

    def reveal(self, column: int | None, row: int | None = None) -> None:
        """Scroll just enough to show a column and a row."""
        if not (geometry := self.chart_geometry):
            return
        if column is not None and column <= len(geometry.chart.columns):
            bar = self.horizontalScrollBar()
            beyond = max(geometry.x(column + 1) - self.viewport().width(), 0)
            bar.setValue(bar.value() + min(beyond, geometry.x(column) - geometry.left))
        if row is not None:
            bar = self.verticalScrollBar()
            beyond = max(geometry.y(row + 1) - self.viewport().height(), 0)
            bar.setValue(bar.value() + min(beyond, geometry.y(row) - geometry.top))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.chart_geometry:
            with QPainter(self.viewport()) as painter:
                chart_painter = ChartPainter(painter, self.viewport().rect(), self.chart_geometry, self.marks)
                chart_painter.paint(self._shown_span(), self._model.signal)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_scroll_bars()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        if self.chart_geometry:
            self.chart_geometry.scroll = QPoint(
                self.horizontalScrollBar().value(), self.verticalScrollBar().value()
            )
        self.viewport().update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        sideways = (
            event.modifiers() & Qt.KeyboardModifier.ShiftModifier or not self.verticalScrollBar().maximum()
        )
        if sideways and event.angleDelta().y():
            bar = self.horizontalScrollBar()
            bar.setValue(bar.value() - event.angleDelta().y())
        else:
            super().wheelEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            text = self._tooltip(self._hit(event.pos()))
            QToolTip.showText(event.globalPos(), plain_tooltip(text).replace("\n", "<br>") if text else "")
            return True
        if event.type() == QEvent.Type.Leave:
            self._set_hover(ChartHit("nothing"))
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self._pressed_at = event.position().toPoint()
        hit, span = self._hit(self._pressed_at), self._model.span
        self._pressed, self._drag = hit, None
        if span and hit.part in ("header", "cell") and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._pressed = None
            self._extend_to(hit.column)
        elif hit.part == "bracket" or self._is_on_selected_header(hit):
            self._drag = "move"
            if hit.block:
                self._select_at(hit)
        else:
            self._select_at(hit)
            self._drag = "select" if hit.part == "header" else "draw" if hit.part == "cell" else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, geometry = event.position().toPoint(), self.chart_geometry
        if not (self._pressed and self._drag and geometry):
            self._set_hover(self._hit(point))
        elif self._has_dragged(point) or self.marks.is_drawing or self.marks.drop_x is not None:
            column = geometry.column_at(point.x())
            if self._drag == "move":
                position = self._position_at(geometry, point)
                self.marks.drop_x = geometry.x(column + bool(position and position.after))
                self.reveal(column)
            else:
                self.marks.is_drawing = self._drag == "draw"
                self._extend_to(column)
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        hit, drag, geometry = self._pressed, self._drag, self.chart_geometry
        self._end_drag()
        if not (hit and geometry):
            return
        point, span, columns = event.position().toPoint(), self._model.span, geometry.chart.columns
        if drag == "move" and self._has_dragged(point):
            self.columns_dropped.emit(self._position_at(geometry, point))
        elif hit.part == "cell" and span and span.first < span.last:
            self.cells_dragged.emit(hit.column)
        elif hit.part == "cell":
            self.cell_clicked.emit()
        elif hit.part == "header" and hit.column == len(columns):
            self.add_clock_clicked.emit()
        elif hit.part == "header" and drag == "move":
            self._select_at(hit)
        elif hit.part == "gutter":
            self.gutter_clicked.emit(columns[hit.column].line)
        elif hit.part == "add_row":
            self.add_row_clicked.emit(event.globalPosition().toPoint())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        hit, chart = self._hit(event.position().toPoint()), self._model.chart
        column = chart.columns[hit.column] if chart and hit.column < len(chart.columns) else None
        if column and (
            hit.part in ("header", "bracket") or (hit.part == "cell" and column.kind in ("call", "other"))
        ):
            self._select_at(hit._replace(part="header") if hit.part == "cell" else hit)
            self.double_clicked.emit()
        else:
            self.mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() != QContextMenuEvent.Reason.Mouse:
            self.menu_requested.emit(self.selection_point())
            return
        hit, span = self._hit(event.pos()), self._model.span
        if hit.part in ("header", "cell") and span and span.first < span.last and hit.column in span.columns:
            self._model.select(span, self._model.rows[hit.row] if hit.part == "cell" else None)
        else:
            self._select_at(hit._replace(part="header") if hit.part == "gutter" else hit)
        self.menu_requested.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        model, key = self._model, Key(event.key())
        if not self.chart_geometry:
            return
        span, end = self._shown_span(), len(self.chart_geometry.chart.columns)
        here = self._moving_end(span) if span else -1
        targets = {Key.Key_Left: here - 1, Key.Key_Right: here + 1, Key.Key_Home: 0, Key.Key_End: end}
        if key in targets:
            column = min(max(targets[key], 0), end)
            if span and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._extend_to(column)
            else:
                model.select(Span(column, column), model.signal)
        elif key in (Key.Key_Up, Key.Key_Down):
            self._move_vertically(self.chart_geometry, span or Span(0, 0), down=key == Key.Key_Down)
        elif key == Key.Key_Escape and self._pressed:
            self._end_drag()
        elif key == Key.Key_Escape:
            model.select(None)
        else:
            super().keyPressEvent(event)

    def _move_vertically(self, geometry: ChartGeometry, span: Span, down: bool) -> None:
        """Move the selection up or down a row. Up from the header selects the enclosing code block."""
        model, statement = self._model, self._model.statement
        if span.block is not None and down:
            model.select(span._replace(block=None))
        elif model.signal or down:
            row = min(
                (geometry.row_index[model.signal] if model.signal else -1) + (1 if down else -1),
                len(model.rows) - 1,
            )
            model.select(span, model.rows[row] if row >= 0 else None)
        elif statement and statement.parent and statement.parent.kind != "def":
            model.select(geometry.chart.span_of(statement.parent))

    def _lay_out(self) -> None:
        chart = self._model.chart
        self.chart_geometry = ChartGeometry(chart, self._model.rows, self.fontMetrics()) if chart else None
        self._end_drag()
        if geometry := self.chart_geometry:
            height = min(self._corner.sizeHint().height(), geometry.top - 2)
            self._corner.setGeometry(2, geometry.top - height - 2, geometry.left - 5, height)
        self._update_scroll_bars()

    def _update_scroll_bars(self) -> None:
        geometry, size = self.chart_geometry, self.viewport().size()
        for bar, content, page in (
            (self.horizontalScrollBar(), geometry.width if geometry else 0, size.width()),
            (self.verticalScrollBar(), geometry.height if geometry else 0, size.height()),
        ):
            bar.setRange(0, max(content - page, 0))
            bar.setPageStep(page * 2 // 3)
            bar.setSingleStep(geometry.row_height if geometry else 1)
        self.scrollContentsBy(0, 0)

    def _shown_span(self) -> Span | None:
        """Return the selected columns, or None if they run past the “+” column that ends the chart."""
        span, chart = self._model.span, self._model.chart
        return span if span and chart and span.last <= len(chart.columns) else None

    def _on_selection_changed(self) -> None:
        span, signal = self._shown_span(), self._model.signal
        if span and self._anchor not in (span.first, span.last):
            self._anchor = span.first
        if span and self.chart_geometry and span.block is None:
            self.reveal(self._moving_end(span), self.chart_geometry.row_index[signal] if signal else None)
        self.viewport().update()

    def _moving_end(self, span: Span) -> int:
        return span.last if self._anchor == span.first else span.first

    def _hit(self, point: QPoint) -> ChartHit:
        return self.chart_geometry.hit(point) if self.chart_geometry else ChartHit("nothing")

    def _select_at(self, hit: ChartHit) -> None:
        model = self._model
        if hit.block and model.chart:
            model.select(model.chart.span_of(hit.block))
        elif hit.part in ("header", "cell"):
            model.select(Span(hit.column, hit.column), model.rows[hit.row] if hit.part == "cell" else None)
        elif hit.part in ("nothing", "name"):
            model.select(None)

    def _extend_to(self, column: int) -> None:
        if (chart := self._model.chart) and chart.columns:
            first, last = sorted(min(each, len(chart.columns) - 1) for each in (self._anchor, column))
            if (self._anchor, column) != (len(chart.columns),) * 2:
                self._model.select(Span(first, last), self._model.signal)

    def _is_on_selected_header(self, hit: ChartHit) -> bool:
        span = None if self._model.signal else self._model.span
        return bool(hit.part == "header" and self._model.statement and span and hit.column in span.columns)

    def _has_dragged(self, point: QPoint) -> bool:
        return abs(point.x() - self._pressed_at.x()) >= QApplication.startDragDistance()

    def _position_at(self, geometry: ChartGeometry, point: QPoint) -> Position | None:
        column = geometry.column_at(point.x())
        if column == len(geometry.chart.columns):
            return None
        return Position(Span(column, column), after=point.x() > geometry.header_rect(column).center().x())

    def _end_drag(self) -> None:
        self._pressed = self._drag = self.marks.drop_x = None
        self.marks.is_drawing = False
        self.viewport().update()

    def _set_hover(self, hit: ChartHit) -> None:
        if hit != self.marks.hover:
            self.marks.hover = hit
            shape = Qt.CursorShape.PointingHandCursor if hit.part in _TIPS else Qt.CursorShape.ArrowCursor
            self.viewport().setCursor(
                Qt.CursorShape.OpenHandCursor if self._is_on_selected_header(hit) else shape
            )
            self.viewport().update()

    def _tooltip(self, hit: ChartHit) -> str:
        chart = self._model.chart
        if not chart or hit.part == "nothing" or hit.part in _TIPS:
            return _(_TIPS.get(hit.part, ""))
        if hit.part == "name":
            signal = self._model.rows[hit.row]
            return f"{signal}\n{_(BUILTINS[signal.verb].help)}"
        if hit.column == len(chart.columns):
            return _("Click to add a clock.")
        statement = hit.block or chart.columns[hit.column]
        if hit.part == "cell":
            statement = statement.raised_by(self._model.rows[hit.row]) or statement
        lines = [_("Line {line}: {code}").format(line=statement.line, code=one_line(statement.code))]
        if problem := self.marks.problems.get(statement.line):
            lines.append(problem.message)
        if statement.kind == "call":
            lines.append(_("Double-click to open {name}.").format(name=statement.callee))
        return "\n".join(lines)
