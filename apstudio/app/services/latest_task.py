"""Background work that a newer request cancels."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from apstudio.app.services import BackgroundTasks, Document
from apstudio.networks.progress import Progress

Result = TypeVar("Result")

_PROGRESS_MS = 100


class LatestTask(QObject):
    """Runs work off the GUI thread. Starting other work, or opening another project, cancels that work.

    Cancelled work delivers no result, and stops when it next reports its progress. New work waits for the
    cancelled work to stop, unless `overlaps` is true.
    """

    progressed = Signal(float)
    """Emitted regularly while the work runs, with the fraction of it that is done."""

    def __init__(
        self, parent: QObject, tasks: BackgroundTasks, document: Document, overlaps: bool = False
    ) -> None:
        super().__init__(parent)
        self.key: object = None
        """The inputs of the work that was last started, by which a caller can avoid repeating it."""
        self._tasks, self._overlaps = tasks, overlaps
        self._latest: object = None
        self._done = 0.0
        self._timer = QTimer(self, interval=_PROGRESS_MS)
        self._timer.timeout.connect(lambda: self.progressed.emit(self._done))
        document.opened.connect(self.cancel)

    @property
    def is_running(self) -> bool:
        return self._timer.isActive()

    def start(
        self,
        work: Callable[[Progress], Result],
        on_result: Callable[[Result], object],
        on_error: Callable[[str], object],
        key: object = None,
    ) -> None:
        """Cancel any earlier work, and call `work` on a worker thread with a progress callback."""
        token = object()

        def progress(done: float) -> None:
            # If no task is running, the window has closed.
            if self._latest is not token or not self._tasks:
                raise CancelledError
            self._done = done

        def run() -> Result | None:
            with suppress(CancelledError):
                return work(progress)
            return None

        def deliver(callback: Callable[..., object], outcome: object) -> None:
            if self._latest is token:
                self._latest = None
                self._timer.stop()
                callback(outcome)

        self.key, self._latest, self._done = key, token, 0.0
        self._timer.start()
        queue = token if self._overlaps else id(self)
        self._tasks.compute(queue, run, partial(deliver, on_result), partial(deliver, on_error))

    def cancel(self) -> None:
        self.key = self._latest = None
        self._timer.stop()
