"""`Simulation`, the public interface for running a project and stepping through its history."""

import math
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any

from apstudio.errors import ActionError, ProgramError, RunWarning
from apstudio.i18n import _
from apstudio.model.actions import Action, validate_integer
from apstudio.model.problems import Problem
from apstudio.model.project import Project, require_project
from apstudio.program.builtins.clocks import idle, settle
from apstudio.program.evaluation import ExpressionEvaluator
from apstudio.runtime.history import DEFAULT_BUDGET
from apstudio.runtime.state import RunState, describe_incompatible
from apstudio.simulation import debugger
from apstudio.simulation.debugger import Call, LineStop
from apstudio.simulation.edit_effects import same_structure
from apstudio.simulation.queries import Queries
from apstudio.simulation.scheduler import ProgramScheduler

if TYPE_CHECKING:
    from apstudio.runtime.engine import Engine

_MAX_WARNING_DELAY = 1000
"""How many clocks the warning about a cue to an untaught field waits, in case the field then learns."""


def _warn(problem: Problem) -> None:
    warnings.warn(str(problem), RunWarning, stacklevel=5)


def _create_engine(project: Project, state: RunState | None, budget: int) -> "Engine":
    # The import is here so that numba loads only when something runs.
    from apstudio.runtime.engine import Engine

    return Engine(project, state, budget)


