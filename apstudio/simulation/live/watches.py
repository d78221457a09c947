"""Evaluates the project's watches, at the present clock and over the history."""

import math
from collections.abc import Sequence

import numpy as np

from apstudio.errors import ProgramError
from apstudio.simulation.live.snapshot import Reading, WatchCurve
from apstudio.simulation.simulation import Simulation

_MAX_VALUE_LENGTH = 400


def evaluate_watches(simulation: Simulation) -> tuple[Reading, ...]:
    return tuple(_evaluate_watch(simulation, watch.expression) for watch in simulation.project.watches)


def _evaluate_watch(simulation: Simulation, expression: str) -> Reading:
    try:
        value = simulation.evaluate(expression)
    except ProgramError as error:
        return Reading(error.message, failed=True)
    return Reading(f"{value:.6g}" if isinstance(value, float) else f"{value!r:.{_MAX_VALUE_LENGTH}}")


class WatchCurveCache:
    """Computes the curves of plotted watches by revisiting past clocks, and caches the values in view."""

    def __init__(self) -> None:
        self._cache_key: object = None
        self._values: dict[int, list[float]] = {}

    def between(self, simulation: Simulation, first: int, last: int) -> tuple[WatchCurve, ...]:
        expressions = [watch.expression for watch in simulation.project.watches if watch.plotted]
        if not expressions:
            return ()
        subject = simulation.scheduler, simulation.scheduler.epoch, expressions
        clocks, now = range(first, last + 1), simulation.clock
        known = self._values if subject == self._cache_key else {}
        values = {clock: known[clock] for clock in clocks if clock in known}
        values[now] = _numbers(simulation, expressions)
        if missing := [clock for clock in clocks if clock not in values]:
            with simulation.scheduler.preserving_position():
                for clock in missing:
                    simulation.scheduler.seek(clock)
                    values[clock] = _numbers(simulation, expressions)
        table = np.array([values[clock] for clock in clocks])
        # The present value is not cached, because the program may still change it within this clock.
        del values[now]
        self._cache_key, self._values = subject, values
        return tuple(map(WatchCurve, expressions, table.T))


def _numbers(simulation: Simulation, expressions: Sequence[str]) -> list[float]:
    return [_number(simulation, expression) for expression in expressions]


def _number(simulation: Simulation, expression: str) -> float:
    try:
        value = simulation.evaluate(expression)
        return float(value) if isinstance(value, int | float) else math.nan
    except (ProgramError, OverflowError):
        return math.nan
