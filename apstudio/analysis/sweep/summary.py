"""Reports on a sweep: its progress, its means and standard deviations, and its failures."""

import math
import sys
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from time import monotonic
from typing import Any, NamedTuple

from apstudio.analysis.sweep.plan import ERROR, SweepPlan
from apstudio.analysis.sweep.point import Outcome
from apstudio.formats.json_values import format_key
from apstudio.i18n import _


class Mean(NamedTuple):
    """The mean of a result over the seeds, at one combination of the grid's values."""

    at: dict[str, Any]
    mean: float
    spread: float
    """The sample's standard deviation, or 0 for a single run."""
    runs: int


def is_number(value: object) -> bool:
    """Return whether the value is a finite number. Booleans count, so that their mean is a fraction."""
    return isinstance(value, int | float) and abs(value) <= sys.float_info.max


def means(plan: SweepPlan, outcomes: Mapping[int, Outcome], column: str) -> list[Mean]:
    """Average a column over the seeds, in the grid's order. Rows without a finite number are skipped."""
    seeds = plan.axes[-1]
    samples: defaultdict[int, list[float]] = defaultdict(list)
    for point in sorted(outcomes):
        if is_number(value := outcomes[point].get(column)):
            samples[point - point % len(seeds.values)].append(float(value or 0))
    found = []
    for point, sample in samples.items():
        at, runs = plan.values(point), len(sample)
        del at[seeds.column]
        mean = sample[0] + sum((value - sample[0]) / runs for value in sample)
        spread = math.hypot(*(value - mean for value in sample)) / math.sqrt(max(runs - 1, 1))
        found.append(Mean(at, mean, spread, runs))
    return found


def format_point(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={format_key(value):.60}" for name, value in values.items())


def format_failure(row: Mapping[str, Any]) -> str:
    return f"{format_point({name: value for name, value in row.items() if name != ERROR})}: {row[ERROR]}"


class Progress(NamedTuple):
    """How many of a sweep's points are finished. `done` includes those that failed."""

    done: int
    failed: int
    total: int
    seconds_left: float | None = None
    note: str = ""

    def __str__(self) -> str:
        parts = [_("Points done: {done:,} of {total:,}.").format(done=self.done, total=self.total)]
        if self.failed:
            parts.append(_("Failed: {count:,}.").format(count=self.failed))
        if self.note:
            parts.append(self.note)
        elif self.seconds_left:
            parts.append(_("About {time} left.").format(time=timedelta(seconds=int(self.seconds_left) + 1)))
        return " ".join(parts)


class ProgressLine:
    """Shows progress on stderr: as one changing line in a terminal, or as occasional lines in a log."""

    def __init__(self) -> None:
        self._in_place = bool(sys.stderr and sys.stderr.isatty())
        self._shown, self._due = "", 0.0

    def show(self, progress: Progress) -> None:
        if monotonic() >= self._due and str(progress) != self._shown:
            self._due = monotonic() + (0.1 if self._in_place else 2)
            self._write(str(progress), "" if self._in_place else "\n")

    def finish(self, progress: Progress) -> None:
        if self._shown and (self._in_place or str(progress) != self._shown):
            self._write(str(progress), "\n")

    def _write(self, text: str, end: str) -> None:
        # A closed terminal is no reason to lose a sweep.
        with suppress(OSError):
            line = "\r" + text.ljust(len(self._shown)) if self._in_place else text
            print(line, end=end, file=sys.stderr, flush=True)
        self._shown = text
