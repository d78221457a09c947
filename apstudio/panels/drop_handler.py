"""Handles files dropped on the window and spreadsheet cells pasted onto the canvas."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt, QTimer
from PySide6.QtGui import QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QGraphicsView, QWidget

from apstudio.app.import_source import ImportSource
from apstudio.app.persistence.file_commands import FileCommands
from apstudio.app.services import Navigator, Notifier
from apstudio.i18n import _

Type = QEvent.Type


class DropHandler(QObject):
    def __init__(
        self, notifier: Notifier, window: QWidget, files: FileCommands, navigator: Navigator
    ) -> None:
        super().__init__()
        self._notifier, self._window, self._files, self._navigator = notifier, window, files, navigator
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == Type.Show and watched is self._window:
            # Filter the native window, which gets a drop before a text box can insert the path as text.
            self._window.windowHandle().installEventFilter(self)
        elif isinstance(event, QDropEvent) and (paths := _local_paths(event.mimeData())):
            if kind == Type.Drop:
                # Defer this, or the application that started the drag would be blocked by our dialogs.
                QTimer.singleShot(0, self, partial(self._open_dropped, paths))
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            return True
        elif kind in (Type.ShortcutOverride, Type.KeyPress) and (cells := _pasted_cells(event)):
            if kind == Type.KeyPress:
                self._import([ImportSource(text=cells)])
            event.accept()
            return True
        return False

    def _open_dropped(self, paths: list[Path]) -> None:
        if not (projects := [path for path in paths if path.suffix.casefold() == ".aps"]):
            self._import([ImportSource(path) for path in paths])
        else:
            self._files.open(projects[0])
            if any(path.with_suffix("") != projects[0].with_suffix("") for path in paths):
                self._notifier.status.emit(_("A project opens alone. Drop the other files afterwards."))

    def _import(self, sources: list[ImportSource]) -> None:
        self._navigator.map_import_requested.emit(sources, self._offer_tables)

    def _offer_tables(self, sources: list[ImportSource]) -> None:
        remark = _("This is not laid out as a cognitive map, so it is offered as a table.")
        self._navigator.table_import_requested.emit(sources, remark)


def _local_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def _pasted_cells(event: QEvent) -> str:
    """Return the clipboard's text if the event is Paste on the canvas and the text is tabular, or ""."""
    is_paste = isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Paste)
    if not is_paste or not isinstance(QApplication.focusWidget(), QGraphicsView):
        return ""
    data = QApplication.clipboard().mimeData()
    if data is None:
        return ""
    first_lines = data.text().strip("\r\n").split("\n", 3)[:3]
    has_rows = len(first_lines) > 1 and any(mark in first_lines[-1] for mark in "\t;,|")
    return data.text() if has_rows else ""
