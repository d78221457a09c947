"""The kernels of recall: they sum each neuron's synaptic input, and fire those with the greatest sums."""

from typing import Any

import numpy as np

from apstudio.runtime.kernels import layout
from apstudio.runtime.kernels.bits import (
    clear,
    complement,
    copy,
    count,
    count_common,
    list_neurons,
    subtract,
    unite,
)
from apstudio.runtime.kernels.jit import (
    LINE_BYTES,
    BitRows,
    Bits,
    Int32Array,
    Matrix,
    inner,
    kernel_without_nrt,
    line_and,
    line_or,
    line_xor,
    load,
    store,
)
from apstudio.runtime.kernels.layout import FieldTable
from apstudio.runtime.kernels.ranking import choose_lowest, narrow

_GROUP = 16
_MAX_PLANES = 28
"""The most bits in a neuron's input sum: enough for a million neurons with 8-bit synapses."""
_TIED, _CHOSEN, _NEIGHBOURS, SCRATCH_ROWS = range(_MAX_PLANES + 1, _MAX_PLANES + 5)


@inner
def _add_three(one: Any, two: Any, three: Any) -> tuple[Any, Any]:
    """Add three 512-bit vectors bit by bit (a carry-save adder). Return the carry and the sum bits."""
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
    """Return the addresses of the synapse rows of the neurons `active[first:first + 4]`.

    If fewer than four are left, the rest are `zeros`, the address of a row of zeros.
    """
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
    """Sum each neuron's synapses from the neurons in `output`, and return the bit width of the sums.

    Bit `d` of all the sums is written to `scratch[d]`. `scratch` needs one more row than that width.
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


@inner
def _choose_from(chosen: Bits, tied: Bits, sums: BitRows, threshold: int) -> None:
    """Add to `chosen` each candidate in `tied` whose input sum reaches the threshold.

    Row `k` of `sums` holds bit `k` of every neuron's sum.
    """
    if threshold >> len(sums):
        return
    for plane in range(len(sums) - 1, -1, -1):
        # Where the threshold has this bit, `narrow` with no places keeps only neurons that have it.
        # Elsewhere, unlimited places choose them all.
        narrow(chosen, tied, 0 if (threshold >> plane) & 1 else 64 * len(tied) + 1, sums[plane])
    unite(chosen, tied)


@inner
def _least_sum(neurons: Bits, sums: BitRows) -> int:
    least = 0
    for plane in range(len(sums) - 1, -1, -1):
        all_have_it = count_common(neurons, sums[plane]) == count(neurons)
        if not all_have_it:
            subtract(neurons, sums[plane])
        least = 2 * least + all_have_it
    return least


@inner
def recall(
    output: Bits,
    previous: Bits,
    inhibited: Bits,
    table: FieldTable,
    index: int,
    assembly: int,
    numbers: Int32Array,
    scratch: BitRows,
) -> int:
    """Add to `output` the neurons with the most input from `previous`, until `assembly` neurons fire.

    `output` starts as the externally excited neurons. Return the threshold, or 0 if they already reach that
    count. The regulator decides how closely the count is met, and a fixed threshold ignores it.
    """
    field, neurons = table[index], len(numbers)
    fixed, vacancies = field["regulator"] == layout.FIXED, assembly - count(output)
    if vacancies <= 0 and not fixed:
        return 0
    threshold: int = field["fixed_threshold"] if fixed else 0
    if field["synapses"] == 0:
        return max(threshold, 1)
    synapses = layout.matrix_at(field["synapses"], field["depth"], neurons, len(output))
    sums = scratch[: sum_synapses(synapses, previous, numbers, scratch)]
    tied, chosen, neighbours = scratch[_TIED], scratch[_CHOSEN], scratch[_NEIGHBOURS]
    complement(tied, output, inhibited, neurons)
    if fixed:
        _choose_from(output, tied, sums, threshold)
        return threshold
    clear(chosen)
    for plane in range(len(sums) - 1, -1, -1):
        vacancies, has_bit = narrow(chosen, tied, vacancies, sums[plane])
        threshold = 2 * threshold + has_bit
    unite(output, chosen)
    nearest, excess = field["regulator"] == layout.NEAREST, count(tied) - vacancies
    if threshold == 0 or (nearest and excess >= vacancies):
        return _least_sum(chosen, sums) if nearest and count(chosen) else threshold + 1
    if nearest or excess == 0:
        unite(output, tied)
        return threshold
    list_neurons(tied, numbers[:1])
    copy(neighbours, synapses[0, numbers[0]])
    for bit in range(1, len(synapses)):
        unite(neighbours, synapses[bit, numbers[0]])
    vacancies = narrow(output, tied, vacancies, neighbours)[0]
    vacancies = narrow(output, tied, vacancies, previous)[0]
    choose_lowest(output, tied, vacancies)
    return threshold
