"""One clock of recall: the neurons with the greatest sums join those that the input forces, up to the field's
activity.
"""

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
from apstudio.runtime.kernels.jit import BitRows, Bits, Int32Array, inner
from apstudio.runtime.kernels.layout import FieldTable
from apstudio.runtime.kernels.ranking import choose_lowest, narrow
from apstudio.runtime.kernels.summing import MAX_PLANES, sum_synapses

_TIED, _CHOSEN, _NEIGHBOURS, SCRATCH_ROWS = range(MAX_PLANES + 1, MAX_PLANES + 5)


@inner
def _choose_from(chosen: Bits, tied: Bits, sums: BitRows, threshold: int) -> None:
    """Add to `chosen` the neurons of `tied` whose sum reaches the threshold."""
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
    """Add the recalled neurons to the forced ones in `output`.

    Return the threshold, or 0 if the forced ones left no room.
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
