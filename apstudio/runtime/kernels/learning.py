"""The kernels of Hebbian learning. They mark changing synapses in a bit mask, `flips`, kept for undo."""

from typing import Any

import numpy as np

from apstudio.runtime.kernels.bits import ALL, NONE, ONE, clear, mix
from apstudio.runtime.kernels.jit import LINE_BYTES, Bits, Int32Array, Matrix, inner, prefetch

CERTAIN = 1 << 53
"""The integer that stands for a probability of 1."""


@inner
def flip_words(active: int) -> int:
    return active * ((active + 63) >> 6)


@inner
def _gather(row: Bits, targets: Int32Array) -> Any:
    """Return the bits of `row` at the indices `targets`, at most 64, packed into one 64-bit integer."""
    word = NONE
    for bit in range(len(targets)):
        target = np.uint64(targets[bit])
        word |= ((row[target >> 6] >> (target & 63)) & ONE) << bit
    return word


@inner
def choose_flips(
    flips: Bits, synapses: Matrix, pattern: Bits, active: Int32Array, probability: int, salt: Any
) -> bool:
    """Set a bit in `flips` for each synapse among the `active` neurons that learning will change.

    A negative `probability` weakens synapses, and a positive one strengthens them. Return whether any is set.
    """
    saturated = ALL if probability > 0 else NONE
    width = (len(active) + 63) >> 6
    any_flip = NONE
    clear(flips)
    for index in range(len(active)):
        coming = (
            np.int64(synapses.ctypes.data) + active[min(index + 2, len(active) - 1)] * synapses.strides[1]
        )
        for offset in range(0, synapses.strides[1], LINE_BYTES):
            prefetch(coming + offset)
        movable = NONE
        for plane in range(len(synapses)):
            row = synapses[plane, active[index]]
            for word in range(len(row)):
                movable |= (row[word] ^ saturated) & pattern[word]
        if movable == NONE:
            continue
        row_salt = salt ^ (np.uint64(active[index]) << 32)
        for word in range(width):
            targets, marked = active[word * 64 : word * 64 + 64], NONE
            for plane in range(len(synapses)):
                marked |= _gather(synapses[plane, active[index]], targets) ^ saturated
            marked &= ALL >> (64 - len(targets))
            if abs(probability) < CERTAIN:
                for bit in range(len(targets)):
                    drawn = np.int64(mix(row_salt ^ np.uint64(targets[bit])) >> 11)
                    marked &= ~(np.uint64(drawn >= abs(probability)) << bit)
            flips[index * width + word] = marked
            any_flip |= marked
    return bool(any_flip != NONE)


@inner
def apply_flips(flips: Bits, synapses: Matrix, active: Int32Array, upwards: bool) -> None:
    """Add 1 to each synapse marked in `flips`, or subtract 1 unless `upwards`.

    Values wrap around, so that such changes can be undone in any order.
    """
    width = (len(active) + 63) >> 6
    for index in range(len(active)):
        for word in range(width):
            targets, carry = active[word * 64 : word * 64 + 64], flips[index * width + word]
            for plane in range(len(synapses)):
                if carry == NONE:
                    break
                row = synapses[plane, active[index]]
                for bit in range(len(targets)):
                    target = np.uint64(targets[bit])
                    row[target >> 6] ^= ((carry >> bit) & ONE) << (target & 63)
                if plane + 1 < len(synapses):
                    carry &= _gather(row, targets) ^ (ALL if upwards else NONE)
