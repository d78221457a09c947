"""The numba kernel that advances all coders and fields by some time steps, and logs their changes."""

from typing import Annotated, TypeAlias

import numba
import numpy as np
from numpy.typing import NDArray

from apstudio.runtime.kernels import bits, layout, log
from apstudio.runtime.kernels.jit import (
    BitRows,
    Bits,
    Int32Array,
    Int32Matrix,
    Int64Array,
    inner,
    kernel_without_nrt,
)
from apstudio.runtime.kernels.layout import FieldTable
from apstudio.runtime.kernels.learning import CERTAIN, apply_flips, choose_flips
from apstudio.runtime.kernels.ranking import thin
from apstudio.runtime.kernels.recall import recall

CommandRows: TypeAlias = Annotated[NDArray[np.int64], numba.int64[:, ::1]]


@inner
def _deliver(
    commands: CommandRows,
    given: Int32Array,
    table: FieldTable,
    outputs: BitRows,
    inboxes: BitRows,
    neurons: int,
) -> None:
    """Gather each field's input for a clock from the commands, and set its `command_flags`.

    Field `i` gets its excited neurons in `inboxes[2 * i]`, and its inhibited ones in the next row.
    """
    for row in range(len(commands)):
        verb, index, first, second = commands[row, 0], commands[row, 1], commands[row, 2], commands[row, 3]
        inbox = inboxes[2 * index + (verb == layout.INHIBIT or verb == layout.SUPPRESS)]
        if verb == layout.EXCITE or verb == layout.INHIBIT:
            if table[first]["count"] == 0:
                continue
            bits.unite_shifted(inbox, outputs[first], second, neurons)
        elif verb & (layout.FORCE | layout.SUPPRESS):
            bits.add_neurons(inbox, given[first:second])
        elif verb == layout.LEARN:
            table[index]["probability"] = first
        elif verb == layout.LIMIT:
            table[index]["limit"] = first
        table[index]["command_flags"] |= verb


@inner
def _learn(
    table: FieldTable,
    index: int,
    output: Bits,
    excited: Bits,
    neurons: int,
    page: Int64Array,
    at: int,
    clock: int,
) -> int:
    field = table[index]
    if field["count"] == 0:
        field["warning"] = layout.NOTHING_ACTIVE
        return at
    if bits.count_common(excited, output) < bits.count(excited):
        field["warning"] = layout.PATTERN_ARRIVING
    upwards, depth = field["probability"] > 0, field["depth"]
    log.begin_flips(page, at, clock, field["synapses"], depth if upwards else -depth, field["count"])
    active, flips = log.flips_parts(page, at)
    bits.list_neurons(output, active)
    synapses = layout.matrix_at(field["synapses"], depth, neurons, len(output))
    salt = bits.mix(field["salt"] ^ bits.mix(clock))
    if not choose_flips(flips, synapses, output, active, field["probability"], salt):
        return at
    if depth == 1 and field["probability"] == CERTAIN:
        # This has the same effect as `apply_flips`, but sets a whole row at a time.
        for neuron in active:
            bits.unite(synapses[0, neuron], output)
    else:
        apply_flips(flips, synapses, active, upwards)
    return at + log.flips_length(field["count"])


@inner
def _compute_output(
    table: FieldTable,
    index: int,
    output: Bits,
    excited: Bits,
    inhibited: Bits,
    shifts: Int32Matrix,
    numbers: Int32Array,
    scratch: BitRows,
) -> int:
    """Overwrite `excited`, the field's input, with its next output. Return the recall threshold, or 0."""
    field = table[index]
    if field["command_flags"] & layout.RESET:
        bits.clear(excited)
        return 0
    keeps = field["role"] == layout.BUFFER or field["command_flags"] & layout.HOLD != 0
    if keeps:
        bits.unite(excited, output)
    bits.subtract(excited, inhibited)
    assembly = field["limit"] if field["command_flags"] & layout.LIMIT else field["assembly"]
    if field["command_flags"] & layout.NORMALIZE:
        thin(excited, assembly, field["subtractive"], shifts[field["level"]], scratch)
    if keeps or field["role"] != layout.ASSOCIATIVE:
        return 0
    return recall(excited, output, inhibited, table, index, assembly, numbers, scratch)


