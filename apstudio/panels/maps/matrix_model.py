"""A Qt table model of a cognitive map's weights. Rows are causes and columns are effects."""

from collections.abc import Callable
from typing import Any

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
    """A map's weights as a table. With `on_edit`, which gets the cause, effect and text, it is editable."""

    def __init__(self, parent: QObject, on_edit: Callable[[str, str, str], object] | None = None) -> None:
        super().__init__(parent)
        self.cognitive_map, self._scale, self._on_edit = CognitiveMap(), 1.0, on_edit

    def show(self, cognitive_map: CognitiveMap) -> None:
        """Set the map. If its concepts are unchanged there is no reset, and the caller must repaint."""
        if needs_reset := cognitive_map.concepts != self.cognitive_map.concepts:
            self.beginResetModel()
        self.cognitive_map, self._scale = cognitive_map, cognitive_map.links.scale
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
            return plain_tooltip(self.describe_link(index))
        if role not in (Role.DisplayRole, Role.EditRole, Role.BackgroundRole):
            return None
        weight = float(self.cognitive_map.links.weights_at(pair_keys(index.row(), index.column())))
        if role == Role.BackgroundRole:
            plain = QColor(theme.current().background) if index.row() == index.column() else None
            return tint_colour(weight / self._scale) or plain
        if not weight:
            return ""
        if role == Role.EditRole:
            return f"{weight:.12g}"
        # The editable matrix has narrow cells, so it rounds the weights.
        return format_number(round(weight, 2) or weight) if self._on_edit else format_number(weight, True)

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = super().flags(index)
        return usual | Qt.ItemFlag.ItemIsEditable if self._on_edit else usual

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if self._on_edit and value != self.data(index, Role.EditRole):
            self._on_edit(*self.ends(index), value)
        return True

    def ends(self, index: Index) -> tuple[str, str]:
        """Return the names of the cell's cause and effect."""
        return self.cognitive_map.concepts[index.row()], self.cognitive_map.concepts[index.column()]

    def describe_link(self, index: Index) -> str:
        return describe_link_with_opinions(self.cognitive_map, *self.ends(index))
