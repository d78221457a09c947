"""The base dialog and the table helpers that the import previews of tables and of cognitive maps share."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QAbstractItemModel, QItemSelectionModel, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHeaderView, QTableView, QWidget

from apstudio.app.services import BackgroundTasks
from apstudio.app.style import named, plain_label
from apstudio.i18n import _

Answer = TypeVar("Answer")


class PreviewDialog(QDialog):
    """A dialog that reads data off the GUI thread.

    It can be accepted only while it shows the result of the latest read.
    """

    def __init__(self, tasks: BackgroundTasks, window: QWidget, title: str, name: str) -> None:
        super().__init__(window)
        self._tasks = tasks
        self.setObjectName(name)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.refusal = named(plain_label(role="refusal", wrap=True), "refusal")
        self.refusal.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.refusal.hide()
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, self)
        self.accept_button = self.buttons.addButton(_("Import"), QDialogButtonBox.ButtonRole.AcceptRole)
        named(self.accept_button, "import").setDefault(True)
        # Enter imports, wherever the focus starts.
        self.buttons.button(QDialogButtonBox.StandardButton.Cancel).setAutoDefault(False)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self._awaited: object = None

    def compute(self, work: Callable[[], Answer], then: Callable[[Answer], object]) -> None:
        self._awaited = work
        self.accept_button.setEnabled(False)
        self._tasks.compute(
            id(self),
            work,
            lambda answer: then(answer) if self._awaited is work else None,
            lambda message: self.fail(message) if self._awaited is work else None,
        )

    def fail(self, message: str) -> None:
        """Show an error message in the dialog, or hide the last one if `message` is empty."""
        self.refusal.setText(message)
        self.refusal.setVisible(bool(message))

    def done(self, result: int) -> None:
        self._awaited = None
        super().done(result)


def configure_table_view(view: QTableView, model: QAbstractItemModel) -> QTableView:
    """Give a table view its model and a fixed row height, so that it stays fast with any number of rows."""
    view.setModel(model)
    rows = view.verticalHeader()
    rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    rows.setDefaultSectionSize(view.fontMetrics().height() + 7)
    columns = view.horizontalHeader()
    columns.setResizeContentsPrecision(40)
    columns.setMaximumSectionSize(280)
    columns.setMinimumSectionSize(48)
    # Without a selection model of its own, the header would query every row to paint a selected column.
    columns.setSelectionModel(QItemSelectionModel(model, view))
    for header in (rows, columns):
        header.setHighlightSections(False)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
    view.setWordWrap(False)
    view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    return view


def fit_columns(view: QTableView) -> None:
    """Fit the first 60 columns to the text of a sample of rows. Measuring all would stall the window."""
    # `resizeColumnToContents` would ask the model for seven roles of each cell, which is slow in Python.
    model, header, metrics = view.model(), view.horizontalHeader(), view.fontMetrics()
    rows = range(0, model.rowCount(), model.rowCount() // header.resizeContentsPrecision() + 1)
    for column in range(min(model.columnCount(), 60)):
        longest = max((model.index(row, column).data() for row in rows), key=len, default="")
        width = metrics.horizontalAdvance(longest[:100] + "MM")
        header.resizeSection(column, max(width, header.sectionSizeHint(column)))
