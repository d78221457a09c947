"""An exception that nothing expected, on any thread, becomes a dialog, and the window lives on."""

import logging
import math
import platform
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from time import monotonic
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal, qVersion
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QVBoxLayout, QWidget

from apstudio.app.persistence.file_commands import Files
from apstudio.app.style import code_font, plain_label
from apstudio.i18n import _

_QUIET_SECONDS = 5
_MAX_SHOWN = 20
_log = logging.getLogger("apstudio")


class FailureDialog(QDialog):
    """Not modal: whatever keeps failing, it never stands between the user and Save."""

    def __init__(self, window: QWidget, files: Files) -> None:
        super().__init__(window)
        self.setWindowTitle(_("Unexpected failure"))
        words = plain_label(
            _(
                "Something went wrong inside apstudio, and the last thing it did may be unfinished. "
                "Your work is still here. Save it under a new name, then start apstudio again. "
                "If you report the fault, add these details."
            ),
            wrap=True,
        )
        self.details = QPlainTextEdit(readOnly=True)
        self.details.setFont(code_font())
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close, self)
        buttons.rejected.connect(self.reject)
        copy = buttons.addButton(_("&Copy details"), QDialogButtonBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(self.details.toPlainText()))
        save = buttons.addButton(_("Save &as…"), QDialogButtonBox.ButtonRole.ActionRole)
        save.clicked.connect(lambda: files.save(choose=True))
        layout = QVBoxLayout(self)
        for widget in (words, self.details, buttons):
            layout.addWidget(widget)
        self.resize(760, 420)
        self._shown: set[str] = set()

    def add(self, place: str, details: str) -> None:
        if not self.isVisible():
            self._shown.clear()
            self.details.setPlainText(_versions())
            self.show()
        if place not in self._shown and len(self._shown) < _MAX_SHOWN:
            self._shown.add(place)
            self.details.appendPlainText(details)
            self.details.ensureCursorVisible()


class Failures(QObject):
    _happened = Signal(str, str)

    def __init__(self, window: QWidget, files: Files) -> None:
        super().__init__(window)
        self._window, self._files = window, files
        self._dialog: FailureDialog | None = None
        self._last_seen: dict[str, float] = {}
        # Queued, since it may come from another thread, or from the middle of painting.
        self._happened.connect(self._show, Qt.ConnectionType.QueuedConnection)

    @contextmanager
    def caught(self) -> Iterator[None]:
        """Whatever is uncaught, or caught and logged with its traceback, goes to stderr and the dialog."""
        hooks = sys.excepthook, threading.excepthook
        handlers = logging.StreamHandler(), _Forwarder(self)
        sys.excepthook = _log_uncaught
        threading.excepthook = lambda args: _log_uncaught(args.exc_type, args.exc_value, args.exc_traceback)
        for handler in handlers:
            _log.addHandler(handler)
        try:
            yield
        finally:
            sys.excepthook, threading.excepthook = hooks
            for handler in handlers:
                _log.removeHandler(handler)

    def report(self, error: BaseException) -> None:
        place = "".join(traceback.format_tb(error.__traceback__)[-1:]) + type(error).__name__
        self._happened.emit(place, "".join(traceback.format_exception(error)))

    def _show(self, place: str, details: str) -> None:
        # A fault in painting or in a timer comes many times a second, and must not bring the dialog back.
        repeats = monotonic() - self._last_seen.get(place, -math.inf) < _QUIET_SECONDS
        self._last_seen[place] = monotonic()
        if not repeats:
            self._dialog = self._dialog or FailureDialog(self._window, self._files)
            self._dialog.add(place, details)


class _Forwarder(logging.Handler):
    def __init__(self, failures: Failures) -> None:
        super().__init__(logging.ERROR)
        self._failures = failures

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.exc_info[1]:
            self._failures.report(record.exc_info[1])


def _log_uncaught(
    kind: type[BaseException], error: BaseException | None, _trace: TracebackType | None
) -> None:
    if kind is not SystemExit:
        _log.error("Uncaught exception", exc_info=error)


def _versions() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("apstudio", "numpy", "numba"))
    return f"{libraries}, Qt {qVersion()}, Python {platform.python_version()}, {platform.platform()}\n"
