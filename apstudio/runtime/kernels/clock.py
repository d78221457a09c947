"""The one kernel that advances the fields, by one clock or by many, and records each."""

from typing import Annotated, TypeAlias

import numba
import numpy as np
from numpy.typing import NDArray

from apstudio.runtime.kernels import bits, layout, log
from apstudio.runtime.kernels.jit import BitRows, Bits, NumberRows, Numbers, Stream, inner, kernel
from apstudio.runtime.kernels.layout import Table
from apstudio.runtime.kernels.learning import CERTAIN, apply_flips, choose_flips
from apstudio.runtime.kernels.ranking import thin
from apstudio.runtime.kernels.recall import recall

Commands: TypeAlias = Annotated[NDArray[np.int64], numba.int64[:, ::1]]


@kernel
def deliver(
    commands: Commands, given: Numbers, table: Table, outputs: BitRows, inboxes: BitRows, neurons: int
) -> None:
    """Gather what arrives: S in row `2 * field` of the inboxes, and R in the next."""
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
            table[index]["chance"] = first
        elif verb == layout.LIMIT:
            table[index]["limit"] = first
        table[index]["told"] |= verb


@inner
def _learn(
    table: Table, index: int, output: Bits, excited: Bits, neurons: int, page: Stream, at: int, clock: int
) -> int:
    field = table[index]
    if field["count"] == 0:
        field["mistake"] = layout.NOTHING_ACTIVE
        return at
    if bits.count_common(excited, output) < bits.count(excited):
        field["mistake"] = layout.PATTERN_ARRIVING
    upwards, depth = field["chance"] > 0, field["depth"]
    log.begin_flips(page, at, clock, field["synapses"], depth if upwards else -depth, field["count"])
    active, flips = log.flips_parts(page, at)
    bits.list_neurons(output, active)
    synapses = layout.matrix_at(field["synapses"], depth, neurons, len(output))
    salt = bits.mix(field["salt"] ^ bits.mix(clock))
    if not choose_flips(flips, synapses, output, active, field["chance"], salt):
        return at
    if depth == 1 and field["chance"] == CERTAIN:
        # The same as the flips, a row at a time.
        for neuron in active:
            bits.unite(synapses[0, neuron], output)
    else:
        apply_flips(flips, synapses, active, upwards)
    return at + log.flips_length(field["count"])


@inner
def _respond(
    table: Table,
    index: int,
    output: Bits,
    excited: Bits,
    inhibited: Bits,
    shifts: NumberRows,
    numbers: Numbers,
    scratch: BitRows,
) -> int:
    """Turn `excited` into the field's next output. Gives its threshold."""
    field = table[index]
    if field["told"] & layout.RESET:
        bits.clear(excited)
        return 0
    keeps = field["role"] == layout.BUFFER or field["told"] & layout.HOLD != 0
    if keeps:
        bits.unite(excited, output)
    bits.subtract(excited, inhibited)
    assembly = field["limit"] if field["told"] & layout.LIMIT else field["assembly"]
    if field["told"] & layout.NORMALIZE:
        thin(excited, assembly, field["subtractive"], shifts[field["level"]], scratch)
    if keeps or field["role"] != layout.ASSOCIATIVE:
        return 0
    return recall(excited, output, inhibited, table, index, assembly, numbers, scratch)


@inner
def _switch(
    table: Table, index: int, output: Bits, new: Bits, threshold: int, page: Stream, at: int, clock: int
) -> int:
    """Make `new` the field's output, record it if it is news, and leave `new` empty."""
    field = table[index]
    count = bits.count(new)
    changed = count != field["count"] or bits.count_common(new, output) != count
    if changed:
        bits.copy(output, new)
        field["count"], field["changed_at"] = count, clock
    if changed or threshold != field["threshold"]:
        field["threshold"] = threshold
        at = log.write_output(page, at, clock, table, index, output)
    field["resting"] = not changed and field["told"] == 0
    field["told"] = 0
    bits.clear(new)
    return at


@inner
def _room_needed(commands: Commands, table: Table, words: int) -> int:
    needed = len(table) * (log.HEADER + words)
    for row in range(len(commands)):
        if commands[row, 0] == layout.LEARN:
            needed += log.flips_length(table[commands[row, 1]]["count"])
    return needed


@inner
def _repeats(trail: Stream, taken: int, output: Bits) -> bool:
    trail[taken] = bits.digest(output)
    for earlier in range(taken):  # noqa: SIM110
        if trail[earlier] == trail[taken]:
            return True
    return False


@kernel
def advance(
    presented: Commands,
    commands: Commands,
    given: Numbers,
    always: Commands,
    table: Table,
    outputs: BitRows,
    inboxes: BitRows,
    shifts: NumberRows,
    numbers: Numbers,
    scratch: BitRows,
    page: Stream,
    at: int,
    clock: int,
    last: int,
    watched: int,
    trail: Stream,
) -> tuple[int, int, int]:
    """Repeat one clock's commands from `clock` until `last`, logging from `page[at]` on.

    Unless `watched` is −1, it leaves that field's digests in `trail`, and stops once one of them repeats.
    Gives the clock reached, the end of the log, and the room that it lacked for the next clock, or 0.
    """
    neurons, words, first = len(numbers), outputs.shape[1], clock + 1
    while clock < last:
        needed = _room_needed(commands, table, words)
        if at + needed > len(page):
            return clock, at, needed
        clock += 1
        deliver(presented, given, table, outputs, inboxes, neurons)
        for index in range(len(table)):
            field = table[index]
            if field["role"] == layout.CODER and (field["told"] or field["count"]):
                at = _switch(
                    table, index, outputs[index], inboxes[2 * index], field["threshold"], page, at, clock
                )
        deliver(always, given, table, outputs, inboxes, neurons)
        deliver(commands, given, table, outputs, inboxes, neurons)
        # All that arrives is in the inboxes now, so the fields can switch one by one.
        for index in range(len(table)):
            field = table[index]
            if field["role"] == layout.CODER or (field["resting"] and not field["told"]):
                continue
            output, excited, inhibited = outputs[index], inboxes[2 * index], inboxes[2 * index + 1]
            if field["told"] & layout.LEARN:
                at = _learn(table, index, output, excited, neurons, page, at, clock)
            threshold = _respond(table, index, output, excited, inhibited, shifts, numbers, scratch)
            at = _switch(table, index, output, excited, threshold, page, at, clock)
            bits.clear(inhibited)
        if watched >= 0 and _repeats(trail, clock - first, outputs[watched]):
            break
    return clock, at, 0
