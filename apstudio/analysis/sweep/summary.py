"""Summaries of a sweep's results: means, standard deviations and descriptions of failures."""

import math
import sys
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from apstudio.analysis.sweep.plan import ERROR, SweepPlan
from apstudio.analysis.sweep.point import Outcome
from apstudio.formats.cells.results import format_key


class Mean(NamedTuple):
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
