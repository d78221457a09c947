"""Background work that a newer request cancels."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from apstudio.app.services import BackgroundTasks, Document
from apstudio.errors import Error
from apstudio.networks.progress import Progress

Result = TypeVar("Result")

_PROGRESS_MS = 250


class LatestTask(QObject):
    """Runs work off the GUI thread. Starting other work, or opening another project, cancels it."""

    progressed = Signal(float)
    """Emitted now and then with the fraction of the work that is done."""

    def __init__(self, parent: QObject, tasks: BackgroundTasks, document: Document) -> None:
        super().__init__(parent)
        self.key: object = None
        """The inputs of the work that was last started, by which a caller can avoid repeating it."""
        self._tasks, self._done = tasks, 0.0
        self._work: object = None
        self._timer = QTimer(self, interval=_PROGRESS_MS)
        self._timer.timeout.connect(lambda: self.progressed.emit(self._done) if self._done else None)
        document.opened.connect(self.cancel)

    def start(
        self,
        work: Callable[[Progress], Result],
        on_result: Callable[[Result], object],
        on_error: Callable[[str], object],
        key: object = None,
    ) -> None:
        """Cancel any earlier work, and call `work` on a worker thread with a progress callback."""

        def progress(done: float) -> None:
            # If no task is running, the window has closed.
            if self._work is not work or not self._tasks:
                raise Error("Cancelled")
            self._done = done

        def deliver(callback: Callable[..., object], outcome: object) -> None:
            if self._work is work:
                self._timer.stop()
                callback(outcome)

        self.key, self._work, self._done = key, work, 0.0
        self._timer.start()
        self._tasks.compute(
            id(self), partial(work, progress), partial(deliver, on_result), partial(deliver, on_error)
        )

    def cancel(self) -> None:
        self.key = self._work = None
        self._timer.stop()
