"""Runs a sweep, shows its progress, and collects and averages its results."""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Generator, Mapping
from contextlib import closing, suppress
from datetime import timedelta
from pathlib import Path
from time import monotonic, sleep
from typing import Any, NamedTuple

from apstudio.analysis.sweep.cluster import run_on_cluster
from apstudio.analysis.sweep.csv_file import SweepFile, column_names
from apstudio.analysis.sweep.local import run_locally
from apstudio.analysis.sweep.plan import ERROR, SweepPlan
from apstudio.analysis.sweep.point import TICK_SECONDS, Outcome, SweepEvent
from apstudio.errors import Error, did_you_mean
from apstudio.formats.files import AnyPath
from apstudio.formats.json_values import format_key
from apstudio.i18n import _
from apstudio.model.actions import validate_integer

_MAX_RESULT_COLUMNS = 1000
_MAX_WORKERS = 1024


class Mean(NamedTuple):
    """The mean of a result over the seeds, at one combination of the grid's values."""

    at: dict[str, Any]
    mean: float
    spread: float
    """The sample standard deviation of the result over the seeds, or 0 for a single run."""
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


class SweepProgress(NamedTuple):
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


class _ProgressLine:
    """Shows progress on stderr: as one changing line in a terminal, or as occasional lines in a log."""

    def __init__(self) -> None:
        self._in_place = bool(sys.stderr and sys.stderr.isatty())
        self._shown, self._due = "", 0.0

    def show(self, progress: SweepProgress) -> None:
        if monotonic() >= self._due and str(progress) != self._shown:
            self._due = monotonic() + (0.1 if self._in_place else 2)
            self._write(str(progress), "" if self._in_place else "\n")

    def finish(self, progress: SweepProgress) -> None:
        if self._shown and (self._in_place or str(progress) != self._shown):
            self._write(str(progress), "\n")

    def _write(self, text: str, end: str) -> None:
        # A closed terminal is no reason to lose a sweep.
        with suppress(OSError):
            line = "\r" + text.ljust(len(self._shown)) if self._in_place else text
            print(line, end=end, file=sys.stderr, flush=True)
        self._shown = text


