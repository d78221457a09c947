"""Runs work off the GUI thread and delivers its result on the GUI thread."""

import math
import sys
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from threading import Semaphore, Thread
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

from apstudio.app.services.requests import Notifier
from apstudio.errors import Error
from apstudio.i18n import _

Result = TypeVar("Result")

_SLICE_SECONDS = 0.025


class Task(NamedTuple):
    start: Callable[[], Future[Any]]
    on_result: Callable[[Any], object]
    on_error: Callable[[str], object] | None
    writes_file: bool = False


class BackgroundTasks:
    """Runs tasks in the background, and calls their callbacks on the GUI thread.

    Only one task with a given key runs at a time. Of the tasks submitted with that key meanwhile, only the
    last is run, so a panel may submit at every snapshot. An error with no `on_error` goes to the status bar.
    """

    def __init__(self, notifier: Notifier) -> None:
        self._notifier = notifier
        self._workers = Semaphore(2)
        self._writer = ThreadPoolExecutor(1, "apstudio export")
        self._closed = False
        self._running: dict[Hashable, tuple[Task, Future[Any]]] = {}
        self._queued: dict[Hashable, Task] = {}
        self._generators: deque[Iterator[None]] = deque()

    def __bool__(self) -> bool:
        return bool(self._running or self._generators)

    def submit(self, key: Hashable, task: Task) -> None:
        if key in self._running:
            self._queued[key] = task
        else:
            # The task counts as running before its thread starts, because its work may check that at once.
            self._running[key] = task, Future()
            self._running[key] = task, task.start()

    def compute(
        self,
        key: Hashable,
        work: Callable[[], Result],
        on_result: Callable[[Result], object],
        on_error: Callable[[str], object] | None = None,
    ) -> None:
        """Call `work` on a worker thread. It must read only data that never changes."""
        self.submit(key, Task(partial(self._start_thread, work), on_result, on_error))

    def write(
        self,
        work: Callable[[], Result],
        on_done: Callable[[Result], object],
        on_error: Callable[[str], object],
    ) -> None:
        """Call `work`, which writes a file, on a worker thread. It is never skipped, even by closing."""
        self.submit(object(), Task(partial(self._writer.submit, work), on_done, on_error, writes_file=True))

    def run_in_steps(self, steps: Iterator[None]) -> None:
        """Advance a generator on the GUI thread, a little between events. `close()` runs it to its end."""
        self._generators.append(steps)

    def deliver(self) -> None:
        """Advance the generators given to `run_in_steps`, and call the callbacks of finished tasks."""
        self._advance(_SLICE_SECONDS)
        for key in list(self._running):
            # An earlier callback may have opened a dialog, whose event loop also delivers tasks.
            if key not in self._running or not self._running[key][1].done():
                continue
            task, future = self._running.pop(key)
            if key in self._queued:
                self.submit(key, self._queued.pop(key))
            if (error := future.exception()) is None:
                task.on_result(future.result())
                continue
            reason = str(error)
            if not isinstance(error, Error):
                sys.excepthook(type(error), error, error.__traceback__)
                reason = _("Something went wrong inside apstudio: {error}").format(error=repr(error))
            (task.on_error or self._notifier.status.emit)(reason)

    def abandon(self) -> None:
        """Drop every task that does not write a file, without calling its callbacks."""
        self._running = {key: entry for key, entry in self._running.items() if entry[0].writes_file}
        self._queued.clear()

    def close(self) -> None:
        """Wait for the files that are being written, and abandon all other work."""
        self._advance(math.inf)
        self._closed = True
        self.abandon()
        self._writer.shutdown()

    def _advance(self, seconds: float) -> None:
        deadline = perf_counter() + seconds
        while self._generators and perf_counter() < deadline:
            steps = self._generators.popleft()
            with suppress(StopIteration):
                next(steps)
                self._generators.appendleft(steps)

    def _start_thread(self, work: Callable[[], Result]) -> Future[Result]:
        future = Future[Result]()

        def run() -> None:
            with self._workers:
                try:
                    if not self._closed:
                        future.set_result(work())
                except BaseException as error:
                    future.set_exception(error)

        # Python would wait for an executor's threads before it exits, but not for a daemon.
        Thread(target=run, name="apstudio task", daemon=True).start()
        return future
