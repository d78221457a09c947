"""Computes every neuron's sum from the active neurons' rows of synapses, as bit planes."""

from typing import Any

import numpy as np

from apstudio.runtime.kernels.bits import clear, list_neurons
from apstudio.runtime.kernels.intrinsics import LINE_BYTES, line_and, line_or, line_xor, load, store
from apstudio.runtime.kernels.jit import BitRows, Bits, Int32Array, Matrix, inner, kernel_without_nrt

_GROUP = 16
MAX_PLANES = 28
"""Enough for a million neurons with synapses of eight bits."""


@inner
def _add_three(one: Any, two: Any, three: Any) -> tuple[Any, Any]:
    """Add three bits for each of 512 neurons with a carry-save adder. Return the carry and the sum."""
    odd = line_xor(one, two)
    return line_or(line_and(one, two), line_and(odd, three)), line_xor(odd, three)


@inner
def _add_four(ones: Any, twos: Any, rows: tuple[int, int, int, int], offset: int) -> tuple[Any, Any, Any]:
    first, ones = _add_three(ones, load(rows[0] + offset), load(rows[1] + offset))
    second, ones = _add_three(ones, load(rows[2] + offset), load(rows[3] + offset))
    fours, twos = _add_three(twos, first, second)
    return ones, twos, fours


@inner
def _four_rows(synapses: BitRows, active: Int32Array, first: int, zeros: int) -> tuple[int, int, int, int]:
    """Return the addresses of four active neurons' rows, using `zeros` past the last neuron."""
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
def _add_rows(synapses: BitRows, active: Int32Array, sums: BitRows, zeros: int) -> None:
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
                store(at + plane * stride, line_xor(higher, carry))
                carry = line_and(higher, carry)


@kernel_without_nrt
def sum_synapses(synapses: Matrix, output: Bits, numbers: Int32Array, scratch: BitRows) -> int:
    """Write bit `d` of every neuron's sum to `scratch[d]`, and return the number of planes.

    The scratch space needs one more row than that.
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
