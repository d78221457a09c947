"""Every neuron's sum, from the active neurons' synapse rows, kept as bit planes."""

from typing import Any

import numpy as np

from apstudio.runtime.kernels.bits import clear, list_neurons
from apstudio.runtime.kernels.intrinsics import LINE_BYTES, both, differ, either, load, store
from apstudio.runtime.kernels.jit import BitRows, Bits, Matrix, Numbers, inner, kernel

_GROUP = 16
MAX_PLANES = 28
"""Enough for a million neurons with synapses of eight bits."""


@inner
def _add_three(one: Any, two: Any, three: Any) -> tuple[Any, Any]:
    """A carry-save adder for 512 neurons at once: gives the carry and the sum."""
    odd = differ(one, two)
    return either(both(one, two), both(odd, three)), differ(odd, three)


@inner
def _add_four(ones: Any, twos: Any, rows: tuple[int, int, int, int], offset: int) -> tuple[Any, Any, Any]:
    first, ones = _add_three(ones, load(rows[0] + offset), load(rows[1] + offset))
    second, ones = _add_three(ones, load(rows[2] + offset), load(rows[3] + offset))
    fours, twos = _add_three(twos, first, second)
    return ones, twos, fours


@inner
def _four_rows(synapses: BitRows, active: Numbers, first: int, zeros: int) -> tuple[int, int, int, int]:
    """The addresses of four active neurons' rows; past the last of them, of a row of zeros."""
    base, stride, last = _address(synapses), synapses.strides[0], len(active)
    return (
        base + active[first] * stride if first < last else zeros,
        base + active[first + 1] * stride if first + 1 < last else zeros,
        base + active[first + 2] * stride if first + 2 < last else zeros,
        base + active[first + 3] * stride if first + 3 < last else zeros,
    )


@inner
def _address(rows: BitRows) -> Any:
    return np.int64(rows.ctypes.data)


@inner
def _add_rows(synapses: BitRows, active: Numbers, sums: BitRows, zeros: int) -> None:
    planes, stride, depth = _address(sums), sums.strides[0], len(sums)
    for first in range(0, len(active), _GROUP):
        rows_a = _four_rows(synapses, active, first, zeros)
        rows_b = _four_rows(synapses, active, first + 4, zeros)
        rows_c = _four_rows(synapses, active, first + 8, zeros)
        rows_d = _four_rows(synapses, active, first + 12, zeros)
        for offset in range(0, stride, LINE_BYTES):
            at = planes + offset
            ones, twos, fours_a = _add_four(load(at), load(at + stride), rows_a, offset)
            ones, twos, fours_b = _add_four(ones, twos, rows_b, offset)
            eights_a, fours = _add_three(load(at + 2 * stride), fours_a, fours_b)
            ones, twos, fours_a = _add_four(ones, twos, rows_c, offset)
            ones, twos, fours_b = _add_four(ones, twos, rows_d, offset)
            eights_b, fours = _add_three(fours, fours_a, fours_b)
            carry, eights = _add_three(load(at + 3 * stride), eights_a, eights_b)
            store(at, ones)
            store(at + stride, twos)
            store(at + 2 * stride, fours)
            store(at + 3 * stride, eights)
            for plane in range(4, depth):
                higher = load(at + plane * stride)
                store(at + plane * stride, differ(higher, carry))
                carry = both(higher, carry)


@kernel
def add_up(synapses: Matrix, output: Bits, numbers: Numbers, scratch: BitRows) -> int:
    """Leave bit `d` of every neuron's sum in `scratch[d]`, and give the number of planes.

    It uses one more row of the scratch than that.
    """
    active = numbers[: list_neurons(output, numbers)]
    depth = 4
    while len(active) >> depth:
        depth += 1
    if len(synapses) > 1:
        depth += len(synapses)
    for plane in range(depth + 1):
        clear(scratch[plane])
    for bit in range(len(synapses)):
        _add_rows(synapses[bit], active, scratch[bit:depth], _address(scratch[depth:]))
    return depth
