"""The project's watches: their readings at the present clock, and their curves over the history."""

import math
from collections.abc import Sequence

import numpy as np

from apstudio.errors import ProgramError
from apstudio.simulation.live.snapshot import Reading, WatchCurve
from apstudio.simulation.simulation import Simulation

_LONGEST_READING = 400


def readings(simulation: Simulation) -> tuple[Reading, ...]:
    return tuple(_reading(simulation, watch.expression) for watch in simulation.project.watches)


def _reading(simulation: Simulation, expression: str) -> Reading:
    try:
        value = simulation.evaluate(expression)
    except ProgramError as error:
        return Reading(error.message, failed=True)
    return Reading(f"{value:.6g}" if isinstance(value, float) else f"{value!r:.{_LONGEST_READING}}")


class Curves:
    """A watch added now gets its past too, by visiting those clocks, each once while it is in view."""

    def __init__(self) -> None:
        self._subject: object = None
        self._values: dict[int, list[float]] = {}

    def between(self, simulation: Simulation, first: int, last: int) -> tuple[WatchCurve, ...]:
        expressions = [watch.expression for watch in simulation.project.watches if watch.plotted]
        if not expressions:
            return ()
        subject = simulation.driver, simulation.driver.epoch, expressions
        clocks, now = range(first, last + 1), simulation.clock
        known = self._values if subject == self._subject else {}
        values = {clock: known[clock] for clock in clocks if clock in known}
        values[now] = _numbers(simulation, expressions)
        if missing := [clock for clock in clocks if clock not in values]:
            with simulation.driver.excursion():
                for clock in missing:
                    simulation.driver.seek(clock)
                    values[clock] = _numbers(simulation, expressions)
        table = np.array([values[clock] for clock in clocks])
        # The program may still go on within the present clock.
        del values[now]
        self._subject, self._values = subject, values
        return tuple(map(WatchCurve, expressions, table.T))


def _numbers(simulation: Simulation, expressions: Sequence[str]) -> list[float]:
    return [_number(simulation, expression) for expression in expressions]


def _number(simulation: Simulation, expression: str) -> float:
    try:
        value = simulation.evaluate(expression)
        return float(value) if isinstance(value, int | float) else math.nan
    except (ProgramError, OverflowError):
        return math.nan
