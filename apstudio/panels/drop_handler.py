"""Handles files dropped on the window and spreadsheet cells pasted onto the canvas."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt, QTimer
from PySide6.QtGui import QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QDockWidget, QGraphicsView, QWidget

from apstudio.app.import_source import ImportSource
from apstudio.app.persistence.file_commands import FileCommands
from apstudio.app.services import Document, Navigator, Notifier
from apstudio.i18n import _
from apstudio.networks.learning.pathway import classifiers
from apstudio.networks.learning.picture_files import holds_pictures

Type = QEvent.Type


class DropHandler(QObject):
    """Opens a dropped project, and sends other files to Learning, Tables or the import of maps."""

    def __init__(
        self,
        document: Document,
        notifier: Notifier,
        window: QWidget,
        files: FileCommands,
        navigator: Navigator,
    ) -> None:
        super().__init__()
        self._notifier, self._window, self._files, self._navigator = notifier, window, files, navigator
        self._document = document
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
                QTimer.singleShot(0, self, partial(self._open_dropped, paths, self._panel_under(event)))
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            return True
        elif kind in (Type.ShortcutOverride, Type.KeyPress) and (cells := _pasted_cells(event)):
            if kind == Type.KeyPress:
                self._import([ImportSource(text=cells)])
            event.accept()
            return True
        return False

    def _panel_under(self, event: QDropEvent) -> str:
        widget = self._window.childAt(event.position().toPoint())
        while widget and not isinstance(widget, QDockWidget):
            widget = widget.parentWidget()
        return widget.objectName() if widget else ""

    def _is_learning(self) -> bool:
        """Return whether the Learning panel is visible, in which case dropped tables open in it."""
        dock = self._window.findChild(QDockWidget, "learn")
        return dock is not None and not dock.visibleRegion().isEmpty()

    def _open_dropped(self, paths: list[Path], panel: str) -> None:
        sources = [ImportSource(path) for path in paths]
        if projects := [path for path in paths if path.suffix.casefold() == ".aps"]:
            self._files.open(projects[0])
            if any(path.with_suffix("") != projects[0].with_suffix("") for path in paths):
                self._notifier.status.emit(_("A project opens alone. Drop the other files afterwards."))
        elif panel == "learn" or any(map(holds_pictures, paths)):
            self._learn(paths)
        elif panel == "tables":
            self._navigator.table_import_requested.emit(sources, "")
        elif self._is_learning() and all(source.may_be_table for source in sources):
            self._learn(paths)
        elif all(path.suffix.casefold() == ".arff" for path in paths):
            self._offer_tables(sources)
        else:
            self._import(sources)

    def _import(self, sources: list[ImportSource]) -> None:
        self._navigator.map_import_requested.emit(sources, self._offer_tables)

    def _offer_tables(self, sources: list[ImportSource]) -> None:
        """Open a single table in the Learning panel, if the project has a classifier or no tables yet.

        Otherwise show the dialog that imports tables into the project.
        """
        project, path = self._document.project, sources[0].path
        if path and len(sources) == 1 and (classifiers(project) or not project.tables):
            self._learn([path])
        else:
            remark = _("This is not laid out as a cognitive map, so it is offered as a table.")
            self._navigator.table_import_requested.emit(sources, remark)

    def _learn(self, paths: list[Path]) -> None:
        self._navigator.panel_requested.emit("learn")
        self._navigator.data_dropped.emit(paths)


def _local_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def _pasted_cells(event: QEvent) -> str:
    """Return the clipboard's text if the event is Paste on the canvas and the text is tabular, or ""."""
    is_paste = isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Paste)
    if not is_paste or not isinstance(QApplication.focusWidget(), QGraphicsView):
        return ""
    text = QApplication.clipboard().text()
    first_lines = text.strip("\r\n").split("\n", 3)[:3]
    has_rows = len(first_lines) > 1 and any(mark in first_lines[-1] for mark in "\t;,|")
    return text if has_rows else ""
