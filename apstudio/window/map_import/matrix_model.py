"""A map's weights for the preview, and the sentence that shows which way they run."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt

from apstudio import theme
from apstudio.i18n import _
from apstudio.networks.maps import CognitiveMap
from apstudio.networks.maps.links import pair_numbers
from apstudio.networks.maps.wording import link_text, number_text
from apstudio.window.style import faded, plain_tooltip
from apstudio.window.tables.table_model import ROOT, Index

Role = Qt.ItemDataRole


class MatrixModel(QAbstractTableModel):
    _chart = CognitiveMap()
    _strongest = 1.0

    def show(self, chart: CognitiveMap) -> None:
        self.beginResetModel()
        self._chart = chart
        self._strongest = float(np.abs(chart.links.weights).max(initial=0))
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self._chart.concepts)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._chart.concepts)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.ToolTipRole:
            return plain_tooltip(self._chart.concepts[section])
        return self._chart.concepts[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role not in (Role.DisplayRole, Role.BackgroundRole, Role.ToolTipRole):
            return None
        if not (weight := float(self._chart.links.weights_at(pair_numbers(index.row(), index.column())))):
            return None
        if role == Role.BackgroundRole:
            colours = theme.current()
            colour = colours.excitation if weight > 0 else colours.inhibition
            return faded(colour, 0.12 + 0.38 * abs(weight) / self._strongest)
        if role == Role.ToolTipRole:
            names = self._chart.concepts
            return plain_tooltip(link_text(names[index.row()], names[index.column()], weight))
        return number_text(weight, signed=True)


def sample_sentence(chart: CognitiveMap) -> str:
    """Of a strong link that has no twin running back, so that turning the map round changes what it says."""
    links = chart.links
    if not len(links):
        return _("The map has no links.")
    back = links.weights_at(pair_numbers(links.effects, links.causes))
    lead = np.where(links.weights * back > 0, 0, np.abs(links.weights) * (1 + (back == 0)))
    best = np.flatnonzero(lead == lead.max())
    # The same pair of concepts, whichever way round the map is.
    ends = links.causes[best], links.effects[best]
    link = best[np.argmin(pair_numbers(np.minimum(*ends), np.maximum(*ends)))]
    cause, effect = (chart.concepts[end[link]][:80] for end in (links.causes, links.effects))
    return link_text(cause, effect, links.weights[link])