class Sweep:
    """A parameter sweep and its results so far. Given a CSV file `out`, it resumes from that file."""

    def __init__(self, plan: SweepPlan, out: AnyPath | None = None) -> None:
        self.plan = plan
        self._file = None if out is None else SweepFile(Path(out), plan)
        self.outcomes: dict[int, Outcome] = self._file.read_outcomes() if self._file else {}
        self._names = {name for outcome in self.outcomes.values() for name in outcome}
        self._failed = {point for point, outcome in self.outcomes.items() if ERROR in outcome}

    def __repr__(self) -> str:
        return f"<Sweep of {self.plan.procedure}. {self.progress}>"

    @property
    def columns(self) -> list[str]:
        return column_names(self.plan, self.outcomes)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The finished points in the grid's order, as dicts with every column. An empty cell is None."""
        empty = dict.fromkeys(self.columns)
        return [empty | self.plan.values(point) | self.outcomes[point] for point in sorted(self.outcomes)]

    @property
    def failed(self) -> list[dict[str, Any]]:
        """The rows of the grid points that failed, each with its message under "error"."""
        return [self.plan.values(point) | self.outcomes[point] for point in sorted(self._failed)]

    @property
    def first_failure(self) -> dict[str, Any] | None:
        """The first row that failed, or None. It is safe to read while another thread runs the sweep."""
        point = min(self._failed.copy(), default=-1)
        outcome = self.outcomes.get(point)
        return self.plan.values(point) | outcome if outcome else None

    @property
    def progress(self) -> SweepProgress:
        return SweepProgress(len(self.outcomes), len(self._failed), len(self.plan))

    def means(self, column: str = "result") -> list[Mean]:
        """Return the mean and standard deviation of a column over the seeds, for each grid combination.

        Raises:
            Error: The results have no such column.
        """
        if column not in self._names:
            message = _("The results have no column “{name}”.").format(name=column)
            raise Error(message + did_you_mean(column, self._names))
        return means(self.plan, self.outcomes, column)

    def run(
        self,
        scheduler: str | None = None,
        workers: int | None = None,
        progress: bool | Callable[[SweepProgress], object] = True,
    ) -> None:
        """Run the grid's points that failed or have not run. Arguments and errors are as for `sweep()`."""
        steps = self.steps(scheduler, workers)
        line = _ProgressLine() if progress is True else None
        show = line.show if line else progress
        try:
            with closing(steps):
                for step in steps:
                    if callable(show):
                        show(step)
        finally:
            if line:
                line.finish(self.progress)

    def steps(
        self, scheduler: str | None = None, workers: int | None = None
    ) -> Generator[SweepProgress, None, None]:
        """Run the missing or failed points, and yield progress often. Close the generator to stop."""
        # Given no address, dask would start a cluster of its own.
        if scheduler is not None and not (isinstance(scheduler, str) and scheduler.strip()):
            raise Error(_("Give the scheduler's address as tcp://HOST:PORT."))
        if scheduler and workers is not None:
            raise Error(_("A scheduler has workers of its own. Leave out the number of workers."))
        workers = None if workers is None else validate_integer("workers", workers, 1, _MAX_WORKERS)
        points = [p for p in range(len(self.plan)) if p not in self.outcomes or p in self._failed]
        # Run seed by seed, so that the whole grid is covered early and the time left can be estimated.
        seeds = len(self.plan.axes[-1].values)
        points.sort(key=lambda point: point % seeds)
        if scheduler:
            return self._collect(run_on_cluster(self.plan, points, scheduler.strip()), len(points))
        return self._collect(run_locally(self.plan, points, workers), len(points))

    def _collect(
        self, source: Generator[SweepEvent, None, None], count: int
    ) -> Generator[SweepProgress, None, None]:
        while self._failed:
            del self.outcomes[self._failed.pop()]
        self._save()
        yield self.progress
        if not count:
            return
        finished, first_at, left = 0, 0.0, None
        try:
            with closing(source):
                for event in source:
                    note = event if isinstance(event, str) else ""
                    if not isinstance(event, str):
                        self._add(*event)
                        finished, first_at = finished + 1, first_at or monotonic()
                    if finished > 2:
                        # Time is measured from the first row, since the workers take a while to start.
                        left = (monotonic() - first_at) / (finished - 1) * (count - finished)
                    yield self.progress._replace(seconds_left=left, note=note)
        except BaseException:
            self._save()
            raise
        yield from self._save_when_free()

    def _save_when_free(self) -> Generator[SweepProgress, None, None]:
        """Write the finished sweep, waiting while another program, such as Excel, has the file open."""
        if not self._file:
            return
        self._file.try_rewrite(self.outcomes)
        note = _("Close “{name}” in the other program, so that the last rows can be written.")
        try:
            while self._file.is_behind:
                yield self.progress._replace(note=note.format(name=self._file.path.name))
                sleep(TICK_SECONDS)
                self._file.try_rewrite(self.outcomes)
        finally:
            if self._file.is_behind:
                self._save()

    def _add(self, point: int, outcome: Outcome) -> None:
        if len(self._names) + sum(name not in self._names for name in outcome) > _MAX_RESULT_COLUMNS:
            message = _(
                "The results would have over {most:,} columns. Return a list in place of so many keys."
            )
            outcome = {ERROR: message.format(most=_MAX_RESULT_COLUMNS)}
        self.outcomes[point] = outcome
        self._names.update(outcome)
        if ERROR in outcome:
            self._failed.add(point)
        if self._file:
            self._file.add(point, self.outcomes)

    def _save(self) -> None:
        if self._file:
            self._file.rewrite(self.outcomes)
