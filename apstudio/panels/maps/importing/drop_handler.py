"""Files dropped on the window, and cells pasted onto the canvas."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt, QTimer
from PySide6.QtGui import QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QGraphicsView

from apstudio.app.import_source import Source
from apstudio.app.persistence.file_commands import Files
from apstudio.app.session import Session
from apstudio.i18n import _
from apstudio.panels.maps.importing.commands import MapFiles

Type = QEvent.Type


class DropHandler(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        session.window.setAcceptDrops(True)
        session.window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == Type.Show and watched is self._session.window:
            # The native window hears of a drop before any text box, which would take the path as text.
            self._session.window.windowHandle().installEventFilter(self)
        elif isinstance(event, QDropEvent) and (paths := _paths(event.mimeData())):
            if kind == Type.Drop:
                # Later, or the program that the files came from would wait on our questions.
                QTimer.singleShot(0, self, partial(self._take, paths))
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            return True
        elif kind in (Type.ShortcutOverride, Type.KeyPress) and (cells := _cells_pasted(event)):
            if kind == Type.KeyPress:
                self._offer([Source(text=cells)])
            event.accept()
            return True
        return False

    def _take(self, paths: list[Path]) -> None:
        session = self._session
        if not (projects := [path for path in paths if path.suffix.casefold() == ".aps"]):
            self._offer([Source(path) for path in paths])
        else:
            session.feature(Files).open(projects[0])
            if any(path.with_suffix("") != projects[0].with_suffix("") for path in paths):
                session.status.emit(_("A project opens alone. Drop the other files afterwards."))

    def _offer(self, sources: list[Source]) -> None:
        self._session.feature(MapFiles).offer(sources, or_as_tables=True)


def _paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def _cells_pasted(event: QEvent) -> str:
    """The clipboard's text, if this is Paste on the canvas and the text is rows of cells."""
    is_paste = isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Paste)
    if not is_paste or not isinstance(QApplication.focusWidget(), QGraphicsView):
        return ""
    data = QApplication.clipboard().mimeData()
    if data is None:
        return ""
    first_lines = data.text().strip("\r\n").split("\n", 3)[:3]
    has_rows = len(first_lines) > 1 and any(mark in first_lines[-1] for mark in "\t;,|")
    return data.text() if has_rows else ""
