"""A read-only table and a gallery of pictures. Cells are computed only when they are needed."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtWidgets import QListView, QTableView

from apstudio.app.import_preview import configure_table_view, fit_columns
from apstudio.app.services import BackgroundTasks
from apstudio.i18n import _
from apstudio.style import named, plain_tooltip
from apstudio.widgets import HeadedTableModel, Index, Role, add_menu_action, copy_cells

THUMBNAIL_SIZE = 36


def format_share(share: float) -> str:
    return "—" if math.isnan(share) else f"{share:.1%}"


class GridColumn(NamedTuple):
    """A column of a `GridView`.

    `value` and `picture` take the number that identifies a row, such as an example's index. Only the first
    column may have pictures.
    """

    header: str
    value: Callable[[int], Any]
    format: Callable[[Any], str] = str
    help: str = ""
    picture: Callable[[int], QImage] | None = None


class GridModel(HeadedTableModel):
    columns: Sequence[GridColumn] = ()

    def show(self, columns: Sequence[GridColumn], rows: Sequence[int]) -> None:
        self.columns = columns
        self.reset([column.header for column in columns], rows)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.ToolTipRole and section < len(self.columns) and self.columns[section].help:
            return plain_tooltip(self.columns[section].help)
        return super().headerData(section, orientation, role)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        column, row = self.columns[index.column()], self.rows[index.row()]
        if role == Role.DecorationRole and column.picture:
            return column.picture(row)
        return column.format(column.value(row)) if role == Role.DisplayRole else None


class GridView(QTableView):
    """A read-only table view that sorts by a click on a header, and can be copied to the clipboard.

    If it is given `tasks`, it sorts in the background.
    """

    row_chosen = Signal(int)
    """Emitted with the row that the user clicked, or moved to with the keys."""

    def __init__(self, name: str, tasks: BackgroundTasks | None = None) -> None:
        super().__init__()
        self.grid, self._tasks = GridModel(self), tasks
        self._unsorted: Sequence[int] = ()
        configure_table_view(named(self, name), self.grid)
        self._text_height = self.verticalHeader().defaultSectionSize()
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setStretchLastSection(True)
        header.setResizeContentsPrecision(15)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._sort)
        self.selectionModel().selectionChanged.connect(self._on_selection_changed)
        add_menu_action(self, _("Copy the table"), QKeySequence.StandardKey.Copy, self._copy)

    def show_rows(self, columns: Sequence[GridColumn] = (), rows: Sequence[int] = ()) -> None:
        header = self.horizontalHeader()
        with QSignalBlocker(header):
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        has_pictures = bool(columns and columns[0].picture)
        self.verticalHeader().setDefaultSectionSize(THUMBNAIL_SIZE + 3 if has_pictures else self._text_height)
        self._unsorted = rows
        self.grid.show(columns, rows)
        header.setSortIndicatorShown(False)
        fit_columns(self)
        if has_pictures:
            self.resizeColumnToContents(0)

    def _sort(self, section: int, order: Qt.SortOrder) -> None:
        columns, rows = self.grid.columns, self._unsorted
        self.horizontalHeader().setSortIndicatorShown(section >= 0)

        def sort() -> Sequence[int]:
            if section < 0:
                return rows
            ascending = _sorted_rows(rows, columns[section].value)
            return ascending[::-1] if order == Qt.SortOrder.DescendingOrder else ascending

        def show(ordered: Sequence[int]) -> None:
            if self._unsorted is rows and self.grid.columns is columns:
                self.grid.show(columns, ordered)

        if self._tasks is not None:
            self._tasks.compute(self, sort, show)
        else:
            show(sort())

    def _on_selection_changed(self) -> None:
        for index in self.selectedIndexes()[:1]:
            self.row_chosen.emit(self.grid.rows[index.row()])

    def _copy(self) -> None:
        columns = self.grid.columns
        rows = ([column.format(column.value(row)) for column in columns] for row in self.grid.rows)
        copy_cells([self.grid.headers, *rows])


class Gallery(QListView):
    """Shows pictures side by side, each above its caption."""

    PICTURE_SIZE = 56

    def __init__(self, name: str) -> None:
        super().__init__()
        self._grid = GridModel(self)
        named(self, name).setModel(self._grid)
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setBatchSize(2000)
        self.setUniformItemSizes(True)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setGridSize(QSize(self.PICTURE_SIZE + 20, self.PICTURE_SIZE + self.fontMetrics().height() + 10))

    def show_pictures(self, column: GridColumn, rows: Sequence[int]) -> None:
        self._grid.show([column], rows)


def _sorted_rows(rows: Sequence[int], value: Callable[[int], Any]) -> list[int]:
    """Return the rows whose values are numbers in ascending order, and then the others alphabetically."""
    numbers, texts = dict[int, float](), dict[int, str]()
    for row in rows:
        cell = value(row)
        try:
            numbers[row] = math.inf if math.isnan(number := float(cell)) else number
        except ValueError:
            texts[row] = cell.casefold()
    return sorted(numbers, key=numbers.__getitem__) + sorted(texts, key=texts.__getitem__)
