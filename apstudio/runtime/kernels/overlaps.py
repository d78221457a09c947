"""Kernels that count how many neurons patterns share with named assemblies.

Pattern `k` is `neurons[starts[k]:starts[k + 1]]`.
"""

import numpy as np

from apstudio.runtime.kernels.jit import FloatArray, FloatMatrix, Int32Array, Int32Matrix, Int64Array, kernel

END = -1
REMOVED = np.inf
"""The size that marks an assembly as deleted, so it can stay in the index from neurons to assemblies."""


@kernel
def index_assembly(heads: Int32Array, chain: Int32Matrix, used: int, slot: int, neurons: Int32Array) -> None:
    """Add assembly number `slot` to an index that lists, for each neuron, the assemblies that hold it.

    `heads[neuron]` starts a linked list in `chain`, whose rows are (slot, next row). `used` rows are taken.
    """
    for neuron in neurons:
        chain[used, 0], chain[used, 1] = slot, heads[neuron]
        heads[neuron] = used
        used += 1


@kernel
def peak_overlaps(
    heads: Int32Array,
    chain: Int32Matrix,
    sizes: FloatArray,
    neurons: Int32Array,
    starts: Int64Array,
    at_least: float,
    at_most: float,
    found: FloatMatrix,
) -> int:
    """Find the assemblies that overlap some pattern by `at_least`, and return how many there are.

    Each gets a row of `found`: its number, its best overlap (capped at `at_most`), and the index of the last
    pattern that reaches that overlap. `heads` and `chain` come from `index_assembly`.
    """
    hits, most = np.zeros(len(sizes), np.int32), np.zeros(len(sizes), np.int32)
    latest, links = np.zeros(len(sizes), np.int32), np.empty(len(neurons) + 1, np.int32)
    for index in range(len(starts) - 1):
        # The lists are walked side by side, so that their cache misses overlap.
        walking = 0
        for neuron in neurons[starts[index] : starts[index + 1]]:
            links[walking] = heads[neuron]
            walking += heads[neuron] != END
        while walking:
            going_on = 0
            for link in links[:walking]:
                hits[chain[link, 0]] += 1
                links[going_on] = chain[link, 1]
                going_on += chain[link, 1] != END
            walking = going_on
        for slot in range(len(sizes)):
            latest[slot] = max(latest[slot], index * (hits[slot] >= min(most[slot], at_most * sizes[slot])))
            most[slot], hits[slot] = max(most[slot], hits[slot]), 0
    rows = 0
    for slot in range(len(sizes)):
        share = most[slot] / sizes[slot]
        if share >= at_least and sizes[slot] != REMOVED:
            found[rows, 0], found[rows, 1], found[rows, 2] = slot, min(share, at_most), latest[slot]
            rows += 1
    return rows
