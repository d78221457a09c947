"""Changing synapses. A change is a square of bits over the active neurons, each a step up or down."""

from typing import Any

import numpy as np

from apstudio.runtime.kernels.bits import ALL, NONE, ONE, clear, mix
from apstudio.runtime.kernels.intrinsics import LINE_BYTES, prefetch
from apstudio.runtime.kernels.jit import Bits, Matrix, Numbers, inner

CERTAIN = 1 << 53
"""A probability of 1, as `choose_flips` takes it."""


@inner
def flip_words(active: int) -> int:
    return active * ((active + 63) >> 6)


@inner
def _gather(row: Bits, targets: Numbers) -> Any:
    """The row's bits at up to 64 targets, as one word."""
    word = NONE
    for bit in range(len(targets)):
        target = np.uint64(targets[bit])
        word |= ((row[target >> 6] >> (target & 63)) & ONE) << bit
    return word


@inner
def choose_flips(
    flips: Bits, synapses: Matrix, pattern: Bits, active: Numbers, chance: int, salt: Any
) -> bool:
    """Mark the synapses that learning changes; a negative `chance` lowers. Gives whether any does."""
    saturated = ALL if chance > 0 else NONE
    width = (len(active) + 63) >> 6
    any_flip = NONE
    clear(flips)
    for index in range(len(active)):
        # A coming row is fetched while this one is gathered.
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
            if abs(chance) < CERTAIN:
                for bit in range(len(targets)):
                    drawn = np.int64(mix(row_salt ^ np.uint64(targets[bit])) >> 11)
                    marked &= ~(np.uint64(drawn >= abs(chance)) << bit)
            flips[index * width + word] = marked
            any_flip |= marked
    return bool(any_flip != NONE)


@inner
def apply_flips(flips: Bits, synapses: Matrix, active: Numbers, upwards: bool) -> None:
    """Steps wrap round, so the history may undo and redo them in any order."""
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
