"""The commands that import a table from a file or the clipboard, and their preview dialog."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLineEdit, QTableView, QVBoxLayout, QWidget

from apstudio.app.import_preview import (
    SAMPLE_COLUMNS,
    SAMPLE_ROWS,
    PreviewDialog,
    TablePreview,
    configure_table_view,
    fit_columns,
    preview_table,
)
from apstudio.app.import_source import TABLE_FILES, ImportSource, choose_sources
from apstudio.app.read_options_form import ReadOptionsForm
from apstudio.app.services import (
    BackgroundTasks,
    Command,
    CommandRegistry,
    Document,
    FileDialogs,
    Navigator,
    Notifier,
)
from apstudio.errors import ActionError
from apstudio.formats.cells.options import TABLE_OPTIONS, ReadOptions
from apstudio.i18n import N_, _
from apstudio.model.tables import Table, unused_names
from apstudio.panels.tables.grid_editor import TableModel, size_text
from apstudio.style import named, plain_label
from apstudio.widgets import hbox, message_label, show_text, vbox

_SAMPLE_FEATURES = 8
IMPORT = Command(
    "file.import_table",
    N_("&Import a table…"),
    N_("Keep a CSV file or a workbook's sheet in the project, for the program to read."),
    "table-arrow-left",
    group=4,
)
PASTE = Command(
    "file.paste_table",
    N_("&Paste a table…"),
    N_("Make a table of the cells on the clipboard."),
    "content-paste",
    group=4,
)
_Receiver = Callable[[str], object]


class TableImportDialog(PreviewDialog):
    def __init__(
        self, document: Document, tasks: BackgroundTasks, window: QWidget, source: ImportSource, remark: str
    ) -> None:
        title = _("Import a table: {source}").format(source=source.title)
        super().__init__(document, tasks, window, title, "table_import")
        self._document = document
        self._source = source
        self._is_ready = False
        self._model = TableModel(self)
        stem = source.path.stem if source.path else unused_names(_("table"), document.project.tables)[0]
        self._name = named(QLineEdit(stem), "name")
        self._form = ReadOptionsForm(TABLE_OPTIONS)
        self._size = named(plain_label(_("Reading…"), "help"), "size")
        self._view = named(configure_table_view(QTableView(), self._model), "cells")
        self._sample = named(plain_label(role="help", wrap=True), "sample")
        self._replacing = message_label("replacing", "notice")
        top = hbox(plain_label(_("Table name:")), self._name, None, self._size)
        column = QVBoxLayout(self)
        if remark:
            column.addWidget(plain_label(remark, "notice", wrap=True))
        below = self._sample, self._replacing, self.buttons
        column.addLayout(vbox(top, self._form, self.refusal, (self._view, 1), *below))
        self._name.setMinimumWidth(200)
        self.resize(880, 560)
        self._name.textChanged.connect(self._update_import_button)
        self._form.changed.connect(self._read)
        self._update_import_button()
        self._read()

    @property
    def name(self) -> str:
        return " ".join(self._name.text().split())

    @property
    def table(self) -> Table:
        return self._model.table

    def fail(self, message: str) -> None:
        super().fail(self._source.shorten_path(message))
        if message:
            self._size.clear()

    def _read(self) -> None:
        self._is_ready = False
        self._size.setText(_("Reading…"))
        self.compute(
            partial(_read_and_describe, self._source, self._form.options), lambda read: self._show(*read)
        )

    def _show(self, result: TablePreview, summary: list[str]) -> None:
        self._is_ready = result.error is None
        self.fail("" if self._is_ready or result.doubt else str(result.error))
        self._form.show_options(result.options, result.choices, result.doubt)
        self._model.show(result.table)
        fit_columns(self._view)
        self._size.setText(size_text(result.table) if self._is_ready else "")
        self._sample.setText(" ".join(summary))
        self._update_import_button()

    def _update_import_button(self) -> None:
        replacing = self.name in self._document.project.tables
        message = _("The project has a table “{name}”. This one will take its place.")
        show_text(self._replacing, message.format(name=self.name) if replacing else "")
        self.accept_button.setText(_("Replace") if replacing else _("Import"))
        self.accept_button.setEnabled(bool(self.name) and self._is_ready)


def _read_and_describe(source: ImportSource, options: ReadOptions) -> tuple[TablePreview, list[str]]:
    result = preview_table(source, options)
    return result, [*result.reading.notes, _describe_first_row(result.table)] if result.reading else []


def _describe_first_row(table: Table) -> str:
    """Return a sentence on the first row's name and features, as a program's `objects()` would get them."""
    rows = tuple(row[:SAMPLE_COLUMNS] for row in table.rows[:SAMPLE_ROWS])
    try:
        objects = Table(table.columns[:SAMPLE_COLUMNS], rows, table.named).objects()
    except ActionError as error:
        return str(error)
    if not objects or not objects[0][1]:
        return ""
    name, features = objects[0]
    shown = ", ".join(feature[:40] for feature in features[:_SAMPLE_FEATURES])
    more = "…" if len(features) > _SAMPLE_FEATURES else "."
    if table.named:
        message = _("The first column gives the names: “{name}” has {features}")
    else:
        message = _("The rows are named by their numbers: “{name}” has {features}")
    return message.format(name=name[:60], features=shown + more)


class TableImporter(QObject):
    added = Signal(str)

    def __init__(
        self,
        document: Document,
        commands: CommandRegistry,
        tasks: BackgroundTasks,
        navigator: Navigator,
        notifier: Notifier,
        file_dialogs: FileDialogs,
        window: QWidget,
    ) -> None:
        super().__init__()
        self._document, self._tasks, self._navigator, self._notifier = document, tasks, navigator, notifier
        self._file_dialogs, self._window = file_dialogs, window
        self._queue: deque[tuple[ImportSource, str, _Receiver | None]] = deque()
        self._dialog: TableImportDialog | None = None
        navigator.table_import_requested.connect(self.offer)
        navigator.table_name_requested.connect(self._choose_and_import)
        commands.add(IMPORT, self._choose_and_import)
        commands.add(PASTE, lambda: self.offer(filter(None, [ImportSource.pasted(notifier)])))

    def offer(
        self, sources: Iterable[ImportSource], remark: str = "", receiver: _Receiver | None = None
    ) -> None:
        """Show an import dialog for each source in turn, with the notice `remark` at its top.

        `receiver` is called with the name of each table that the user imports.
        """
        self._queue.extend((source, remark, receiver) for source in sources)
        if self._queue and self._dialog is None:
            source, remark, receiver = self._queue.popleft()
            self._dialog = TableImportDialog(self._document, self._tasks, self._window, source, remark)
            self._dialog.finished.connect(partial(self._on_dialog_finished, receiver))
            self._dialog.open()

    def add(self, name: str, table: Table, title: str, receiver: _Receiver | None = None) -> None:
        """Add a table to the project as the undo step `title`.

        Then call `receiver` with the table's name or, if there is no receiver, show it in the Tables panel.
        """
        document = self._document
        document.finish_typing()
        with document.editor.edit(title):
            document.project.set_table(name, table)
        if document.project.tables.get(name) != table:
            return  # The user cancelled the edit to keep what was learned.
        if receiver:
            receiver(name)
            return
        self._navigator.panel_requested.emit("tables")
        self.added.emit(name)
        self._notifier.status.emit(
            _('The program can read it as objects("{name}") or rows("{name}").').format(name=name)
        )

    def _choose_and_import(self, receiver: _Receiver | None = None) -> None:
        kinds = _("Tables ({patterns})").format(patterns=TABLE_FILES)
        self.offer(choose_sources(self._file_dialogs, _("Import a table"), kinds), receiver=receiver)

    def _on_dialog_finished(self, receiver: _Receiver | None, accepted: int) -> None:
        dialog, self._dialog = self._dialog, None
        if accepted and dialog:
            self.add(dialog.name, dialog.table, _("Import a table"), receiver)
        self.offer(())
