"""The commands that import a table from a file or the clipboard."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from apstudio.app.import_source import TABLE_FILES, ImportSource, choose_sources
from apstudio.app.services import (
    BackgroundTasks,
    Command,
    CommandRegistry,
    Document,
    FileDialogs,
    Navigator,
    Notifier,
)
from apstudio.i18n import N_, _
from apstudio.model.tables import Table
from apstudio.panels.tables.import_dialog import TableImportDialog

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
        navigator.table_wanted.connect(self._choose_and_import)
        commands.add(IMPORT, self._choose_and_import)
        commands.add(PASTE, lambda: self.offer(filter(None, [ImportSource.pasted(notifier)])))

    def offer(
        self, sources: Iterable[ImportSource], remark: str = "", receiver: _Receiver | None = None
    ) -> None:
        """Queue the sources and show an import dialog for each in turn."""
        self._queue.extend((source, remark, receiver) for source in sources)
        if self._queue and self._dialog is None:
            source, remark, receiver = self._queue.popleft()
            self._dialog = TableImportDialog(self._document, self._tasks, self._window, source, remark)
            self._dialog.finished.connect(partial(self._on_dialog_finished, receiver))
            self._dialog.open()

    def add(self, name: str, table: Table, title: str, receiver: _Receiver | None = None) -> None:
        """Store the table, and show it or else give its name to `receiver`."""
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
