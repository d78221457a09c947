"""Expressions over time: their values at past clocks, and the clocks at which they turn true."""

from collections.abc import Callable, Iterator

from apstudio.program.evaluation import NoValueError
from apstudio.simulation.driver import Driver

_CLOCKS_SEARCHED_AT_ONCE = 400


class Condition:
    """Follows an expression from clock to clock. Where it has no value, it is false."""

    def __init__(self, evaluate: Callable[[str], object], expression: str) -> None:
        self._evaluate, self.expression = evaluate, expression
        self._held = self._holds()

    def turned_true(self) -> bool:
        """Ask once after each clock."""
        before, self._held = self._held, self._holds()
        return self._held and not before

    def _holds(self) -> bool:
        try:
            return bool(self._evaluate(self.expression))
        except NoValueError:
            return False


def search_forward(
    driver: Driver, condition: Condition, limit: int, tick: Callable[[], None]
) -> Iterator[bool]:
    """Take the recorded clocks and the procedure's, or call `tick` for idle ones if there are neither."""
    idling = driver.at_end
    for _clock in range(limit):
        if idling:
            tick()
        elif driver.at_end:
            return
        else:
            goal = driver.clock + 1
            while not driver.proceed(goal, 0, None):
                yield False
        yield condition.turned_true()


def search_backward(driver: Driver, condition: Condition, limit: int) -> Iterator[bool]:
    """It comes back to where it began if there is no such clock."""
    origin = driver.clock
    last, earliest = origin - 1, max(driver.earliest, origin - limit - 1)
    while last > earliest:
        first, turns = max(earliest, last - _CLOCKS_SEARCHED_AT_ONCE), []
        for clock in range(first, last + 1):
            driver.seek(clock)
            if condition.turned_true() and clock > first:
                turns.append(clock)
        if turns:
            driver.seek(turns[-1])
        yield bool(turns)
        last = first
    driver.seek(origin)