class Simulation(Queries):
    """Runs a copy of `project`, from clock 0 or from a saved `state`, and can step back through its clocks.

    The arrays of `state` are taken over, not copied. `history_bytes` is the memory for stepping back.
    `on_print` gets each line that the program prints and `on_warning` each warning; None turns either off.
    Raises `ModelError` if the structure has errors.

    Methods take nodes by ID. They raise `ModelError` for an unknown node, and `ActionError` for a node of the
    wrong kind or any other bad argument.
    """

    def __init__(
        self,
        project: Project,
        state: RunState | None = None,
        *,
        on_print: Callable[[str], object] | None = print,
        on_warning: Callable[[Problem], object] | None = _warn,
        history_bytes: int = DEFAULT_BUDGET,
    ) -> None:
        project = require_project(project).copy()
        super().__init__(project, _create_engine(project, state, history_bytes))
        self.warnings: list[Problem] = []
        self._provisional: dict[str, Problem] = {}
        """Held-back warnings of cues to untaught fields, by node. The procedure may yet teach them."""
        self.incompatible = [describe_incompatible(saved, project) for saved in self.engine.incompatible]
        """A message for each part of `state` that did not match the project and was left out."""
        self.breakpoints: set[int] = set()
        """The numbers of the program's lines before which `proceed` pauses."""
        # A weak reference avoids a cycle, so the synapses are freed as soon as the run is dropped.
        itself = weakref.proxy(self)
        self.scheduler = ProgramScheduler(itself, partial(Simulation._report_warnings, itself))
        self._on_print, self._on_warning = on_print, on_warning
        self._evaluator = ExpressionEvaluator(self)

    @property
    def clock(self) -> int:
        """The number of clocks taken, less any that were stepped back."""
        return self.engine.fields.clock

    @property
    def earliest(self) -> int:
        """The first clock that the history can still return to."""
        return self.scheduler.earliest

    @property
    def latest(self) -> int:
        """The last clock taken. After stepping back it is greater than `clock`."""
        return self.engine.history.latest

    @property
    def unmatched_state(self) -> RunState:
        """The learning of nodes that an edit deleted or resized, which is kept so that Undo restores it."""
        return RunState(nodes=tuple(saved for saved in self.engine.incompatible if saved.learned))

    @property
    def procedure(self) -> str | None:
        """The name of the procedure in progress, or None."""
        interpreter = self.scheduler.running_interpreter
        return interpreter.procedure if interpreter else None

    @property
    def line(self) -> int | None:
        """The number of the program's next or failed line, or None if no procedure is in progress."""
        return self.scheduler.interpreter.line if self.scheduler.interpreter else None

    @property
    def before_line(self) -> bool:
        """Whether the procedure is paused before a line, by a breakpoint or a line step."""
        return bool(self.scheduler.interpreter and self.scheduler.interpreter.at_break)

    @property
    def result(self) -> Any:
        """The value that the last procedure returned."""
        return self.scheduler.result

    @property
    def failure(self) -> ProgramError | None:
        """The error that ended the last procedure, or None. `stack` still shows its calls."""
        return self.scheduler.interpreter.error if self.scheduler.interpreter else None

    def tick(self, *actions: Action, clocks: int = 1) -> None:
        """Take `clocks` clocks, each with all these actions, such as `apstudio.learn("AF")`.

        A paused procedure stays paused. Raises `ActionError`, changing nothing, if an action is invalid.
        """
        for action in actions:
            if type(action) is not Action:
                message = _('tick takes actions, such as apstudio.learn("AF"), not {value}.')
                raise ActionError(message.format(value=f"{action!r:.60}"))
        if type(clocks) is not int or clocks < 1:
            clocks = validate_integer("clocks", clocks, 1)
        self.scheduler.before_manual_clock(actions)
        self.engine.advance(actions, clocks)
        if self.engine.fields.warnings:
            self._report_warnings(None, self.clock - clocks + 1)

    def idle(self, clocks: int = 1) -> None:
        """Take that many clocks with no action."""
        if idling := idle(clocks).clocks:
            self.tick(clocks=idling)

    def settle(self, node: str, limit: int = 50) -> str | None:
        """Run idle clocks until the node's state repeats, but at most `limit` of them.

        Returns "stable" for a fixed point, "cycle" for a longer loop, or "limit" if nothing repeated.
        """
        settling = settle(node, limit)
        self.engine.unit(node)  # This call raises an error for an unknown node, before any clock is taken.
        while settling.clocks:
            self.scheduler.before_manual_clock(())
            clocks = self.engine.advance_block((), settling.clocks, node)
            if self.engine.fields.warnings:
                self._report_warnings(None, self.clock - clocks + 1)
            settling.advance(self, clocks)
        return settling.result

    def run(self, procedure: str = "main", /, *args: object, **kwargs: object) -> Any:
        """Call a procedure of the program with these arguments, run it to its end and return its result.

        Raises `ProgramError` if the program is invalid or fails. A failed `assert` raises `AssertError`.
        """
        self.scheduler.start(procedure, args, kwargs)
        self.scheduler.proceed(math.inf, math.inf, None)
        return self.result

    def start(
        self, procedure: str = "main", args: Sequence[object] = (), kwargs: Mapping[str, object] = {}
    ) -> None:
        """Start a procedure for `proceed` to run, replacing any in progress. Raises `ProgramError`."""
        self.scheduler.start(procedure, args, kwargs)

    def proceed(
        self, clocks: int | None = None, *, deadline: float = math.inf, to: LineStop | None = None
    ) -> bool:
        """Continue the run for that many clocks, or to the end of the procedure.

        Clocks that were stepped back are redone first. It pauses early at a breakpoint or at the line `to`.
        Returns False if `deadline`, a `time.perf_counter` value, came first. Raises `ProgramError` if the
        procedure fails.
        """
        goal = math.inf if clocks is None else self.clock + validate_integer("clocks", clocks, 0)
        on_time = self.scheduler.proceed(
            goal, deadline, debugger.create_pause_predicate(self.breakpoints, to)
        )
        if self._provisional:
            self._report_warnings(None)
        return on_time

    def step(self, how: debugger.Step = "over") -> None:
        """Step "into", "over" or "out" of a call, to the next line. A failing line raises `ProgramError`."""
        self.proceed(to=debugger.line_stop(self.scheduler.interpreter, how))

    def run_until(self, expression: str, backwards: bool = False, limit: int = 100_000) -> bool:
        """Go to the next, or the previous, clock at which the expression turns true.

        Returns whether there is one within `limit` clocks. Raises `ProgramError` for a faulty expression.
        """
        return any(self.search(expression, backwards, validate_integer("limit", limit, 0)))

    def search(self, expression: str, backwards: bool, limit: int) -> Iterator[bool]:
        """Move towards the clock at which the expression turns true, yielding True on reaching it.

        It yields False between short steps, so that the caller can pause or abandon the search.
        """
        condition = debugger.Condition(self.evaluate, expression)
        if backwards:
            return debugger.search_backward(self.scheduler, condition, limit)
        return debugger.search_forward(self.scheduler, condition, limit, self.tick)

    def stop(self) -> None:
        """Abandon the procedure in progress, if there is one."""
        self.scheduler.stop()

    def back(self, clocks: int = 1) -> None:
        """Step back that many clocks, undoing their learning. Going past `earliest` raises `ActionError`."""
        self.seek(self.clock - validate_integer("clocks", clocks, 0))

    def forward(self, clocks: int = 1) -> None:
        """Redo that many of the clocks that were stepped back. Raises `ActionError` past `latest`."""
        self.seek(self.clock + validate_integer("clocks", clocks, 0))

    def seek(self, clock: int) -> None:
        """Go to a clock from `earliest` to `latest`. Taking a new clock there discards the later ones."""
        if not isinstance(clock, Integral) or not self.earliest <= clock <= self.latest:
            message = _("Cannot go to clock {clock}: the history reaches from clock {earliest} to {latest}.")
            raise ActionError(message.format(clock=clock, earliest=self.earliest, latest=self.latest))
        self.scheduler.seek(int(clock))

    def evaluate(self, expression: str) -> Any:
        """Return the value of an expression of the control language, or raise `ProgramError`.

        The expression sees the program's present variables, and changes nothing.
        """
        if (interpreter := self.scheduler.interpreter) is None:
            return self._evaluator.evaluate(expression)
        innermost = (frame.named_variables() for frame in interpreter.frames[-1:])
        return self._evaluator.evaluate(expression, *innermost, interpreter.globals)

    def stack(self) -> list[Call]:
        """Return the `procedure`, `line` and `variables` of each call in progress, the innermost last."""
        return [
            Call(frame.procedure.name, frame.line, debugger.format_variables(frame.named_variables()))
            for frame in (self.scheduler.interpreter.frames if self.scheduler.interpreter else ())
        ]

    def global_variables(self) -> dict[str, str]:
        """Return the program's global variables, with their values as text."""
        interpreter = self.scheduler.interpreter
        return debugger.format_variables(interpreter.globals) if interpreter else {}

    def store(self, node: str, patterns: Iterable[Any]) -> None:
        """Learn many patterns at once, without taking a clock, and start a new history.

        For a field, each pattern is a row of neuron numbers, or a row of 0s and 1s for all its neurons.
        """
        self.engine.store(node, patterns)
        self.scheduler.reset_checkpoints()
        self._report_warnings(None)

    def set_memories(self, memories: Mapping[str, Any]) -> None:
        """Replace what classifiers and their coders have learned, by node ID, and start a new history."""
        self.engine.set_memories(memories)
        self.scheduler.reset_checkpoints()

    def recall(self, node: str, cues: Iterable[Any], clocks: int = 1) -> Any:
        """Return the pattern that each cue leads to after that many clocks of recall.

        Cues are given like the patterns of `store`. Links are ignored, and the run does not change.
        """
        return self.engine.unit(node).recall(node, cues, validate_integer("clocks", clocks, 1))

    def state(self) -> RunState:
        """Return what each node outputs and has learned, in uncopied arrays valid until the next clock."""
        return self.engine.state()

    def edit(self, project: Project) -> None:
        """Switch to a copy of an edited project. Each node keeps its learning if that still fits the node.

        An edit of the structure or a table starts a new history, and raises `ModelError` if the structure has
        errors. An edit of the program applies from the next `start`.
        """
        before, project = self.project, require_project(project).copy()
        # Tables count too: stepping back reruns the program, which must read the same data again.
        if not same_structure(before, project) or before.tables != project.tables:
            self._rebuild(project)
            # A renamed node stops the procedure in progress, which still uses the old ID.
            ids = {node.key: node.id for node in project.nodes}
            if any(ids.get(node.key, node.id) != node.id for node in before.nodes):
                self.stop()
        elif before.program != project.program:
            self.scheduler.program_changed()
        self.engine.components.update_nodes(project)
        self.project = project
        self._evaluator = ExpressionEvaluator(self)

    def print_line(self, line: str) -> None:
        super().print_line(line)
        if self._on_print and not self.scheduler.replaying:
            self._on_print(line)

    def _rebuild(self, project: Project) -> None:
        state = self.state()
        offered = sorted((*state.nodes, *self.unmatched_state.nodes), key=lambda saved: not saved.learned)
        self.engine = _create_engine(
            project, replace(state, nodes=tuple(offered)), self.engine.history.budget
        )
        self.scheduler.program_changed()
        self.scheduler.reset_checkpoints()

    def _report_warnings(self, line: int | None, clock: int | None = None) -> None:
        warnings = self.engine.fields.warnings
        while warnings:
            node, text = warnings.pop(0)
            problem = Problem("warning", _(text).format(id=node), node=node, line=line, clock=clock)
            if line is not None and self.engine.mistakes.is_provisional(text):
                self._provisional.setdefault(node, problem)
            else:
                self._add_warning(problem)
        for node, problem in list(self._provisional.items()):
            is_overdue = self.clock > (problem.clock or 0) + _MAX_WARNING_DELAY
            if not self.procedure or (is_overdue and node not in self.engine.fields.memories):
                del self._provisional[node]
                if node in self.engine.mistakes.cued_untaught:
                    self._add_warning(problem)

    def _add_warning(self, problem: Problem) -> None:
        if problem not in self.warnings:
            self.warnings.append(problem)
            if self._on_warning:
                self._on_warning(problem)
