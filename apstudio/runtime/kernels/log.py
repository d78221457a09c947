"""Kernels that write and read the log of past clocks: fields' changed outputs and changed synapses.

A page of the log opens with every field's output, so it can be read without those before it.
"""

from typing import Any

import numpy as np

from apstudio.runtime.kernels.bits import add_neurons, clear, copy, list_neurons
from apstudio.runtime.kernels.jit import BitRows, Bits, Int32Array, Int64Array, inlined, inner, kernel
from apstudio.runtime.kernels.layout import FieldTable, matrix_at
from apstudio.runtime.kernels.learning import apply_flips, flip_words

# The offsets of the words in a log entry's header. An entry that records learning has field −1, and a
# negative depth if synapses step down. It names its matrix by address, because `forget` replaces a field's
# matrix and the history keeps the old one.
_LENGTH, _CLOCK, _FIELD, _COUNT, _THRESHOLD, _CHANGED_AT = range(6)
_MATRIX, _DEPTH = _THRESHOLD, _CHANGED_AT
HEADER = 6


@inlined
def _neurons(log: Int64Array, at: int) -> Any:
    count = log[at + _COUNT]
    return log[at + HEADER : at + HEADER + ((count + 1) >> 1)].view(np.int32)[:count]


@inlined
def _packed(log: Int64Array, at: int) -> Any:
    return log[at + HEADER : at + log[at + _LENGTH]].view(np.uint64)


@inner
def _is_listed(count: int, words: int) -> bool:
    """Return whether an output is logged as a list of neurons, because that is shorter than its bits."""
    return count < 2 * words


@inner
def write_output(log: Int64Array, at: int, clock: int, table: FieldTable, index: int, output: Bits) -> int:
    field, words = table[index], len(output)
    count = field["count"]
    length: int = HEADER + min((count + 1) >> 1, words)
    log[at + _LENGTH], log[at + _CLOCK], log[at + _FIELD] = length, clock, index
    log[at + _COUNT], log[at + _THRESHOLD] = count, field["threshold"]
    log[at + _CHANGED_AT] = field["changed_at"]
    if not _is_listed(count, words):
        copy(_packed(log, at), output)
    elif count:
        list_neurons(output, _neurons(log, at))
    return at + length


@inner
def flips_length(count: int) -> int:
    return HEADER + ((count + 1) >> 1) + flip_words(count)


@inlined
def flips_parts(log: Int64Array, at: int) -> tuple[Int32Array, Bits]:
    return _neurons(log, at), _packed(log, at)[(log[at + _COUNT] + 1) >> 1 :]


@inner
def begin_flips(log: Int64Array, at: int, clock: int, matrix: int, depth: int, count: int) -> None:
    log[at + _LENGTH], log[at + _CLOCK], log[at + _FIELD] = flips_length(count), clock, -1
    log[at + _COUNT], log[at + _MATRIX], log[at + _DEPTH] = count, matrix, depth


@kernel
def open_page(log: Int64Array, clock: int, table: FieldTable, outputs: BitRows) -> int:
    at = 0
    for index in range(len(table)):
        at = write_output(log, at, clock, table, index, outputs[index])
    return at


@kernel
def flip_between(log: Int64Array, origin: int, goal: int, neurons: int, words: int) -> None:
    """Redo or undo the synapse changes that were logged between the clocks `origin` and `goal`."""
    after, until = min(origin, goal), max(origin, goal)
    at = 0
    while at < len(log) and log[at + _CLOCK] <= until:
        if log[at + _FIELD] < 0 and log[at + _CLOCK] > after:
            active, flips = flips_parts(log, at)
            synapses = matrix_at(log[at + _MATRIX], abs(log[at + _DEPTH]), neurons, words)
            apply_flips(flips, synapses, active, (log[at + _DEPTH] > 0) == (goal > origin))
        at += log[at + _LENGTH]


@kernel
def restore_outputs(log: Int64Array, until: int, table: FieldTable, outputs: BitRows) -> int:
    """Set all fields' outputs from the log as of clock `until`. Return the next entry's offset."""
    at = 0
    while at < len(log) and log[at + _CLOCK] <= until:
        index = log[at + _FIELD]
        if index >= 0:
            field, output = table[index], outputs[index]
            field["count"], field["threshold"] = log[at + _COUNT], log[at + _THRESHOLD]
            field["changed_at"] = log[at + _CHANGED_AT]
            if _is_listed(field["count"], len(output)):
                clear(output)
                add_neurons(output, _neurons(log, at))
            else:
                copy(output, _packed(log, at))
        at += log[at + _LENGTH]
    for index in range(len(table)):
        table[index]["resting"] = False
    return at


@kernel
def find_outputs(log: Int64Array, index: int, first: int, entries: Int64Array, counts: Int64Array) -> None:
    """Look up the output of field number `index` at `len(entries)` clocks, starting with `first`.

    Write each output's offset in `log` to `entries`, and its number of firing neurons to `counts`.
    """
    at = column = current = 0
    while at < len(log) and log[at + _CLOCK] < first + len(entries):
        if log[at + _FIELD] == index:
            while first + column < log[at + _CLOCK]:
                entries[column], counts[column] = current, log[current + _COUNT]
                column += 1
            current = at
        at += log[at + _LENGTH]
    for rest in range(column, len(entries)):
        entries[rest], counts[rest] = current, log[current + _COUNT]


@kernel
def list_outputs(log: Int64Array, entries: Int64Array, words: int, neurons: Int32Array) -> None:
    """Fill `neurons` with the indices of the neurons that fired in each of the log's `entries`, in turn.

    `entries` are offsets into `log`, and `words` is the size of a field's output in 64-bit words.
    """
    done = 0
    for at in entries:
        count = log[at + _COUNT]
        part = neurons[done : done + count]
        if _is_listed(count, words):
            listed = _neurons(log, at)
            for place in range(count):
                part[place] = listed[place]
        else:
            list_neurons(_packed(log, at), part)
        done += count
