"""A map's weights as coloured cells, for Qt's views. Rows are causes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QObject, Qt
from PySide6.QtGui import QColor

from apstudio import theme
from apstudio.app.style import plain_tooltip
from apstudio.app.widgets import ROOT, Index
from apstudio.networks.maps import CognitiveMap
from apstudio.networks.maps.links import pair_numbers
from apstudio.networks.maps.wording import link_story, number_text
from apstudio.panels.maps.rows import Role, tint_of


class MatrixModel(QAbstractTableModel):
    """With `typed`, cells can be edited, and it is given each one's row, column and new text."""

    def __init__(self, parent: QObject, typed: Callable[[int, int, str], object] | None = None) -> None:
        super().__init__(parent)
        self.chart, self._strongest, self._typed = CognitiveMap(), 1.0, typed

    def show(self, chart: CognitiveMap) -> None:
        """With the same concepts the view keeps its place, and must be repainted."""
        if others := chart.concepts != self.chart.concepts:
            self.beginResetModel()
        self.chart, self._strongest = chart, float(np.abs(chart.links.weights).max(initial=1))
        if others:
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.chart.concepts)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.chart.concepts)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.ToolTipRole:
            return plain_tooltip(self.chart.concepts[section])
        return self.chart.concepts[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == Role.ToolTipRole:
            return plain_tooltip(self.story(index.row(), index.column()))
        if role not in (Role.DisplayRole, Role.EditRole, Role.BackgroundRole):
            return None
        weight = float(self.chart.links.weights_at(pair_numbers(index.row(), index.column())))
        if role == Role.BackgroundRole:
            plain = QColor(theme.current().background) if index.row() == index.column() else None
            return tint_of(weight / self._strongest) or plain
        if not weight:
            return ""
        if role == Role.EditRole:
            return f"{weight:.12g}"
        # The cells that are typed in are narrow.
        return number_text(round(weight, 2) or weight) if self._typed else number_text(weight, signed=True)

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = super().flags(index)
        return usual | Qt.ItemFlag.ItemIsEditable if self._typed else usual

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if self._typed and value != self.data(index, Role.EditRole):
            self._typed(index.row(), index.column(), value)
        return True

    def story(self, cause: int, effect: int) -> str:
        return link_story(self.chart, self.chart.concepts[cause], self.chart.concepts[effect])
