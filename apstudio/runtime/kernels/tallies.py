"""Counting for queries and plots. Pattern `k` is `neurons[starts[k]:starts[k + 1]]`."""

import numpy as np

from apstudio.runtime.kernels.jit import NumberRows, Numbers, Picture, ShareRows, Shares, Stream, kernel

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
    found: ShareRows,
) -> int:
    """Find the assemblies whose overlap with one of the patterns reaches `at_least`, and count them.

    Each gets a row of `found`: its slot, its greatest overlap, and the last pattern that has it.
    """
    hits, peaks, latest = np.empty(len(sizes), np.int32), np.zeros(len(sizes)), np.zeros(len(sizes))
    for index in range(len(starts) - 1):
        for slot in range(len(sizes)):
            hits[slot] = 0
        pattern = neurons[starts[index] : starts[index + 1]]
        # The lists are walked side by side, so that their cache misses overlap.
        links, walking = np.empty(len(pattern) + 1, np.int32), 0
        for neuron in pattern:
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
            share = hits[slot] / sizes[slot]
            if share >= peaks[slot]:
                peaks[slot], latest[slot] = share, index
    rows = 0
    for slot in range(len(sizes)):
        if peaks[slot] >= at_least and sizes[slot] != REMOVED:
            found[rows, 0], found[rows, 1], found[rows, 2] = slot, peaks[slot], latest[slot]
            rows += 1
    return rows


@kernel
def draw_band(
    members: Numbers, row_of: Numbers, neurons: Numbers, starts: Stream, spikes: Picture, hits: Stream
) -> None:
    """Share the members out among the rows, mark `spikes[k, row]` for those in pattern `k`, and count them.

    `row_of` is scratch: −1 for each neuron of the field, before and after.
    """
    rows, row, passed = spikes.shape[1], 0, 0
    for neuron in members:
        row_of[neuron] = row
        passed += rows
        if passed >= len(members):
            row, passed = row + 1, passed - len(members)
    for index in range(len(starts) - 1):
        for neuron in neurons[starts[index] : starts[index + 1]]:
            if row_of[neuron] >= 0:
                spikes[index, row_of[neuron]] = True
                hits[index] += 1
    for neuron in members:
        row_of[neuron] = -1
