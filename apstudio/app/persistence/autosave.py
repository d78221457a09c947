"""Autosave, which writes a recovery copy of unsaved work on a background thread."""

import math
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any, TypeAlias

import numpy as np
import psutil
from numpy.typing import NDArray
from PySide6.QtCore import QObject, QTimer

from apstudio.app.persistence.file_commands import FileCommands
from apstudio.app.persistence.recovery_lock import RecoveryLock
from apstudio.app.services import Document, LiveRun, Notifier
from apstudio.errors import Error
from apstudio.formats.projects.recovery_copy import RecoveryCopy, RecoveryOrigin
from apstudio.formats.projects.state_file import state_size
from apstudio.i18n import _
from apstudio.model.system_memory import available_memory
from apstudio.runtime.state import RunState
from apstudio.simulation.live.command_loop import RunMessage
from apstudio.simulation.live.snapshot import Snapshot

TICK_MS = 200
DESIGN_SECONDS = 2.0
PAUSED_SECONDS = 2.0
RUNNING_SECONDS = 30.0
RETRY_SECONDS = 15.0
WRITE_BACKOFF_FACTOR = 10
"""The time between autosaves is at least this multiple of the time that the last one took to write."""
STALL_BACKOFF_FACTOR = 1000
"""During a run, the time between autosaves is at least this multiple of the pause that the last caused."""

_Job: TypeAlias = Generator[Future[Any], Any, None]
"""A coroutine that yields futures, and is resumed with their results on the GUI thread."""
_LARGE_BYTES = 1 << 16


class StateBuffer:
    """Preallocated memory for a copy of the run's state, so that copying pauses the run only briefly."""

    def __init__(self, size: int) -> None:
        # Fill the array now, because the first write to fresh pages costs far more than the copy itself.
        self._free: NDArray[np.uint8] = np.ones(size, np.uint8)

    @classmethod
    def try_allocate(cls, size: int) -> "StateBuffer | None":
        # A state that is larger than the process's memory in use is mostly unwritten pages, which a copy
        # would allocate.
        most = min(available_memory() / 4, psutil.Process().memory_info().rss)
        return cls(size) if size < most else None

    def copy_of(self, state: RunState) -> RunState:
        nodes = tuple(
            replace(
                node,
                arrays={name: self._copy(array) for name, array in node.arrays.items()},
                labels={label: neurons.copy() for label, neurons in node.labels.items()},
            )
            for node in state.nodes
        )
        return replace(state, nodes=nodes)

    def _copy(self, array: NDArray[Any]) -> NDArray[Any]:
        if not _LARGE_BYTES <= array.nbytes <= len(self._free):
            return array.copy()
        taken, self._free = self._free[: array.nbytes], self._free[array.nbytes :]
        duplicate = taken.view(array.dtype).reshape(array.shape)
        duplicate[...] = array
        return duplicate


@dataclass
class _AutosavePart:
    """Tracks when the project file, or the learned state, is due to be autosaved, and the job doing it."""

    changed: bool = True
    job: _Job | None = None
    awaited: Future[Any] | None = None
    started: float = -math.inf
    duration: float = 0.0
    failed: bool = False

    def is_due(self, seconds: float) -> bool:
        wait = max(seconds, WRITE_BACKOFF_FACTOR * self.duration, RETRY_SECONDS if self.failed else 0)
        return self.changed and self.job is None and perf_counter() - self.started >= wait

    def begin(self, job: _Job) -> None:
        self.changed, self.job, self.awaited, self.started = False, job, None, perf_counter()

    def resume(self) -> None:
        job, self.job = self.job, None
        if job is None:
            return
        try:
            while self.awaited is None or self.awaited.done():
                self.awaited = job.send(self.awaited and self.awaited.result())
            self.job = job
        except StopIteration:
            self.failed = False
        finally:
            # Release the finished future, which may hold a copy of all the synapses.
            self.awaited = self.awaited if self.job else None


