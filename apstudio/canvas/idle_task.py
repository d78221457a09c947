"""Long computations as generators, which run in short slices so that the window does not pause."""

import math
import time
from collections.abc import Callable, Generator
from typing import TypeAlias, TypeVar, cast

from PySide6.QtCore import QObject, QTimer, Signal

Result = TypeVar("Result")
Steps: TypeAlias = Generator[None, None, Result]
"""A computation that yields every millisecond or so, so that its caller can pause it."""

_SLICE_SECONDS = 0.012


class IdleTask(QObject):
    """Runs a computation in short slices between the window's events.

    A thread would be no quicker, and would make each call from Qt into Python wait for the GIL.
    """

    finished = Signal()

    def __init__(self, parent: QObject, work: Callable[[], Steps[None]]) -> None:
        super().__init__(parent)
        self._work = work
        self._steps: Steps[None] | None = None
        self._timer = QTimer(self)
        self._timer.timeout.connect(self.run_slice)

    @property
    def running(self) -> bool:
        return self._steps is not None

    def restart(self) -> None:
        if self._steps is None:
            self._timer.start()
        self._steps = self._work()

    def cancel(self) -> None:
        self._steps = None
        self._timer.stop()

    def finish(self) -> None:
        self.run_slice(math.inf)

    def run_slice(self, seconds: float = _SLICE_SECONDS) -> None:
        deadline = time.perf_counter() + seconds
        for _step in self._steps or ():
            if time.perf_counter() > deadline:
                return
        self.cancel()
        self.finished.emit()


def run_to_end(steps: Steps[Result]) -> Result:
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return cast(Result, end.value)
