"""The debugger's ways to pause a run: at a breakpoint, after a step, or when an expression turns true."""

import math
from collections.abc import Callable, Iterator, Mapping, Set
from typing import Any, Literal, NamedTuple, TypeAlias

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.program.evaluation import NoValueError
from apstudio.program.library.conversions import short_repr
from apstudio.program.running.code import HIDDEN_MARKER, TOP_LEVEL, StackFrame
from apstudio.program.running.interpreter import Interpreter, PausePredicate
from apstudio.simulation.scheduler import ProgramScheduler

Step: TypeAlias = Literal["into", "over", "out"]

_CLOCKS_SEARCHED_AT_ONCE = 400


class LineStop(NamedTuple):
    """Where a debugger step ends: before `line`, or before any line at most `depth` calls deep."""

    line: int | None = None
    depth: float = 0


class Call(NamedTuple):
    procedure: str
    line: int
    variables: dict[str, str]


def line_stop(interpreter: Interpreter | None, how: Step) -> LineStop:
    depth = len(interpreter.frames) if interpreter else 0
    depths = {"into": math.inf, "over": depth, "out": depth - 1}
    if not isinstance(how, str) or how not in depths:
        raise ActionError(_("A step goes “into”, “over” or “out”, not {value}.").format(value=f"{how!r:.60}"))
    return LineStop(depth=depths[how])


def create_pause_predicate(breakpoints: Set[int], stop: LineStop | None) -> PausePredicate | None:
    if not breakpoints and stop is None:
        return None
    line, deepest = stop or LineStop()

    def pauses(frame: StackFrame, depth: int) -> bool:
        stepped = depth <= deepest and frame.procedure.name != TOP_LEVEL
        return stepped or frame.line == line or frame.line in breakpoints

    return pauses


def format_variables(variables: Mapping[str, Any]) -> dict[str, str]:
    return {name: short_repr(value) for name, value in variables.items() if HIDDEN_MARKER not in name}


class Condition:
    """Detects when an expression turns from false to true. One that has no value yet is taken as false."""

    def __init__(self, evaluate: Callable[[str], object], expression: str) -> None:
        self._evaluate, self.expression = evaluate, expression
        self._held = self._holds()

    def turned_true(self) -> bool:
        """Return whether the expression is true and was false at the last call. Call it once a clock."""
        before, self._held = self._held, self._holds()
        return self._held and not before

    def _holds(self) -> bool:
        try:
            return bool(self._evaluate(self.expression))
        except NoValueError:
            return False


def search_forward(
    scheduler: ProgramScheduler, condition: Condition, limit: int, tick: Callable[[], None]
) -> Iterator[bool]:
    """Run up to `limit` clocks one by one, and after each yield whether the condition turned true.

    Clocks that were stepped back are redone, then the procedure goes on. With neither, `tick` is called.
    """
    idling = scheduler.at_end
    for _clock in range(limit):
        if idling:
            tick()
        elif scheduler.at_end:
            return
        else:
            goal = scheduler.clock + 1
            while not scheduler.proceed(goal, 0, None):
                yield False
        yield condition.turned_true()


def search_backward(scheduler: ProgramScheduler, condition: Condition, limit: int) -> Iterator[bool]:
    """Go back to the last clock at which the condition turned true, yielding True once it is found.

    It yields False between batches of clocks. If none is found within `limit`, it returns to where it began.
    """
    origin = scheduler.clock
    last, earliest = origin - 1, max(scheduler.earliest, origin - limit - 1)
    while last > earliest:
        first, turns = max(earliest, last - _CLOCKS_SEARCHED_AT_ONCE), []
        for clock in range(first, last + 1):
            scheduler.seek(clock)
            if condition.turned_true() and clock > first:
                turns.append(clock)
        if turns:
            scheduler.seek(turns[-1])
        yield bool(turns)
        last = first
    scheduler.seek(origin)
