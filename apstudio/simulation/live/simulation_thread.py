"""The thread that owns the window's simulation, and the commands that the window sends to it."""

import gc
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from pathlib import Path

from apstudio.errors import FileError, ModelError
from apstudio.formats.projects import storage
from apstudio.formats.projects.storage import StateBackup
from apstudio.i18n import _
from apstudio.model.actions import Action, reset
from apstudio.model.diagram import MANY_NODES
from apstudio.model.problems import structure_errors
from apstudio.model.project import Project
from apstudio.runtime.state import RunState
from apstudio.simulation.debugger import LineStop, Step, line_stop
from apstudio.simulation.live.command_loop import CommandLoop, Result, RunMessage, queued
from apstudio.simulation.live.run_mode import PacedRun, RunToEnd, RunUntil, SpeedLimiter
from apstudio.simulation.live.snapshot import Snapshot, SnapshotBuilder, TraceRequest
from apstudio.simulation.live.unsaved_learning import SavedLearning
from apstudio.simulation.simulation import Simulation

_REBUILD_DELAY_SECONDS = 0.6


@cache
def _import_engine() -> None:
    import_module("apstudio.runtime.engine")
    # numba's objects are never freed, and every full collection would stall the window to scan them.
    gc.freeze()


class SimulationThread(CommandLoop):
    """Runs the open project's simulation on a background thread, so that the window never waits for it.

    Its commands queue their work and return at once. Only the simulation's thread uses the simulation.
    """

    def __init__(self) -> None:
        super().__init__()
        self._pace, self._snapshot_builder, self._request = SpeedLimiter(), SnapshotBuilder(), TraceRequest()
        self._kernels_loaded = False
        self._breakpoints: set[int] = set()
        self._simulation: Simulation | None = None
        self._waiting_state: RunState | None = None
        """The state loaded from the file, kept until the structure can run."""
        self._open(Project(), None)
        self._thread.start()

    def open(self, project: Project, path: Path | None = None) -> None:
        """Switch to another project. If `path` is given, load the state saved with that file."""
        copy = project.deferred_copy()
        self._drop_waiting_clocks()
        self._queue(lambda: self._open(copy(), path), needs_kernels=False)

    def edit(self, project: Project) -> None:
        copy = project.deferred_copy()
        if len(project.graph) > MANY_NODES:
            # Rebuilding a large run would take the GIL from the window, which is still showing the edit.
            self._queue_delay(_REBUILD_DELAY_SECONDS)
        self._queue(lambda: self._edit(copy()), needs_kernels=False)

    def save(self, project: Project, path: Path) -> Future[StateBackup | None]:
        copy = project.deferred_copy()
        return self._submit(lambda: self._save(copy(), path), needs_kernels=False)

    def query(self, question: Callable[[Simulation], Result]) -> Future[Result]:
        """Call a function on the simulation between clocks. Its result must share no data with the run."""
        return self._submit(lambda: question(self._runnable), updates_snapshot=False)

    def change(self, work: Callable[[Simulation], Result]) -> Future[Result]:
        """Pause, and call a function that changes the simulation without taking a clock."""
        self.pause()
        return self._submit(lambda: work(self._runnable))

    def query_state(self, question: Callable[[RunState], Result]) -> Future[Result]:
        """Call `question` on the latest learned state, even if the run is stepped back or cannot start."""

        def answer() -> Result:
            if (run := self._simulation) and run.engine.revisions.has_undone_learning():
                with run.engine.visiting(run.latest):
                    return question(run.state())
            return question(self._state())

        return self._submit(answer, needs_kernels=False, updates_snapshot=False)

    def mark_recovered(self, original: Path | None) -> None:
        """After an autosave is opened, count as saved only the learning that the `original` file holds."""

        def count() -> None:
            self._saved = SavedLearning(storage.saved_revisions(original) if original else ())

        self._queue(count, needs_kernels=False)

    @queued
    def start(
        self,
        procedure: str,
        args: Sequence[object] = (),
        kwargs: Mapping[str, object] = {},
        clocks: int | None = 0,
    ) -> None:
        """Start a procedure and run `clocks` of its clocks: none with 0, or until paused with None.

        Pass the clocks here and not to a later `advance`, by which time the procedure may have ended.
        """
        self._pause()
        self._runnable.start(procedure, args, kwargs)
        if clocks != 0:
            self._advance(clocks, ())

    def advance(self, clocks: int | None = None, held: Sequence[Action] = ()) -> None:
        """Run that many clocks, or until paused.

        Clocks that were stepped back are redone first, then the procedure goes on. With no procedure in
        progress, any `held` actions are repeated in each clock instead, which discards the later clocks.
        """
        self._queue(partial(self._advance, clocks, tuple(held)))

    def set_breakpoints(self, lines: Iterable[int]) -> None:
        store = partial(setattr, self, "_breakpoints", set(lines))
        self._queue(store, needs_kernels=False, updates_snapshot=False)

    @queued
    def step_line(self, how: Step) -> None:
        self._mode = PacedRun(
            self._runnable, math.inf, SpeedLimiter(), to=line_stop(self._runnable.scheduler.interpreter, how)
        )

    @queued
    def run_to_line(self, line: int) -> None:
        self._mode = PacedRun(self._runnable, math.inf, SpeedLimiter(), to=LineStop(line))

    @queued
    def run_to_end(self) -> None:
        """Finish the procedure at full speed, ignoring breakpoints and watches."""
        self._mode = RunToEnd(self._runnable)

    @queued
    def run_until(self, expression: str, backwards: bool = False) -> None:
        """Go at full speed to the next, or the previous, clock at which the expression turns true."""
        self._mode = RunUntil(self._runnable, expression, backwards)

    @queued
    def tick_manually(self, *clocks: Sequence[Action]) -> None:
        """Run one clock for each argument, which lists the actions of that clock."""
        self._pause()
        for actions in clocks:
            self._runnable.tick(*actions)

    def pause(self) -> None:
        self._queue(self._pause, needs_kernels=False)

    def stop(self) -> None:
        self._drop_waiting_clocks()
        self._queue(self._stop, needs_kernels=False)

    @queued
    def back(self, clocks: int = 1) -> None:
        self._seek(self._runnable.clock - clocks)

    @queued
    def seek(self, clock: int) -> None:
        self._seek(clock)

    def set_speed(self, clocks_per_second: float | None) -> None:
        """Limit the speed of the run. None means no limit."""
        self._queue(lambda: self._pace.set_speed(clocks_per_second), needs_kernels=False)

    @queued
    def clear_activity(self) -> None:
        self._stop()
        self._runnable.tick(*(reset(node.id) for node in self._project.nodes if "reset" in node.kind.actions))

    def forget_learning(self) -> None:
        self._drop_waiting_clocks()
        self._queue(partial(self._replace_simulation, None), needs_kernels=False)

    @queued
    def replace_simulation(self, simulation: Simulation) -> None:
        self._replace_simulation(simulation)

    def set_trace_request(self, request: TraceRequest) -> None:
        """Choose the rasters and the range of clocks that snapshots include."""
        self._queue(partial(setattr, self, "_request", request), needs_kernels=False)

    @property
    def _runnable(self) -> Simulation:
        if self._simulation is None or self._errors:
            raise ModelError(
                _("The structure cannot run until this is fixed: {problem}").format(problem=self._errors)
            )
        return self._simulation

    def _load_kernels(self) -> None:
        _import_engine()
        self._kernels_loaded = True
        self._edit(self._project)

    def _open(self, project: Project, path: Path | None) -> None:
        self._pause()
        self._simulation = self._waiting_state = None
        if path is not None:
            try:
                self._waiting_state = storage.load_state(path)
            except FileError as error:
                self._messages.append(RunMessage("notice", str(error)))
        self._saved = SavedLearning(self._state().revisions)
        self._edit(project)

    def _edit(self, project: Project) -> None:
        self._project = project
        self._errors = "\n".join(map(str, structure_errors(project)))
        if self._errors:
            self._pause()
        elif self._simulation:
            procedure = self._simulation.procedure
            self._simulation.edit(project)
            if isinstance(self._mode, PacedRun):
                self._mode.reload_watches()
            else:
                self._pause()
            if procedure and not self._simulation.procedure:
                self._pause()
                text = _("{procedure} was stopped, because a node was renamed.").format(procedure=procedure)
                self._messages.append(RunMessage("notice", text))
        elif self._kernels_loaded:
            self._simulation = Simulation(project, self._waiting_state, on_print=None, on_warning=None)
            self._waiting_state = None
            self._messages.extend(RunMessage("notice", text) for text in self._simulation.incompatible)

    def _save(self, project: Project, path: Path) -> StateBackup | None:
        state = self._state()
        old = storage.save(project, path, state)
        self._saved.record_save(state.revisions, self._simulation)
        if old:
            self._messages.append(RunMessage("notice", str(old)))
        return old

    def _advance(self, clocks: int | None, held: tuple[Action, ...]) -> None:
        simulation = self._runnable
        # If steps are requested faster than they are taken, their clocks are added together.
        goal = self._mode.goal if isinstance(self._mode, PacedRun) else math.inf
        goal = math.inf if clocks is None else (simulation.clock if goal == math.inf else goal) + clocks
        by_hand = not simulation.procedure and (held or simulation.clock == simulation.latest)
        self._mode = PacedRun(simulation, goal, self._pace, held if by_hand else None)

    def _stop(self) -> None:
        self._pause()
        if self._simulation:
            self._simulation.stop()

    def _seek(self, clock: int) -> None:
        self._pause()
        simulation = self._runnable
        simulation.seek(min(max(clock, simulation.earliest), simulation.latest))

    def _replace_simulation(self, simulation: Simulation | None) -> None:
        self._pause()
        self._simulation, self._waiting_state = simulation, None
        self._edit(self._project)

    def _run_slice(self, deadline: float) -> None:
        simulation, mode = self._runnable, self._mode
        procedure = simulation.procedure
        simulation.breakpoints = self._breakpoints
        if mode is None or mode.run_slice(deadline):
            return
        self._pause()
        if mode.notice:
            self._messages.append(RunMessage("stopped", mode.notice))
        if procedure and not simulation.procedure and not simulation.failure:
            text = _("{procedure} finished at clock {clock}.")
            if simulation.result is not None:
                text = _("{procedure} finished at clock {clock} and returned {result}")
            result = f"{simulation.result!r:.2000}"
            text = text.format(procedure=procedure, clock=simulation.clock, result=result)
            self._messages.append(RunMessage("finished", text))

    def _publish_snapshot(self) -> None:
        simulation = self._simulation
        if simulation is None:
            unsaved = self._saved.differs_from(self._state().revisions)
            self.snapshot = Snapshot(status="invalid", unsaved_learning=unsaved)
            return
        seen = self._snapshot_builder.build(simulation, self._request, self._mode is not None)
        self.snapshot = replace(
            seen,
            status="invalid" if self._errors else "running" if self._mode else "paused",
            unsaved_manual_nodes=self._saved.unsaved_manual_nodes(simulation),
            unsaved_future_nodes=self._saved.unsaved_future_nodes(simulation),
            unsaved_learning=self._saved.has_unsaved_learning(simulation),
        )

    def _state(self) -> RunState:
        return self._simulation.state() if self._simulation else self._waiting_state or RunState()
