"""Checkpoints: frozen copies of the program, from which it can be rerun to any recorded clock."""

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
    by_program: bool
    """Whether the program took the clocks from here to the next checkpoint, rather than the user."""
    result: Any
    lines_printed: int
    points_plotted: int
    last_draw: tuple[int, int]


_clock = attrgetter("clock")


class CheckpointList:
    """The checkpoints in order of their clocks, at most one for each clock."""

    def __init__(self, first: Checkpoint) -> None:
        self._checkpoints = [first]
        self.last = first

    def add(self, checkpoint: Checkpoint, earliest: int) -> None:
        """Add a checkpoint in place of those from its clock on. Drop those not needed from `earliest` on."""
        del self._checkpoints[self._position(checkpoint.clock - 1) + 1 :]
        self._checkpoints.append(checkpoint)
        self.last = checkpoint
        del self._checkpoints[: max(self._position(earliest), 0)]

    def before(self, clock: int) -> Checkpoint:
        return self._checkpoints[self._position(clock)]

    def after(self, checkpoint: Checkpoint) -> Checkpoint:
        return self._checkpoints[self._position(checkpoint.clock) + 1]

    def earliest(self, recorded_from: int, latest: int) -> int:
        """Return the first clock that can be restored: a program is rerun only from a recorded clock."""
        checkpoint = self.before(recorded_from)
        if checkpoint.clock == recorded_from or not checkpoint.by_program:
            return recorded_from
        return latest if checkpoint is self.last else self.after(checkpoint).clock

    def _position(self, clock: int) -> int:
        return bisect_right(self._checkpoints, clock, key=_clock) - 1