@inner
def _commit_output(
    table: FieldTable,
    index: int,
    output: Bits,
    new: Bits,
    threshold: int,
    page: Int64Array,
    at: int,
    clock: int,
) -> int:
    """Move `new` into the field's output, and write any change to the log page `page` at offset `at`.

    Return the offset for the next log entry.
    """
    field = table[index]
    count = bits.count(new)
    changed = count != field["count"] or bits.count_common(new, output) != count
    if changed:
        bits.copy(output, new)
        field["count"], field["changed_at"] = count, clock
    if changed or threshold != field["threshold"]:
        field["threshold"] = threshold
        at = log.write_output(page, at, clock, table, index, output)
    field["resting"] = not changed and field["command_flags"] == 0
    field["command_flags"] = 0
    bits.clear(new)
    return at


@inner
def _log_words_needed(commands: CommandRows, table: FieldTable, words: int) -> int:
    needed = len(table) * (log.HEADER + words)
    for row in range(len(commands)):
        if commands[row, 0] == layout.LEARN:
            needed += log.flips_length(table[commands[row, 1]]["count"])
    return needed


@inner
def _repeats(hashes: Int64Array, taken: int, output: Bits) -> bool:
    hashes[taken] = bits.digest(output)
    for earlier in range(taken):  # noqa: SIM110
        if hashes[earlier] == hashes[taken]:
            return True
    return False


@kernel_without_nrt
def advance(
    presented: CommandRows,
    commands: CommandRows,
    given: Int32Array,
    always: CommandRows,
    table: FieldTable,
    outputs: BitRows,
    inboxes: BitRows,
    shifts: Int32Matrix,
    numbers: Int32Array,
    scratch: BitRows,
    page: Int64Array,
    at: int,
    clock: int,
    last: int,
    watched: int,
    hashes: Int64Array,
) -> tuple[int, int, int]:
    """Run the same commands in each clock after `clock` up to `last`, writing the log from `page[at]` on.

    Unless `watched` is −1, hash the outputs of the field with that index into `hashes`, and stop at a repeat.
    Return the clock reached, the next offset in `page`, and a size. The size is 0 unless `page` is full, when
    it is how many array elements the next clock needs.
    """
    neurons, words, first = len(numbers), outputs.shape[1], clock + 1
    while clock < last:
        needed = _log_words_needed(commands, table, words)
        if at + needed > len(page):
            return clock, at, needed
        clock += 1
        _deliver(presented, given, table, outputs, inboxes, neurons)
        for index in range(len(table)):
            field = table[index]
            if field["role"] == layout.CODER and (field["command_flags"] or field["count"]):
                at = _commit_output(
                    table, index, outputs[index], inboxes[2 * index], field["threshold"], page, at, clock
                )
        _deliver(always, given, table, outputs, inboxes, neurons)
        _deliver(commands, given, table, outputs, inboxes, neurons)
        # All inputs have been copied to `inboxes`, so the fields' outputs can be replaced one by one.
        for index in range(len(table)):
            field = table[index]
            if field["role"] == layout.CODER or (field["resting"] and not field["command_flags"]):
                continue
            output, excited, inhibited = outputs[index], inboxes[2 * index], inboxes[2 * index + 1]
            if field["command_flags"] & layout.LEARN:
                at = _learn(table, index, output, excited, neurons, page, at, clock)
            threshold = _compute_output(table, index, output, excited, inhibited, shifts, numbers, scratch)
            at = _commit_output(table, index, output, excited, threshold, page, at, clock)
            bits.clear(inhibited)
        if watched >= 0 and _repeats(hashes, clock - first, outputs[watched]):
            break
    return clock, at, 0
