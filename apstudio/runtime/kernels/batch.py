"""Storing and recalling many patterns at once. Pattern `k` is `neurons[starts[k]:starts[k + 1]]`."""

from apstudio.runtime.kernels import bits
from apstudio.runtime.kernels.jit import BitRows, NumberRows, Numbers, Stream, kernel
from apstudio.runtime.kernels.recall import SCRATCH_ROWS, recall

WORKSPACE_ROWS = SCRATCH_ROWS + 3


@kernel
def store_all(
    synapses: BitRows, neurons: Numbers, starts: Stream, lowest: int, beyond: int, workspace: BitRows
) -> None:
    """Only the rows from `lowest` to `beyond` are written, so threads can share the matrix."""
    packed = workspace[0]
    for index in range(len(starts) - 1):
        pattern = neurons[starts[index] : starts[index + 1]]
        bits.clear(packed)
        bits.add_neurons(packed, pattern)
        for neuron in pattern:
            if lowest <= neuron < beyond:
                bits.unite(synapses[neuron], packed)


@kernel
def recall_all(
    synapses: BitRows,
    neurons: Numbers,
    starts: Stream,
    clocks: int,
    results: NumberRows,
    counts: Stream,
    numbers: Numbers,
    workspace: BitRows,
) -> None:
    """A row of `results` is as long as the assembly, and `counts` says how much of it is filled."""
    output, previous, nothing, scratch = workspace[0], workspace[1], workspace[2], workspace[3:]
    for index in range(len(starts) - 1):
        bits.clear(output)
        bits.add_neurons(output, neurons[starts[index] : starts[index + 1]])
        for _clock in range(clocks):
            output, previous = previous, output
            bits.clear(output)
            recall(output, previous, nothing, synapses, results.shape[1], numbers, scratch)
        counts[index] = bits.list_neurons(output, results[index])
