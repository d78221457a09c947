"""Patterns as packed bits. The loops are written out because numba compiles and vectorizes those best."""

from typing import Any

import numpy as np

from apstudio.runtime.kernels.jit import (
    LINE_WORDS,
    Bits,
    Int32Array,
    inner,
    kernel_without_nrt,
    lowest_bit,
    popcount,
)

ONE = np.uint64(1)
NONE = np.uint64(0)
ALL = ~NONE


def words_for(neurons: int) -> int:
    return -(-neurons // (64 * LINE_WORDS)) * LINE_WORDS


def neurons_of(bits: Bits) -> Int32Array:
    neurons = np.empty(count_common(bits, bits), np.int32)
    list_neurons(bits, neurons)
    return neurons


@inner
def clear(bits: Bits) -> None:
    for word in range(len(bits)):
        bits[word] = NONE


@inner
def copy(bits: Bits, source: Bits) -> None:
    for word in range(len(bits)):
        bits[word] = source[word]


@inner
def unite(bits: Bits, other: Bits) -> None:
    for word in range(len(bits)):
        bits[word] |= other[word]


@inner
def subtract(bits: Bits, other: Bits) -> None:
    for word in range(len(bits)):
        bits[word] &= ~other[word]


@inner
def count(bits: Bits) -> int:
    total = 0
    for word in range(len(bits)):
        total += popcount(bits[word])
    return total


@kernel_without_nrt
def count_common(bits: Bits, other: Bits) -> int:
    total = 0
    for word in range(len(bits)):
        total += popcount(bits[word] & other[word])
    return total


@inner
def mix(value: Any) -> Any:
    """Return the 64-bit SplitMix64 hash of the value."""
    value = np.uint64(value) + np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> 27)) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> 31)


@kernel_without_nrt
def digest(bits: Bits) -> int:
    """Return a 64-bit hash of the pattern."""
    total = place = NONE
    for word in range(len(bits)):
        place += np.uint64(0xD1342543DE82EF95)
        total += mix(bits[word] + place)
    return np.int64(total)  # type: ignore[return-value]


@inner
def trim(bits: Bits, neurons: int) -> None:
    """Clear the padding bits after the last neuron."""
    for word in range(neurons >> 6, len(bits)):
        bits[word] &= (ONE << (neurons & 63)) - ONE if word == neurons >> 6 else NONE


@inner
def complement(bits: Bits, one: Bits, other: Bits, neurons: int) -> None:
    """Set `bits` to the neurons that are in neither `one` nor `other`."""
    for word in range(len(bits)):
        bits[word] = ~(one[word] | other[word])
    trim(bits, neurons)


@kernel_without_nrt
def add_neurons(bits: Bits, neurons: Int32Array) -> None:
    for index in range(len(neurons)):
        neuron = np.uint64(neurons[index])
        bits[neuron >> 6] |= ONE << (neuron & 63)


@kernel_without_nrt
def list_neurons(bits: Bits, neurons: Int32Array) -> int:
    """Write the numbers of the set bits in order, as many as fit. Return how many were written."""
    found = 0
    for first in range(0, len(bits), 64):
        # Finding the non-empty words first avoids a mispredicted branch for each word.
        block, occupied = bits[first : first + 64], NONE
        for word in range(len(block)):
            occupied |= np.uint64(block[word] != NONE) << word
        while occupied:
            word = lowest_bit(occupied)
            occupied &= occupied - ONE
            rest = block[word]
            while rest:
                if found == len(neurons):
                    return found
                neurons[found] = (first + word) * 64 + lowest_bit(rest)
                found += 1
                rest &= rest - ONE
    return found


@inner
def _unite_raised(bits: Bits, source: Bits, distance: int) -> None:
    for word in range(min(len(bits), len(source))):
        bits[word] |= source[word] << distance


@inner
def _unite_lowered(bits: Bits, source: Bits, distance: int) -> None:
    for word in range(min(len(bits), len(source))):
        bits[word] |= source[word] >> distance


@inner
def unite_shifted(bits: Bits, source: Bits, shift: int, neurons: int) -> None:
    """Set bit `(i + shift) % neurons` of `bits` for each bit `i` that is set in `source`."""
    whole, part = shift >> 6, shift & 63
    _unite_raised(bits[whole:], source, part)
    if part:
        _unite_lowered(bits[whole + 1 :], source, 64 - part)
    if shift:
        whole, part = (neurons - shift) >> 6, (neurons - shift) & 63
        _unite_lowered(bits, source[whole:], part)
        if part:
            _unite_raised(bits, source[whole + 1 :], 64 - part)
        trim(bits, neurons)
