"""Named assemblies, indexed by neuron so that a query's cost follows the activity and not the names."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from apstudio.model.actions import Neurons
from apstudio.runtime.fields.patterns import Patterns
from apstudio.runtime.kernels import bits, tallies
from apstudio.runtime.kernels.jit import Bits
from apstudio.runtime.unit import ranked

_MAX_ANSWERS = 4096
_LONGEST_ANSWER = 16


Peaks: TypeAlias = dict[str, tuple[float, float]]
"""By name, the greatest overlap and the last of the patterns that has it."""


class Catalogue:
    def __init__(self, neurons: int) -> None:
        self.assemblies: dict[str, Neurons] = {}
        self._neurons = neurons
        self._answers: dict[tuple[int, float], list[tuple[str, float]]] = {}
        self._start_index()

    def put(self, name: str, neurons: Neurons | None) -> None:
        """Add or replace an assembly, or remove it with None."""
        self._answers.clear()
        self.assemblies.pop(name, None)
        self._waiting.pop(name, None)
        if name in self._slot_of:
            self._sizes[self._slot_of.pop(name)] = tallies.REMOVED
        if neurons is not None:
            self.assemblies[name] = self._waiting[name] = neurons

    def peaks(self, patterns: Patterns, at_least: float, at_most: float = 1) -> Peaks:
        """The assemblies whose overlap with one of the patterns reaches `at_least`, cut to `at_most`."""
        if not self.assemblies:
            return {}
        if self._waiting:
            self._index_waiting()
        rows = tallies.peak_overlaps(
            self._heads, self._chain, self._used_sizes, *patterns, at_least, at_most, self._found
        )
        return {self._names[int(slot)]: (share, last) for slot, share, last in self._found[:rows].tolist()}

    def leaders(self, output: Bits, at_least: float) -> list[tuple[str, float]]:
        """The same for one output, ranked. Short answers are kept: fields return to their attractors."""
        question = bits.digest(output), at_least
        if (answer := self._answers.get(question)) is None:
            peaks = self.peaks(Patterns.single(bits.neurons_of(output)), at_least)
            answer = ranked([(name, share) for name, (share, _last) in peaks.items()])
            if len(self._answers) >= _MAX_ANSWERS:
                self._answers.clear()
            if len(answer) <= _LONGEST_ANSWER:
                self._answers[question] = answer
        return answer.copy()

    def _start_index(self) -> None:
        self._waiting = dict(self.assemblies)
        self._slot_of: dict[str, int] = {}
        self._names: list[str] = []
        self._sizes = self._used_sizes = np.empty(0)
        self._found = np.empty((0, 3))
        self._heads = np.empty(0, np.int32)
        self._chain = np.empty((0, 2), np.int32)
        self._used = 0

    def _index_waiting(self) -> None:
        if len(self._names) > 2 * len(self.assemblies):
            self._start_index()
        if not self._names:
            self._heads = np.full(self._neurons, tallies.END, np.int32)
        self._sizes = _with_room(self._sizes, len(self._names) + len(self._waiting))
        self._chain = _with_room(self._chain, self._used + sum(map(len, self._waiting.values())))
        for name, neurons in self._waiting.items():
            slot = self._slot_of[name] = len(self._names)
            self._names.append(name)
            self._sizes[slot] = len(neurons)
            tallies.index_assembly(self._heads, self._chain, self._used, slot, neurons)
            self._used += len(neurons)
        self._waiting.clear()
        self._used_sizes = self._sizes[: len(self._names)]
        self._found = _with_room(self._found, len(self._names))


def _with_room(array: NDArray[Any], rows: int) -> NDArray[Any]:
    return array if rows <= len(array) else np.resize(array, (2 * rows, *array.shape[1:]))
