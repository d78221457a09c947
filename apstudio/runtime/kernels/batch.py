"""Kernels that store and recall many patterns. Pattern `k` is `neurons[starts[k]:starts[k + 1]]`."""

import numpy as np

from apstudio.runtime.kernels import bits
from apstudio.runtime.kernels.jit import (
    LINE_BYTES,
    BitRows,
    Bits,
    Int32Array,
    Int32Matrix,
    Int64Array,
    Matrix,
    inner,
    kernel,
    line_or,
    load,
    store,
)
from apstudio.runtime.kernels.layout import FieldTable
from apstudio.runtime.kernels.recall import SCRATCH_ROWS, recall

WORKSPACE_ROWS = SCRATCH_ROWS + 3


@inner
def _count_up(synapses: Matrix, neuron: int, pattern: Bits) -> None:
    for word in range(len(pattern)):
        carry, full = pattern[word], bits.ALL
        for plane in range(len(synapses)):
            full &= synapses[plane, neuron, word]
        carry &= ~full
        for plane in range(len(synapses)):
            synapses[plane, neuron, word] ^= carry
            carry &= ~synapses[plane, neuron, word]


@kernel
def store_all(
    synapses: Matrix,
    neurons: Int32Array,
    starts: Int64Array,
    lowest: int,
    stop: int,
    numbers: Int32Array,
    packed: Bits,
) -> None:
    """Set the synapses among each pattern's neurons, but only those from neurons `lowest` to `stop`.

    Threads with different ranges can therefore share the matrix.
    """
    matrix, source, row_bytes = np.int64(synapses.ctypes.data), np.int64(packed.ctypes.data), 8 * len(packed)
    for index in range(len(starts) - 1):
        pattern = neurons[starts[index] : starts[index + 1]]
        bits.clear(packed)
        bits.add_neurons(packed, pattern)
        if len(synapses) > 1:
            # A neuron that is given twice must count once.
            pattern = numbers[: bits.list_neurons(packed, numbers)]
        for neuron in pattern:
            if not lowest <= neuron < stop:
                continue
            if len(synapses) == 1:
                # Use raw addresses, because making a view of a short row costs more than the work on it.
                row = matrix + neuron * row_bytes
                for offset in range(0, row_bytes, LINE_BYTES):
                    store(row + offset, line_or(load(row + offset), load(source + offset)))
            else:
                _count_up(synapses, neuron, packed)


@kernel
def store_by_rows(synapses: Matrix, neurons: Int32Array, starts: Int64Array, lowest: int, stop: int) -> None:
    """Store patterns in rows `lowest` to `stop` of a binary matrix, one row at a time.

    That order is faster than pattern by pattern if the matrix does not fit in the CPU's cache.
    """
    # For each row of the matrix, a linked list holds the positions in `neurons` at which that neuron occurs.
    last, earlier = np.empty(stop - lowest, np.int64), np.empty((len(neurons), 2), np.int64)
    for row in range(len(last)):
        last[row] = -1
    for index in range(len(starts) - 1):
        for place in range(starts[index], starts[index + 1]):
            row = neurons[place] - lowest
            if 0 <= row < len(last):
                earlier[place, 0], earlier[place, 1], last[row] = last[row], index, place
    for row in range(len(last)):
        place, target = last[row], synapses[0, lowest + row]
        while place >= 0:
            place, index = earlier[place, 0], earlier[place, 1]
            bits.add_neurons(target, neurons[starts[index] : starts[index + 1]])


@kernel
def recall_all(
    table: FieldTable,
    field: int,
    neurons: Int32Array,
    starts: Int64Array,
    clocks: int,
    results: Int32Matrix,
    counts: Int64Array,
    numbers: Int32Array,
    workspace: BitRows,
) -> None:
    """Recall from each cue, writing the neurons to a row of `results` and their number to `counts`.

    A result with more neurons than the row holds is cut short.
    """
    output, previous, nothing, scratch = workspace[0], workspace[1], workspace[2], workspace[3:]
    for index in range(len(starts) - 1):
        bits.clear(output)
        bits.add_neurons(output, neurons[starts[index] : starts[index + 1]])
        for _clock in range(clocks):
            output, previous = previous, output
            bits.clear(output)
            recall(output, previous, nothing, table, field, table[field]["assembly"], numbers, scratch)
        bits.list_neurons(output, results[index])
        counts[index] = bits.count(output)
