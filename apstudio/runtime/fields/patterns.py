"""Many patterns of neuron numbers in the one flat form that the kernels take."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.model.actions import Neurons, checked_numbers, neuron_numbers


class Patterns(NamedTuple):
    """Pattern `k` is `neurons[starts[k]:starts[k + 1]]`."""

    neurons: Neurons
    starts: NDArray[np.int64]

    @classmethod
    def single(cls, neurons: Neurons) -> "Patterns":
        return cls(neurons, np.array((0, len(neurons)), np.int64))

    @classmethod
    def sized(cls, neurons: Neurons, sizes: Sequence[int] | NDArray[np.int64]) -> "Patterns":
        starts = np.zeros(len(sizes) + 1, np.int64)
        np.cumsum(sizes, out=starts[1:])
        return cls(neurons, starts)

    @classmethod
    def given(cls, rows: Iterable[Any], size: int) -> "Patterns":
        """From a user's table or list of rows, checked against a field of that size."""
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
    """A quick proof that no row is one of 0s and 1s: of any three different neurons, one is above 1."""
    return table.dtype.kind in "iu" and bool((table[:, :3] > 1).any(axis=1).all())


def _is_plainly_numbers(row: Any) -> bool:
    """The same for one row. It spares most rows of a long list a check of their own."""
    return (
        isinstance(row, np.ndarray)
        and row.ndim == 1
        and row.dtype.kind in "iu"
        and row.size > 0
        and row.item(-1) > 1
    )