class Autosave(QObject):
    def __init__(
        self, document: Document, run: LiveRun, notifier: Notifier, files: FileCommands, store: Path
    ) -> None:
        super().__init__(files)
        self._document, self._run, self._notifier = document, run, notifier
        self._files, self._store = files, store
        self._writer = ThreadPoolExecutor(1, "apstudio autosave")
        self._lock: RecoveryLock | None = None
        self._design, self._learned = _AutosavePart(), _AutosavePart()
        self._version = _state_version(run.snapshot)
        self.stalled = 0.0
        """How many seconds the run was paused for the last copy of its state."""
        document.opened.connect(self._discard_copy)
        files.saved.connect(self._discard_copy)
        document.edited.connect(self._on_edited)
        run.snapshot_changed.connect(self._on_snapshot)
        self._timer = QTimer(self, interval=TICK_MS)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def adopt_copy(self, lock: RecoveryLock) -> None:
        """Autosave into the recovery copy that was just restored, so that a second crash loses nothing."""
        self._discard_copy()
        self._lock = lock

    def close(self, keep_copy: bool) -> None:
        self._timer.stop()
        if not keep_copy:
            self._discard_copy()
        self._writer.shutdown()
        if self._lock:
            self._lock.release()

    def _discard_copy(self) -> None:
        if self._lock:
            self._writer.submit(self._lock.discard)
        self._lock = None
        self._design, self._learned = _AutosavePart(), _AutosavePart(started=perf_counter())

    def _on_edited(self) -> None:
        self._design.changed = True

    def _on_snapshot(self, snapshot: Snapshot) -> None:
        version = _state_version(snapshot)
        self._learned.changed |= version != self._version
        self._version = version

    def _tick(self) -> None:
        # During a save the work counts as saved but is not on disk yet, so the recovery copy is kept.
        if self._files.saving:
            return
        if not self._run.unsaved_work:
            self._discard_copy()
            return
        if self._design.is_due(DESIGN_SECONDS):
            self._design.begin(self._copy_design())
        self._resume(self._design)
        # Once a state has been copied, keep it current, even if it equals the saved state again.
        if (
            self._lock
            and self._learned_is_due()
            and (self._run.unsaved_learning or self._lock.copy.has_state)
        ):
            self._learned.begin(self._copy_learned(self._lock.copy))
        self._resume(self._learned)

    def _learned_is_due(self) -> bool:
        learned = self._learned
        if self._run.starting_up:
            return False
        if self._run.busy:
            return learned.is_due(max(RUNNING_SECONDS, STALL_BACKOFF_FACTOR * self.stalled))
        return learned.is_due(PAUSED_SECONDS)

    def _copy_design(self) -> _Job:
        document = self._document
        if self._lock is None:
            self._lock = RecoveryLock(RecoveryCopy.create(self._store))
            self._lock.acquire()
        copy, project = self._lock.copy, document.project.deferred_copy()
        origin = RecoveryOrigin(
            document.name, str(document.path) if document.path else None, self._files.stamp
        )
        yield self._write(self._design, lambda: copy.write_design(project(), origin))

    def _copy_learned(self, copy: RecoveryCopy) -> _Job:
        size = yield self._run.query_state(state_size)
        buffer = yield self._writer.submit(StateBuffer.try_allocate, size)
        written = yield self._run.query_state(partial(self._capture_state, copy, self._learned, buffer))
        yield written

    def _capture_state(
        self, copy: RecoveryCopy, part: _AutosavePart, buffer: StateBuffer | None, state: RunState
    ) -> Future[None]:
        """Copy the run's state into `buffer`, and queue a write of it to the recovery copy.

        This runs on the simulation's thread. Without a buffer it blocks that thread until the write is done.
        """
        started = perf_counter()
        written = self._write(part, partial(copy.write_state, buffer.copy_of(state) if buffer else state))
        if buffer is None:
            written.result()
        self.stalled = perf_counter() - started
        return written

    def _write(self, part: _AutosavePart, write: Callable[[], None]) -> Future[None]:
        def timed() -> None:
            started = perf_counter()
            write()
            part.duration = perf_counter() - started

        return self._writer.submit(timed)

    def _resume(self, part: _AutosavePart) -> None:
        warned = self._design.failed or self._learned.failed
        try:
            part.resume()
        except Error as error:
            part.changed = part.failed = True
            if not warned:
                text = _("Autosave does not work, so save your work yourself. {reason}").format(reason=error)
                self._notifier.output.emit(RunMessage("notice", text))
                self._notifier.status.emit(text)


def _state_version(snapshot: Snapshot) -> object:
    """Return a value that changes with the run's state, but not when a node or plot is only moved."""
    return snapshot.earliest, snapshot.clock, snapshot.latest, snapshot.revisions
