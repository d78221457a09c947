"""Updating one neuron at a time: the only part of a memory that a matrix product cannot do."""

from typing import Annotated, TypeAlias

import numba
import numpy as np
from numpy.typing import NDArray

from apstudio.networks.memories.memory import ZERO
from apstudio.runtime.kernels.jit import Shares, Stream, kernel

RealRows: TypeAlias = Annotated[NDArray[np.float64], numba.float64[:, ::1]]
SignRows: TypeAlias = Annotated[NDArray[np.int8], numba.int8[:, ::1]]


# The additions can use vector instructions only if they may be reordered.
@numba.njit(fastmath={"reassoc", "contract"}, no_cpython_wrapper=True, no_cfunc_wrapper=True)  # type: ignore[untyped-decorator]
def _dot(left: Shares, right: Shares) -> float:
    total = 0.0
    for index in range(len(left)):
        total += left[index] * right[index]
    return total


@kernel
def sweep(factor: RealRows, diagonal: int, order: Stream, signs: SignRows, overlaps: RealRows) -> None:
    """Under W = factor·factorᵀ − diagonal·I, update the rows of `signs`, and overlaps = signs·factor."""
    for neuron in order:
        weights = factor[neuron]
        for row in range(len(signs)):
            old = signs[row, neuron]
            total = _dot(weights, overlaps[row]) - diagonal * old
            new = 1 if total > ZERO else -1 if total < -ZERO else old
            if new != old:
                signs[row, neuron] = new
                for index in range(len(weights)):
                    overlaps[row, index] += (new - old) * weights[index]
