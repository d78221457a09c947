"""Counting the overlaps of patterns with named assemblies.

Pattern `k` is `neurons[starts[k]:starts[k + 1]]`.
"""

import numpy as np

from apstudio.runtime.kernels.jit import NumberRows, Numbers, ShareRows, Shares, Stream, kernel

END = -1
REMOVED = np.inf
"""The size of an assembly that is still in the index but no longer counts."""


@kernel
def index_assembly(heads: Numbers, chain: NumberRows, used: int, slot: int, neurons: Numbers) -> None:
    """Each neuron heads a linked list of the assemblies that hold it; a row of `chain` is (slot, next)."""
    for neuron in neurons:
        chain[used, 0], chain[used, 1] = slot, heads[neuron]
        heads[neuron] = used
        used += 1


@kernel
def peak_overlaps(
    heads: Numbers,
    chain: NumberRows,
    sizes: Shares,
    neurons: Numbers,
    starts: Stream,
    at_least: float,
    at_most: float,
    found: ShareRows,
) -> int:
    """Find the assemblies whose overlap with one of the patterns reaches `at_least`, and count them.

    Each gets a row of `found`: its slot, its greatest overlap up to `at_most`, and the last pattern with it.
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
            latest[slot] = max(latest[slot], index * (hits[slot] >= most[slot]))
            most[slot], hits[slot] = max(most[slot], hits[slot]), 0
    rows = 0
    for slot in range(len(sizes)):
        share = most[slot] / sizes[slot]
        if share >= at_least and sizes[slot] != REMOVED:
            found[rows, 0], found[rows, 1], found[rows, 2] = slot, min(share, at_most), latest[slot]
            rows += 1
    return rows
