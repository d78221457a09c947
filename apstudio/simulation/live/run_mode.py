"""The ways in which the window runs a simulation: at a set speed, until a condition, or to the end."""

import math
from contextlib import suppress
from time import perf_counter

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model.actions import MAX_CLOCKS, Action
from apstudio.simulation.debugger import Condition, LineStop
from apstudio.simulation.simulation import Simulation

_MANUAL_CLOCKS_AT_ONCE = 16
_MAX_CATCH_UP_SECONDS = 0.1


class SpeedLimiter:
    def __init__(self) -> None:
        self._period = 0.0
        self._last_clock_at = -math.inf

    def set_speed(self, clocks_per_second: float | None) -> None:
        self._period = 1 / clocks_per_second if clocks_per_second else 0.0

    def restart(self) -> None:
        """Make the next clock due at once."""
        self._last_clock_at = -math.inf

    def wait(self) -> float:
        return max(self._last_clock_at + self._period - perf_counter(), 0.0)

    def due(self) -> float:
        """Return how many clocks may be taken now, which is at least one."""
        if not self._period:
            return math.inf
        late = min(perf_counter() - self._last_clock_at, _MAX_CATCH_UP_SECONDS)
        return max(late // self._period, 1) if self._last_clock_at > -math.inf else 1

    def took(self, clocks: int) -> None:
        planned, now = self._last_clock_at + clocks * self._period, perf_counter()
        if clocks:
            self._last_clock_at = planned if now - planned < _MAX_CATCH_UP_SECONDS else now


class PacedRun:
    """Runs at the chosen speed to clock `goal`, the procedure's end, a breakpoint or a watch turning true.

    If `held` is given, each clock takes those actions and the program does not run.
    """

    def __init__(
        self,
        simulation: Simulation,
        goal: float,
        pace: SpeedLimiter,
        held: tuple[Action, ...] | None = None,
        to: LineStop | None = None,
    ) -> None:
        self.goal, self.notice, self.wait = goal, "", pace.wait
        self._simulation, self._pace, self._held, self._to = simulation, pace, held, to
        self._checked_at = simulation.clock
        pace.restart()
        self.reload_watches()

    def reload_watches(self) -> None:
        self._conditions: list[Condition] = []
        for watch in self._simulation.project.watches:
            if watch.stops:
                # A faulty watch is skipped here, because the watch panel shows its error.
                with suppress(ProgramError):
                    self._conditions.append(Condition(self._simulation.evaluate, watch.expression))

    def run_slice(self, deadline: float) -> bool:
        """Take the clocks that are due, until the deadline. Return whether there is more to do."""
        simulation = self._simulation
        began = simulation.clock
        due = int(min(self.goal, began + self._pace.due(), MAX_CLOCKS))
        try:
            while True:
                clocks = due - simulation.clock
                if self._conditions:
                    clocks = min(clocks, self._checked_at + 1 - simulation.clock)
                if not self._take(clocks, deadline):
                    return True
                if self._is_over():
                    return False
                if simulation.clock >= due or perf_counter() > deadline:
                    return True
        finally:
            self._pace.took(simulation.clock - began)

    def _take(self, clocks: int, deadline: float) -> bool:
        if self._held is None:
            return self._simulation.proceed(clocks, deadline=deadline, to=self._to)
        self._simulation.tick(*self._held, clocks=min(clocks, _MANUAL_CLOCKS_AT_ONCE))
        return True

    def _is_over(self) -> bool:
        simulation = self._simulation
        self._checked_at = simulation.clock
        if turned := [condition.expression for condition in self._conditions if condition.turned_true()]:
            self.notice = _format_turned_true(", ".join(turned), simulation.clock)
        if turned or simulation.clock >= self.goal:
            return True
        return self._held is None and (simulation.scheduler.at_end or simulation.before_line)


class RunUntil:
    """Runs at full speed to the clock at which an expression turns true."""

    def __init__(self, simulation: Simulation, expression: str, backwards: bool) -> None:
        self._simulation, self._expression = simulation, expression
        self._steps = simulation.search(expression, backwards, MAX_CLOCKS)
        self.notice = ""

    def wait(self) -> float:
        return 0.0

    def run_slice(self, deadline: float) -> bool:
        for found in self._steps:
            if found:
                self.notice = _format_turned_true(self._expression, self._simulation.clock)
                return False
            if perf_counter() > deadline:
                return True
        self.notice = _("There is no clock that way at which {expression} turns true.").format(
            expression=self._expression
        )
        return False


class RunToEnd:
    """Runs at full speed to the end of the procedure."""

    notice = ""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation

    def wait(self) -> float:
        return 0.0

    def run_slice(self, deadline: float) -> bool:
        return not self._simulation.scheduler.proceed(MAX_CLOCKS, deadline, None)


def _format_turned_true(expression: str, clock: int) -> str:
    return _("{expression} turned true at clock {clock}.").format(expression=expression, clock=clock)
