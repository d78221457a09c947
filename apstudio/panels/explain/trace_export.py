"""The command that writes the whole history to a file, while the window stays alive."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QProgressDialog

from apstudio.app.commands import Command
from apstudio.app.exporting import choose_target, tell_exported, tell_failed
from apstudio.app.session import Session
from apstudio.i18n import N_, _

if TYPE_CHECKING:
    from apstudio.formats.trace_file import Frame
    from apstudio.simulation.exporting import HistoryReader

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


class TraceExport(QObject):
    _progressed = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        session.commands.add(EXPORT_TRACE, self._export)

    def _export(self) -> None:
        session = self._session
        session.pause()
        if (path := choose_target(session, _("Export the trace"), "trace", _FORMATS)) is None:
            return
        # It blocks the window, so that nothing changes the history while it is read.
        progress = QProgressDialog(_("Writing the trace…"), _("Cancel"), 0, 100, session.window)
        progress.setWindowModality(Qt.WindowModality.WindowModal)
        progress.setAutoReset(False)
        cancelled = Event()
        progress.canceled.connect(cancelled.set)
        self._progressed.connect(progress.setValue)

        def end(written: bool = False, failure: str = "") -> None:
            self._progressed.disconnect(progress.setValue)
            progress.hide()
            progress.deleteLater()
            if written:
                tell_exported(session, path)
            elif failure:
                tell_failed(session, path, failure)

        progress.show()
        session.background_tasks.compute(
            progress, lambda: self._write(path, cancelled), end, lambda failure: end(failure=failure)
        )

    def _write(self, path: Path, cancelled: Event) -> bool:
        """On an errand's thread. The run's own thread only reads the clocks, a batch at a time."""
        from apstudio.formats.trace_file import write_trace
        from apstudio.simulation.exporting import HistoryReader

        reader = self._session.runner.ask(HistoryReader).result()
        with suppress(CancelledError):
            write_trace(path, reader.recording(self._frames(reader, cancelled)))
            return True
        return False

    def _frames(self, reader: "HistoryReader", cancelled: Event) -> Iterator["Frame"]:
        while batch := self._session.runner.ask(reader.next_batch).result():
            for frame in batch:
                if cancelled.is_set():
                    raise CancelledError
                yield frame
            self._progressed.emit(int(100 * reader.share_read))
