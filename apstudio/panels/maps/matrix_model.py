"""A Qt table model of a cognitive map's weights. Rows are causes and columns are effects."""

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
    """Cells are editable if `on_edit` is given. It is called with the row, column and new text."""

    def __init__(self, parent: QObject, on_edit: Callable[[int, int, str], object] | None = None) -> None:
        super().__init__(parent)
        self.chart, self._max_weight, self._on_edit = CognitiveMap(), 1.0, on_edit

    def show(self, chart: CognitiveMap) -> None:
        """Set the map. If its concepts are unchanged there is no reset, and the caller must repaint."""
        if needs_reset := chart.concepts != self.chart.concepts:
            self.beginResetModel()
        self.chart, self._max_weight = chart, float(np.abs(chart.links.weights).max(initial=1))
        if needs_reset:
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
            return tint_of(weight / self._max_weight) or plain
        if not weight:
            return ""
        if role == Role.EditRole:
            return f"{weight:.12g}"
        # The editable matrix has narrow cells, so it rounds the weights.
        return number_text(round(weight, 2) or weight) if self._on_edit else number_text(weight, signed=True)

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = super().flags(index)
        return usual | Qt.ItemFlag.ItemIsEditable if self._on_edit else usual

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if self._on_edit and value != self.data(index, Role.EditRole):
            self._on_edit(index.row(), index.column(), value)
        return True

    def story(self, cause: int, effect: int) -> str:
        return link_story(self.chart, self.chart.concepts[cause], self.chart.concepts[effect])
