"""Many patterns of neuron numbers packed into one flat array, as the kernels take them."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.model.actions import Neurons, checked_numbers, neuron_numbers


class PatternBatch(NamedTuple):
    """Pattern `k` is `neurons[starts[k]:starts[k + 1]]`."""

    neurons: Neurons
    starts: NDArray[np.int64]

    @classmethod
    def single(cls, neurons: Neurons) -> "PatternBatch":
        return cls(neurons, np.array((0, len(neurons)), np.int64))

    @classmethod
    def sized(cls, neurons: Neurons, sizes: Sequence[int] | NDArray[np.int64]) -> "PatternBatch":
        starts = np.zeros(len(sizes) + 1, np.int64)
        np.cumsum(sizes, out=starts[1:])
        return cls(neurons, starts)

    @classmethod
    def given(cls, rows: Iterable[Any], size: int) -> "PatternBatch":
        """Pack a user's array or list of rows, validating it for a field of that size."""
        if isinstance(rows, np.ndarray) and rows.ndim == 2 and _lists_numbers(rows):
            flat, sizes = rows.ravel(), [rows.shape[1]] * len(rows)
        else:
            listed = list(rows) if isinstance(rows, Iterable) else [rows]
            if not all(isinstance(row, Iterable) for row in listed):
                raise ActionError(_("Give one pattern a row. Put a single pattern in a list of its own."))
            arrays = [row if _is_plainly_numbers(row) else neuron_numbers(row, size) for row in listed]
            filled = [array for array in arrays if len(array)]
            flat, sizes = np.concatenate(filled) if filled else np.empty(0, np.int32), list(map(len, arrays))
        return cls.sized(np.require(checked_numbers(flat, size), requirements="W"), sizes)


def _lists_numbers(table: NDArray[Any]) -> bool:
    """Return True if every row surely lists neuron numbers, not 0s and 1s, judging by its first three."""
    return table.dtype.kind in "iu" and bool((table[:, :3] > 1).any(axis=1).all())


def _is_plainly_numbers(row: Any) -> bool:
    """Return True if the row surely lists neuron numbers, not 0s and 1s, judging by its last element."""
    return (
        isinstance(row, np.ndarray)
        and row.ndim == 1
        and row.dtype.kind in "iu"
        and row.size > 0
        and row.item(-1) > 1
    )
