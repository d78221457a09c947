"""Timing that all benchmarks share. Only ratios taken within one run mean anything."""

import time
from collections.abc import Callable


def fastest(*contenders: Callable[[], object], rounds: int = 7) -> list[float]:
    """Each one's best time in seconds. They take turns, so that a busy moment hits them alike."""
    best = [float("inf")] * len(contenders)
    for _round in range(rounds):
        for index, contender in enumerate(contenders):
            began = time.perf_counter()
            contender()
            best[index] = min(best[index], time.perf_counter() - began)
    return best
