"""An index from neurons to named assemblies, so that a query's cost depends on the active neurons."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from apstudio.model.actions import Neurons
from apstudio.runtime.fields.batches import PatternBatch
from apstudio.runtime.kernels import bits, overlaps
from apstudio.runtime.kernels.jit import Bits
from apstudio.runtime.unit import sort_by_overlap

_MAX_CACHED_ANSWERS = 4096
_MAX_CACHED_LENGTH = 16


Peaks: TypeAlias = dict[str, tuple[float, float]]
"""By assembly name: its greatest overlap with a batch's patterns, and the last such pattern's index."""


class AssemblyIndex:
    def __init__(self, neurons: int) -> None:
        self.assemblies: dict[str, Neurons] = {}
        self._neurons = neurons
        self._answers: dict[tuple[int, float], list[tuple[str, float]]] = {}
        self._start_index()

    def put(self, name: str, neurons: Neurons | None) -> None:
        """Add or replace an assembly, or remove it with None."""
        self._answers.clear()
        self.assemblies.pop(name, None)
        self._unindexed.pop(name, None)
        if name in self._slot_of:
            self._sizes[self._slot_of.pop(name)] = overlaps.REMOVED
        if neurons is not None:
            self.assemblies[name] = self._unindexed[name] = neurons

    def peaks(self, patterns: PatternBatch, at_least: float, at_most: float = 1) -> Peaks:
        """Find the assemblies whose overlap with one of `patterns` is `at_least` or more.

        Map each name to its highest overlap, capped at `at_most`, and the last pattern to reach that.
        """
        if not self.assemblies:
            return {}
        if self._unindexed:
            self._update_index()
        rows = overlaps.peak_overlaps(
            self._heads, self._chain, self._used_sizes, *patterns, at_least, at_most, self._found
        )
        return {self._names[int(slot)]: (share, last) for slot, share, last in self._found[:rows].tolist()}

    def best_matches(self, output: Bits, at_least: float) -> list[tuple[str, float]]:
        """Return (name, overlap) for each assembly that `output` overlaps by `at_least` or more.

        The greatest overlap comes first.
        """
        question = bits.digest(output), at_least
        if (answer := self._answers.get(question)) is None:
            peaks = self.peaks(PatternBatch.single(bits.neurons_of(output)), at_least)
            answer = sort_by_overlap([(name, share) for name, (share, _last) in peaks.items()])
            if len(self._answers) >= _MAX_CACHED_ANSWERS:
                self._answers.clear()
            if len(answer) <= _MAX_CACHED_LENGTH:
                self._answers[question] = answer
        return answer.copy()

    def _start_index(self) -> None:
        self._unindexed = dict(self.assemblies)
        self._slot_of: dict[str, int] = {}
        self._names: list[str] = []
        self._sizes = self._used_sizes = np.empty(0)
        self._found = np.empty((0, 3))
        self._heads = np.empty(0, np.int32)
        self._chain = np.empty((0, 2), np.int32)
        self._used = 0

    def _update_index(self) -> None:
        if len(self._names) > 2 * len(self.assemblies):
            self._start_index()
        if not self._names:
            self._heads = np.full(self._neurons, overlaps.END, np.int32)
        self._sizes = _grow(self._sizes, len(self._names) + len(self._unindexed))
        self._chain = _grow(self._chain, self._used + sum(map(len, self._unindexed.values())))
        for name, neurons in self._unindexed.items():
            slot = self._slot_of[name] = len(self._names)
            self._names.append(name)
            self._sizes[slot] = len(neurons)
            overlaps.index_assembly(self._heads, self._chain, self._used, slot, neurons)
            self._used += len(neurons)
        self._unindexed.clear()
        self._used_sizes = self._sizes[: len(self._names)]
        self._found = _grow(self._found, len(self._names))


def _grow(array: NDArray[Any], rows: int) -> NDArray[Any]:
    return array if rows <= len(array) else np.resize(array, (2 * rows, *array.shape[1:]))
