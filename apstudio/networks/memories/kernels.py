"""Numba kernels for Hopfield recall: synchronous on packed bits, and asynchronous on floats."""

from typing import Annotated, TypeAlias

import numba
import numpy as np
from numpy.typing import NDArray

from apstudio.networks.memories.patterns import ZERO_TOLERANCE
from apstudio.runtime.kernels.jit import BitRows, FloatArray, FloatMatrix, Int64Array, inner, kernel, popcount

SignRow: TypeAlias = Annotated[NDArray[np.int8], numba.int8[::1]]
SignRows: TypeAlias = Annotated[NDArray[np.int8], numba.int8[:, ::1]]


@inner
def _add_counts(totals: Int64Array, times: int, words: NDArray[np.uint64], mask: int) -> None:
    for index in range(len(totals)):
        totals[index] += times * popcount(words[index] & np.uint64(mask))


@inner
def _compute_overlaps(by_pattern: BitRows, signs: SignRow, overlaps: Int64Array) -> None:
    """Write each stored pattern's dot product with the state `signs` to `overlaps`, using packed bits."""
    total = 0
    for neuron in range(len(signs)):
        total += signs[neuron]
    overlaps[:] = -total
    for word in range(len(by_pattern)):
        on, off, part = 0, 0, signs[64 * word : 64 * word + 64]
        for bit in range(len(part)):
            on |= int(part[bit] > 0) << bit
            off |= int(part[bit] < 0) << bit
        _add_counts(overlaps, 2, by_pattern[word], on)
        _add_counts(overlaps, -2, by_pattern[word], off)


@inner
def _compute_sums(by_neuron: BitRows, overlaps: Int64Array, sums: Int64Array) -> None:
    """Write each neuron's weighted sum to `sums`, given the state's `overlaps` with the patterns."""
    # The overlaps are taken 64 patterns and one two's-complement bit plane at a time.
    total = 0
    for pattern in range(len(overlaps)):
        total += overlaps[pattern]
    sums[:] = -total
    for word in range(len(by_neuron)):
        part, largest, digit = overlaps[64 * word : 64 * word + 64], 0, 0
        for bit in range(len(part)):
            largest |= abs(part[bit])
        while 2 * largest >> digit:
            plane = 0
            for bit in range(len(part)):
                plane |= (part[bit] >> digit & 1) << bit
            _add_counts(sums, (2 if largest >> digit else -2) << digit, by_neuron[word], plane)
            digit += 1


@kernel
def recall_synchronously(
    by_pattern: BitRows,
    by_neuron: BitRows,
    diagonal: int,
    clocks: int,
    rows: SignRows,
    overlaps: Int64Array,
    sums: Int64Array,
    earlier: SignRow,
) -> None:
    """Run `clocks` synchronous Hopfield updates on each row of ±1 states, in place.

    The weights are XᵀX − diagonal·I, where X has the stored patterns. The last three arrays are scratch.
    """
    for row in range(len(rows)):
        signs, left = rows[row], clocks
        earlier[:] = 2
        while left:
            _compute_overlaps(by_pattern, signs, overlaps)
            _compute_sums(by_neuron, overlaps, sums)
            moved, differs = False, False
            for neuron in range(len(signs)):
                old = signs[neuron]
                total = sums[neuron] - diagonal * old
                new = 1 if total > 0 else -1 if total < 0 else old
                moved |= new != old
                differs |= new != earlier[neuron]
                earlier[neuron], signs[neuron] = old, new
            left -= 1
            if not moved:
                left = 0
            elif not differs:
                left %= 2


# The additions can use vector instructions only if they may be reordered.
@numba.njit(fastmath={"reassoc", "contract"}, no_cpython_wrapper=True, no_cfunc_wrapper=True)  # type: ignore[untyped-decorator]
def _dot(left: FloatArray, right: FloatArray) -> float:
    total = 0.0
    for index in range(len(left)):
        total += left[index] * right[index]
    return total


@inner
def _add(overlaps: FloatArray, times: float, weights: FloatArray) -> None:
    for index in range(len(weights)):
        overlaps[index] += times * weights[index]


@kernel
def update_asynchronously(
    factor: FloatMatrix, diagonal: int, order: Int64Array, signs: SignRows, overlaps: FloatMatrix
) -> None:
    """Update the neurons of each row of `signs` one at a time, in the given order and in place.

    The weights are factor·factorᵀ − diagonal·I. `overlaps` is zeroed scratch.
    """
    for neuron in range(len(factor)):
        for row in range(len(signs)):
            _add(overlaps[row], float(signs[row, neuron]), factor[neuron])
    for neuron in order:
        for row in range(len(signs)):
            old = signs[row, neuron]
            total = _dot(factor[neuron], overlaps[row]) - diagonal * old
            new = 1 if total > ZERO_TOLERANCE else -1 if total < -ZERO_TOLERANCE else old
            if new != old:
                signs[row, neuron] = new
                _add(overlaps[row], float(new - old), factor[neuron])
