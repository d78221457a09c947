"""The command that exports the run's history, one time step after another, in the background."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QProgressDialog, QWidget

from apstudio.app.services import BackgroundTasks, Command, CommandRegistry, Document, FileDialogs, LiveRun
from apstudio.app.services.latest_task import LatestTask
from apstudio.i18n import N_, _
from apstudio.networks.progress import Progress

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
    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: CommandRegistry,
        tasks: BackgroundTasks,
        file_dialogs: FileDialogs,
        window: QWidget,
    ) -> None:
        super().__init__()
        self._run, self._tasks, self._file_dialogs, self._window = run, tasks, file_dialogs, window
        self._document = document
        commands.add(EXPORT_TRACE, self._export)

    def _export(self) -> None:
        file_dialogs = self._file_dialogs
        self._run.pause()
        if (path := file_dialogs.choose_export(_("Export the trace"), _("trace"), _FORMATS)) is None:
            return
        # The dialog is modal, so that nothing changes the history while it is read.
        dialog = QProgressDialog(_("Writing the trace…"), _("Cancel"), 0, 100, self._window)
        dialog.setWindowModality(Qt.WindowModality.WindowModal)
        dialog.setAutoReset(False)
        task = LatestTask(dialog, self._tasks, self._document)
        task.progressed.connect(lambda done: dialog.setValue(int(100 * done)))
        dialog.canceled.connect(task.cancel)
        dialog.canceled.connect(dialog.deleteLater)

        def finish(report: Callable[..., object], *failure: str) -> None:
            dialog.hide()
            dialog.deleteLater()
            report(path, *failure)

        dialog.show()
        task.start(
            partial(self._write, path),
            lambda _none: finish(file_dialogs.report_success),
            partial(finish, file_dialogs.report_failure),
        )

    def _write(self, path: Path, progress: Progress) -> None:
        from apstudio.formats.trace_file import TraceFrame, write_trace
        from apstudio.simulation.tracing import HistoryReader

        reader = self._run.query(HistoryReader).result()

        def frames() -> Iterator[TraceFrame]:
            while batch := self._run.query(reader.next_batch).result():
                for frame in batch:
                    progress(reader.share_read)
                    yield frame

        write_trace(path, reader.trace_data(frames()))
