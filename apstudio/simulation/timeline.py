"""The program's side of the history: paused copies of it, from which any clock can be reached again."""

from bisect import bisect_right
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from apstudio.program.running.machine import Machine


@dataclass(frozen=True)
class Checkpoint:
    clock: int
    machine: Machine | None
    frozen: bytes
    driving: bool
    """Whether the program took the clocks from here to the next checkpoint. If not, it stood still."""
    result: Any
    lines_printed: int
    points_plotted: int
    last_draw: tuple[int, int]


_clock = attrgetter("clock")


class Timeline:
    """At most one checkpoint a clock: the latest word on how the run went on from it."""

    def __init__(self, first: Checkpoint) -> None:
        self._checkpoints = [first]
        self.last = first

    def add(self, checkpoint: Checkpoint, earliest: int) -> None:
        """It replaces those of its own clock and after. Those of no use from `earliest` on are dropped."""
        del self._checkpoints[self._position(checkpoint.clock - 1) + 1 :]
        self._checkpoints.append(checkpoint)
        self.last = checkpoint
        del self._checkpoints[: max(self._position(earliest), 0)]

    def before(self, clock: int) -> Checkpoint:
        return self._checkpoints[self._position(clock)]

    def after(self, checkpoint: Checkpoint) -> Checkpoint:
        return self._checkpoints[self._position(checkpoint.clock) + 1]

    def earliest(self, recorded_from: int, latest: int) -> int:
        """The first clock that can be restored. A driving checkpoint is of no use without its own clock."""
        checkpoint = self.before(recorded_from)
        if checkpoint.clock == recorded_from or not checkpoint.driving:
            return recorded_from
        return latest if checkpoint is self.last else self.after(checkpoint).clock

    def _position(self, clock: int) -> int:
        return bisect_right(self._checkpoints, clock, key=_clock) - 1
