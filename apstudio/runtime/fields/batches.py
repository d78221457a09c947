"""Stores and recalls many patterns at once, on several threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from apstudio.model.actions import Neurons
from apstudio.runtime.fields.patterns import PatternBatch
from apstudio.runtime.kernels import batch
from apstudio.runtime.kernels.bits import words_for
from apstudio.runtime.kernels.jit import Matrix
from apstudio.runtime.kernels.layout import Table
from apstudio.runtime.state import aligned_zeros

_MIN_WORDS_PER_THREAD = 2**21
_MAX_BYTES_CACHED = 2**26


def store(synapses: Matrix, patterns: PatternBatch) -> None:
    depth, neurons, words = synapses.shape

    def store_rows(lowest: int, stop: int) -> None:
        if depth == 1 and synapses.nbytes > _MAX_BYTES_CACHED:
            batch.store_by_rows(synapses, *patterns, lowest, stop)
        else:
            batch.store_all(
                synapses, *patterns, lowest, stop, np.empty(neurons, np.int32), aligned_zeros((words,))
            )

    _run_in_parallel(store_rows, neurons, len(patterns.neurons) * words)


def recall(
    table: Table, index: int, neurons: int, cues: PatternBatch, clocks: int, width: int
) -> list[Neurons]:
    """Return the pattern recalled from each cue. `width` is a guess at the length of the longest."""
    total, words = len(cues.starts) - 1, words_for(neurons)
    results, counts = np.empty((total, width), np.int32), np.empty(total, np.int64)

    def recall_cues(first: int, stop: int) -> None:
        starts, answers = cues.starts[first : stop + 1], (results[first:stop], counts[first:stop])
        scratch = np.empty(neurons, np.int32), aligned_zeros((batch.WORKSPACE_ROWS, words))
        batch.recall_all(table, index, cues.neurons, starts, clocks, *answers, *scratch)

    _run_in_parallel(recall_cues, total, len(cues.neurons) * clocks * words)
    if counts.max(initial=0) > width:
        return recall(table, index, neurons, cues, clocks, counts.max())
    recalled = list(results)
    for short in np.flatnonzero(counts < width):
        recalled[short] = results[short, : counts[short]]
    return recalled


def _run_in_parallel(work: Callable[[int, int], None], total: int, words_touched: int) -> None:
    """Split `range(total)` evenly among threads, more for a larger job, and call `work` on each part."""
    threads = min(os.cpu_count() or 1, 1 + words_touched // _MIN_WORDS_PER_THREAD)
    own, *others = pairwise(total * share // threads for share in range(threads + 1))
    with ThreadPoolExecutor(threads) as pool:
        running = [pool.submit(work, *share) for share in others]
        work(*own)
        for future in running:
            future.result()
