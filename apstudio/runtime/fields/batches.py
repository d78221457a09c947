"""Batches of patterns: packing them for the kernels, and storing and recalling them on several threads."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.model.actions import Neurons, pattern_indices, validate_indices
from apstudio.runtime.kernels import batch
from apstudio.runtime.kernels.bits import words_for
from apstudio.runtime.kernels.jit import Matrix
from apstudio.runtime.kernels.layout import FieldTable
from apstudio.runtime.state import aligned_zeros

_MIN_WORDS_PER_THREAD = 2**21
_MAX_BYTES_CACHED = 2**26


class PatternBatch(NamedTuple):
    """Many patterns in one array. Pattern `k` has the neurons `neurons[starts[k]:starts[k + 1]]`."""

    neurons: Neurons
    starts: NDArray[np.int64]

    @classmethod
    def single(cls, neurons: Neurons) -> "PatternBatch":
        return cls(neurons, np.array((0, len(neurons)), np.int64))

    @classmethod
    def from_sizes(cls, neurons: Neurons, sizes: Sequence[int] | NDArray[np.int64]) -> "PatternBatch":
        starts = np.zeros(len(sizes) + 1, np.int64)
        np.cumsum(sizes, out=starts[1:])
        return cls(neurons, starts)

    def pattern(self, index: int) -> Neurons:
        return self.neurons[self.starts[index] : self.starts[index + 1]]

    def hashes(self) -> NDArray[np.int64]:
        """Return a 64-bit hash of each pattern: the sum of a fixed random number for each of its neurons."""
        numbers = np.random.PCG64(0).random_raw(int(self.neurons.max(initial=0)) + 1).view(np.int64)
        sums = np.zeros(len(self.neurons) + 1, np.int64)
        np.cumsum(numbers[self.neurons], out=sums[1:])
        return np.diff(sums[self.starts])

    @classmethod
    def from_rows(cls, rows: Iterable[Any], size: int) -> "PatternBatch":
        """Build a batch from a user's patterns, one a row, checked for a field of `size` neurons."""
        if isinstance(rows, np.ndarray) and rows.ndim == 2 and _lists_numbers(rows):
            flat, sizes = rows.ravel(), [rows.shape[1]] * len(rows)
        else:
            listed = list(rows) if isinstance(rows, Iterable) else [rows]
            if not all(isinstance(row, Iterable) for row in listed):
                raise ActionError(_("Give one pattern a row. Put a single pattern in a list of its own."))
            arrays = [row if _is_plainly_numbers(row) else pattern_indices(row, size) for row in listed]
            filled = [array for array in arrays if len(array)]
            flat, sizes = np.concatenate(filled) if filled else np.empty(0, np.int32), list(map(len, arrays))
        return cls.from_sizes(np.require(validate_indices(flat, size), requirements="W"), sizes)


def _lists_numbers(table: NDArray[Any]) -> bool:
    """Return True if a quick look shows that every row lists neuron numbers, and not 0s and 1s."""
    return table.dtype.kind in "iu" and bool((table[:, :3] > 1).any(axis=1).all())


def _is_plainly_numbers(row: Any) -> bool:
    """Return True if a quick look shows that the row lists neuron numbers, and not 0s and 1s."""
    return (
        isinstance(row, np.ndarray)
        and row.ndim == 1
        and row.dtype.kind in "iu"
        and row.size > 0
        and row.item(-1) > 1
    )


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
    table: FieldTable, index: int, neurons: int, cues: PatternBatch, clocks: int, width: int
) -> list[Neurons]:
    """Return the pattern that the field `table[index]` recalls from each cue in that many clocks.

    `width` is the expected number of neurons in a result. If it is too small, the work is done again.
    """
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
    """Call `work(start, stop)` on equal slices of `range(total)`, using more threads for more data."""
    threads = min(os.cpu_count() or 1, 1 + words_touched // _MIN_WORDS_PER_THREAD)
    own, *others = pairwise(total * share // threads for share in range(threads + 1))
    with ThreadPoolExecutor(threads) as pool:
        running = [pool.submit(work, *share) for share in others]
        work(*own)
        for future in running:
            future.result()
