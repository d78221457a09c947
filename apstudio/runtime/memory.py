"""What one associative field has learned: its synapses and the labels of its assemblies."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.model.actions import Neurons
from apstudio.runtime.catalogue import Catalogue
from apstudio.runtime.kernels import batch
from apstudio.runtime.kernels.bits import words_for
from apstudio.runtime.patterns import Patterns
from apstudio.runtime.state import aligned_zeros

_WORDS_WORTH_A_THREAD = 2**21


@dataclass(frozen=True)
class Memory:
    synapses: NDArray[np.uint64]
    """Row `j` holds the synapses from neuron `j`."""
    labels: Catalogue

    @classmethod
    def blank(cls, neurons: int) -> "Memory":
        try:
            return cls(aligned_zeros((neurons, words_for(neurons))), Catalogue(neurons))
        except MemoryError:
            message = _(
                "The synapses of {n:,} neurons need {size:.1f} GB, more than there is. Lower “neurons”."
            )
            raise ActionError(message.format(n=neurons, size=neurons * neurons / 8e9)) from None

    def store(self, patterns: Patterns) -> None:
        def store_rows(lowest: int, beyond: int) -> None:
            batch.store_all(self.synapses, *patterns, lowest, beyond, self._workspace())

        self._share_out(store_rows, len(self.synapses), rows_touched=len(patterns.neurons))

    def recall(self, cues: Patterns, assembly: int, clocks: int) -> list[Neurons]:
        total = len(cues.starts) - 1
        results, counts = np.empty((total, assembly), np.int32), np.empty(total, np.int64)

        def recall_cues(first: int, beyond: int) -> None:
            starts, numbers = cues.starts[first : beyond + 1], np.empty(len(self.synapses), np.int32)
            answers = results[first:beyond], counts[first:beyond]
            batch.recall_all(
                self.synapses, cues.neurons, starts, clocks, *answers, numbers, self._workspace()
            )

        self._share_out(recall_cues, total, rows_touched=len(cues.neurons) * clocks)
        recalled = list(results)
        for index in np.flatnonzero(counts < assembly):
            recalled[index] = results[index, : counts[index]]
        return recalled

    def _workspace(self) -> NDArray[np.uint64]:
        return aligned_zeros((batch.WORKSPACE_ROWS, self.synapses.shape[1]))

    def _share_out(self, work: Callable[[int, int], None], total: int, rows_touched: int) -> None:
        """Call `work(first, beyond)` on even shares of `range(total)`, on as many cores as it deserves."""
        threads = min(os.cpu_count() or 1, 1 + rows_touched * self.synapses.shape[1] // _WORDS_WORTH_A_THREAD)
        own, *others = pairwise(total * share // threads for share in range(threads + 1))
        with ThreadPoolExecutor(threads) as pool:
            running = [pool.submit(work, *share) for share in others]
            work(*own)
            for future in running:
                future.result()
