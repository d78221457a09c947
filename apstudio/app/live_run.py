"""The run as the GUI thread knows it: its latest snapshot, and the commands that wait for it."""

from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from time import monotonic

from PySide6.QtCore import QObject, QTimer, Signal

from apstudio.app.background_tasks import BackgroundTasks
from apstudio.i18n import _
from apstudio.model.actions import Action
from apstudio.model.project import Project
from apstudio.simulation.live.runner import Runner
from apstudio.simulation.live.snapshot import Snapshot

_FRAME_MS = 15
# Nobody can read text that changes this fast, and painting it takes the GIL from the run.
_RACING_CLOCKS = 10
_RACING_SECONDS = 0.25


class LiveRun(QObject):
    """The half of a `Session` that knows nothing of editing."""

    snapshot_changed = Signal(object)
    frame_due = Signal(object)
    """Every snapshot, for the plots. While clocks race past, `snapshot_changed` gets only a few a second."""
    noted = Signal(object)
    """A `Message` for the output."""
    status = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.runner = Runner()
        self.snapshot = Snapshot()
        self.background_tasks = BackgroundTasks(self, self.runner)
        self.background_tasks.failed.connect(self.status)
        self._waiting: deque[Callable[[], object]] = deque()
        self._frames = QTimer(self, interval=_FRAME_MS)
        self._frames.timeout.connect(self.poll)
        self._frames.start()

    def close(self) -> None:
        self._frames.stop()
        self.background_tasks.close()
        self.runner.close()

    @property
    def unsaved_learning(self) -> bool:
        return self.snapshot.unsaved_learning or bool(self._queued_lessons)

    @property
    def unsaved_by_hand(self) -> frozenset[str]:
        return self.snapshot.unsaved_by_hand | self._queued_lessons

    @property
    def starting_up(self) -> bool:
        return self.snapshot.status in ("compiling", "loading")

    @property
    def idle(self) -> bool:
        """Whether all that was asked for is done and shown."""
        return (
            not (self._waiting or self.runner.busy or self.background_tasks)
            and self.snapshot is self.runner.snapshot
        )

    def by_hand(self, *clocks: Sequence[Action]) -> None:
        self._queued_lessons |= {action.node for clock in clocks for action in clock if action.teaches}
        self.runner.by_hand(*clocks)

    def when_idle(self, then: Callable[[], object], once: bool = False) -> None:
        """For a command that depends on the run's state: wait until the snapshot shows all earlier ones.

        With `once`, asking again while it waits adds nothing.
        """
        if not (once and then in self._waiting):
            self._waiting.append(then)
        if self.snapshot.status == "compiling":
            self.status.emit(_("This will be done as soon as compiling ends."))
        self.poll()

    def when_hand_is_free(self, then: Callable[[], object]) -> None:
        """As `when_idle`, for a command that takes the signals set by hand.

        A compile is too long to wait: by its end the user has set others. The runner keeps the order.
        """
        if self.snapshot.status == "compiling" and not self._waiting:
            self.status.emit(_("This will be done as soon as compiling ends."))
            then()
        else:
            self.when_idle(then, once=True)

    def cancel_waiting(self) -> None:
        self._waiting.clear()

    def pause(self) -> None:
        self.cancel_waiting()
        self.runner.pause()

    def poll(self) -> None:
        self.background_tasks.deliver()
        # Read in this order, a runner that is not busy has its last word in the snapshot.
        busy, snapshot = self.runner.busy, self.runner.snapshot
        if not busy:
            self._opening = False
            self._queued_lessons.clear()
        if self._opening and snapshot.status != "compiling":
            return  # The snapshot may still be of the document before.
        if snapshot is not self.snapshot:
            before, self.snapshot = self.snapshot, snapshot
            self.frame_due.emit(snapshot)
            racing = (
                before.status == snapshot.status == "running"
                and snapshot.clock - before.clock > _RACING_CLOCKS
            )
            if not racing or monotonic() - self._announced_at > _RACING_SECONDS:
                self._announce()
        # Taken only at rest, so that a run's last word comes after its last prints.
        for message in self.runner.messages() if not busy else ():
            self.noted.emit(message)
        if self._waiting and not busy:
            self._waiting.popleft()()

    def _open_run(self, project: Project, path: Path | None) -> None:
        self.snapshot = Snapshot()
        self._opening = True
        self._queued_lessons: set[str] = set()
        """The nodes with lessons by hand that wait in the runner's queue, which no snapshot shows yet."""
        self._waiting.clear()
        self.background_tasks.drop_all()
        self.runner.open(project, path)

    def _announce(self) -> None:
        self._announced_at = monotonic()
        self.snapshot_changed.emit(self.snapshot)
