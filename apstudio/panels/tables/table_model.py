"""A Qt table model for a `Table`."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt

from apstudio.app.widgets import ROOT, Index
from apstudio.i18n import _, ngettext
from apstudio.model.tables import Table

NO_TABLE = Table((), ())


class TableModel(QAbstractTableModel):
    """Cells are editable if `on_edit` is given. It is called with the row, column and new text."""

    def __init__(self, parent: QObject, on_edit: Callable[[int, int, str], object] | None = None) -> None:
        super().__init__(parent)
        self.table = NO_TABLE
        self._on_edit = on_edit

    def show(self, table: Table) -> None:
        """Set the table. If its columns and row count are unchanged, the view keeps its selection."""
        if table.columns == self.table.columns and len(table.rows) == len(self.table.rows) > 0:
            self.table = table
            self.dataChanged.emit(self.index(0, 0), self.index(len(table.rows) - 1, len(table.columns) - 1))
        else:
            self.beginResetModel()
            self.table = table
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.table.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return self.table.rows[index.row()][index.column()] if role in _TEXT_ROLES else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if role not in _TEXT_ROLES:
            return None
        return self.table.columns[section] if orientation == Qt.Orientation.Horizontal else section + 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if self._on_edit else _READ_ONLY

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if self._on_edit:
            self._on_edit(index.row(), index.column(), str(value))
        return bool(self._on_edit)


_TEXT_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole)
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable


def size_text(table: Table) -> str:
    rows, columns = len(table.rows), len(table.columns)
    return _("{rows}, {columns}").format(
        rows=ngettext("{count:,} row", "{count:,} rows", rows).format(count=rows),
        columns=ngettext("{count:,} column", "{count:,} columns", columns).format(count=columns),
    )
