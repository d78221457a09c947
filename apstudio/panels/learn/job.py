"""Long work in the background, which reports its progress and can be cancelled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from apstudio.app.services import BackgroundTasks
from apstudio.model.tables import Table

Result = TypeVar("Result")


class JobCancelledError(Exception):
    """Raised on the worker's thread to unwind a job that is no longer wanted."""


@dataclass
class Job:
    """The state of one piece of background work, which the worker and the window both read."""

    title: str
    progress: float = 0
    cancelled: bool = False

    def report(self, progress: float) -> None:
        """Record the fraction of the work that is done, or raise `JobCancelledError` if it was cancelled."""
        if self.cancelled:
            raise JobCancelledError
        self.progress = progress


class JobRunner(QObject):
    """Runs one job at a time. Starting another cancels the first."""

    changed = Signal()
    """Emitted when a job starts or ends."""
    failed = Signal(str)
    """Emitted with an error message for the panel to show."""

    def __init__(self, tasks: BackgroundTasks) -> None:
        super().__init__()
        self._tasks = tasks
        self.job: Job | None = None

    def start(self, title: str, work: Callable[[Job], Result], on_result: Callable[[Result], object]) -> None:
        self.cancel()
        job = self.job = Job(title)

        def run() -> Result | None:
            with suppress(JobCancelledError):
                return work(job)
            return None

        def finish(callback: Callable[[Any], object], outcome: object) -> None:
            if not job.cancelled:
                self.job = None
                self.changed.emit()
                callback(outcome)

        self._tasks.compute(
            object(),
            run,
            lambda result: finish(on_result, result),
            lambda text: finish(self.failed.emit, text),
        )
        self.changed.emit()

    def cancel(self) -> None:
        if self.job:
            self.job.cancelled, self.job = True, None
            self.changed.emit()

    @contextmanager
    def releasing(self, table: Table | None) -> Iterator[None]:
        """Keep a table's rows alive while the `with` block drops the table, and free them in the background.

        Freeing millions of cells at once would stall the window.
        """
        rows = list(table.rows) if table else []
        del table
        yield

        def free() -> None:
            while rows:
                rows.pop()

        if rows:
            self._tasks.compute(object(), free, lambda _result: None)
