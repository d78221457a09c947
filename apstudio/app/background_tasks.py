"""Work that is done off the GUI thread, with its answer brought back to it."""

import sys
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from threading import Semaphore, Thread
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from apstudio.errors import Error
from apstudio.i18n import _
from apstudio.simulation.live.runner import Runner
from apstudio.simulation.simulation import Simulation

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class _Errand:
    send: Callable[[], Future[Any]]
    then: Callable[[Any], object]
    otherwise: Callable[[str], object] | None


class BackgroundTasks(QObject):
    """One errand a topic is out at a time, and of those asked for meanwhile only the last follows it.

    So a panel may ask at every snapshot. `otherwise` gets the text of any failure, or the status bar does.
    """

    failed = Signal(str)

    def __init__(self, parent: QObject, runner: Runner) -> None:
        super().__init__(parent)
        self._runner = runner
        self._workers = Semaphore(2)
        self._writer = ThreadPoolExecutor(1, "apstudio export")
        self._closed = False
        self._out: dict[Hashable, tuple[_Errand, Future[Any]]] = {}
        self._next: dict[Hashable, _Errand] = {}

    def __bool__(self) -> bool:
        return bool(self._out)

    def ask(
        self,
        topic: Hashable,
        question: Callable[[Simulation], Answer],
        then: Callable[[Answer], object],
        otherwise: Callable[[str], object] | None = None,
    ) -> None:
        """Put a question to the simulation, on its own thread."""
        self._post(topic, _Errand(partial(self._runner.ask, question), then, otherwise))

    def compute(
        self,
        topic: Hashable,
        work: Callable[[], Answer],
        then: Callable[[Answer], object],
        otherwise: Callable[[str], object] | None = None,
    ) -> None:
        """Do work that needs no simulation. It must read only what never changes."""
        self._post(topic, _Errand(partial(self._start, work), then, otherwise))

    def write(
        self, work: Callable[[], Answer], then: Callable[[Answer], object], otherwise: Callable[[str], object]
    ) -> None:
        """As `compute`, for work that writes a file. It is never skipped, and closing waits for it."""
        self._post(object(), _Errand(partial(self._writer.submit, work), then, otherwise))

    def deliver(self) -> None:
        for topic in list(self._out):
            # Looked up afresh: an earlier answer may have opened a dialog, whose event loop comes here too.
            if topic not in self._out or not self._out[topic][1].done():
                continue
            errand, future = self._out.pop(topic)
            if topic in self._next:
                self._post(topic, self._next.pop(topic))
            if (error := future.exception()) is None:
                errand.then(future.result())
                continue
            reason = str(error)
            if not isinstance(error, Error):
                sys.excepthook(type(error), error, error.__traceback__)
                reason = _("Something went wrong inside apstudio: {error}").format(error=repr(error))
            (errand.otherwise or self.failed.emit)(reason)

    def drop_all(self) -> None:
        self._out.clear()
        self._next.clear()

    def close(self) -> None:
        """Wait for the files that are being written, and abandon all other work."""
        self._closed = True
        self.drop_all()
        self._writer.shutdown()

    def _start(self, work: Callable[[], Answer]) -> Future[Answer]:
        """On a daemon thread, since Python waits for an executor's threads before it exits."""
        outcome = Future[Answer]()

        def run() -> None:
            with self._workers:
                try:
                    if not self._closed:
                        outcome.set_result(work())
                except BaseException as error:
                    outcome.set_exception(error)

        Thread(target=run, name="apstudio errand", daemon=True).start()
        return outcome

    def _post(self, topic: Hashable, errand: _Errand) -> None:
        if topic in self._out:
            self._next[topic] = errand
        else:
            self._out[topic] = errand, errand.send()
