"""Expressions over time: their values at past clocks, and the clocks at which they turn true."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from apstudio.program.evaluation import NoValueError

if TYPE_CHECKING:
    from apstudio.simulation.simulation import Simulation

_CLOCKS_SEARCHED_AT_ONCE = 400


class Condition:
    """Follows an expression from clock to clock. Where it has no value, it is false."""

    def __init__(self, simulation: "Simulation", expression: str) -> None:
        self._simulation, self.expression = simulation, expression
        self._held = self._holds()

    def turned_true(self) -> bool:
        """Ask once after each clock."""
        before, self._held = self._held, self._holds()
        return self._held and not before

    def _holds(self) -> bool:
        try:
            return bool(self._simulation.evaluate(self.expression))
        except NoValueError:
            return False


def search(simulation: "Simulation", expression: str, backwards: bool, limit: int) -> Iterator[bool]:
    """Move the run in short stretches, yielding after each whether the expression has now turned true.

    Forwards, the clocks are the recorded ones and the procedure's, or idle ones if there are neither.
    """
    return (_search_back if backwards else _search_on)(simulation, Condition(simulation, expression), limit)


def _search_on(simulation: "Simulation", condition: Condition, limit: int) -> Iterator[bool]:
    idling = not simulation.procedure and simulation.clock == simulation.latest
    for _clock in range(limit):
        if idling:
            simulation.tick()
        elif not simulation.procedure and simulation.clock == simulation.latest:
            return
        else:
            goal = simulation.clock + 1
            while not simulation.driver.proceed(goal, 0, None):
                yield False
        yield condition.turned_true()


def _search_back(simulation: "Simulation", condition: Condition, limit: int) -> Iterator[bool]:
    """It comes back to where it began if there is no such clock."""
    origin = simulation.clock
    last, earliest = origin - 1, max(simulation.earliest, origin - limit - 1)
    while last > earliest:
        first, turns = max(earliest, last - _CLOCKS_SEARCHED_AT_ONCE), []
        for clock in range(first, last + 1):
            simulation.driver.seek(clock)
            if condition.turned_true() and clock > first:
                turns.append(clock)
        if turns:
            simulation.seek(turns[-1])
        yield bool(turns)
        last = first
    simulation.seek(origin)
