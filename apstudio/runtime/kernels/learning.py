"""Changing synapses. A change is a square of bits over the active neurons, and a second flip undoes it."""

from typing import Any

import numpy as np

from apstudio.runtime.kernels.bits import ALL, NONE, ONE, clear
from apstudio.runtime.kernels.jit import BitRows, Bits, Numbers, inner

CERTAIN = 1 << 53
"""A probability of 1, as `choose_flips` takes it."""


@inner
def flip_words(active: int) -> int:
    return active * ((active + 63) >> 6)


@inner
def mix(value: Any) -> Any:
    """SplitMix64: 64 well-stirred bits for each value."""
    value = np.uint64(value) + np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> 27)) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> 31)


@inner
def choose_flips(
    flips: Bits, synapses: BitRows, pattern: Bits, active: Numbers, chance: int, salt: Any
) -> bool:
    """Mark the synapses that learning changes; a negative `chance` clears. Gives whether any does."""
    wanted = ALL if chance > 0 else NONE
    width = (len(active) + 63) >> 6
    any_flip = NONE
    clear(flips)
    for index in range(len(active)):
        row, amiss = synapses[active[index]], NONE
        for word in range(len(row)):
            amiss |= (row[word] ^ wanted) & pattern[word]
        if amiss == NONE:
            continue
        row_salt = salt ^ (np.uint64(active[index]) << 32)
        for word in range(width):
            targets, marked = active[word * 64 : word * 64 + 64], NONE
            for bit in range(len(targets)):
                target = np.uint64(targets[bit])
                marked |= (((row[target >> 6] ^ wanted) >> (target & 63)) & ONE) << bit
            if abs(chance) < CERTAIN:
                for bit in range(len(targets)):
                    drawn = np.int64(mix(row_salt ^ np.uint64(targets[bit])) >> 11)
                    marked &= ~(np.uint64(drawn >= abs(chance)) << bit)
            flips[index * width + word] = marked
            any_flip |= marked
    return bool(any_flip != NONE)


@inner
def apply_flips(flips: Bits, synapses: BitRows, active: Numbers) -> None:
    width = (len(active) + 63) >> 6
    for index in range(len(active)):
        row = synapses[active[index]]
        for word in range(width):
            targets, marked = active[word * 64 : word * 64 + 64], flips[index * width + word]
            if marked:
                for bit in range(len(targets)):
                    target = np.uint64(targets[bit])
                    row[target >> 6] ^= ((marked >> bit) & ONE) << (target & 63)
