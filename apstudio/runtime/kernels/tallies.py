"""Counting for queries and plots. Pattern `k` is `neurons[starts[k]:starts[k + 1]]`."""

import numpy as np

from apstudio.runtime.kernels.jit import NumberRows, Numbers, Picture, Shares, Stream, kernel

END = -1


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
    hits: Shares,
    peaks: Shares,
    latest: Stream,
) -> None:
    """For each indexed assembly, its greatest overlap with any of the patterns, and the last that has it."""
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
            if index == 0 or share >= peaks[slot]:
                peaks[slot], latest[slot] = share, index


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
