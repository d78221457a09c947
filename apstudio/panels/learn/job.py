"""The Learning panel's long work, such as reading and training, which runs one job at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from apstudio.app.read_prompt import ReadPrompt
from apstudio.app.services import BackgroundTasks, Document
from apstudio.app.services.latest_task import LatestTask
from apstudio.formats.cells.options import ReadOptions
from apstudio.model.tables import Table
from apstudio.networks.progress import Progress

Result = TypeVar("Result")


class JobRunner(LatestTask):
    """Runs the job whose title and progress the Learning panel shows. Starting another cancels the first."""

    changed = Signal()
    """Emitted when a job starts, ends or is cancelled."""
    failed = Signal(str)
    """Emitted with an error message for the panel to show."""

    def __init__(self, window: QWidget, tasks: BackgroundTasks, document: Document) -> None:
        # Reading a table reports no progress, so a cancelled read would hold up the next job.
        super().__init__(window, tasks, document, overlaps=True)
        self._window = window
        self.title = ""

    def run(
        self, title: str, work: Callable[[Progress], Result], on_result: Callable[[Result], object]
    ) -> None:
        def finish(callback: Callable[..., object], outcome: object) -> None:
            self.changed.emit()
            callback(outcome)

        self.title = title
        self.start(work, partial(finish, on_result), partial(finish, self.failed.emit))
        self.changed.emit()

    def read(
        self,
        title: str,
        source: Path | str,
        work: Callable[[Path | str, ReadOptions, Progress], Result],
        on_result: Callable[[Result], object],
    ) -> None:
        """Run a job that reads a table, and ask the user how to read it if it is ambiguous."""
        ReadPrompt(self._window, partial(self.run, title)).read([source], work, on_result)

    def cancel(self) -> None:
        if self.is_running:
            super().cancel()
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
