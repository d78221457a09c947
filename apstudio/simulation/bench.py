"""An open document's run, as the `Runner`'s thread handles it: through edits, invalid moments and saves."""

import logging
import math
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter
from typing import Literal

from apstudio.errors import Error, FileError, ModelError, ProgramError
from apstudio.formats import storage
from apstudio.i18n import _
from apstudio.model.actions import Action, reset
from apstudio.model.problems import structure_errors
from apstudio.model.project import Project
from apstudio.runtime.state import RunState
from apstudio.simulation.pace import Pace
from apstudio.simulation.simulation import Simulation
from apstudio.simulation.snapshot import Snapshot, TraceRequest

_HAND_CLOCKS_BETWEEN_LOOKS = 16
_REPLAYED_CLOCKS_AT_ONCE = 2000


@dataclass(frozen=True)
class Message:
    kind: Literal["finished", "error", "notice"]
    text: str
    line: int | None = None
    error: Error | None = None


class Bench:
    def __init__(self) -> None:
        self.messages: deque[Message] = deque()
        self.pace = Pace()
        self._observe: Callable[[Simulation, TraceRequest], Snapshot] | None = None
        self._request = TraceRequest()
        self._held: tuple[Action, ...] = ()
        self._goal: float | None = None
        """The clock at which the run pauses; None while it is paused."""
        self._simulation: Simulation | None = None
        self._waiting_state: RunState | None = None
        """Loaded from the file, for a structure that cannot run yet."""
        self._taught_by_hand: set[str] = set()
        self.open(Project(), None)

    @property
    def running(self) -> bool:
        return self._goal is not None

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

    def use_kernels(self, observe: Callable[[Simulation, TraceRequest], Snapshot]) -> None:
        self._observe = observe
        self.edit(self._project)

    def open(self, project: Project, path: Path | None) -> None:
        self._begin_anew()
        self._unsaved_learning = self._keeps_old_state = False
        if path is not None:
            try:
                self._waiting_state = storage.load_state(path)
            except FileError as error:
                self._keeps_old_state = True
                self.messages.append(Message("notice", str(error)))
        self.edit(project)

    def edit(self, project: Project) -> None:
        self._project = project
        self._errors = "\n".join(map(str, structure_errors(project)))
        if self._errors:
            self.pause()
        elif self._simulation:
            under_way = self._simulation.procedure
            self._simulation.edit(project)
            if under_way and not self._simulation.procedure:
                self.pause()
                text = _("{procedure} was stopped, because a node was renamed.").format(procedure=under_way)
                self.messages.append(Message("notice", text))
        elif self._observe:
            self._simulation = Simulation(project, self._waiting_state, on_print=None, on_warning=None)
            self._waiting_state = None
            self._keeps_old_state |= self._simulation.left_learning_out
            self.messages.extend(Message("notice", text) for text in self._simulation.misfits)

    def save(self, project: Project, path: Path) -> None:
        storage.save(project, path, self._state(), keep_old_state=self._keeps_old_state)
        self._unsaved_learning = self._keeps_old_state = False
        self._taught_by_hand.clear()
        if self._simulation:
            self._simulation.engine.memory_changed = False

    def watch(self, request: TraceRequest) -> None:
        self._request = request

    def start(
        self, procedure: str, args: Sequence[object], kwargs: Mapping[str, object], clocks: int | None
    ) -> None:
        self.simulation.start(procedure, args, kwargs)
        self._move(math.inf if clocks is None else self.simulation.clock + clocks, "program")

    def run(self, clocks: int | None, held: tuple[Action, ...]) -> None:
        simulation = self.simulation
        # Steps that come faster than they are taken add up.
        origin = self._goal if self._goal is not None and self._goal < math.inf else simulation.clock
        self._held = held
        goal = math.inf if clocks is None else origin + clocks
        if simulation.procedure or (simulation.clock < simulation.latest and not held):
            self._move(goal, "program")
        else:
            self._move(goal, "hand")

    def by_hand(self, clocks: Sequence[tuple[Action, ...]]) -> None:
        self.pause()
        for actions in clocks:
            self._tick(actions, 1)

    def pause(self) -> None:
        self._goal = None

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
        self._unsaved_learning |= any(node.learned for node in self._state().nodes)
        self._begin_anew()
        self.edit(self._project)

    def advance(self, deadline: float) -> None:
        """Take the clocks that are due, until the deadline."""
        simulation, goal = self.simulation, self._goal or 0
        began = simulation.clock
        clocks = int(min(goal - began, self.pace.due(), 2**62))
        if self._mover == "hand":
            while simulation.clock < began + clocks and perf_counter() < deadline:
                self._tick(self._held, min(began + clocks - simulation.clock, _HAND_CLOCKS_BETWEEN_LOOKS))
            over = simulation.clock >= goal
        elif began < simulation.latest:
            simulation.forward(min(clocks, simulation.latest - began, _REPLAYED_CLOCKS_AT_ONCE))
            over = simulation.clock >= goal or (
                simulation.clock == simulation.latest and not simulation.procedure
            )
        else:
            over = self._proceed(simulation, clocks, deadline) and (
                simulation.clock >= goal or not simulation.procedure
            )
        self.pace.took(simulation.clock - began)
        if over:
            self.pause()

    def snapshot(self) -> Snapshot:
        simulation = self._simulation
        if simulation is None or self._observe is None:
            return Snapshot(status="invalid", unsaved_learning=self._unsaved_learning)
        seen = self._observe(simulation, self._request)
        by_hand = frozenset(
            node for node in seen.learned if simulation.project.node(node).key in self._taught_by_hand
        )
        return replace(
            seen,
            status="invalid" if self._errors else "running" if self.running else "paused",
            unsaved_by_hand=by_hand,
            unsaved_learning=self._unsaved_learning or simulation.engine.memory_changed,
        )

    def _state(self) -> RunState:
        return self._simulation.state() if self._simulation else self._waiting_state or RunState()

    def _begin_anew(self) -> None:
        self.pause()
        self._simulation = self._waiting_state = None
        self._taught_by_hand.clear()

    def _move(self, goal: float, mover: Literal["program", "hand"]) -> None:
        self._goal, self._mover = goal, mover
        self.pace.restart()

    def _proceed(self, simulation: Simulation, clocks: int, deadline: float) -> bool:
        procedure = simulation.procedure
        paused = simulation.proceed(clocks, deadline=deadline)
        if procedure and not simulation.procedure:
            text = _("{procedure} finished at clock {clock}.")
            if simulation.result is not None:
                text = _("{procedure} finished at clock {clock} and returned {result}")
            result = f"{simulation.result!r:.2000}"
            self.messages.append(
                Message("finished", text.format(procedure=procedure, clock=simulation.clock, result=result))
            )
        return paused

    def _tick(self, actions: tuple[Action, ...], clocks: int) -> None:
        self.simulation.tick(*actions, clocks=clocks)
        self._taught_by_hand.update(
            self._project.node(action.node).key for action in actions if action.verb == "learn"
        )
