"""Shows uncaught exceptions from any thread in a dialog, and keeps the window running."""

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
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QWidget

from apstudio.app.persistence.file_commands import FileCommands
from apstudio.i18n import _
from apstudio.style import code_font, plain_label
from apstudio.widgets import vbox

_QUIET_SECONDS = 5
_MAX_SHOWN = 20
_log = logging.getLogger("apstudio")


class ExceptionDialog(QDialog):
    """Shows tracebacks. It is not modal, so a recurring exception cannot keep the user from saving."""

    def __init__(self, window: QWidget, files: FileCommands) -> None:
        super().__init__(window)
        self.setWindowTitle(_("Unexpected failure"))
        message = plain_label(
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
        self.setLayout(vbox(message, self.details, buttons, margins=(11, 11, 11, 11)))
        self.resize(760, 420)
        self._shown: set[str] = set()

    def add(self, location: str, details: str) -> None:
        if not self.isVisible():
            self._shown.clear()
            self.details.setPlainText(_format_versions())
            self.show()
        if location not in self._shown and len(self._shown) < _MAX_SHOWN:
            self._shown.add(location)
            self.details.appendPlainText(details)
            self.details.ensureCursorVisible()


class ExceptionReporter(QObject):
    _exception_raised = Signal(str, str)

    def __init__(self, window: QWidget, files: FileCommands) -> None:
        super().__init__(window)
        self._window, self._files = window, files
        self._dialog: ExceptionDialog | None = None
        self._last_seen: dict[str, float] = {}
        # The connection is queued, because the signal may come from another thread or during painting.
        self._exception_raised.connect(self._show, Qt.ConnectionType.QueuedConnection)

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Within this context, send uncaught and logged exceptions to stderr and to the dialog."""
        hooks = sys.excepthook, threading.excepthook
        handlers = logging.StreamHandler(), _ReporterLogHandler(self)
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
        location = "".join(traceback.format_tb(error.__traceback__)[-1:]) + type(error).__name__
        self._exception_raised.emit(location, "".join(traceback.format_exception(error)))

    def _show(self, location: str, details: str) -> None:
        # An exception in painting or in a timer repeats rapidly, and must not keep reopening the dialog.
        repeats = monotonic() - self._last_seen.get(location, -math.inf) < _QUIET_SECONDS
        self._last_seen[location] = monotonic()
        if not repeats:
            self._dialog = self._dialog or ExceptionDialog(self._window, self._files)
            self._dialog.add(location, details)


class _ReporterLogHandler(logging.Handler):
    def __init__(self, reporter: ExceptionReporter) -> None:
        super().__init__(logging.ERROR)
        self._reporter = reporter

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.exc_info[1]:
            self._reporter.report(record.exc_info[1])


def _log_uncaught(
    kind: type[BaseException], error: BaseException | None, _trace: TracebackType | None
) -> None:
    if kind is not SystemExit:
        _log.error("Uncaught exception", exc_info=error)


def _format_versions() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("apstudio", "numpy", "numba"))
    return f"{libraries}, Qt {qVersion()}, Python {platform.python_version()}, {platform.platform()}\n"
