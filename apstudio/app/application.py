"""Starting the window."""

import signal
from functools import cache
from pathlib import Path

from platformdirs import user_state_path
from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from apstudio import theme
from apstudio.app.extension import Extension
from apstudio.app.main_window import MainWindow
from apstudio.app.persistence.exception_dialog import Failures
from apstudio.app.persistence.recovery import Recovery
from apstudio.app.style import apply_theme, icon

USUAL_SIZE = (1600, 1000)
_TITLE_BAR = 32


def application(*qt_options: str) -> QApplication:
    app = QApplication.instance()
    if not isinstance(app, QApplication):
        app = QApplication(["apstudio", *qt_options])
    apply_theme(app)
    _collector()
    return app


@cache
def _collector() -> object:
    """Python collects cycles on any thread, and destroying a Qt object off the GUI thread can deadlock."""
    return GarbageCollector()


def open_window(path: Path | None, extension: Extension) -> int:
    app = application()
    app.setWindowIcon(icon("graph-outline", theme.current().accent))
    window = MainWindow(
        QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "apstudio", "apstudio"), extension
    )
    room = window.screen().availableGeometry()
    window.show_at(min(USUAL_SIZE[0], room.width()), min(USUAL_SIZE[1], room.height() - _TITLE_BAR))
    # Ctrl+C in the terminal closes as the window's button does, asking about unsaved work.
    signal.signal(signal.SIGINT, lambda *_signal: QTimer.singleShot(0, window.close))
    recovery = window.get(Recovery)
    recovery.start(user_state_path("apstudio", appauthor=False) / "recovery")
    with Failures(window, window.files).caught():
        if path is not None:
            window.files.open(path)
        status = app.exec()
    recovery.close()
    return status
