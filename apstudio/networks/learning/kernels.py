"""The numba kernels that encode rows and pictures as neuron patterns, and sum and train class weights."""

from typing import Annotated, Any, TypeAlias

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from apstudio.runtime.kernels import bits, layout
from apstudio.runtime.kernels.bits import ALL, NONE, ONE
from apstudio.runtime.kernels.clock import CommandRows, advance
from apstudio.runtime.kernels.jit import (
    LINE_BYTES,
    BitRows,
    FloatArray,
    Int32Array,
    Int32Matrix,
    Int64Array,
    inner,
    kernel,
    kernel_without_nrt,
    lowest_bit,
    popcount,
    prefetch,
)
from apstudio.runtime.kernels.layout import FieldTable
from apstudio.runtime.state import aligned_zeros

LANES = 8
"""Each neuron's weights are padded to a multiple of this many classes, so that SIMD can sum them."""
LEVELS = 16
"""The number of brightness levels that a picture is reduced to."""
BLOCK = 512
"""The number of examples that are converted to neuron patterns in one batch."""

_UNROLLED = 5

Int64Matrix: TypeAlias = CommandRows
ByteMatrix: TypeAlias = Annotated[NDArray[np.uint8], numba.uint8[:, ::1]]
BitBlocks: TypeAlias = Annotated[NDArray[np.uint64], numba.uint64[:, :, ::1]]


@kernel_without_nrt
def interpolate(numbers: FloatArray, knots: FloatArray, places: FloatArray) -> None:
    """Replace the numbers by `np.interp(numbers, knots, places)`, for ascending places. NaN stays NaN.

    With a few dozen knots, counting those below a number is six times as fast as numpy's binary search.
    """
    for index, number in enumerate(numbers):
        above = 0
        for knot in range(len(knots)):
            above += knots[knot] <= number
        if 0 < above < len(knots):
            slope = (places[above] - places[above - 1]) / (knots[above] - knots[above - 1])
            # The limit matters only if the slope or the distance overflows.
            numbers[index] = min(places[above], slope * (number - knots[above - 1]) + places[above - 1])
        elif not np.isnan(number):
            numbers[index] = places[-1 if above else 0]


