"""A table of results that sorts, copies and draws bars."""

import csv
import io
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from apstudio import theme
from apstudio.app.style import faded, named, plain_tooltip
from apstudio.app.widgets import ROOT, Index, add_menu_action
from apstudio.formats.cells.formulas import guarded
from apstudio.i18n import _
from apstudio.networks.maps.wording import number_text

Role = Qt.ItemDataRole
_SAMPLED_ROWS = 60
_NAME_WIDTH = 130


class Entry(NamedTuple):
    text: str
    number: float | None = None
    """What it sorts by and is copied as."""
    bar: tuple[float, float] | None = None
    """Its two ends, from −1 to 1."""
    tint: float = 0
    tip: str = ""
    faint: bool = False
    is_name: bool = False
    """It stands to the left, as the first column does."""


class Row(NamedTuple):
    subject: Any
    entries: Sequence[Entry]


class Listing(NamedTuple):
    headers: tuple[str, ...]
    rows: list[Row]
    summary: str
    lines: int = 1
    """Of text in a row."""


def figure(number: float, signed: bool = False, **looks: Any) -> Entry:
    return Entry(number_text(number, signed), float(number), **looks)


def sign_colour(value: float, strength: float = 1) -> QColor:
    colours = theme.current()
    return faded(colours.excitation if value > 0 else colours.inhibition, strength)


def tint_of(share: float) -> QColor | None:
    return sign_colour(share, 0.1 + 0.45 * min(abs(share), 1)) if share else None


class RowsModel(QAbstractTableModel):
    headers: Sequence[str] = ()
    rows: Sequence[Row] = ()
    typed: Callable[[Any, str], object] | None = None
    typed_column = -1

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.headers)

    def entry(self, index: Index) -> Entry:
        return self.rows[index.row()].entries[index.column()]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.headers):
            return None
        if role == Role.ToolTipRole:
            return plain_tooltip(self.headers[section])
        return self.headers[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        entry = self.entry(index)
        if role == Role.DisplayRole:
            return entry.text
        if role == Role.EditRole:
            return "" if entry.number is None else f"{entry.number:.12g}"
        if role == Role.ToolTipRole and (entry.tip or entry.text):
            return plain_tooltip(entry.tip or entry.text)
        if role == Role.TextAlignmentRole and index.column() and not entry.is_name:
            return Qt.AlignmentFlag.AlignCenter
        if role == Role.ForegroundRole and entry.faint:
            return faded(theme.current().faint_text, 0.75)
        return tint_of(entry.tint) if role == Role.BackgroundRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = super().flags(index)
        return usual | Qt.ItemFlag.ItemIsEditable if index.column() == self.typed_column else usual

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if self.typed and value != self.data(index, Role.EditRole):
            self.typed(self.rows[index.row()].subject, value)
        return True


class _Bars(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model = index.model()
        # The usual highlight would hide the tints and the bars.
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(theme.current().surface))
            painter.fillRect(option.rect, faded(theme.current().accent, 0.14))
            option = QStyleOptionViewItem(option)
            option.state &= ~(QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus)
        if isinstance(model, RowsModel) and (ends := model.entry(index).bar):
            room = QRectF(option.rect).adjusted(3, 3, -3, -3)
            left, right = (room.center().x() + end * room.width() / 2 for end in sorted(ends))
            middle = room.center().x()
            for start, end, sign in ((left, min(right, middle), -1), (max(left, middle), right, 1)):
                if end > start:
                    painter.fillRect(
                        QRectF(start, room.top(), end - start, room.height()), sign_colour(sign, 0.45)
                    )
        super().paint(painter, option, index)


class RowsView(QTableView):
    picked = Signal(object)
    """The subject of the row that the user has gone to."""

    def __init__(self, name: str) -> None:
        super().__init__()
        named(self, name)
        self.table = RowsModel(self)
        self._given: Sequence[Row] = ()
        self.setModel(self.table)
        self.setItemDelegate(_Bars(self))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setMinimumSectionSize(20)
        header.setHighlightSections(False)
        header.setResizeContentsPrecision(_SAMPLED_ROWS)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(lambda: self._reset(self.table.headers))
        self.selectionModel().currentRowChanged.connect(self._announce)
        add_menu_action(self, _("Copy the table"), QKeySequence.StandardKey.Copy, self.copy)

    @property
    def subject(self) -> Any:
        row = self.currentIndex().row()
        return self.table.rows[row].subject if row >= 0 else None

    def allow_typing(self, column: int, typed: Callable[[Any, str], object] | None) -> None:
        self.table.typed_column, self.table.typed = column if typed else -1, typed

    def show_rows(self, headers: Sequence[str], rows: Sequence[Row], lines: int = 1) -> None:
        """With the same subjects as before, the order, the selection and any typing stay as they are."""
        self.setWordWrap(lines > 1)
        self.verticalHeader().setDefaultSectionSize(lines * self.fontMetrics().lineSpacing() + 7)
        table, before, self._given = self.table, self._given, rows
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
        """As cells that a spreadsheet takes."""
        text = io.StringIO()
        writer = csv.writer(text, "excel-tab", lineterminator="\n")
        writer.writerow(map(guarded, self.table.headers))
        writer.writerows(map(_copied, row.entries) for row in self.table.rows)
        QGuiApplication.clipboard().setText(text.getvalue())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _fit_columns(self) -> None:
        header, rows = self.horizontalHeader(), self.table.rows[:_SAMPLED_ROWS]
        measure = self.fontMetrics().horizontalAdvance
        for column, title in enumerate(self.table.headers[1:], 1):
            entries = [row.entries[column] for row in rows]
            widest = max((measure(entry.text) for entry in entries), default=0)
            least = 84 if any(entry.bar for entry in entries) else 0
            header.resizeSection(column, max(least, min(max(widest, measure(title)), 2 * _NAME_WIDTH) + 14))
        self._share_width()

    def _share_width(self) -> None:
        """The first column takes what the others leave."""
        header = self.horizontalHeader()
        if header.count():
            others = header.length() - header.sectionSize(0)
            header.resizeSection(0, max(_NAME_WIDTH, self.viewport().width() - others))

    def _reset(self, headers: Sequence[str]) -> None:
        header, table = self.horizontalHeader(), self.table
        column, rows = header.sortIndicatorSection(), list(self._given)
        if sorted_by := 0 <= column < len(headers):
            falling = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            rows.sort(key=lambda row: _order(row.entries[column]), reverse=falling)
        header.setSortIndicatorShown(sorted_by)
        table.beginResetModel()
        table.headers, table.rows = headers, rows
        table.endResetModel()
        self._fit_columns()

    def _announce(self) -> None:
        if self.subject is not None:
            self.picked.emit(self.subject)


def _order(entry: Entry) -> tuple[float, str]:
    return entry.number or 0, entry.text.casefold()


def _copied(entry: Entry) -> str | float:
    """A swing is copied as its text, so that it cannot pass for a steady value."""
    return guarded(entry.text) if entry.number is None or "…" in entry.text else entry.number
