"""The table of a field's assemblies: whether each is still recalled, and the most similar one."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem

from apstudio import theme
from apstudio.analysis.field_report import MIN_RECALL, RecallCheck
from apstudio.i18n import _
from apstudio.plots.labels import one_line

_NAME, _SIZE, _RECALLED, _NEAREST, _OVERLAP = range(5)


class AssemblyTable(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAlternatingRowColors(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setStyleSheet("QTreeView::item { padding: 2px 4px; }")
        self.setHeaderLabels([_("Assembly"), _("Size"), _("Recalled"), _("Most like"), _("Shared")])
        self.headerItem().setToolTip(_RECALLED, _("How much of it comes back from half of its neurons"))
        self.headerItem().setToolTip(_OVERLAP, _("The share of its neurons that the most alike assembly has"))
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        for column in (_NAME, _NEAREST):
            self.header().setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)

    def show_assemblies(self, checked: Sequence[RecallCheck]) -> str:
        """Fill the table, and return a sentence that says how many assemblies are still recalled."""
        scrolled = self.verticalScrollBar().value()
        self.clear()
        self.addTopLevelItems([_create_row(each) for each in checked])
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)
        recalled = sum(each.recalled >= MIN_RECALL for each in checked)
        return _("Still recalled: {recalled} of these {total}.").format(recalled=recalled, total=len(checked))


def _create_row(checked: RecallCheck) -> QTreeWidgetItem:
    kept = checked.recalled >= MIN_RECALL
    verdict = (_("yes, {share:.0%}") if kept else _("no, {share:.0%}")).format(share=checked.recalled)
    nearest = ["", ""] if checked.nearest is None else [one_line(checked.nearest), f"{checked.overlap:.0%}"]
    row = QTreeWidgetItem([one_line(checked.name), str(checked.size), verdict, *nearest])
    for column in (_SIZE, _OVERLAP):
        row.setTextAlignment(column, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    if not kept:
        row.setForeground(_RECALLED, QColor(theme.current().error))
    return row
