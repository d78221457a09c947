"""Storing and recalling many patterns, shared out among the cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from apstudio.model.actions import Neurons
from apstudio.runtime.fields.patterns import Patterns
from apstudio.runtime.kernels import batch
from apstudio.runtime.kernels.bits import words_for
from apstudio.runtime.kernels.jit import Matrix
from apstudio.runtime.kernels.layout import Table
from apstudio.runtime.state import aligned_zeros

_WORDS_WORTH_A_THREAD = 2**21
_MAX_BYTES_CACHED = 2**26


def store(synapses: Matrix, patterns: Patterns) -> None:
    depth, neurons, words = synapses.shape

    def store_rows(lowest: int, beyond: int) -> None:
        if depth == 1 and synapses.nbytes > _MAX_BYTES_CACHED:
            batch.store_by_rows(synapses, *patterns, lowest, beyond)
        else:
            batch.store_all(
                synapses, *patterns, lowest, beyond, np.empty(neurons, np.int32), aligned_zeros((words,))
            )

    _share_out(store_rows, neurons, len(patterns.neurons) * words)


def recall(table: Table, index: int, neurons: int, cues: Patterns, clocks: int, width: int) -> list[Neurons]:
    """`width` is a guess at the longest answer."""
    total, words = len(cues.starts) - 1, words_for(neurons)
    results, counts = np.empty((total, width), np.int32), np.empty(total, np.int64)

    def recall_cues(first: int, beyond: int) -> None:
        starts, answers = cues.starts[first : beyond + 1], (results[first:beyond], counts[first:beyond])
        scratch = np.empty(neurons, np.int32), aligned_zeros((batch.WORKSPACE_ROWS, words))
        batch.recall_all(table, index, cues.neurons, starts, clocks, *answers, *scratch)

    _share_out(recall_cues, total, len(cues.neurons) * clocks * words)
    if counts.max(initial=0) > width:
        return recall(table, index, neurons, cues, clocks, counts.max())
    recalled = list(results)
    for short in np.flatnonzero(counts < width):
        recalled[short] = results[short, : counts[short]]
    return recalled


def _share_out(work: Callable[[int, int], None], total: int, words_touched: int) -> None:
    """Call `work(first, beyond)` on even shares of `range(total)`, on as many cores as it deserves."""
    threads = min(os.cpu_count() or 1, 1 + words_touched // _WORDS_WORTH_A_THREAD)
    own, *others = pairwise(total * share // threads for share in range(threads + 1))
    with ThreadPoolExecutor(threads) as pool:
        running = [pool.submit(work, *share) for share in others]
        work(*own)
        for future in running:
            future.result()
