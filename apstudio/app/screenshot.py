"""Takes a screenshot of the main window without a display."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSettings, Qt, qInstallMessageHandler
from PySide6.QtGui import QImageWriter
from PySide6.QtWidgets import QApplication

from apstudio.app.application import DEFAULT_SIZE, create_application
from apstudio.app.main_window import MainWindow
from apstudio.app.panel_specs import Extension
from apstudio.app.run_figure import check_recorded
from apstudio.app.services import LiveRun, Notifier
from apstudio.errors import Error, FileError
from apstudio.formats.projects.storage import load
from apstudio.i18n import _
from apstudio.simulation.live.command_loop import RunMessage

# Wait for several idle polls, because plots request new data once the layout has settled.
_IDLE_POLLS = 10


def take_screenshot(
    path: Path, out: Path, procedure: str | None, extension: Extension, clock: int | None = None
) -> None:
    """Save a picture of the window, after running `procedure` to `clock` or else to its end."""
    project = load(path)
    create_application("-platform", "offscreen")
    with _suppress_qt_messages(), TemporaryDirectory() as folder:
        window = MainWindow(
            QSettings(str(Path(folder, "settings.ini")), QSettings.Format.IniFormat), extension
        )
        try:
            window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            window.show_at(*DEFAULT_SIZE)
            window.document.open(project, path)
            _wait_until_idle(window.run)
            if procedure is not None:
                _run_procedure(window.run, window.get(Notifier), procedure, clock)
            window.canvas_area.canvas.fit()
            _wait_until_idle(window.run)
            window.canvas_area.canvas.diagram_scene.finish_routing()
            picture = window.grab().toImage()
        finally:
            window.shut_down()
            window.hide()
            window.deleteLater()
    writer = QImageWriter(str(out), b"" if out.suffix else b"png")
    if not writer.write(picture):
        message = _("Cannot write the picture “{path}”: {reason}. Give a .png file in a folder that exists.")
        raise FileError(message.format(path=out, reason=writer.errorString()))


@contextmanager
def _suppress_qt_messages() -> Iterator[None]:
    """Silence the offscreen platform's warnings about unsupported calls, such as raising a window."""
    earlier = qInstallMessageHandler(lambda *_message: None)
    try:
        yield
    finally:
        qInstallMessageHandler(earlier)


def _run_procedure(run: LiveRun, notifier: Notifier, procedure: str, clock: int | None) -> None:
    messages: list[RunMessage] = []
    notifier.output.connect(messages.append)
    run.choose_procedure(procedure)
    run.set_speed(None)
    start = run.snapshot.clock
    run.start(procedure, (), {}, None if clock is None or clock < start else clock - start)
    _wait_until_idle(run)
    for message in messages:
        if message.kind == "error":
            raise message.error or Error(message.text)
    if clock is not None:
        check_recorded([clock], start, run.snapshot.latest)


def _wait_until_idle(run: LiveRun) -> None:
    quiet = 0
    while quiet < _IDLE_POLLS:
        time.sleep(0.01)
        run.poll()
        QApplication.processEvents()
        quiet = quiet + 1 if run.idle else 0
