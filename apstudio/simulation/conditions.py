"""Finds the clock at which an expression turns true.

A search is a generator that yields, after each step, whether it has found it.
"""

from collections.abc import Callable, Iterator

from apstudio.program.evaluation import NoValueError
from apstudio.simulation.scheduler import ProgramScheduler

_CLOCKS_SEARCHED_AT_ONCE = 400


class Condition:
    """Tracks an expression from clock to clock. Where it has no value, it counts as false."""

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
    """Step through the recorded clocks and then the procedure's, yielding whether the condition turned true.

    If there are no such clocks at the start, `tick` is called to take idle ones.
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
    """Search the earlier clocks, and return to the starting clock if none is found."""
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
