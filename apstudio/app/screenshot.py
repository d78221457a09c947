"""A picture of the real window, drawn with no display."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSettings, Qt, qInstallMessageHandler
from PySide6.QtGui import QImageWriter
from PySide6.QtWidgets import QApplication

from apstudio.app.application import USUAL_SIZE, application
from apstudio.app.main_window import MainWindow
from apstudio.app.session import Session
from apstudio.errors import Error, FileError
from apstudio.formats.projects.storage import load
from apstudio.i18n import _
from apstudio.simulation.live.run_controller import Message

# Plots ask for a new trace once they know their size, and the layout takes a few turns to settle.
_QUIET_TURNS = 10


def take_screenshot(path: Path, out: Path, procedure: str | None) -> None:
    project = load(path)
    application("-platform", "offscreen")
    with _quiet_qt(), TemporaryDirectory() as folder:
        window = MainWindow(QSettings(str(Path(folder, "settings.ini")), QSettings.Format.IniFormat))
        try:
            window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            window.show_at(*USUAL_SIZE)
            window.session.open(project, path)
            _wait(window.session)
            if procedure is not None:
                _run(window.session, procedure)
            window.workspace.canvas.fit()
            _wait(window.session)
            picture = window.grab().toImage()
        finally:
            window.session.close()
            window.hide()
            window.deleteLater()
    writer = QImageWriter(str(out), b"" if out.suffix else b"png")
    if not writer.write(picture):
        message = _("Cannot write the picture “{path}”: {reason}. Give a .png file in a folder that exists.")
        raise FileError(message.format(path=out, reason=writer.errorString()))


@contextmanager
def _quiet_qt() -> Iterator[None]:
    """The offscreen platform remarks on each thing that it cannot do, such as raising a window."""
    earlier = qInstallMessageHandler(lambda *_message: None)
    try:
        yield
    finally:
        qInstallMessageHandler(earlier)


def _run(session: Session, procedure: str) -> None:
    messages: list[Message] = []
    session.noted.connect(messages.append)
    session.choose_procedure(procedure)
    session.runner.set_speed(None)
    session.start(procedure, (), {}, None)
    _wait(session)
    for message in messages:
        if message.kind == "error":
            raise message.error or Error(message.text)


def _wait(session: Session) -> None:
    quiet = 0
    while quiet < _QUIET_TURNS:
        time.sleep(0.01)
        session.poll()
        QApplication.processEvents()
        quiet = quiet + 1 if session.idle else 0
