"""A table of results that sorts, copies, saves and draws bars."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from apstudio import theme
from apstudio.app.services import FileDialogs
from apstudio.formats.cells.writing import ResultTable
from apstudio.i18n import N_, _
from apstudio.networks.maps.cognitive_map import natural_key
from apstudio.networks.maps.formatting import format_number
from apstudio.panels.maps.bar_chart import ChartData
from apstudio.style import faded, named, plain_tooltip, sign_colour
from apstudio.widgets import HeadedTableModel, Index, Role, add_menu_action, copy_cells, tool_button

TABLE_FORMATS = {".xlsx": N_("Excel workbook (*.xlsx)"), ".csv": N_("Table as CSV (*.csv)")}
_SAMPLED_ROWS = 60
_MIN_NAME_WIDTH, _MIN_NUMBER_WIDTH, _MIN_BAR_WIDTH = 60, 44, 70
_NAME_WIDTH, _MAX_NAME_WIDTH, _MAX_COLUMN_WIDTH = 110, 180, 340
_MAX_WRAPPED_ROWS, _MAX_LINES = 2000, 20
_PADDING = 8
_BAR_HEIGHT = 4


class ResultCell(NamedTuple):
    text: str
    number: float | None = None
    """The cell's numeric value, which is used instead of its text for sorting and copying."""
    bar: tuple[float, float] | None = None
    """The two ends of the bar drawn in the cell, each from −1 to 1."""
    tint: float = 0
    tip: str = ""
    faint: bool = False
    is_name: bool = False
    """Whether the cell holds a name, which is aligned to the left instead of centred."""


class ResultRow(NamedTuple):
    subject: Any
    """What the row is about: a concept's name, an expert's name, a link or a loop."""
    cells: Sequence[ResultCell]


class ResultSet(NamedTuple):
    headers: tuple[str, ...]
    rows: list[ResultRow]
    summary: str
    lines: int = 1
    """How many lines the first cell of each row has. A single line wraps if it is too long."""
    table: ResultTable | None = None
    """A fuller table to write when the user saves the result, or None to save the displayed rows."""
    chart: ChartData | None = None


def named_row(name: str, *cells: ResultCell, tip: str = "") -> ResultRow:
    return ResultRow(name, (ResultCell(name, tip=tip), *cells))


def number_cell(number: float, signed: bool = False, **style: Any) -> ResultCell:
    return ResultCell(format_number(number, signed), float(number), **style)


def tint_colour(share: float) -> QColor | None:
    return sign_colour(share, 0.1 + 0.45 * min(abs(share), 1)) if share else None


class ResultModel(HeadedTableModel):
    rows: Sequence[ResultRow]
    editors: Mapping[int, Callable[[Any, str], object]] = {}
    """By editable column, a function to call with the edited row's `ResultRow.subject` and the typed text."""

    def cell(self, index: Index) -> ResultCell:
        return self.rows[index.row()].cells[index.column()]

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        cell = self.cell(index)
        if role == Role.DisplayRole:
            return cell.text
        if role == Role.EditRole:
            return ("" if cell.faint else cell.text) if cell.number is None else f"{cell.number:.12g}"
        if role == Role.ToolTipRole:
            return plain_tooltip(cell.tip or cell.text)
        if role == Role.TextAlignmentRole and index.column() and not cell.is_name:
            return Qt.AlignmentFlag.AlignCenter
        if role == Role.ForegroundRole and cell.faint:
            return faded(theme.current().faint_text, 0.75)
        return tint_colour(cell.tint) if role == Role.BackgroundRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = super().flags(index)
        return usual | Qt.ItemFlag.ItemIsEditable if index.column() in self.editors else usual

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.data(index, Role.EditRole):
            self.editors[index.column()](self.rows[index.row()].subject, value)
        return True


