"""An open document's run, as the `Runner`'s thread handles it: through edits, invalid moments and saves."""

import logging
import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal, TypeAlias

from apstudio.errors import Error, FileError, ModelError, ProgramError
from apstudio.formats.projects import storage
from apstudio.formats.projects.old_state import OldState
from apstudio.i18n import _
from apstudio.model.actions import Action, reset
from apstudio.model.problems import structure_errors
from apstudio.model.project import Project
from apstudio.runtime.revisions import included
from apstudio.runtime.state import RunState
from apstudio.simulation.live.pace import Pace
from apstudio.simulation.live.run_mode import Advance, Finish, Search
from apstudio.simulation.live.saved_learning import SavedLearning
from apstudio.simulation.live.snapshot import Snapshot, TraceRequest
from apstudio.simulation.simulation import Simulation
from apstudio.simulation.stepping import LineStop, Step, line_stop

Observe: TypeAlias = Callable[[Simulation, TraceRequest, bool], Snapshot]


@dataclass(frozen=True)
class Message:
    kind: Literal["finished", "error", "notice", "arrival"]
    text: str
    line: int | None = None
    error: Error | None = None


class RunController:
    def __init__(self) -> None:
        self.messages: deque[Message] = deque()
        self.pace = Pace()
        self._observe: Observe | None = None
        self._request = TraceRequest()
        self._breakpoints: set[int] = set()
        self._motion: Advance | Search | Finish | None = None
        self._simulation: Simulation | None = None
        self._waiting_state: RunState | None = None
        """Loaded from the file, for a structure that cannot run yet."""
        self.open(Project(), None)

    @property
    def running(self) -> bool:
        return self._motion is not None

    @property
    def simulation(self) -> Simulation:
        if self._simulation is None or self._errors:
            raise ModelError(
                _("The structure cannot run until this is mended: {problem}").format(problem=self._errors)
            )
        return self._simulation

    def attempt(self, work: Callable[[], None]) -> None:
        """Whatever goes wrong pauses the run and becomes a message; the work can still be saved."""
        try:
            work()
            return
        except ProgramError as error:
            message = Message("error", error.message, error.line, error)
        except Error as error:
            message = Message("error", str(error), None, error)
        except Exception as error:
            logging.getLogger(__name__).exception("The run failed")
            message = Message("error", _("Unexpected failure: {details}").format(details=repr(error)))
        self.pause()
        self.messages.append(message)

    def use_kernels(self, observe: Observe) -> None:
        self._observe = observe
        self.edit(self._project)

    def open(self, project: Project, path: Path | None) -> None:
        self._begin_anew()
        if path is not None:
            try:
                self._waiting_state = storage.load_state(path)
            except FileError as error:
                self.messages.append(Message("notice", str(error)))
        self._saved = SavedLearning(self.state().revisions)
        self.edit(project)

    def count_as_recovered(self, original: Path | None) -> None:
        """What was opened is a recovery copy, so only what the original file holds counts as saved."""
        self._saved = SavedLearning(storage.saved_revisions(original) if original else ())

    def edit(self, project: Project) -> None:
        self._project = project
        self._errors = "\n".join(map(str, structure_errors(project)))
        if self._errors:
            self.pause()
        elif self._simulation:
            under_way = self._simulation.procedure
            self._simulation.edit(project)
            if isinstance(self._motion, Advance):
                self._motion.follow_watches()
            else:
                self.pause()
            if under_way and not self._simulation.procedure:
                self.pause()
                text = _("{procedure} was stopped, because a node was renamed.").format(procedure=under_way)
                self.messages.append(Message("notice", text))
        elif self._observe:
            self._simulation = Simulation(project, self._waiting_state, on_print=None, on_warning=None)
            self._simulation.breakpoints, self._waiting_state = self._breakpoints, None
            self.messages.extend(Message("notice", text) for text in self._simulation.misfits)

    def save(self, project: Project, path: Path) -> OldState | None:
        state = self.state()
        old = storage.save(project, path, state)
        self._saved.note_save(state.revisions, self._simulation)
        if old:
            self.messages.append(Message("notice", str(old)))
        return old

    def watch(self, request: TraceRequest) -> None:
        self._request = request

    def set_breakpoints(self, lines: set[int]) -> None:
        self._breakpoints = lines
        if self._simulation:
            self._simulation.breakpoints = lines

    def start(
        self, procedure: str, args: Sequence[object], kwargs: Mapping[str, object], clocks: int | None
    ) -> None:
        self.pause()
        self.simulation.start(procedure, args, kwargs)
        if clocks != 0:
            self.run(clocks, ())

    def run(self, clocks: int | None, held: tuple[Action, ...]) -> None:
        simulation = self.simulation
        # Steps that come faster than they are taken add up.
        goal = self._motion.goal if isinstance(self._motion, Advance) else math.inf
        goal = math.inf if clocks is None else (simulation.clock if goal == math.inf else goal) + clocks
        by_hand = not simulation.procedure and (held or simulation.clock == simulation.latest)
        self._motion = Advance(simulation, goal, self.pace, partial(self._tick, held) if by_hand else None)

    def step_line(self, how: Step) -> None:
        self._motion = Advance(
            self.simulation, math.inf, Pace(), to=line_stop(self.simulation.driver.machine, how)
        )

    def run_to_line(self, line: int) -> None:
        self._motion = Advance(self.simulation, math.inf, Pace(), to=LineStop(line))

    def run_to_end(self) -> None:
        self._motion = Finish(self.simulation)

    def run_until(self, expression: str, backwards: bool) -> None:
        self._motion = Search(self.simulation, expression, backwards)

    def by_hand(self, clocks: Sequence[tuple[Action, ...]]) -> None:
        self.pause()
        for actions in clocks:
            self._tick(actions, 1)

    def pause(self) -> None:
        self._motion = None

    def stop(self) -> None:
        self.pause()
        if self._simulation:
            self._simulation.stop()

    def seek(self, clock: int) -> None:
        self.pause()
        simulation = self.simulation
        simulation.seek(min(max(clock, simulation.earliest), simulation.latest))

    def clear_activity(self) -> None:
        self.stop()
        self._tick(tuple(reset(node.id) for node in self._project.nodes if "reset" in node.kind.actions), 1)

    def forget_learning(self) -> None:
        self._begin_anew()
        self.edit(self._project)

    def wait(self) -> float:
        """The seconds until there is something to `advance`."""
        return self._motion.wait() if self._motion else 0.0

    def advance(self, deadline: float) -> None:
        simulation, motion = self.simulation, self._motion
        procedure = simulation.procedure
        if motion is None or motion.go_on(deadline):
            return
        self.pause()
        if motion.notice:
            self.messages.append(Message("arrival", motion.notice))
        if procedure and not simulation.procedure and not simulation.failure:
            text = _("{procedure} finished at clock {clock}.")
            if simulation.result is not None:
                text = _("{procedure} finished at clock {clock} and returned {result}")
            result = f"{simulation.result!r:.2000}"
            self.messages.append(
                Message("finished", text.format(procedure=procedure, clock=simulation.clock, result=result))
            )

    def snapshot(self) -> Snapshot:
        simulation = self._simulation
        if simulation is None or self._observe is None:
            return Snapshot(
                status="invalid", unsaved_learning=self._saved.differs_from(self.state().revisions)
            )
        seen = self._observe(simulation, self._request, self.running)
        return replace(
            seen,
            status="invalid" if self._errors else "running" if self.running else "paused",
            unsaved_by_hand=self._saved.taught_by_hand(simulation),
            taught_ahead=self._saved.taught_ahead(simulation),
            unsaved_learning=self._saved.is_behind(simulation),
        )

    def state(self) -> RunState:
        return self._simulation.state() if self._simulation else self._waiting_state or RunState()

    @contextmanager
    def latest_state(self) -> Iterator[RunState]:
        """The state with the lessons that are stepped back, if there are any. It holds only in the block."""
        if run := self._simulation:
            present, latest = run.engine.revisions.present, run.engine.revisions.latest
            if latest != present and not all(
                included(each.lesson, present.values()) for each in latest.values()
            ):
                with run.engine.visiting(run.latest):
                    yield run.state()
                return
        yield self.state()

    def _begin_anew(self) -> None:
        self.pause()
        self._simulation = self._waiting_state = None

    def _tick(self, actions: tuple[Action, ...], clocks: int) -> None:
        self.simulation.tick(*actions, clocks=clocks)
