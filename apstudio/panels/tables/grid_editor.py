"""A spreadsheet editor for one table, with copy, paste, and adding or deleting rows and columns."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QItemSelectionModel, QObject, Qt, Signal
from PySide6.QtGui import QAction, QFocusEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QLineEdit, QTableView, QWidget

from apstudio.app.import_preview import cell_width, configure_table_view, fit_columns
from apstudio.app.services import Document, Notifier
from apstudio.errors import Error
from apstudio.formats.cells.options import ReadOptions
from apstudio.formats.cells.sheets import check_cell_count, parse_sheet
from apstudio.formats.cells.writing import unescape_formula
from apstudio.i18n import _, ngettext
from apstudio.model.tables import Table
from apstudio.style import icon
from apstudio.widgets import ENTER_KEYS, HeadedTableModel, Index, Role, add_menu_action, copy_cells

NO_TABLE = Table((), ())
_TEXT_ROLES = (Role.DisplayRole, Role.EditRole)
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable
Keys = QKeySequence.StandardKey


class TableModel(HeadedTableModel):
    """The Qt model of a `Table`. It is editable if given `on_edit`, which takes (row, column, text)."""

    def __init__(self, parent: QObject, on_edit: Callable[[int, int, str], object] | None = None) -> None:
        super().__init__(parent)
        self.table = NO_TABLE
        self._on_edit = on_edit

    def show(self, table: Table) -> None:
        """Set the table. If its columns and row count are unchanged, the view keeps its selection."""
        before, self.table = self.table, table
        if table.columns == before.columns and len(table.rows) == len(before.rows) > 0:
            self.rows = table.rows
            self.dataChanged.emit(self.index(0, 0), self.index(len(table.rows) - 1, len(table.columns) - 1))
        else:
            self.reset(table.columns, table.rows)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        return self.rows[index.row()][index.column()] if role in _TEXT_ROLES else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal:
            return super().headerData(section, orientation, role)
        return section + 1 if role == Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if self._on_edit else _READ_ONLY

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if self._on_edit:
            self._on_edit(index.row(), index.column(), str(value))
        return bool(self._on_edit)


def size_text(table: Table) -> str:
    rows, columns = len(table.rows), len(table.columns)
    return _("{rows}, {columns}").format(
        rows=ngettext("{count:,} row", "{count:,} rows", rows).format(count=rows),
        columns=ngettext("{count:,} column", "{count:,} columns", columns).format(count=columns),
    )


class GridEditor(QTableView):
    def __init__(self, document: Document, notifier: Notifier) -> None:
        super().__init__()
        self._document, self._notifier = document, notifier
        self._name: str | None = None
        self._model = TableModel(self, self._set_cell)
        configure_table_view(self, self._model)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self._add_action("copy", _("Copy"), "content-copy", self._copy, Keys.Copy)
        self._add_action("cut", _("Cut"), "content-cut", self._cut, Keys.Cut)
        self._add_action("paste", _("Paste"), "content-paste", self._paste, Keys.Paste)
        self._add_action("clear", _("Clear the cells"), "eraser", self._clear, Keys.Delete)
        self.shape_actions = [
            self._add_action("add_row", _("Add a row"), "table-row-plus-after", self._add_row),
            self._add_action("add_column", _("Add a column"), "table-column-plus-after", self._add_column),
            self._add_action("delete_rows", _("Delete the rows"), "table-row-remove", self._delete_rows),
            self._add_action(
                "delete_columns", _("Delete the columns"), "table-column-remove", self._delete_columns
            ),
        ]
        self._add_action("rename_column", _("Rename the column…"), "rename-box", self._rename_current_column)
        self.horizontalHeader().sectionDoubleClicked.connect(self._rename_column)
        document.commit_requested.connect(self.finish_typing)

    @property
    def table(self) -> Table:
        return self._model.table

    def show_table(self, name: str | None) -> None:
        table = NO_TABLE if name is None else self._document.project.tables[name]
        before, same, current = self.table, name == self._name, self.currentIndex()
        self._name = name
        if table is before:
            return
        scrolled = self.verticalScrollBar().value(), self.horizontalScrollBar().value()
        if not same:
            self._model.show(NO_TABLE)
        self._model.show(table)
        if not same or table.columns != before.columns:
            fit_columns(self)
        if same and not self.currentIndex().isValid():
            self.updateGeometries()
            self._go_to(current.row(), current.column())
            self.verticalScrollBar().setValue(scrolled[0])
            self.horizontalScrollBar().setValue(scrolled[1])

    def finish_typing(self) -> None:
        if (box := self.indexWidget(self.currentIndex())) is not None:
            self.commitData(box)
            self.closeEditor(box, self.itemDelegate().EndEditHint.NoHint)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        # Enter moves down, as in a spreadsheet. Otherwise the next value typed would replace this one.
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:
            self._go_to(self.currentIndex().row() + 1, self.currentIndex().column())

    def _add_action(
        self, name: str, title: str, icon_name: str, run: Callable[[], object], key: Keys = Keys.UnknownKey
    ) -> QAction:
        def run_after_typing() -> None:
            self.finish_typing()
            run()

        action = add_menu_action(self, title, key, run_after_typing)
        action.setObjectName(name)
        action.setIcon(icon(icon_name))
        return action

    def _edit(self, title: str, change: Callable[[Table], Table]) -> bool:
        """Apply `change` as one undo step, and return whether the table changed."""
        document = self._document
        if self._name is None:
            return False
        try:
            table = change(self.table)
        except Error as error:
            self._notifier.status.emit(str(error))
            return False
        with document.editor.edit(title):
            if table != self.table:
                document.project.set_table(self._name, table)
        return document.editor.last_edit_applied

    def _selected_ranges(self) -> tuple[range, range]:
        """Return the selected rows and columns. This uses the corners, since listing all cells is slow."""
        selection = self.selectionModel().selection()
        parts = [selection.at(number) for number in range(selection.count())]
        if not parts:
            return range(0), range(0)
        rows = range(min(part.top() for part in parts), max(part.bottom() for part in parts) + 1)
        return rows, range(min(part.left() for part in parts), max(part.right() for part in parts) + 1)

    def _go_to(self, row: int, column: int) -> None:
        index = self._model.index(
            min(row, len(self.table.rows) - 1), min(column, len(self.table.columns) - 1)
        )
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _set_cell(self, row: int, column: int, text: str) -> None:
        self._edit(_("Edit a cell"), lambda table: table.with_cells(row, column, [[text]]))
        self.setColumnWidth(column, max(self.columnWidth(column), cell_width(self, text)))

    def _copy(self) -> None:
        rows, columns = self._selected_ranges()
        if rows:
            copy_cells(row[columns.start : columns.stop] for row in self.table.rows[rows.start : rows.stop])

    def _cut(self) -> None:
        self._copy()
        self._clear()

    def _clear(self) -> None:
        rows, columns = self._selected_ranges()
        block = [[""] * len(columns)] * len(rows)
        self._edit(_("Clear cells"), lambda table: table.with_cells(rows.start, columns.start, block))

    def _paste(self) -> None:
        rows, columns = self._selected_ranges()
        text, source = QApplication.clipboard().text(), _("Pasted cells")

        def pasted(table: Table) -> Table:
            # Spreadsheets copy with tabs, so a comma is part of a cell.
            grid = parse_sheet(text, source, ReadOptions(separator="\t")).grid
            block = [list(map(unescape_formula, row)) or [""] for row in grid]
            if len(block) == 1 == len(block[0]):
                block = [block[0] * (len(columns) or 1)] * (len(rows) or 1)
            top = rows.start if rows else len(table.rows)
            width = max(len(table.columns), columns.start + max(map(len, block), default=0))
            check_cell_count(source, width * max(len(table.rows), top + len(block)))
            return table.with_cells(top, columns.start, block)

        self._edit(_("Paste cells"), pasted)

    def _add_row(self) -> None:
        position = self._selected_ranges()[0].stop or len(self.table.rows)
        if self._edit(_("Add a row"), lambda table: table.with_new_rows(position)):
            self._go_to(position, 0)
            self.setFocus()

    def _add_column(self) -> None:
        rows, columns = self._selected_ranges()
        position = columns.stop or len(self.table.columns)
        if self._edit(_("Add a column"), lambda table: table.with_new_columns(position)):
            self._go_to(rows.start, position)
            self._rename_column(position)

    def _delete_rows(self) -> None:
        self._edit(_("Delete rows"), lambda table: table.without_rows(self._selected_ranges()[0]))

    def _delete_columns(self) -> None:
        self._edit(_("Delete columns"), lambda table: table.without_columns(self._selected_ranges()[1]))

    def _rename_current_column(self) -> None:
        self._rename_column(self._selected_ranges()[1].start)

    def _rename_column(self, column: int) -> None:
        header, name = self.horizontalHeader(), self._name
        box = HeaderEditor(self.table.columns[column], self)
        box.setGeometry(
            header.sectionViewportPosition(column), 0, max(header.sectionSize(column), 110), header.height()
        )

        def rename(text: str) -> None:
            if name == self._name and column < len(self.table.columns):
                self._edit(_("Rename a column"), lambda table: table.with_header(column, text))

        box.entered.connect(rename)
        self._document.commit_requested.connect(box.finish)
        box.show()
        box.setFocus()


class HeaderEditor(QLineEdit):
    """A temporary editor over a header. Enter or losing the focus emits `entered`; Escape cancels."""

    entered = Signal(str)

    def __init__(self, text: str, view: QTableView) -> None:
        super().__init__(text, view.horizontalHeader())
        self._view = view
        self._open = True
        self.setObjectName("header")
        self.selectAll()

    def finish(self, keep: bool = True) -> None:
        if self._open:
            self._open = False
            if self.hasFocus():
                self._view.setFocus()
            self.hide()
            self.deleteLater()
            if keep:
                self.entered.emit(self.text())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (*ENTER_KEYS, Qt.Key.Key_Escape):
            self.finish(keep=event.key() != Qt.Key.Key_Escape)
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.finish()
