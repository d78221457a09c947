"""Keeps a copy of whatever is unsaved. A thread of its own does the writing."""

import math
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any, TypeAlias

import numpy as np
import psutil
from numpy.typing import NDArray
from PySide6.QtCore import QObject, QTimer

from apstudio.app.persistence.file_commands import Files
from apstudio.app.persistence.recovery_lock import RecoveryLock
from apstudio.app.services import Document, LiveRun, Notifier
from apstudio.errors import Error
from apstudio.formats.projects.recovery import Copy, Origin
from apstudio.formats.projects.state_file import size_of
from apstudio.i18n import _
from apstudio.runtime.state import RunState
from apstudio.simulation.live.run_controller import Message
from apstudio.simulation.live.snapshot import Snapshot

TICK_MS = 200
DESIGN_SECONDS = 2.0
PAUSED_SECONDS = 2.0
RUNNING_SECONDS = 30.0
RETRY_SECONDS = 15.0
REST_PER_WRITE = 10
"""After a copy that took a second to write, the next waits at least this many."""
RUN_PER_STALL = 1000
"""And this many, while clocks are running, for each second that it held them up."""

_Job: TypeAlias = Generator[Future[Any], Any, None]
"""Yields what it waits for, and is sent the result on the GUI thread."""
_LARGE_BYTES = 1 << 16


class StateBuffer:
    def __init__(self, size: int) -> None:
        # Filled, because the first touch of fresh pages costs many times what copying into them does.
        self._free: NDArray[np.uint8] = np.ones(size, np.uint8)

    @classmethod
    def if_there_is_room(cls, size: int) -> "StateBuffer | None":
        return cls(size) if size < psutil.virtual_memory().available / 4 else None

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
        twin = taken.view(array.dtype).reshape(array.shape)
        twin[...] = array
        return twin


@dataclass
class _Part:
    """The design or the learned state, and how its last copy went."""

    changed: bool = True
    job: _Job | None = None
    awaited: Future[Any] | None = None
    began: float = -math.inf
    took: float = 0.0
    failed: bool = False

    def is_due(self, seconds: float) -> bool:
        wait = max(seconds, REST_PER_WRITE * self.took, RETRY_SECONDS if self.failed else 0)
        return self.changed and self.job is None and monotonic() - self.began >= wait

    def begin(self, job: _Job) -> None:
        self.changed, self.job, self.awaited, self.began = False, job, None, monotonic()

    def go_on(self) -> None:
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
            # A finished step may hold a copy of all the synapses.
            self.awaited = self.awaited if self.job else None


class Autosave(QObject):
    def __init__(
        self, document: Document, run: LiveRun, notifier: Notifier, files: Files, store: Path
    ) -> None:
        super().__init__(files)
        self._document, self._run, self._notifier = document, run, notifier
        self._files, self._store = files, store
        self._writer = ThreadPoolExecutor(1, "apstudio autosave")
        self._claim: RecoveryLock | None = None
        self._design, self._learned = _Part(), _Part()
        self._moment = _moment_of(run.snapshot)
        self.stalled = 0.0
        """The seconds for which the run stood still for the last copy of its state."""
        self._warned = False
        document.opened.connect(self._drop_copy)
        files.saved.connect(self._drop_copy)
        document.edited.connect(self._note_edit)
        run.snapshot_changed.connect(self._note_clocks)
        self._timer = QTimer(self, interval=TICK_MS)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def carry_on_in(self, claim: RecoveryLock) -> None:
        """Recovered work stays in its copy until it is saved, so that a second crash loses nothing."""
        self._drop_copy()
        self._claim = claim

    def close(self, keep_copy: bool) -> None:
        self._timer.stop()
        if not keep_copy:
            self._drop_copy()
        self._writer.shutdown()
        if self._claim:
            self._claim.release()

    def _drop_copy(self) -> None:
        if self._claim:
            self._writer.submit(self._claim.discard)
        self._claim = None
        self._design, self._learned = _Part(), _Part(began=monotonic())

    def _note_edit(self) -> None:
        self._design.changed = True

    def _note_clocks(self, snapshot: Snapshot) -> None:
        moment = _moment_of(snapshot)
        self._learned.changed |= moment != self._moment
        self._moment = moment

    def _tick(self) -> None:
        # During a save the work counts as saved, though it is not on disk yet.
        if self._files.saving:
            return
        if not self._run.unsaved_work:
            self._drop_copy()
            return
        if self._design.is_due(DESIGN_SECONDS):
            self._design.begin(self._copy_design())
        self._follow(self._design)
        # A state that was copied once is kept up to date, even when it is again the same as the saved one.
        if (
            self._claim
            and self._learned_is_due()
            and (self._run.unsaved_learning or self._claim.copy.has_state)
        ):
            self._learned.begin(self._copy_learned(self._claim.copy))
        self._follow(self._learned)

    def _learned_is_due(self) -> bool:
        learned = self._learned
        if self._run.starting_up:
            return False
        if self._run.busy:
            return learned.is_due(max(RUNNING_SECONDS, RUN_PER_STALL * self.stalled))
        return learned.is_due(PAUSED_SECONDS)

    def _copy_design(self) -> _Job:
        document = self._document
        if self._claim is None:
            self._claim = RecoveryLock(Copy.new_in(self._store))
            self._claim.take()
        copy, project = self._claim.copy, document.project.copier()
        origin = Origin(document.name, str(document.path) if document.path else None, self._files.stamp)
        yield self._write(self._design, lambda: copy.write_design(project(), origin))

    def _copy_learned(self, copy: Copy) -> _Job:
        size = yield self._run.query_state(size_of)
        spare = yield self._writer.submit(StateBuffer.if_there_is_room, size)
        written = yield self._run.query_state(partial(self._take_state, copy, self._learned, spare))
        yield written

    def _take_state(
        self, copy: Copy, part: _Part, spare: StateBuffer | None, state: RunState
    ) -> Future[None]:
        """Between two clocks, on the run's thread, which waits for the disk only if memory is short."""
        began = monotonic()
        written = self._write(part, partial(copy.write_state, spare.copy_of(state) if spare else state))
        if spare is None:
            written.result()
        self.stalled = monotonic() - began
        return written

    def _write(self, part: _Part, write: Callable[[], None]) -> Future[None]:
        def timed() -> None:
            began = monotonic()
            write()
            part.took = monotonic() - began

        return self._writer.submit(timed)

    def _follow(self, part: _Part) -> None:
        try:
            part.go_on()
        except Error as error:
            self._fail(part, error)
        self._warned &= self._design.failed or self._learned.failed

    def _fail(self, part: _Part, error: Error) -> None:
        part.changed = part.failed = True
        if not self._warned:
            self._warned = True
            text = _("Autosave does not work, so save your work yourself. {reason}").format(reason=error)
            self._notifier.output.emit(Message("notice", text))
            self._notifier.status.emit(text)


def _moment_of(snapshot: Snapshot) -> object:
    """Snapshots come for a moved node or a scrolled plot too, and those teach nothing."""
    return snapshot.earliest, snapshot.clock, snapshot.latest, snapshot.revisions
