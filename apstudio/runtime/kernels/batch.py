"""Storing and recalling many patterns at once. Pattern `k` is `neurons[starts[k]:starts[k + 1]]`."""

from apstudio.runtime.kernels import bits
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
    for index in range(len(starts) - 1):
        bits.clear(packed)
        bits.add_neurons(packed, neurons[starts[index] : starts[index + 1]])
        for neuron in numbers[: bits.list_neurons(packed, numbers)]:
            if not lowest <= neuron < beyond:
                continue
            if len(synapses) == 1:
                bits.unite(synapses[0, neuron], packed)
            else:
                _count_up(synapses, neuron, packed)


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
