"""A run of a project: clocks taken by hand or by the program, and the way back through them."""

import math
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any

from apstudio.errors import ActionError, ModelError, ProgramError, RunWarning
from apstudio.i18n import _
from apstudio.model.actions import Action, whole_number
from apstudio.model.problems import Problem
from apstudio.model.project import Project
from apstudio.program.builtins.clocks import idle, settle
from apstudio.program.evaluation import Evaluator
from apstudio.runtime.history import DEFAULT_BUDGET
from apstudio.runtime.state import RunState
from apstudio.simulation import conditions, stepping
from apstudio.simulation.driver import Driver
from apstudio.simulation.inspection import Inspection
from apstudio.simulation.state_compatibility import describe_misfit, same_structure
from apstudio.simulation.stepping import Call, LineStop

if TYPE_CHECKING:
    from apstudio.runtime.engine import Engine


def _warn(problem: Problem) -> None:
    warnings.warn(str(problem), RunWarning, stacklevel=4)


def _new_engine(project: Project, state: RunState | None, budget: int) -> "Engine":
    # Imported here, so that numba loads only when something runs.
    from apstudio.runtime.engine import Engine

    return Engine(project, state, budget)


class Simulation(Inspection):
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
        if not isinstance(project, Project):
            raise ModelError(
                _("A simulation is made from a project. To open a file, use apstudio.load(path).")
            )
        project = project.copy()
        super().__init__(project, _new_engine(project, state, history_bytes))
        self.warnings: list[Problem] = []
        self.misfits = [describe_misfit(saved, project) for saved in self.engine.misfits]
        """What of `state` did not fit the project, as messages."""
        self.breakpoints: set[int] = set()
        """The lines before which `proceed` pauses."""
        # With no cycle of references, the synapses are freed as soon as the run is dropped.
        itself = weakref.proxy(self)
        self.driver = Driver(itself, partial(Simulation._report_mistakes, itself))
        self._on_print, self._on_warning = on_print, on_warning
        self._evaluator = Evaluator(self)

    @property
    def clock(self) -> int:
        return self.engine.fields.clock

    @property
    def earliest(self) -> int:
        """The first clock that the history can still return to."""
        return self.driver.earliest

    @property
    def latest(self) -> int:
        """The last clock taken; after stepping back it is ahead of `clock`."""
        return self.engine.history.latest

    @property
    def set_aside(self) -> RunState:
        """The learning that fits no node at present. Undoing the edit that displaced it brings it back."""
        return RunState(nodes=tuple(saved for saved in self.engine.misfits if saved.learned))

    @property
    def procedure(self) -> str | None:
        """The procedure that is under way."""
        machine = self.driver.under_way
        return machine.procedure if machine else None

    @property
    def line(self) -> int | None:
        """The line of the program that comes next, or the one that failed."""
        return self.driver.machine.line if self.driver.machine else None

    @property
    def before_line(self) -> bool:
        """Whether it has paused at a breakpoint or after a line step, and not for a clock."""
        return bool(self.driver.machine and self.driver.machine.at_break)

    @property
    def result(self) -> Any:
        """What the last procedure returned."""
        return self.driver.result

    @property
    def failure(self) -> ProgramError | None:
        """What ended the last procedure, if it failed. Its calls and variables can still be seen."""
        return self.driver.machine.fault if self.driver.machine else None

    def tick(self, *actions: Action, clocks: int = 1) -> None:
        """Take a clock with these actions. A paused procedure stays paused."""
        for action in actions:
            if type(action) is not Action:
                message = _('tick takes actions, such as apstudio.learn("AF"), not {value}.')
                raise ActionError(message.format(value=f"{action!r:.60}"))
        if type(clocks) is not int or clocks < 1:
            clocks = whole_number("clocks", clocks, 1)
        self.driver.before_hand_clock(actions)
        self.engine.advance(actions, clocks)
        if self.engine.fields.mistakes:
            self._report_mistakes(None)

    def idle(self, clocks: int = 1) -> None:
        """Take clocks with no action."""
        if idling := idle(clocks).clocks:
            self.tick(clocks=idling)

    def settle(self, node: str, limit: int = 50) -> str | None:
        """Take clocks until the node repeats a state. Gives "stable", "cycle" or "limit"."""
        settling = settle(node, limit)
        self.engine.unit(node)  # Refuses an unknown node before any clock.
        while settling.clocks:
            self.driver.before_hand_clock(())
            settling.took(self, self.engine.take_block((), settling.clocks, node))
        return settling.result

    def run(self, procedure: str = "main", /, *args: object, **kwargs: object) -> Any:
        """Run a procedure to its end, and give what it returns."""
        self.driver.start(procedure, args, kwargs)
        self.driver.proceed(math.inf, math.inf, None)
        return self.result

    def start(
        self, procedure: str = "main", args: Sequence[object] = (), kwargs: Mapping[str, object] = {}
    ) -> None:
        """Begin a procedure, in place of any under way. `proceed` runs it."""
        self.driver.start(procedure, args, kwargs)

    def proceed(
        self, clocks: int | None = None, *, deadline: float = math.inf, to: LineStop | None = None
    ) -> bool:
        """Take that many clocks, or all: first any that were stepped back, then the procedure's.

        It pauses before the next clock, or sooner at a breakpoint or where `to` says. It gives False if
        `deadline`, a time of `time.perf_counter`, came first.
        """
        goal = math.inf if clocks is None else self.clock + whole_number("clocks", clocks, 0)
        return self.driver.proceed(goal, deadline, stepping.pause_for(self.breakpoints, to))

    def step(self, how: stepping.Step = "over") -> None:
        """Go on to the next line: `into` a procedure that it calls, `over` it, or `out` of this one."""
        self.proceed(to=stepping.line_stop(self.driver.machine, how))

    def run_until(self, expression: str, backwards: bool = False, limit: int = 100_000) -> bool:
        """Go to the next or the previous clock at which the expression turns true, within `limit` clocks."""
        return any(self.search(expression, backwards, limit))

    def search(self, expression: str, backwards: bool, limit: int) -> Iterator[bool]:
        """Do what `run_until` does in short steps, yielding after each whether the clock has been found."""
        condition = conditions.Condition(self.evaluate, expression)
        if backwards:
            return conditions.search_backward(self.driver, condition, limit)
        return conditions.search_forward(self.driver, condition, limit, self.tick)

    def stop(self) -> None:
        """Drop the procedure that is under way."""
        self.driver.stop()

    def back(self, clocks: int = 1) -> None:
        """Make everything as it was that many clocks ago."""
        self.seek(self.clock - whole_number("clocks", clocks, 0))

    def forward(self, clocks: int = 1) -> None:
        """Go forward again through clocks that were stepped back."""
        self.seek(self.clock + whole_number("clocks", clocks, 0))

    def seek(self, clock: int) -> None:
        """Go to any clock from `earliest` to `latest`. Acting there starts a new future."""
        if not isinstance(clock, Integral) or not self.earliest <= clock <= self.latest:
            message = _("Cannot go to clock {clock}: the history reaches from clock {earliest} to {latest}.")
            raise ActionError(message.format(clock=clock, earliest=self.earliest, latest=self.latest))
        self.driver.seek(int(clock))

    def evaluate(self, expression: str) -> Any:
        """The value of an expression, with the program's present variables. It changes nothing."""
        return self._evaluator.evaluate(expression, *stepping.scopes(self.driver.machine))

    def stack(self) -> list[Call]:
        """The calls under way, the innermost last."""
        return stepping.calls(self.driver.machine)

    def global_variables(self) -> dict[str, str]:
        return stepping.global_variables(self.driver.machine)

    def store(self, node: str, patterns: Iterable[Any]) -> None:
        """Learn many patterns at once, one a row. It takes no clock, and the history starts anew."""
        self.engine.store(node, patterns)
        self.driver.start_timeline()
        self._report_mistakes(None)

    def recall(self, node: str, cues: Iterable[Any], clocks: int = 1) -> Any:
        """What that many clocks of recall make of each cue. Links are ignored and the run is untouched."""
        return self.engine.unit(node).recall(node, cues, whole_number("clocks", clocks, 1))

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
            # The program under way knows nodes by their old IDs.
            ids = {node.key: node.id for node in project.nodes}
            if any(ids.get(node.key, node.id) != node.id for node in before.nodes):
                self.stop()
        elif before.program != project.program:
            self.driver.program_changed()
        self.project = project
        self._evaluator = Evaluator(self)

    def say(self, line: str) -> None:
        super().say(line)
        if self._on_print and not self.driver.replaying:
            self._on_print(line)

    def _rebuild(self, project: Project) -> None:
        state = self.state()
        offered = sorted((*state.nodes, *self.set_aside.nodes), key=lambda saved: not saved.learned)
        self.engine = _new_engine(project, replace(state, nodes=tuple(offered)), self.engine.history.budget)
        self.driver.program_changed()
        self.driver.start_timeline()

    def _report_mistakes(self, line: int | None) -> None:
        mistakes = self.engine.fields.mistakes
        while mistakes:
            node, text = mistakes.pop(0)
            problem = Problem("warning", _(text).format(id=node), node=node, line=line)
            if problem not in self.warnings:
                self.warnings.append(problem)
                if self._on_warning:
                    self._on_warning(problem)
