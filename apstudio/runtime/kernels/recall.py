"""One clock of recall: add the active neurons' synapse rows into bit planes, then regulate."""

from typing import Any

import numpy as np

from apstudio.runtime.kernels.bits import clear, complement, count, list_neurons, unite
from apstudio.runtime.kernels.intrinsics import LINE_BYTES, both, differ, either, load, store
from apstudio.runtime.kernels.jit import BitRows, Bits, Numbers, inner
from apstudio.runtime.kernels.ranking import choose_lowest, narrow

_GROUP = 16
_PLANES = 20
_TIED, _ZEROS = _PLANES, _PLANES + 1
SCRATCH_ROWS = _PLANES + 2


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
def add_rows(synapses: BitRows, active: Numbers, scratch: BitRows) -> int:
    """Leave bit `d` of every neuron's sum in `scratch[d]`. Gives the number of planes."""
    depth = 4
    while len(active) >> depth:
        depth += 1
    for plane in range(depth):
        clear(scratch[plane])
    clear(scratch[_ZEROS])
    planes, stride = _address(scratch), scratch.strides[0]
    zeros = planes + _ZEROS * stride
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
    return depth


@inner
def recall(
    output: Bits,
    previous: Bits,
    inhibited: Bits,
    synapses: BitRows,
    assembly: int,
    numbers: Numbers,
    scratch: BitRows,
) -> int:
    """Fill `output`, which holds the forced neurons, up to `assembly`. Gives the threshold, or 0."""
    room = assembly - count(output)
    if room <= 0:
        return 0
    depth = add_rows(synapses, numbers[: list_neurons(previous, numbers)], scratch)
    tied = scratch[_TIED]
    complement(tied, output, inhibited, len(synapses))
    threshold = 0
    for plane in range(depth - 1, -1, -1):
        room, has_bit = narrow(output, tied, room, scratch[plane])
        threshold = 2 * threshold + has_bit
    if threshold == 0:
        return 1
    if count(tied) == room:
        unite(output, tied)
        return threshold
    list_neurons(tied, numbers[:1])
    room = narrow(output, tied, room, synapses[numbers[0]])[0]
    room = narrow(output, tied, room, previous)[0]
    choose_lowest(output, tied, room)
    return threshold
