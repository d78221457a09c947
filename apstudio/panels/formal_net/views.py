"""Widgets that show a formal net's diagrams as a table or as Venn diagrams."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QLabel, QTableView

from apstudio import theme
from apstudio.i18n import _
from apstudio.networks.formal import WordDiagram
from apstudio.networks.formal.diagrams.svg import DiagramColours, venn_svg
from apstudio.networks.formal.diagrams.venn_geometry import VENN_WIDTH
from apstudio.networks.formal.diagrams.word_diagram import DiagramTable, format_cell
from apstudio.theme import blend
from apstudio.widgets import HeadedTableModel, Index, Role

MAX_VENN_DIAGRAMS = 48
_ROWS_MEASURED = 64


def _venn_colours() -> DiagramColours:
    colours = theme.current()
    fires, unreliable = (blend(each, colours.surface, 0.24) for each in (colours.accent, colours.excitation))
    return DiagramColours(colours.surface, colours.text, colours.grid, fires, unreliable, colours.series)


class LegendLabel(QLabel):
    """Explains the colours of the diagrams, in the window's font however small the diagrams are drawn."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText)
        self._apply_theme()
        theme.changed.connect(self._apply_theme)

    def _apply_theme(self) -> None:
        entry = "<span style='background: {1}'>&nbsp;{0}&nbsp;</span>"
        self.setText("&ensp;".join(entry.format(*each) for each in _venn_colours().legend().items()))


class _DiagramTableModel(HeadedTableModel):
    table = DiagramTable((), (), ())

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        table, row, column = self.table, index.row(), index.column() - len(self.table.letters)
        diagram = table.diagrams[column] if table.diagrams and column >= 0 else None
        unreliable = diagram is not None and diagram.is_unreliable(row)
        match role:
            case Role.DisplayRole if column < 0:
                return str(row >> (-column - 1) & 1)
            case Role.DisplayRole:
                return format_cell(table.cells[column][row], unreliable)
            case Role.TextAlignmentRole:
                return Qt.AlignmentFlag.AlignCenter
            case Role.ForegroundRole if column < 0:
                return QColor(theme.current().faint_text)
            case Role.BackgroundRole if diagram:
                return QColor(_venn_colours().fill(diagram, row))
            case Role.ToolTipRole if unreliable:
                return _("Unreliable: it fires with some of the thresholds and not with others.")
        return None


class DiagramTableView(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self._model = _DiagramTableModel(self)
        self.setModel(self._model)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setResizeContentsPrecision(_ROWS_MEASURED)
        header.setStretchLastSection(True)

    def show_table(self, table: DiagramTable) -> None:
        self._model.table = table
        self._model.reset((*table.letters, *table.columns), range(table.row_count))
        self.resizeColumnsToContents()


class VennView(QAbstractScrollArea):
    """Shows Venn diagrams. One row is scaled to fit the widget, and several rows scroll."""

    def __init__(self) -> None:
        super().__init__()
        self.diagrams: Sequence[WordDiagram] = ()
        self._renderer = QSvgRenderer(self)
        self._svg_key: tuple[DiagramColours, int] | None = None
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.verticalScrollBar().setSingleStep(24)

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 90)

    def show_diagrams(self, diagrams: Sequence[WordDiagram]) -> None:
        self.diagrams, self._svg_key = diagrams, None
        self._update_scroll_range()
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_scroll_range()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(theme.current().surface))
            if self.diagrams:
                self._renderer.render(
                    painter, self._picture_rect().translated(0, -self.verticalScrollBar().value())
                )

    def _update_scroll_range(self) -> None:
        overflow = int(self._picture_rect().height()) - self.viewport().height() if self.diagrams else 0
        self.verticalScrollBar().setRange(0, max(overflow, 0))
        self.verticalScrollBar().setPageStep(self.viewport().height())

    def _picture_rect(self) -> QRectF:
        """Return the rectangle to draw in. Rebuild the SVG if the theme or the diagrams per row changed."""
        # Always reserve the scroll bar's width, or showing and hiding it would change the layout.
        free_width, free_height = self.width() - self.verticalScrollBar().sizeHint().width(), self.height()
        narrowest = VENN_WIDTH * (0.36 if max(len(each.letters) for each in self.diagrams) < 3 else 0.8)
        per_row = max(int(free_width / narrowest), 1)
        if self._svg_key != (_venn_colours(), per_row):
            self._svg_key = _venn_colours(), per_row
            self._renderer.load(venn_svg(self.diagrams, *self._svg_key, legend=False).encode())
        size = self._renderer.viewBoxF().size()
        size *= min(
            free_width / size.width(), free_height / size.height() if len(self.diagrams) <= per_row else 1
        )
        left, top = (self.viewport().width() - size.width()) / 2, max(free_height - size.height(), 0) / 2
        return QRectF(left, top, size.width(), size.height())
