"""A run of a project: clocks taken by hand or by the program, and the way back through them."""

import math
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError, Error, ProgramError, RunWarning
from apstudio.i18n import _
from apstudio.model.actions import Action, neuron_numbers
from apstudio.model.problems import Problem
from apstudio.model.project import Project
from apstudio.program.compiler import compile_program
from apstudio.program.host import Host
from apstudio.program.machine import Machine, Wait
from apstudio.runtime.history import DEFAULT_BUDGET
from apstudio.runtime.state import NodeState, RunState
from apstudio.simulation.losses import describe_misfit, same_structure
from apstudio.simulation.timeline import Checkpoint, Timeline

if TYPE_CHECKING:
    from apstudio.runtime.engine import Engine
    from apstudio.runtime.stored import Stored

# Checkpoints stand this far apart in the machine's work, and farther where freezing it costs more.
_LEAST_WORK_BETWEEN = 3000
_FROZEN_BYTES_PER_WORK = 4
_WORK_PER_CLOCK = 8
_CLOCKS_BETWEEN_LOOKS = 64
_STATES_SET_ASIDE = 16


def _warn(problem: Problem) -> None:
    warnings.warn(str(problem), RunWarning, stacklevel=4)


def _new_engine(project: Project, state: RunState | None, budget: int) -> "Engine":
    # Imported here, so that numba loads only when something runs.
    from apstudio.runtime.engine import Engine

    return Engine(project, state, budget)


