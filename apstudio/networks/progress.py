"""Progress callbacks for long computations, and a parallel map that reports its progress."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias, TypeVar

Progress: TypeAlias = Callable[[float], object]
"""A callback that takes the fraction of the work done. It may raise an exception to cancel the work."""

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_THREADS = 4


def ignore_progress(done: float) -> None:
    """The default `Progress`, for callers that show none."""


def report_part(progress: Progress, start: float, stop: float) -> Progress:
    """Return a `Progress` for the part of a job that runs from the share `start` to the share `stop`."""
    return lambda done: progress(start + done * (stop - start))


def parallel_map(
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress = ignore_progress
) -> list[Result]:
    """Return the result of `work` for each item. `progress` is called on the caller's thread."""
    pool, results = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)), []
    try:
        for result in pool.map(work, items) if len(items) > 1 else map(work, items):
            results.append(result)
            progress(len(results) / len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return results
