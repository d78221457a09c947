"""Storing and recalling many patterns at once. Pattern `k` is `neurons[starts[k]:starts[k + 1]]`."""

import numpy as np

from apstudio.runtime.kernels import bits
from apstudio.runtime.kernels.intrinsics import LINE_BYTES, either, load, store
from apstudio.runtime.kernels.jit import BitRows, Bits, Matrix, NumberRows, Numbers, Stream, inner, kernel
from apstudio.runtime.kernels.layout import Table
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
    neurons: Numbers,
    starts: Stream,
    lowest: int,
    beyond: int,
    numbers: Numbers,
    packed: Bits,
) -> None:
    """Only the rows from `lowest` to `beyond` are written, so threads can share the matrix."""
    matrix, source, row_bytes = np.int64(synapses.ctypes.data), np.int64(packed.ctypes.data), 8 * len(packed)
    for index in range(len(starts) - 1):
        pattern = neurons[starts[index] : starts[index + 1]]
        bits.clear(packed)
        bits.add_neurons(packed, pattern)
        if len(synapses) > 1:
            # A neuron that is given twice must count once.
            pattern = numbers[: bits.list_neurons(packed, numbers)]
        for neuron in pattern:
            if not lowest <= neuron < beyond:
                continue
            if len(synapses) == 1:
                # By address: for a short row, making a view of it costs more than the work.
                row = matrix + neuron * row_bytes
                for offset in range(0, row_bytes, LINE_BYTES):
                    store(row + offset, either(load(row + offset), load(source + offset)))
            else:
                _count_up(synapses, neuron, packed)


@kernel
def store_by_rows(synapses: Matrix, neurons: Numbers, starts: Stream, lowest: int, beyond: int) -> None:
    """As `store_all`, for binary synapses that no cache can hold: each row is fetched from memory once."""
    # Each row heads a linked list of the places in `neurons` that name it.
    last, earlier = np.empty(beyond - lowest, np.int64), np.empty((len(neurons), 2), np.int64)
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
    table: Table,
    field: int,
    neurons: Numbers,
    starts: Stream,
    clocks: int,
    results: NumberRows,
    counts: Stream,
    numbers: Numbers,
    workspace: BitRows,
) -> None:
    """`counts` says how many neurons each answer has. One that is too long for its row is cut short."""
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
