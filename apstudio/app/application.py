"""Creates the Qt application and runs the main window."""

import gc
import signal
import sys
from functools import cache, partial
from pathlib import Path

from platformdirs import user_state_path
from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from apstudio import theme
from apstudio.app.exception_dialog import ExceptionReporter
from apstudio.app.main_window import MainWindow
from apstudio.app.panel_specs import Extension
from apstudio.app.persistence.recovery import CrashRecovery
from apstudio.app.platform_support import set_up_offscreen_fonts
from apstudio.style import apply_theme, icon

DEFAULT_SIZE = (1600, 1000)
_TITLE_BAR_HEIGHT = 32


def create_application(*qt_options: str) -> QApplication:
    app = QApplication.instance()
    if not isinstance(app, QApplication):
        app = QApplication(["apstudio", *qt_options])
    set_up_offscreen_fonts(app)
    apply_theme(app)
    _install_garbage_collector()
    # Many Qt calls release the GIL, and after each a busy thread would keep it for 5 ms by default.
    sys.setswitchinterval(0.001)
    return app


@cache
def _install_garbage_collector() -> QTimer:
    """Collect garbage on the GUI thread only, because destroying a Qt object elsewhere can deadlock."""
    gc.disable()
    timer = QTimer(interval=15)
    full_collection = QTimer(timer, interval=3000, singleShot=True)
    full_collection.timeout.connect(gc.collect)
    timer.timeout.connect(partial(_collect_garbage, full_collection))
    timer.start()
    return timer


def _collect_garbage(full_collection: QTimer) -> None:
    # A collection takes time for each object, and compiling a long program makes a million of them. So new
    # objects are scanned once, in small batches, and old ones in a lull after 1,000 batches, when the
    # syntax tree is gone. Work that has no lull is interrupted after 2,000.
    new_objects, _young_collections, batches = gc.get_count()
    if new_objects > 5000:
        gc.collect(1 if batches < 2000 else 2)
        if batches > 1000:
            full_collection.start()


def _collect_if_inactive(state: Qt.ApplicationState) -> None:
    """Free old garbage, such as discarded runs, while the user is in another application."""
    if state == Qt.ApplicationState.ApplicationInactive:
        gc.collect()


def open_window(path: Path | None, extension: Extension) -> int:
    app = create_application()
    app.applicationStateChanged.connect(_collect_if_inactive)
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
