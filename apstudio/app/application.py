"""Creates the Qt application and runs the main window."""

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
from apstudio.app.persistence.exception_dialog import ExceptionReporter
from apstudio.app.persistence.recovery import CrashRecovery
from apstudio.app.platform_support import set_up_offscreen_fonts
from apstudio.app.style import apply_theme, icon

DEFAULT_SIZE = (1600, 1000)
_TITLE_BAR_HEIGHT = 32


def create_application(*qt_options: str) -> QApplication:
    app = QApplication.instance()
    if not isinstance(app, QApplication):
        app = QApplication(["apstudio", *qt_options])
    set_up_offscreen_fonts(app)
    apply_theme(app)
    _install_garbage_collector()
    return app


@cache
def _install_garbage_collector() -> object:
    """Collect garbage on the GUI thread only, because destroying a Qt object elsewhere can deadlock."""
    return GarbageCollector()


def open_window(path: Path | None, extension: Extension) -> int:
    app = create_application()
    app.setWindowIcon(icon("graph-outline", theme.current().accent))
    window = MainWindow(
        QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "apstudio", "apstudio"), extension
    )
    if path is None:
        window.workspaces.show_start_page()
    available = window.screen().availableGeometry()
    window.show_at(
        min(DEFAULT_SIZE[0], available.width()), min(DEFAULT_SIZE[1], available.height() - _TITLE_BAR_HEIGHT)
    )
    # Ctrl+C in the terminal closes the window normally, so it asks about unsaved work.
    signal.signal(signal.SIGINT, lambda *_signal: QTimer.singleShot(0, window.close))
    recovery = window.get(CrashRecovery)
    recovery.start(user_state_path("apstudio", appauthor=False) / "recovery")
    with ExceptionReporter(window, window.files).installed():
        if path is not None:
            window.files.open(path)
        status = app.exec()
    recovery.close()
    return status