def blank_codes(examples: int, neurons: int) -> BitBlocks:
    """Return a zeroed array for the examples' patterns as packed bits, in groups of 64 examples."""
    return aligned_zeros((-(-examples // 64), 64, bits.words_for(neurons)))


@inner
def _transpose(group: BitRows) -> None:
    """Transpose the patterns of 64 examples in place, from a word per neuron to a row of bits per example.

    Neuron `i` starts as the word `group[i % 64, i // 64]`, so each column is transposed as a matrix of bits.
    """
    half, mask = 32, ALL >> 32
    while half:
        for row in range(64):
            if not row & half:
                upper, lower = group[row], group[row + half]
                for word in range(len(upper)):
                    swapped = ((upper[word] >> half) ^ lower[word]) & mask
                    upper[word] ^= swapped << half
                    lower[word] ^= swapped
        half >>= 1
        mask ^= mask << half


@kernel_without_nrt
def code_rows(sequence: Int32Array, edges: Int64Matrix, codes: BitBlocks) -> None:
    """Encode table rows as packed bits in `codes`. Each cell turns on the neurons in one slice of `sequence`.

    The slices of different rows overlap, so `sequence` is walked once for a group of 64 rows. `edges[group]`
    has the starts and ends of the group's slices, each as `64 * position + row`, sorted within each column.
    """
    for group in range(len(codes)):
        words, covering = codes[group], NONE
        for index in range(edges.shape[1] - 1):
            covering ^= ONE << (edges[group, index] & 63)
            if covering:
                for at in range(np.uint64(edges[group, index] >> 6), np.uint64(edges[group, index + 1] >> 6)):
                    neuron = np.uint64(sequence[at])
                    words[np.uint64(neuron & 63), neuron >> 6] |= covering
        _transpose(words)


@kernel
def code_pictures(levels: ByteMatrix, tests: Int32Matrix, offsets: Int32Array, codes: BitBlocks) -> None:
    """Encode pictures as packed bits. A neuron fires if all its pixel tests pass at any one shift.

    `tests` has a row per neuron. A test is the number `(pixel * LEVELS + level) * 2` for "brighter than the
    level", or one more for "not brighter". `offsets` has, for each shift, the amount to add to these numbers.
    Each picture is one bit of a word, so 64 are tested at once.
    """
    words = len(codes)
    passed = np.zeros((levels.shape[1] * LEVELS * 2, words), np.uint64)
    for picture in range(len(levels)):
        for pixel in range(levels.shape[1]):
            passed[(pixel * LEVELS + levels[picture, pixel]) * 2 + 1, picture >> 6] |= ONE << (picture & 63)
    for at in range(0, len(passed), 2):
        for word in range(words):
            if at % (LEVELS * 2):
                passed[at + 1, word] |= passed[at - 1, word]
            passed[at, word] = ~passed[at + 1, word]
    for neuron in range(len(tests)):
        for word in range(words):
            fired = NONE
            for offset in offsets:
                found = ALL
                for point in range(tests.shape[1]):
                    found &= passed[np.uint64(tests[neuron, point] + offset), word]
                fired |= found
            codes[word, neuron & 63, neuron >> 6] = fired
    for group in range(words):
        _transpose(codes[group])


@kernel_without_nrt
def run_structure(
    codes: BitBlocks,
    coders: Int64Matrix,
    commands: CommandRows,
    bounds: Int64Array,
    always: CommandRows,
    table: FieldTable,
    outputs: BitRows,
    inboxes: BitRows,
    shifts: Int32Matrix,
    numbers: Int32Array,
    scratch: BitRows,
    page: Int64Array,
    sink: int,
    results: BitRows,
) -> None:
    """Pass each example from the coder nodes through the fields, and copy field `sink`'s output to `results`.

    Clock `k` runs `commands[bounds[k]:bounds[k + 1]]`. Row `c` of `coders` has a coder's field and the last
    clock in which it outputs `codes[c]`. The arguments from `always` to `page` are passed on to the clock
    kernel, `advance`.
    """
    nothing, no_neurons, no_hashes = commands[:0], numbers[:0], page[:0]
    for example in range(len(results)):
        for clock in range(len(bounds) - 1):
            for coder in range(len(coders)):
                if 0 < clock <= coders[coder, 1]:
                    bits.copy(inboxes[2 * coders[coder, 0]], codes[coder, example])
                    table[coders[coder, 0]]["command_flags"] = layout.FORCE
            own = commands[bounds[clock] : bounds[clock + 1]]
            advance(
                nothing, own, no_neurons, always, table, outputs, inboxes, shifts, numbers, scratch,
                page, 0, clock, clock + 1, -1, no_hashes,
            )  # fmt: skip
        bits.copy(results[example], outputs[sink])


@kernel
def list_codes(codes: BitRows, starts: Int64Array, neurons: Int32Array) -> None:
    """Write the indices of the set bits of each row `codes[i]` to `neurons[starts[i]:starts[i + 1]]`."""
    found = np.empty(64 * codes.shape[1] + _UNROLLED, np.int32)
    for example in range(len(codes)):
        count = 0
        for word in range(codes.shape[1]):
            rest = codes[example, word]
            stop = count + popcount(rest)
            # Writing a fixed number of indices, even past the last set bit, avoids mispredicted branches.
            while True:
                for at in range(_UNROLLED):
                    found[np.uint64(count + at)] = 64 * word + lowest_bit(rest)
                    rest &= rest - ONE
                count += _UNROLLED
                if rest == NONE:
                    break
            count = stop
        code = neurons[starts[example] : starts[example + 1]]
        for at in range(len(code)):
            code[at] = found[at]


def _sum_intrinsic(lanes: int) -> Any:
    """Return a numba intrinsic that sums the weights from a pattern's neurons to `lanes` classes.

    It keeps the sums in vector registers, where numba's own code would keep them in memory.
    """

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        sums, weights, stride, neurons, count = arguments
        narrow, wide = (ir.VectorType(ir.IntType(size), lanes) for size in (32, 64))
        listed = builder.inttoptr(neurons, ir.IntType(32).as_pointer())
        total = cgutils.alloca_once_value(builder, ir.Constant(wide, None))
        with cgutils.for_range(builder, count) as loop:
            neuron = builder.zext(builder.load(builder.gep(listed, [loop.index])), ir.IntType(64))
            address = builder.inttoptr(builder.add(weights, builder.mul(neuron, stride)), narrow.as_pointer())
            row = builder.sext(builder.load(address, align=4), wide)
            builder.store(builder.add(builder.load(total), row), total)
        builder.store(builder.load(total), builder.inttoptr(sums, wide.as_pointer()), align=8)
        return ir.IntType(64)(lanes)

    signature = numba.int64(*[numba.int64] * 5)
    return intrinsic(lambda _typing, sums, weights, stride, neurons, count: (signature, emit))


_sum_8, _sum_16, _sum_32 = map(_sum_intrinsic, (LANES, 2 * LANES, 4 * LANES))


@inner
def _sum_weights(weights: Int32Matrix, code: Int32Array, sums: Int64Array) -> None:
    done, stride, listed = np.int64(0), weights.strides[0], np.int64(code.ctypes.data)
    while done < weights.shape[1]:
        left = weights.shape[1] - done
        into, column = np.int64(sums.ctypes.data) + 8 * done, np.int64(weights.ctypes.data) + 4 * done
        if left >= 4 * LANES:
            done += _sum_32(into, column, stride, listed, len(code))
        elif left >= 2 * LANES:
            done += _sum_16(into, column, stride, listed, len(code))
        else:
            done += _sum_8(into, column, stride, listed, len(code))


@inner
def _prefetch_pattern(neurons: Int32Array, starts: Int64Array, example: int) -> None:
    for at in range(4 * starts[example], 4 * starts[example + 1], LINE_BYTES):
        prefetch(np.int64(neurons.ctypes.data) + at)


@kernel_without_nrt
def sum_weights(weights: Int32Matrix, neurons: Int32Array, starts: Int64Array, sums: Int64Matrix) -> None:
    """Set `sums[i]` to each class's total weight from the neurons `neurons[starts[i]:starts[i + 1]]`."""
    for example in range(len(sums)):
        _sum_weights(weights, neurons[starts[example] : starts[example + 1]], sums[example])


@kernel
def find_rival(
    weights: Int32Matrix, code: Int32Array, label: int, known: int, margin: float, sums: Int64Array
) -> int:
    """Return the wrong class with the greatest sum for `code`, or −1 if the true one wins by the margin.

    `label` is the true class's index, and `code` the pattern's neurons. Only the first `known` classes
    compete. If `label` is the only class, its sum is compared with 0, and it is its own rival.
    """
    _sum_weights(weights, code, sums)
    rival = label
    for other in range(known):
        if other != label and (rival == label or sums[other] > sums[rival]):
            rival = other
    lead = sums[label] - (0 if rival == label else sums[rival])
    return rival if lead < margin * len(code) else -1


@kernel
def move_weights(weights: Int32Matrix, code: Int32Array, label: int, rival: int, step: int) -> None:
    """Add `step` to the weights from the neurons `code` to the class `label`; take it from `rival`'s."""
    taken = 0 if rival == label else step
    for neuron in code:
        weights[np.uint64(neuron), np.uint64(label)] += step
        weights[np.uint64(neuron), np.uint64(rival)] -= taken


@kernel
def teach_codes(
    weights: Int32Matrix,
    neurons: Int32Array,
    starts: Int64Array,
    labels: Int64Array,
    order: Int64Array,
    known: int,
    margin: float,
) -> int:
    """Train the weights on the patterns in `order`, and return the updated count of classes, `known`.

    `labels` has each pattern's class. Classes must be numbered in the order in which they are first taught.
    """
    sums = np.empty(weights.shape[1], np.int64)
    for position, example in enumerate(order):
        # The processor cannot foresee a shuffled order, and would wait for each pattern to be loaded.
        _prefetch_pattern(neurons, starts, order[min(position + 1, len(order) - 1)])
        code, label = neurons[starts[example] : starts[example + 1]], labels[example]
        known = max(known, label + 1)
        rival = find_rival(weights, code, label, known, margin, sums)
        if rival >= 0:
            move_weights(weights, code, label, rival, 1)
    return known
