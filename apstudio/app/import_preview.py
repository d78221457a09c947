"""Previews of imports: a base dialog, helpers for table views, and the reading of a table to preview."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from PySide6.QtCore import QAbstractItemModel, QItemSelectionModel, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHeaderView, QTableView, QWidget

from apstudio.app.import_source import ImportSource
from apstudio.app.read_options_form import Choices
from apstudio.app.services import BackgroundTasks, Document
from apstudio.app.services.latest_task import LatestTask
from apstudio.errors import FileError
from apstudio.formats.cells.options import AmbiguityError, ReadOptions
from apstudio.formats.cells.sheets import Sheet, select_sheet
from apstudio.formats.cells.table_file import TableReading, parse_table
from apstudio.i18n import _
from apstudio.model.tables import Table
from apstudio.style import named
from apstudio.widgets import message_label, show_text

Answer = TypeVar("Answer")
SAMPLE_ROWS = 1_000
SAMPLE_COLUMNS = 100
_MAX_NAME_CHOICES = 2_000


class PreviewDialog(QDialog):
    """A dialog that reads data off the GUI thread.

    It can be accepted only while it shows the result of the latest read.
    """

    def __init__(
        self, document: Document, tasks: BackgroundTasks, window: QWidget, title: str, name: str
    ) -> None:
        super().__init__(window)
        self._task = LatestTask(self, tasks, document)
        self.finished.connect(self._task.cancel)
        self.setObjectName(name)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.refusal = message_label("refusal")
        self.refusal.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, self)
        self.accept_button = self.buttons.addButton(_("Import"), QDialogButtonBox.ButtonRole.AcceptRole)
        named(self.accept_button, "import").setDefault(True)
        # Enter imports, wherever the focus starts.
        self.buttons.button(QDialogButtonBox.StandardButton.Cancel).setAutoDefault(False)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def compute(self, work: Callable[[], Answer], then: Callable[[Answer], object]) -> None:
        self.accept_button.setEnabled(False)
        self._task.start(lambda _progress: work(), then, self.fail)

    def fail(self, message: str) -> None:
        """Show an error message in the dialog, or hide the last one if `message` is empty."""
        show_text(self.refusal, message)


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
    model, header = view.model(), view.horizontalHeader()
    rows = range(0, model.rowCount(), model.rowCount() // header.resizeContentsPrecision() + 1)
    for column in range(min(model.columnCount(), 60)):
        longest = max((model.index(row, column).data() for row in rows), key=len, default="")
        header.resizeSection(column, max(cell_width(view, longest), header.sectionSizeHint(column)))


def cell_width(view: QTableView, text: str) -> int:
    return view.fontMetrics().horizontalAdvance(text[:100] + "MM")


@dataclass(frozen=True)
class TablePreview:
    """What the import preview of a table shows. If reading failed, `table` has the unparsed cells."""

    table: Table
    options: ReadOptions
    choices: dict[str, Choices]
    reading: TableReading | None = None
    error: FileError | None = None

    @property
    def doubt(self) -> AmbiguityError | None:
        return self.error if isinstance(self.error, AmbiguityError) else None


def preview_table(source: ImportSource, options: ReadOptions) -> TablePreview:
    choices: dict[str, Choices] = {}
    sheet = None
    try:
        sheets = source.sheets(options)
        hidden = _("{name} (hidden)")
        choices["sheet"] = [(hidden.format(name=s.name) if s.hidden else s.name, s.name) for s in sheets]
        sheet = select_sheet(sheets, options.sheet)
        reading = parse_table(sheet)
    except FileError as error:
        if sheet is None:
            used = replace(options, encoding=source.guess_encoding())
            return TablePreview(Table((), ()), used, choices, error=error)
        # The user can choose the header even though the reader did not get as far as a guess.
        used = sheet.options if sheet.kinds else replace(sheet.options, header=options.header or 1)
        return TablePreview(_raw_cells(sheet), used, choices, error=error)
    # Freeing a long grid in one go would hold the GIL, and so stall the window.
    for each in sheets:
        while each.grid:
            each.grid.pop()
    columns = [(header or _("First column"), header) for header in reading.headers[:_MAX_NAME_CHOICES]]
    choices["names"] = [(_("No names"), False), *columns]
    return TablePreview(reading.table, reading.options, choices, reading)


def _raw_cells(sheet: Sheet) -> Table:
    rows = [row[:SAMPLE_COLUMNS] for row in sheet.grid[:SAMPLE_ROWS]]
    width = max(map(len, rows), default=0)
    padded = tuple((*row, *[""] * (width - len(row))) for row in rows)
    return Table(tuple(str(number + 1) for number in range(width)), padded)