class _BarDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model = index.model()
        # Draw a translucent selection, because the standard one would hide the tints and bars.
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(theme.current().surface))
            painter.fillRect(option.rect, faded(theme.current().accent, 0.14))
            option = QStyleOptionViewItem(option)
            option.state &= ~(QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus)
        if isinstance(model, ResultModel) and (ends := model.cell(index).bar):
            # The bar is drawn below the text, because digits on top of a bar are hard to read.
            area = QRectF(option.rect).adjusted(3, option.rect.height() - _BAR_HEIGHT, -3, 0)
            left, right = (area.center().x() + end * area.width() / 2 for end in sorted(ends))
            middle = area.center().x()
            for start, end, sign in ((left, min(right, middle), -1), (max(left, middle), right, 1)):
                if end > start:
                    bar = QRectF(start, area.top(), end - start, area.height())
                    painter.fillRect(bar, sign_colour(sign, 0.8))
        super().paint(painter, option, index)


class ResultView(QTableView):
    row_selected = Signal(object)
    """Emitted with the `subject`, such as a concept, of the row that became current."""

    def __init__(self, name: str, file_dialogs: FileDialogs | None = None) -> None:
        super().__init__()
        self._saved: ResultTable | None = None
        named(self, name)
        self.table = ResultModel(self)
        self._lines = 1
        self.reserved_texts: Mapping[int, str] = {}
        """Sample texts by column, which always fit, so that a column's width stays as its numbers change."""
        self._unsorted: Sequence[ResultRow] = ()
        self.setModel(self.table)
        self.setItemDelegate(_BarDelegate(self))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setMinimumSectionSize(20)
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag(Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap))
        header.setResizeContentsPrecision(_SAMPLED_ROWS)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(lambda: self._reset(self.table.headers))
        self.selectionModel().currentRowChanged.connect(self._on_current_changed)
        add_menu_action(self, _("Copy the table"), QKeySequence.StandardKey.Copy, self.copy)
        if file_dialogs:
            save = partial(self._save, file_dialogs)
            self.save_button = tool_button("save_table", "table-arrow-down", _("Save the table…"), save)
            add_menu_action(self, _("Save the table…"), QKeySequence.StandardKey.UnknownKey, save)

    @property
    def subject(self) -> Any:
        row = self.currentIndex().row()
        return self.table.rows[row].subject if row >= 0 else None

    def selected_subjects(self) -> list[Any]:
        return [self.table.rows[index.row()].subject for index in self.selectionModel().selectedRows()]

    def show_result(self, result: ResultSet) -> None:
        self.show_rows(result.headers, result.rows, result.lines)
        self._saved = result.table
        self.save_button.setEnabled(bool(result.rows))

    def show_rows(self, headers: Sequence[str], rows: Sequence[ResultRow], lines: int = 1) -> None:
        """Fill the table with rows that are `lines` lines of text high.

        If the headers and the rows' subjects are unchanged, the sort order, selection and open editor stay.
        """
        # A row about a link has one line for its cause and one for its effect, so neither may wrap.
        self.setWordWrap(lines == 1)
        self._lines = lines
        self.verticalHeader().setDefaultSectionSize(lines * self.fontMetrics().lineSpacing() + 7)
        table, before, self._unsorted = self.table, self._unsorted, rows
        if headers == table.headers and [row.subject for row in rows] == [row.subject for row in before]:
            fresh = {id(old): new for old, new in zip(before, rows, strict=True)}
            table.rows = [fresh[id(row)] for row in table.rows]
            self.viewport().update()
            self._fit_columns()
            return
        if headers != table.headers:
            with QSignalBlocker(self.horizontalHeader()):
                self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._reset(headers)

    def copy(self) -> None:
        shown = self._shown_table()
        copy_cells([shown.headers, *shown.rows])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _shown_table(self) -> ResultTable:
        """Return the table in its displayed order, without the columns of buttons, which have no header."""
        columns = [at for at, header in enumerate(self.table.headers) if header]
        rows = [[_plain_value(row.cells[at]) for at in columns] for row in self.table.rows]
        return ResultTable(_("Table"), [self.table.headers[at] for at in columns], rows)

    def _save(self, file_dialogs: FileDialogs) -> None:
        table = self._saved or self._shown_table()
        if path := file_dialogs.choose_export(_("Save the table"), _("table"), TABLE_FORMATS):
            file_dialogs.export(path, partial(table.save, path))

    def _fit_columns(self) -> None:
        """Size the columns, giving the first the spare width. Headers and names wrap to avoid scrolling."""
        header, titles = self.horizontalHeader(), self.table.headers
        if not titles:
            return
        least, wanted = zip(*map(self._width_range, range(len(titles))), strict=True)
        width = self.viewport().width()
        share = min(max(width - sum(least), 0) / (sum(wanted) - sum(least) or 1), 1)
        sizes = [int(low + share * (high - low)) for low, high in zip(least, wanted, strict=True)]
        if width < sum(least):
            # The table scrolls in any case, so squeezing the names would gain nothing.
            sizes[0] = max(least[0], min(wanted[0], _NAME_WIDTH))
        sizes[0] += max(width - sum(sizes), 0)
        for column, size in enumerate(sizes):
            header.resizeSection(column, size)
        if self._lines == 1 and len(self.table.rows) <= _MAX_WRAPPED_ROWS:
            for number, row in enumerate(self.table.rows):
                self.setRowHeight(number, self._wrapped_height(row.cells[0].text, sizes[0]))
        header.setFixedHeight(max(map(self._wrapped_height, titles, sizes)))
        self.updateGeometries()

    def _width_range(self, column: int) -> tuple[int, int]:
        """Return the least width of a column, at which its texts wrap, and the width at which they do not."""
        title, header = self.table.headers[column], self.horizontalHeader()
        cells = [row.cells[column] for row in self.table.rows[:_SAMPLED_ROWS]]
        whole = self._text_width([title])
        least = max(self._text_width(title.split()), whole // 2, min(whole, _MIN_NUMBER_WIDTH))
        if column == header.sortIndicatorSection():
            arrow = header.style().pixelMetric(QStyle.PixelMetric.PM_HeaderMarkSize) + _PADDING
            least, whole = least + arrow, whole + arrow
        if column == 0 or any(cell.is_name for cell in cells):
            lines = [line for cell in cells for line in cell.text.splitlines()]
            longest = min(self._text_width(lines), _MAX_COLUMN_WIDTH if column else _MAX_NAME_WIDTH)
            longest_word = min(self._text_width(" ".join(lines).split()), _NAME_WIDTH)
            names = _NAME_WIDTH if column else longest_word if self._lines == 1 else longest
            least, whole = max(least, names, _MIN_NAME_WIDTH), max(whole, longest)
        else:
            texts = [self.reserved_texts.get(column, ""), *(cell.text for cell in cells if not cell.faint)]
            bars = (_MIN_BAR_WIDTH for cell in cells if cell.bar)
            least = max(least, header.minimumSectionSize(), self._text_width(texts), *bars)
        return min(least, _MAX_COLUMN_WIDTH), min(max(least, whole), _MAX_COLUMN_WIDTH)

    def _text_width(self, texts: Iterable[str]) -> int:
        return max(map(self.fontMetrics().horizontalAdvance, texts), default=0) + _PADDING

    def _wrapped_height(self, text: str, width: int) -> int:
        metrics, room, lines = self.fontMetrics(), width - _PADDING + 1, 1
        if metrics.horizontalAdvance(text) > room:
            needed = metrics.boundingRect(0, 0, room, 0, Qt.TextFlag.TextWordWrap, text).height()
            lines = min(round(needed / metrics.lineSpacing()), _MAX_LINES)
        return lines * metrics.lineSpacing() + 7

    def _reset(self, headers: Sequence[str]) -> None:
        header = self.horizontalHeader()
        column, rows = header.sortIndicatorSection(), list(self._unsorted)
        if sorted_by := 0 <= column < len(headers):
            descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            rows.sort(key=lambda row: _sort_key(row.cells[column]), reverse=descending)
        header.setSortIndicatorShown(sorted_by)
        self.table.reset(headers, rows)
        self._fit_columns()

    def _on_current_changed(self) -> None:
        if self.subject is not None:
            self.row_selected.emit(self.subject)


def _sort_key(cell: ResultCell) -> tuple[float, str]:
    return cell.number or 0, natural_key(cell.text)


def _plain_value(cell: ResultCell) -> str | float | None:
    """Return a table cell's number for export, or its text if it has no number or reads “low … high”."""
    return cell.text or None if cell.number is None or "…" in cell.text else cell.number
