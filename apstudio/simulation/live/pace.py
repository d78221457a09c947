"""When the next clock is due, at a chosen speed."""

import math
from time import perf_counter

_LONGEST_CATCH_UP_SECONDS = 0.1


class Pace:
    def __init__(self) -> None:
        self._period = 0.0
        self._last_clock_at = -math.inf

    def set_speed(self, clocks_per_second: float | None) -> None:
        self._period = 1 / clocks_per_second if clocks_per_second else 0.0

    def restart(self) -> None:
        """The first clock of a run is due at once."""
        self._last_clock_at = -math.inf

    def wait(self) -> float:
        return max(self._last_clock_at + self._period - perf_counter(), 0.0)

    def due(self) -> float:
        """How many clocks may be taken now; at least one."""
        if not self._period:
            return math.inf
        late = min(perf_counter() - self._last_clock_at, _LONGEST_CATCH_UP_SECONDS)
        return max(late // self._period, 1) if self._last_clock_at > -math.inf else 1

    def took(self, clocks: int) -> None:
        planned, now = self._last_clock_at + clocks * self._period, perf_counter()
        if clocks:
            self._last_clock_at = planned if now - planned < _LONGEST_CATCH_UP_SECONDS else now
