"""What one associative field has learned: its synapses, and the patterns with their names."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.model.actions import Neurons
from apstudio.runtime.fields.assembly_index import AssemblyIndex
from apstudio.runtime.kernels.bits import words_for
from apstudio.runtime.state import Calibration, aligned_zeros

MAX_LISTED = 5000
_MAX_SYNAPSES_COUNTED = 2**28


@dataclass(frozen=True)
class FieldMemory:
    synapses: NDArray[np.uint64]
    """The synapses as bit planes: `synapses[d, j]` packs bit `d` of each synapse from neuron `j`."""
    labels: AssemblyIndex
    taught: dict[bytes, int] = field(default_factory=dict)
    """The clock at which each of the first `MAX_LISTED` patterns was learned, by the pattern's bytes."""
    scales: dict[str, Calibration] = field(default_factory=dict)
    """How each number coder in use mapped numbers to neurons when the field learned, by `Node.key`."""

    @classmethod
    def blank(cls, neurons: int, depth: int, huge_pages: bool) -> "FieldMemory":
        shape = depth, neurons, words_for(neurons)
        try:
            return cls(aligned_zeros(shape, huge_pages=huge_pages), AssemblyIndex(neurons))
        except MemoryError:
            message = _(
                "The synapses of {n:,} neurons need {size:.1f} GB, more than there is. Lower “neurons”."
            )
            raise ActionError(message.format(n=neurons, size=depth * neurons * neurons / 8e9)) from None

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, NDArray[Any]], labels: Mapping[str, Neurons], neurons: int, depth: int
    ) -> "FieldMemory | None":
        """Rebuild a memory from saved arrays. Return None if they do not suit a field of this size."""
        synapses, lessons, taught = (
            arrays.get(name, np.empty(0)) for name in ("synapses", "lessons", "taught")
        )
        if synapses.shape != (depth, neurons, words_for(neurons)) or synapses.dtype != np.uint64:
            return None
        if (
            lessons.shape[1:] != (2,)
            or lessons.dtype != np.int64
            or len(lessons) > MAX_LISTED
            or taught.ndim != 1
        ):
            return None
        patterns = np.split(taught, lessons[:, 1].cumsum())[:-1]
        if not all(len(each) and is_pattern(each, neurons) for each in (*patterns, *labels.values())):
            return None
        memory = cls(
            synapses,
            AssemblyIndex(neurons),
            dict(zip(map(bytes, patterns), lessons[:, 0].tolist(), strict=True)),
        )
        for label, assembly in labels.items():
            memory.labels.put(label, assembly.copy())
        return memory

    def arrays(self) -> dict[str, NDArray[Any]]:
        lessons = [(clock, len(pattern) // 4) for pattern, clock in self.taught.items()]
        return {
            "synapses": self.synapses,
            "lessons": np.array(lessons, np.int64).reshape(-1, 2),
            "taught": np.frombuffer(b"".join(self.taught), np.int32),
        }

    def block(self, rows: Neurons, columns: Neurons) -> NDArray[np.uint8]:
        octets = self.synapses.view(np.uint8)[:, rows[:, None], columns >> 3]
        planes = octets >> (columns & 7).astype(np.uint8) & 1
        return np.packbits(planes, axis=0, bitorder="little").reshape(octets.shape[1:])

    def fill(self) -> float:
        """Return the share of synapses that are set. A large field is estimated from evenly spaced rows."""
        neurons = self.synapses.shape[1]
        rows = self.synapses[:, :: max(1, neurons * neurons // _MAX_SYNAPSES_COUNTED)]
        any_bit = rows[0] if len(rows) == 1 else np.bitwise_or.reduce(rows)
        return float(np.bitwise_count(any_bit).sum(dtype=np.int64) / (len(any_bit) * neurons))


def is_pattern(neurons: Neurons, size: int) -> bool:
    """Return whether these are ascending neuron numbers below `size`. The kernels check no bounds."""
    if neurons.dtype != np.int32 or neurons.ndim != 1:
        return False
    return not len(neurons) or bool(
        neurons[0] >= 0 and neurons[-1] < size and (neurons[1:] > neurons[:-1]).all()
    )
