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
from apstudio.networks.maps.formatting import describe_link_with_opinions, format_number
from apstudio.networks.maps.links import pair_keys
from apstudio.panels.maps.result_view import Role, tint_colour


class MatrixModel(QAbstractTableModel):
    """A table model. Cells are editable if `on_edit` is given, which gets the row, column and new text."""

    def __init__(self, parent: QObject, on_edit: Callable[[int, int, str], object] | None = None) -> None:
        super().__init__(parent)
        self.cognitive_map, self._max_weight, self._on_edit = CognitiveMap(), 1.0, on_edit

    def show(self, cognitive_map: CognitiveMap) -> None:
        """Set the map. If its concepts are unchanged there is no reset, and the caller must repaint."""
        if needs_reset := cognitive_map.concepts != self.cognitive_map.concepts:
            self.beginResetModel()
        self.cognitive_map, self._max_weight = (
            cognitive_map,
            float(np.abs(cognitive_map.links.weights).max(initial=1)),
        )
        if needs_reset:
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.cognitive_map.concepts)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.cognitive_map.concepts)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.ToolTipRole:
            return plain_tooltip(self.cognitive_map.concepts[section])
        return self.cognitive_map.concepts[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == Role.ToolTipRole:
            return plain_tooltip(self.describe_link(index.row(), index.column()))
        if role not in (Role.DisplayRole, Role.EditRole, Role.BackgroundRole):
            return None
        weight = float(self.cognitive_map.links.weights_at(pair_keys(index.row(), index.column())))
        if role == Role.BackgroundRole:
            plain = QColor(theme.current().background) if index.row() == index.column() else None
            return tint_colour(weight / self._max_weight) or plain
        if not weight:
            return ""
        if role == Role.EditRole:
            return f"{weight:.12g}"
        # The editable matrix has narrow cells, so it rounds the weights.
        return (
            format_number(round(weight, 2) or weight) if self._on_edit else format_number(weight, signed=True)
        )

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = super().flags(index)
        return usual | Qt.ItemFlag.ItemIsEditable if self._on_edit else usual

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if self._on_edit and value != self.data(index, Role.EditRole):
            self._on_edit(index.row(), index.column(), value)
        return True

    def describe_link(self, cause: int, effect: int) -> str:
        return describe_link_with_opinions(
            self.cognitive_map, self.cognitive_map.concepts[cause], self.cognitive_map.concepts[effect]
        )
