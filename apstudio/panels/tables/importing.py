"""The commands that bring a table into the project."""

from collections import deque
from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from apstudio.app.commands import Command
from apstudio.app.import_source import TABLE_FILES, Source, choose_sources
from apstudio.app.session import Session
from apstudio.i18n import N_, _
from apstudio.model.tables import Table
from apstudio.panels.tables.import_dialog import TableDialog

PANEL_ID = "tables"

IMPORT = Command(
    "file.import_table",
    N_("&Import a table…"),
    N_("Keep a CSV file or a workbook's sheet in the project, for the program to read."),
    "table-arrow-left",
    group=5,
)
PASTE = Command(
    "file.paste_table",
    N_("&Paste a table…"),
    N_("Make a table of the cells on the clipboard."),
    "content-paste",
    group=5,
)


class TableImport(QObject):
    added = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._waiting: deque[tuple[Source, str]] = deque()
        self._dialog: TableDialog | None = None
        session.commands.add(IMPORT, self._choose)
        session.commands.add(PASTE, lambda: self.offer(filter(None, [Source.pasted(session)])))

    def offer(self, sources: Iterable[Source], remark: str = "") -> None:
        """Show their previews, one after another."""
        self._waiting.extend((source, remark) for source in sources)
        if self._waiting and self._dialog is None:
            self._dialog = TableDialog(self._session, *self._waiting.popleft())
            self._dialog.finished.connect(self._finish)
            self._dialog.open()

    def add(self, name: str, table: Table, title: str) -> None:
        session = self._session
        session.finish_typing()
        with session.editor.edit(title):
            session.project.set_table(name, table)
        if session.project.tables.get(name) != table:
            return  # The user kept what the edit would have thrown away.
        session.panel_wanted.emit(PANEL_ID)
        self.added.emit(name)
        session.status.emit(
            _('The program can read it as objects("{name}") or rows("{name}").').format(name=name)
        )

    def _choose(self) -> None:
        kinds = _("Tables ({patterns})").format(patterns=TABLE_FILES)
        self.offer(choose_sources(self._session, _("Import a table"), kinds))

    def _finish(self, accepted: int) -> None:
        dialog, self._dialog = self._dialog, None
        if accepted and dialog:
            self.add(dialog.name, dialog.table, _("Import a table"))
        self.offer(())
