"""The command that exports the run's history to a trace file, in the background."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QProgressDialog, QWidget

from apstudio.app.services import BackgroundTasks, Command, CommandRegistry, FileDialogs, LiveRun
from apstudio.i18n import N_, _

if TYPE_CHECKING:
    from apstudio.formats.trace_file import TraceFrame
    from apstudio.simulation.trace_export import HistoryReader

EXPORT_TRACE = Command(
    "file.export_trace",
    N_("Export &trace…"),
    N_("Write every clock of the history as CSV, NPZ or VCD."),
    group=5,
)
_FORMATS = {
    ".csv": N_("Table (*.csv)"),
    ".npz": N_("NumPy arrays (*.npz)"),
    ".vcd": N_("Waveforms (*.vcd)"),
}


class TraceExporter(QObject):
    _progress_changed = Signal(int)

    def __init__(
        self,
        run: LiveRun,
        commands: CommandRegistry,
        tasks: BackgroundTasks,
        file_dialogs: FileDialogs,
        window: QWidget,
    ) -> None:
        super().__init__()
        self._run, self._tasks, self._file_dialogs, self._window = run, tasks, file_dialogs, window
        commands.add(EXPORT_TRACE, self._export)

    def _export(self) -> None:
        file_dialogs = self._file_dialogs
        self._run.pause()
        if (path := file_dialogs.choose_export(_("Export the trace"), "trace", _FORMATS)) is None:
            return
        # The dialog is modal, so that nothing changes the history while it is read.
        progress = QProgressDialog(_("Writing the trace…"), _("Cancel"), 0, 100, self._window)
        progress.setWindowModality(Qt.WindowModality.WindowModal)
        progress.setAutoReset(False)
        cancelled = Event()
        progress.canceled.connect(cancelled.set)
        self._progress_changed.connect(progress.setValue)

        def finish(written: bool = False, failure: str = "") -> None:
            self._progress_changed.disconnect(progress.setValue)
            progress.hide()
            progress.deleteLater()
            if written:
                file_dialogs.report_success(path)
            elif failure:
                file_dialogs.report_failure(path, failure)

        progress.show()
        self._tasks.compute(
            progress, lambda: self._write(path, cancelled), finish, lambda failure: finish(failure=failure)
        )

    def _write(self, path: Path, cancelled: Event) -> bool:
        """Write the trace on a worker thread, and return False if the user cancelled."""
        from apstudio.formats.trace_file import write_trace
        from apstudio.simulation.trace_export import HistoryReader

        reader = self._run.query(HistoryReader).result()
        with suppress(CancelledError):
            write_trace(path, reader.trace_data(self._frames(reader, cancelled)))
            return True
        return False

    def _frames(self, reader: "HistoryReader", cancelled: Event) -> Iterator["TraceFrame"]:
        while batch := self._run.query(reader.next_batch).result():
            for frame in batch:
                if cancelled.is_set():
                    raise CancelledError
                yield frame
            self._progress_changed.emit(int(100 * reader.share_read))
