"""The simulation of the open project, as the GUI thread sees and controls it."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from functools import partial
from time import monotonic
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from apstudio.app import dialogs
from apstudio.app.services.background_tasks import BackgroundTasks, Task
from apstudio.app.services.document import Document
from apstudio.app.services.pending_actions import PendingActions
from apstudio.app.services.requests import Notifier
from apstudio.i18n import _
from apstudio.model.actions import Action
from apstudio.model.changes import Change, SettingChange, is_arrangement, restarts_history
from apstudio.simulation.edit_effects import nodes_losing_learning
from apstudio.simulation.live.simulation_thread import SimulationThread
from apstudio.simulation.live.snapshot import Snapshot
from apstudio.simulation.simulation import Simulation

_FRAME_MS = 15
# Above this many clocks a frame, text is updated rarely. It is unreadable, and painting it takes the GIL.
_FAST_CLOCKS = 10
_FAST_UPDATE_SECONDS = 0.25
Result = TypeVar("Result")


class LiveRun(QObject):
    """Owns the `SimulationThread`, sends it the document's edits, and polls it for snapshots."""

    snapshot_changed = Signal(object)
    """Emitted with each new `Snapshot` of the run, but only a few times a second while the run is fast."""
    frame_ready = Signal(object)
    """Emitted with every new `Snapshot`, even during a fast run. The plots use it."""
    procedure_changed = Signal()

    snapshot: Snapshot
    procedure: str | None
    """The procedure that the Step and Run commands start, or None if the user sets actions by hand."""
    last_started: str | None
    """The procedure that was started most recently in this project, whether or not it has ended."""
    _programs: dict[int, str]
    """The versions of the program's text that this run has used, keyed by the first clock of each."""
    _emitted_at: float

    def __init__(
        self, document: Document, tasks: BackgroundTasks, notifier: Notifier, window: QWidget
    ) -> None:
        super().__init__()
        self._document, self._tasks, self._notifier, self._window = document, tasks, notifier, window
        self._runner = runner = SimulationThread()
        # These commands need nothing from the GUI thread, so the thread's own methods serve.
        self.advance, self.back, self.seek, self.stop = runner.advance, runner.back, runner.seek, runner.stop
        self.set_speed, self.set_trace_request = runner.set_speed, runner.set_trace_request
        self.clear_activity, self.forget_learning = runner.clear_activity, runner.forget_learning
        self.set_breakpoints, self.step_line = runner.set_breakpoints, runner.step_line
        self.run_to_line, self.run_to_end = runner.run_to_line, runner.run_to_end
        self.run_until = runner.run_until
        self.query, self.query_state = runner.query, runner.query_state
        self.save, self.mark_recovered = runner.save, runner.mark_recovered
        self.pending_actions = PendingActions(self)
        self._replaced: Set[str] = frozenset()
        self._idle_callbacks: deque[Callable[[], object]] = deque()
        self._poll_timer = QTimer(self, interval=_FRAME_MS)
        self._poll_timer.timeout.connect(self.poll)
        self._poll_timer.start()
        # The run is created before any panel, so these slots are called before the panels' own.
        document.opened.connect(self._on_opened)
        document.problems_changed.connect(self._emit_first_snapshot)
        document.edited.connect(self._on_edited)
        self._on_opened()

    def close(self) -> None:
        self._poll_timer.stop()
        self._tasks.close()
        self._runner.close()

    @property
    def unsaved_learning(self) -> bool:
        return self.snapshot.unsaved_learning or bool(self._queued_learners)

    @property
    def unsaved_manual_nodes(self) -> frozenset[str]:
        """The IDs of the nodes with unsaved learning that the user gave by hand, not by a procedure."""
        return self.snapshot.unsaved_manual_nodes | self._queued_learners

    @property
    def unsaved_work(self) -> bool:
        return self._document.unsaved_edits or self.unsaved_learning

    @property
    def starting_up(self) -> bool:
        return self.snapshot.status in ("compiling", "loading")

    @property
    def busy(self) -> bool:
        """Whether the run's thread has commands or clocks left to do."""
        return self._runner.busy

    @property
    def idle(self) -> bool:
        """Whether every command and background task is finished, and the latest snapshot is shown."""
        has_work = self._idle_callbacks or self.busy or self._tasks
        return not has_work and self.snapshot is self._runner.snapshot

    @property
    def running_program(self) -> str:
        """The program's text as it was when the snapshot's clock was run. `Snapshot.line` refers to it."""
        used = (text for clock, text in reversed(self._programs.items()) if clock <= self.snapshot.clock)
        return next(used, "")

    @property
    def runs_current_program(self) -> bool:
        """Whether the program is unedited since it was started, so that the run's line numbers hold."""
        return self.running_program == self._document.project.program

    def choose_procedure(self, name: str | None) -> None:
        if name != self.procedure:
            self.procedure = name
            self.procedure_changed.emit()

    def start(
        self, procedure: str, args: Sequence[Any], kwargs: Mapping[str, Any], clocks: int | None
    ) -> None:
        """Start a procedure of the program, and pause after `clocks` clocks or, with None, at its end."""
        self.last_started = procedure
        now = self.snapshot.clock
        earlier = {clock: text for clock, text in self._programs.items() if clock < now}
        self._programs = earlier | {now: self._document.project.program}
        self._send_project()
        self._runner.start(procedure, args, kwargs, clocks)

    def replace_run(self, simulation: Simulation) -> None:
        """Replace the window's simulation with this one, which was run elsewhere on the same project.

        The run's thread takes it over, so the caller must not use it afterwards.
        """
        self._programs = {0: simulation.project.program}
        self._send_project()
        self._runner.replace_simulation(simulation)

    def step_by_hand(self, *clocks: Sequence[Action]) -> None:
        """Run one clock for each sequence of actions, without using the program."""
        self._queued_learners |= {action.node for clock in clocks for action in clock if action.teaches}
        self._runner.tick_manually(*map(tuple, clocks))

    def pause(self, keep_callbacks: bool = False) -> None:
        """Pause the run. Callbacks queued with `when_idle` are cancelled, unless `keep_callbacks` is true."""
        if not keep_callbacks:
            self.cancel_callbacks()
        self._runner.pause()

    def ask(
        self,
        key: Hashable,
        question: Callable[[Simulation], Result],
        on_result: Callable[[Result], object],
        on_error: Callable[[str], object] | None = None,
    ) -> None:
        """Call `question` on the run's thread between two clocks, as a background task with this key."""
        self._tasks.submit(key, Task(partial(self.query, question), on_result, on_error))

    def change(
        self,
        work: Callable[[Simulation], Result],
        on_result: Callable[[Result], object],
        on_error: Callable[[str], object],
    ) -> None:
        """Pause the run, and call `work` on the run's thread so that it can modify the simulation.

        Its result goes to `on_result`, or the text of its error to `on_error`, on the GUI thread.
        """
        self._tasks.submit(object(), Task(partial(self._runner.change, work), on_result, on_error))

    @contextmanager
    def replacing_learning(self, node_ids: Set[str]) -> Iterator[None]:
        """Let edits inside the `with` block discard these nodes' learning without asking the user."""
        self._replaced = node_ids
        try:
            yield
        finally:
            self._replaced = frozenset()

    def when_idle(self, callback: Callable[[], object], once: bool = False) -> None:
        """Call `callback` once the run has finished its queued commands and `snapshot` shows their result.

        With `once`, a callback that is already waiting is not added again.
        """
        if not (once and callback in self._idle_callbacks):
            self._idle_callbacks.append(callback)
        self._report_compiling()
        self.poll()

    def when_idle_or_compiling(self, callback: Callable[[], object]) -> None:
        """Act as `when_idle`, but call `callback` at once if numba is compiling and none is waiting.

        Compiling takes long, and meanwhile the user could change the pending actions that the callback reads.
        """
        if self.snapshot.status == "compiling" and not self._idle_callbacks:
            self._report_compiling()
            callback()
        else:
            self.when_idle(callback, once=True)

    def cancel_callbacks(self) -> None:
        self._idle_callbacks.clear()

    def confirm_dropping_future(self) -> bool:
        """Return whether the recorded clocks after the current one, left by stepping back, may be discarded.

        If the user taught a node by hand in those clocks and has not saved, a dialog asks them.
        """
        taught = self.snapshot.unsaved_future_nodes
        return not taught or dialogs.confirm_loss(self._window, taught)

    def poll(self) -> None:
        """Bring the GUI up to date with the background threads. A timer calls this at every frame."""
        self._tasks.deliver()
        # `busy` is read first, so that if it is false the snapshot is the final one.
        busy, snapshot = self.busy, self._runner.snapshot
        if not busy:
            self._opening = False
            self._queued_learners.clear()
        if self._opening and snapshot.status != "compiling":
            return  # The snapshot may still belong to the previous project.
        if snapshot is not self.snapshot:
            before, self.snapshot = self.snapshot, snapshot
            self.frame_ready.emit(snapshot)
            running = before.status == snapshot.status == "running"
            is_fast = running and snapshot.clock - before.clock > _FAST_CLOCKS
            if not is_fast or monotonic() - self._emitted_at > _FAST_UPDATE_SECONDS:
                self._emit_snapshot()
        # Messages wait until the run is idle, so that its final message follows its last printed lines.
        for message in self._runner.take_messages() if not busy else ():
            self._notifier.output.emit(message)
        if self._idle_callbacks and not busy:
            self._idle_callbacks.popleft()()

    def _on_opened(self) -> None:
        project = self._document.project
        self.snapshot = Snapshot()
        self.procedure = self.last_started = None
        self._programs = {0: project.program}
        self._queued_learners: set[str] = set()
        """The nodes whose manual teaching is queued on the simulation's thread, and so in no snapshot."""
        self._opening, self._project_changed, self._emitted_at = True, False, 0.0
        self._document.editor.guard = self._confirm_edit
        project.listeners += [self.pending_actions.on_change, self._on_change]
        self.cancel_callbacks()
        self._tasks.abandon()
        self._runner.open(project, self._document.path)
        self.pending_actions.reset()

    def _emit_first_snapshot(self) -> None:
        """Emit a blank snapshot once after a project is opened, to clear the last run from the panels."""
        if not self._emitted_at:
            self.frame_ready.emit(self.snapshot)
            self._emit_snapshot()

    def _emit_snapshot(self) -> None:
        self._emitted_at = monotonic()
        self.snapshot_changed.emit(self.snapshot)

    def _report_compiling(self) -> None:
        if self.snapshot.status == "compiling":
            self._notifier.status.emit(_("This will be done as soon as compiling ends."))

    def _confirm_edit(self, changes: list[Change]) -> bool:
        taught = self.unsaved_manual_nodes - self._replaced
        lost = set(nodes_losing_learning(changes, self._document.project, taught))
        if any(map(restarts_history, changes)):
            lost |= self.snapshot.unsaved_future_nodes
        return not lost or dialogs.confirm_loss(self._window, lost)

    def _on_change(self, change: Change) -> None:
        # Sending copies the whole project, so the program is sent when a run starts, not at each keystroke.
        is_program = isinstance(change, SettingChange) and change.name in ("program", "breakpoints")
        if not (is_program or is_arrangement(change)):
            self._project_changed = True

    def _on_edited(self) -> None:
        if self._project_changed:
            self._send_project()

    def _send_project(self) -> None:
        self._project_changed = False
        self._runner.edit(self._document.project)