class Simulation(Host):
    """A new run at clock 0, or one that carries on from `state`. It works on its own copy of the project."""

    def __init__(
        self,
        project: Project,
        state: RunState | None = None,
        *,
        on_print: Callable[[str], object] | None = print,
        on_warning: Callable[[Problem], object] | None = _warn,
        history_bytes: int = DEFAULT_BUDGET,
    ) -> None:
        project = project.copy()
        super().__init__(project, _new_engine(project, state, history_bytes))
        self.warnings: list[Problem] = []
        self.misfits = [describe_misfit(saved, project) for saved in self.engine.misfits]
        """What of `state` did not fit the project, as messages."""
        self.result: Any = None
        """What the last procedure returned."""
        self._on_print, self._on_warning = on_print, on_warning
        self._set_aside = [saved for saved in self.engine.misfits if saved.learned]
        self.left_learning_out = bool(self._set_aside)
        """Whether some of that was learning, which saving this run must then not destroy."""
        self._machine: Machine | None = None
        self._up_to_date: Machine | None = None
        """The machine that has the project's present program, if any has."""
        self._recorded: tuple[list[str], list[tuple[str, float, float]]] | None = None
        """After stepping back, the output and the points as they are at the latest clock."""
        self._replaying = False
        self._start_timeline()

    @property
    def clock(self) -> int:
        return self.engine.fields.clock

    @property
    def earliest(self) -> int:
        """The first clock that the history can still return to."""
        return self._timeline.earliest(self.engine.history.earliest, self.latest)

    @property
    def latest(self) -> int:
        """The last clock taken; after stepping back it is ahead of `clock`."""
        return self.engine.history.latest

    @property
    def procedure(self) -> str | None:
        """The procedure that is under way."""
        return self._machine.procedure if self._machine else None

    @property
    def line(self) -> int | None:
        """The line of the program that takes the next clock."""
        return self._machine.line if self._machine and self._machine.procedure else None

    def tick(self, *actions: Action, clocks: int = 1) -> None:
        """Take a clock with these actions. A paused procedure stays paused."""
        for action in actions:
            if type(action) is not Action:
                message = _('tick takes actions, such as apstudio.learn("AF"), not {value}.')
                raise ActionError(message.format(value=f"{action!r:.60}"))
        if type(clocks) is not int or clocks < 1:
            clocks = _whole("clocks", clocks, 1)
        if self._timeline.last.driving or self._recorded:
            self.engine.check(actions)
            self._checkpoint(driving=False)
        self.engine.advance(actions, clocks)
        if self.engine.field_clock.mistakes:
            self._report_mistakes(None)

    def run(self, procedure: str = "main", /, *args: object, **kwargs: object) -> Any:
        """Run a procedure to its end, and give what it returns."""
        self.start(procedure, args, kwargs)
        self.proceed()
        return self.result

    def start(
        self, procedure: str = "main", args: Sequence[object] = (), kwargs: Mapping[str, object] = {}
    ) -> None:
        """Begin a procedure, in place of any under way. `proceed` runs it."""
        machine = self._machine
        if machine is None or machine is not self._up_to_date:
            machine = Machine(compile_program(self.project), self)
            self.last_draw = (self.clock, 0)
        machine.call(procedure, args, kwargs)
        self._machine = self._up_to_date = machine
        self.result = None
        self._checkpoint(driving=False)

    def proceed(self, clocks: int | None = None, *, deadline: float = math.inf) -> bool:
        """Let the procedure take that many clocks, or all, and pause before the next.

        Gives False if `deadline`, a time of `time.perf_counter`, came first.
        """
        machine = self._machine
        if machine is None or machine.procedure is None:
            return True
        goal = math.inf if clocks is None else self.clock + _whole("clocks", clocks, 0)
        if not self._timeline.last.driving or self._recorded:
            self._checkpoint(driving=True)
        try:
            return self._drive(machine, goal, deadline)
        except Error as error:
            line = machine.line
            self.stop()
            if isinstance(error, ProgramError):
                raise
            raise ProgramError(str(error), line) from None

    def stop(self) -> None:
        """Drop the procedure that is under way."""
        if self._machine and self._machine.procedure:
            self._machine.stop()
            self._checkpoint(driving=False)

    def back(self, clocks: int = 1) -> None:
        """Make everything as it was that many clocks ago."""
        self.seek(self.clock - _whole("clocks", clocks, 0))

    def forward(self, clocks: int = 1) -> None:
        """Go forward again through clocks that were stepped back."""
        self.seek(self.clock + _whole("clocks", clocks, 0))

    def seek(self, clock: int) -> None:
        """Go to any clock from `earliest` to `latest`. Acting there starts a new future."""
        if not isinstance(clock, Integral) or not self.earliest <= clock <= self.latest:
            message = _("Cannot go to clock {clock}: the history reaches from clock {earliest} to {latest}.")
            raise ActionError(message.format(clock=clock, earliest=self.earliest, latest=self.latest))
        if clock == self.clock:
            return
        if self._recorded is None:
            self._checkpoint(self._timeline.last.driving)
        output, points = self._recorded = self._recorded or (list(self.output), list(self.points))
        checkpoint = self._timeline.before(clock)
        self.output[:], self.points[:] = (
            output[: checkpoint.lines_printed],
            points[: checkpoint.points_plotted],
        )
        self._machine, self.last_draw = checkpoint.machine, checkpoint.last_draw
        if self._machine:
            self._machine.thaw(checkpoint.frozen)
        if self._machine and checkpoint.driving and (clock < self.latest or checkpoint.clock < clock):
            self.engine.seek(checkpoint.clock)
            self._replay(self._machine, clock)
        self.engine.seek(int(clock))

    def store(self, node: str, patterns: Iterable[Any]) -> None:
        """Learn many patterns at once, one a row. It takes no clock, and the history starts anew."""
        self.engine.store(node, patterns)
        self._start_timeline()

    def recall(self, node: str, cues: Iterable[Any], clocks: int = 1) -> Any:
        """What that many clocks of recall make of each cue. Links are ignored and the run is untouched."""
        return self.engine.unit(node).recall(node, cues, _whole("clocks", clocks, 1))

    def assemblies(self, field: str) -> list["Stored"]:
        """What the field was taught by `learn`, named by label, by mask or by clock."""
        from apstudio.runtime.stored import stored_in

        return stored_in(self.engine.fields, field)

    def synapses(self, field: str, rows: Iterable[int], columns: Iterable[int]) -> NDArray[np.uint8]:
        """The synapses from each neuron of `rows` onto each of `columns`."""
        memory = self.engine.fields.memories.get(field) or self.engine.fields.blank_memory(field)
        return memory.block(*(neuron_numbers(each, self.project.neurons) for each in (rows, columns)))

    def fill(self, field: str) -> float:
        """The share of the field's synapses that are set."""
        self.engine.fields.associative(field)
        memory = self.engine.fields.memories.get(field)
        return memory.fill() if memory else 0.0

    def state(self) -> RunState:
        return self.engine.state()

    def edit(self, project: Project) -> None:
        """Carry on with an edited project, keeping what was learned wherever it still has a meaning.

        An edit of the structure starts a new history. An edit of the program applies from the next `start`.
        """
        before, project = self.project, project.copy()
        # Stepping back runs the program again, and it must then read the tables that it read.
        if not same_structure(before, project) or before.tables != project.tables:
            self._rebuild(project)
            self._up_to_date = None
            # The program under way knows nodes by their old IDs.
            ids = {node.key: node.id for node in project.nodes}
            if any(ids.get(node.key, node.id) != node.id for node in before.nodes):
                self.stop()
        if before.program != project.program:
            self._up_to_date = None
        self.project = project

    def say(self, line: str) -> None:
        super().say(line)
        if self._on_print and not self._replaying:
            self._on_print(line)

    def _drive(self, machine: Machine, goal: float, deadline: float) -> bool:
        engine, fields = self.engine, self.engine.fields
        while (wait := machine.run()) is not Wait.DONE:
            if wait is Wait.CLOCK:
                if fields.clock >= goal:
                    return True
                if machine.work + _WORK_PER_CLOCK * fields.clock > self._checkpoint_due:
                    self._checkpoint(driving=True)
                clocks = machine.clocks
                if clocks > 1:
                    clocks = int(min(clocks, goal - fields.clock, _CLOCKS_BETWEEN_LOOKS))
                engine.advance(machine.actions, clocks)
                if engine.field_clock.mistakes:
                    self._report_mistakes(machine.line)
                machine.took(clocks)
            if perf_counter() > deadline:
                return False
        self.result = machine.result
        self._checkpoint(driving=False)
        return True

    def _replay(self, machine: Machine, goal: int) -> None:
        """Run the program again from a checkpoint, reading its clocks from the history."""
        self._replaying = True
        try:
            while (wait := machine.run()) is Wait.BUSY or (wait is Wait.CLOCK and self.clock < goal):
                if wait is Wait.CLOCK:
                    clocks = min(machine.clocks, goal - self.clock)
                    self.engine.seek(self.clock + clocks)
                    machine.took(clocks)
        finally:
            self._replaying = False

    def _checkpoint(self, driving: bool) -> None:
        """Note the program's place at this clock. What was recorded after it is no longer the future."""
        if self._recorded:
            self.engine.drop_future()
            self._recorded = None
        self._timeline.add(self._capture(driving), self.engine.history.earliest)

    def _capture(self, driving: bool) -> Checkpoint:
        machine = self._machine
        frozen = machine.freeze() if machine else b""
        self.engine.history.charge(len(frozen))
        spacing = max(_LEAST_WORK_BETWEEN, len(frozen) // _FROZEN_BYTES_PER_WORK)
        self._checkpoint_due = (machine.work if machine else 0) + _WORK_PER_CLOCK * self.clock + spacing
        return Checkpoint(
            self.clock, machine, frozen, driving, len(self.output), len(self.points), self.last_draw
        )

    def _start_timeline(self) -> None:
        self._recorded = None
        self._timeline = Timeline(self._capture(driving=False))

    def _rebuild(self, project: Project) -> None:
        state = self.state()
        offered: list[NodeState] = sorted(
            (*state.nodes, *self._set_aside), key=lambda saved: not saved.learned
        )
        engine = _new_engine(project, replace(state, nodes=tuple(offered)), self.engine.history.budget)
        engine.memory_changed, self.engine = self.engine.memory_changed, engine
        # Kept so that undoing a deletion or a change of size brings the learning back.
        self._set_aside = [saved for saved in engine.misfits if saved.learned][:_STATES_SET_ASIDE]
        self._start_timeline()

    def _report_mistakes(self, line: int | None) -> None:
        mistakes = self.engine.field_clock.mistakes
        while mistakes:
            node, text = mistakes.pop(0)
            problem = Problem("warning", _(text).format(id=node), node=node, line=line)
            if problem not in self.warnings:
                self.warnings.append(problem)
                if self._on_warning:
                    self._on_warning(problem)


def _whole(name: str, value: object, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        message = _("“{name}” must be a whole number, at least {least}, not {value}.")
        raise ActionError(message.format(name=name, least=least, value=f"{value!r:.60}"))
    return int(value)
