"""The confusion matrix, with a row for each true class and a column for each answer."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from apstudio import theme
from apstudio.i18n import _
from apstudio.style import faded, named, plain_tooltip
from apstudio.text_utils import truncate
from apstudio.widgets import HeadedTableModel, Index, Role, add_menu_action, copy_cells

_MAX_NAME_LENGTH = 18
_MAX_CELL_WIDTH, _MAX_CELL_HEIGHT = 170, 90


class _ConfusionModel(HeadedTableModel):
    """A confusion matrix. `headers` are the classes, and `rows` has the counts for each true class."""

    numbered = False
    """Whether the columns show the classes' numbers, because their names would not fit."""

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole or section >= len(self.headers):
            return super().headerData(section, orientation, role)
        name = truncate(self.headers[section], _MAX_NAME_LENGTH)
        if not self.numbered:
            return name
        return f"{section + 1}. {name}" if orientation == Qt.Orientation.Vertical else str(section + 1)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        true, predicted, colours = index.row(), index.column(), theme.current()
        count = int(self.rows[true][predicted])
        if role == Role.DisplayRole:
            return str(count)
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == Role.ToolTipRole:
            return plain_tooltip(describe_cell(self.headers[true], self.headers[predicted], count))
        if role == Role.ForegroundRole and not count:
            return faded(colours.faint_text, 0.45)
        if role == Role.BackgroundRole and count:
            # The square root keeps a few errors visible beside a full diagonal.
            strength = 0.08 + 0.42 * (count / self.rows[true].sum()) ** 0.5
            return faded(colours.series[2] if true == predicted else colours.error, strength)
        return None


def describe_cell(true: str, predicted: str, count: int) -> str:
    text = _("“{true}” answered rightly: {count:,}")
    if true != predicted:
        text = _("“{true}” taken for “{predicted}”: {count:,}")
    return text.format(true=true, predicted=predicted, count=count)


class ConfusionView(QTableView):
    cell_chosen = Signal(int, int)
    """Emitted with the true class and the predicted class of the cell that the user chose."""

    def __init__(self) -> None:
        super().__init__()
        self._matrix = _ConfusionModel(self)
        named(self, "confusion").setModel(self._matrix)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setWordWrap(False)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setMinimumSectionSize(1)
            header.setSectionsClickable(False)
        self.selectionModel().selectionChanged.connect(self._on_selection_changed)
        add_menu_action(self, _("Copy the table"), QKeySequence.StandardKey.Copy, self._copy)

    def show_counts(self, classes: Sequence[str], counts: NDArray[Any]) -> None:
        self._matrix.reset(classes, list(counts))
        self._fit_cells()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_cells()

    def _fit_cells(self) -> None:
        # The view's outer size is used, because the inner one changes as scroll bars come and go.
        matrix, metrics = self._matrix, self.fontMetrics()
        if not (size := len(matrix.headers)):
            return
        name_width = max(
            metrics.horizontalAdvance(truncate(each, _MAX_NAME_LENGTH)) for each in matrix.headers
        )
        number_width = metrics.horizontalAdvance(f"{size}. ")
        room = (self.width() - name_width - number_width - 36) // size
        narrowest = metrics.horizontalAdvance(str(max(np.max(matrix.rows), size))) + 9
        width = max(narrowest, min(room, max(_MAX_CELL_WIDTH, name_width + 12)))
        height = max(metrics.height() + 2, min((self.height() - 34) // size, _MAX_CELL_HEIGHT))
        self.horizontalHeader().setDefaultSectionSize(width)
        self.verticalHeader().setDefaultSectionSize(height)
        if matrix.numbered != (numbered := name_width + 8 > width):
            matrix.numbered = numbered
            for orientation in Qt.Orientation:
                matrix.headerDataChanged.emit(orientation, 0, size - 1)

    def _on_selection_changed(self) -> None:
        for index in self.selectedIndexes()[:1]:
            self.cell_chosen.emit(index.row(), index.column())

    def _copy(self) -> None:
        classes, counts = self._matrix.headers, self._matrix.rows
        copy_cells([["", *classes], *([name, *row] for name, row in zip(classes, counts, strict=True))])
