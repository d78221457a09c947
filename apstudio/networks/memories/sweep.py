"""Updating one neuron at a time, which no matrix product can do."""

from typing import Annotated, TypeAlias

import numba
import numpy as np
from numpy.typing import NDArray

from apstudio.networks.memories.memory import ZERO
from apstudio.runtime.kernels.jit import Shares, Stream, inner, kernel

RealRows: TypeAlias = Annotated[NDArray[np.float64], numba.float64[:, ::1]]
SignRows: TypeAlias = Annotated[NDArray[np.int8], numba.int8[:, ::1]]


# The additions can use vector instructions only if they may be reordered.
@numba.njit(fastmath={"reassoc", "contract"}, no_cpython_wrapper=True, no_cfunc_wrapper=True)  # type: ignore[untyped-decorator]
def _dot(left: Shares, right: Shares) -> float:
    total = 0.0
    for index in range(len(left)):
        total += left[index] * right[index]
    return total


@inner
def _add(overlaps: Shares, times: float, weights: Shares) -> None:
    for index in range(len(weights)):
        overlaps[index] += times * weights[index]


@kernel
def sweep(factor: RealRows, diagonal: int, order: Stream, signs: SignRows, overlaps: RealRows) -> None:
    """Update each row of `signs` under W = factor·factorᵀ − diagonal·I. `overlaps` is zeros to work in."""
    for neuron in range(len(factor)):
        for row in range(len(signs)):
            _add(overlaps[row], float(signs[row, neuron]), factor[neuron])
    for neuron in order:
        for row in range(len(signs)):
            old = signs[row, neuron]
            total = _dot(factor[neuron], overlaps[row]) - diagonal * old
            new = 1 if total > ZERO else -1 if total < -ZERO else old
            if new != old:
                signs[row, neuron] = new
                _add(overlaps[row], float(new - old), factor[neuron])
