"""One clock of recall: the regulator chooses, by their sums, the neurons that join the forced ones."""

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
from apstudio.runtime.kernels.jit import BitRows, Bits, Numbers, inner
from apstudio.runtime.kernels.layout import Table
from apstudio.runtime.kernels.ranking import choose_lowest, narrow
from apstudio.runtime.kernels.summing import MAX_PLANES, add_up

_TIED, _CHOSEN, _SPARE, SCRATCH_ROWS = range(MAX_PLANES + 1, MAX_PLANES + 5)


@inner
def _choose_from(chosen: Bits, tied: Bits, sums: BitRows, threshold: int) -> None:
    """Choose those of `tied` whose sum reaches the threshold."""
    if threshold >> len(sums):
        return
    for plane in range(len(sums) - 1, -1, -1):
        # With no room, only those with the bit stay tied; with endless room, they are all chosen.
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
    table: Table,
    index: int,
    assembly: int,
    numbers: Numbers,
    scratch: BitRows,
) -> int:
    """Add the recalled neurons to `output`, which holds the forced ones. Gives the threshold, or 0."""
    field, neurons = table[index], len(numbers)
    fixed, room = field["regulator"] == layout.FIXED, assembly - count(output)
    if room <= 0 and not fixed:
        return 0
    threshold: int = field["fixed_threshold"] if fixed else 0
    if field["synapses"] == 0:
        return max(threshold, 1)
    synapses = layout.matrix_at(field["synapses"], field["depth"], neurons, len(output))
    sums = scratch[: add_up(synapses, previous, numbers, scratch)]
    tied, chosen, spare = scratch[_TIED], scratch[_CHOSEN], scratch[_SPARE]
    complement(tied, output, inhibited, neurons)
    if fixed:
        _choose_from(output, tied, sums, threshold)
        return threshold
    clear(chosen)
    for plane in range(len(sums) - 1, -1, -1):
        room, has_bit = narrow(chosen, tied, room, sums[plane])
        threshold = 2 * threshold + has_bit
    unite(output, chosen)
    nearest, excess = field["regulator"] == layout.NEAREST, count(tied) - room
    if threshold == 0 or (nearest and excess >= room):
        return _least_sum(chosen, sums) if nearest and count(chosen) else threshold + 1
    if nearest or excess == 0:
        unite(output, tied)
        return threshold
    list_neurons(tied, numbers[:1])
    copy(spare, synapses[0, numbers[0]])
    for bit in range(1, len(synapses)):
        unite(spare, synapses[bit, numbers[0]])
    room = narrow(output, tied, room, spare)[0]
    room = narrow(output, tied, room, previous)[0]
    choose_lowest(output, tied, room)
    return threshold
