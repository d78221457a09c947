"""The numba kernels for an inference step and a whole run. Importing this module loads numba.

numba's cache notices edits only in a function's own file, so everything these kernels call is here.
"""

import math
from typing import Annotated, TypeAlias

import numba
import numpy as np
from numpy.typing import NDArray

from apstudio.runtime.kernels.jit import FloatArray, Int32Array, inner, kernel

_VECTOR = numba.types.Array(numba.float64, 1, "C", readonly=True)
_INDEX_VECTOR = numba.types.Array(numba.int32, 1, "C", readonly=True)
Vector: TypeAlias = Annotated[NDArray[np.float64], _VECTOR]
Rows: TypeAlias = Annotated[NDArray[np.float64], numba.float64[:, ::1]]
Log: TypeAlias = Annotated[NDArray[np.float64], numba.float64[:, :, ::1]]
IndexVector: TypeAlias = Annotated[NDArray[np.int32], _INDEX_VECTOR]

RULES = {"kosko": (KOSKO := 0), "modified_kosko": 1, "rescale": (RESCALE := 2)}
SQUASHES = {"trivalent": (TRIVALENT := 0), "bivalent": 1, "sigmoid": (SIGMOID := 2), "tanh": (TANH := 3)}


Wiring: TypeAlias = Annotated[
    tuple[IndexVector, IndexVector, Vector, Vector, IndexVector, int, int, float],
    numba.types.Tuple(
        (
            _INDEX_VECTOR,
            _INDEX_VECTOR,
            _VECTOR,
            _VECTOR,
            _INDEX_VECTOR,
            numba.int64,
            numba.int64,
            numba.float64,
        )
    ),
]
"""A map as the kernels take it: (causes, effects, weights, noise, frozen, rule, squash, steepness).

The first three have an item per link. A sum no larger than its concept's `noise` is rounding error and counts
as zero, as 0.1 + 0.2 − 0.3 does. `frozen` lists the concepts without causes that keep their levels.
"""
Real: TypeAlias = Annotated[float, numba.float64]

_LN2_HIGH, _LN2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10
_SERIES = tuple(1 / math.factorial(power) for power in range(13, 0, -1))
# An oscillation that loses less than this fraction of its amplitude in a period is a true cycle.
_MIN_DECAY = 1e-7
# An oscillation is also a true cycle if it keeps this fraction of its amplitude through the second half of
# the extra steps.
_SUSTAINED_RATIO, _MIN_LOOKAHEAD = 0.99, 1000


@inner
def _expm1(x: float) -> float:
    """Return eˣ − 1 to within a few ulps. Unlike the C library's, this lets a loop use SIMD."""
    x = min(max(x, -700.0), 700.0)
    doublings = np.rint(x * (1 / math.log(2)))
    rest = x - doublings * _LN2_HIGH - doublings * _LN2_LOW
    series = 0.0
    for coefficient in _SERIES:
        series = (series + coefficient) * rest
    scale = np.int64((np.int64(np.int32(doublings)) + 1023) << 52).view(np.float64)
    return scale * series + (scale - 1.0)


@inner
def _sum(wiring: Wiring, levels: Vector, sums: FloatArray) -> None:
    causes, effects, weights, _noise, _frozen, rule, _squash, _steepness = wiring
    gain, shift = (2.0, 1.0) if rule == RESCALE else (1.0, 0.0)
    own = 0.0 if rule == KOSKO else 1.0
    for concept in range(len(sums)):
        sums[concept] = own * (gain * levels[concept] - shift)
    for link in range(len(weights)):
        sums[np.uint32(effects[link])] += weights[link] * (gain * levels[np.uint32(causes[link])] - shift)


@inner
def _squash_smoothly(squash: int, steepness: float, sums: FloatArray) -> None:
    if squash == SIGMOID:
        for at in range(len(sums)):
            sums[at] = 1.0 / (2.0 + _expm1(-steepness * sums[at]))
    else:
        for at in range(len(sums)):
            grown = _expm1(2.0 * steepness * abs(sums[at]))
            sums[at] = math.copysign(grown / (grown + 2.0), sums[at]) + 0.0


@inner
def _step(wiring: Wiring, clamped: IndexVector, before: Vector, after: FloatArray) -> None:
    """Write the next levels to `after`. Clamped and frozen concepts keep their levels."""
    _causes, _effects, _weights, noise, frozen, _rule, squash, steepness = wiring
    _sum(wiring, before, after)
    if squash in (SIGMOID, TANH):
        _squash_smoothly(squash, steepness, after)
    else:
        lowest = -1.0 if squash == TRIVALENT else 0.0
        for concept in range(len(after)):
            total, zero = after[concept], noise[concept]
            after[concept] = 1.0 if total > zero else lowest if total < -zero else 0.0
    for concept in clamped:
        after[concept] = before[concept]
    for concept in frozen:
        after[concept] = before[concept]


@inner
def _distance(one: Vector, other: Vector) -> float:
    # Non-negative floats order as their bits do, and a maximum of integers can use SIMD.
    farthest = 0
    for concept in range(len(one)):
        farthest = max(farthest, np.float64(abs(one[concept] - other[concept])).view(np.int64))  # type: ignore[assignment]
    return np.int64(farthest).view(np.float64)


@inner
def _copy(source: Vector, target: FloatArray) -> None:
    for concept in range(len(source)):
        target[concept] = source[concept]


@inner
def _find_period(
    wiring: Wiring, clamped: IndexVector, tolerance: float, max_steps: int, final: FloatArray, scratch: Rows
) -> tuple[int, int]:
    """Run a map from `scratch[0]`. Unless it cycles, write the last levels to `final`.

    Return (steps, period): period 1 at a steady state, else `max_steps` and the cycle's length or 0 for none.
    Cycles are found by Brent's algorithm. A decaying oscillation also nearly repeats itself, so the run goes
    on past `max_steps` to see whether its amplitude falls.
    """
    now, ahead, anchor = scratch[1], scratch[2], scratch[3]
    _copy(scratch[0], now)
    _copy(now, anchor)
    anchored, period, amplitude, earlier_amplitude = 0, 0, 0.0, 0.0
    for step in range(1, 4 * max(max_steps, _MIN_LOOKAHEAD)):
        _step(wiring, clamped, now, ahead)
        moved = _distance(now, ahead)
        now, ahead = ahead, now
        if moved <= tolerance and step <= max_steps:
            _copy(now, final)
            return step, 1
        if moved <= tolerance:
            return max_steps, 0
        if step == max_steps:
            _copy(now, final)
        amplitude, gap = max(amplitude, moved), _distance(now, anchor)
        if gap <= tolerance and period == 0:
            period = step - anchored
        if gap <= min(tolerance, _MIN_DECAY * amplitude):
            return max_steps, period
        if step - anchored > min(anchored, max_steps):
            if anchored >= max_steps and (anchored >= _MIN_LOOKAHEAD or period == 0):
                break
            if 2 * step <= max(max_steps, _MIN_LOOKAHEAD):
                earlier_amplitude = amplitude
            _copy(now, anchor)
            anchored, period, amplitude = step, 0, 0.0
    return max_steps, period * (amplitude >= _SUSTAINED_RATIO * earlier_amplitude)


@inner
def _find_cycle_start(
    wiring: Wiring,
    clamped: IndexVector,
    tolerance: float,
    max_steps: int,
    period: int,
    final: FloatArray,
    scratch: Rows,
) -> tuple[int, int]:
    behind, now, ahead = scratch[0], scratch[1], scratch[2]
    _copy(behind, now)
    for step in range(1, max_steps + 1):
        _step(wiring, clamped, now, ahead)
        now, ahead = ahead, now
        if step > period:
            _step(wiring, clamped, behind, ahead)
            behind, ahead = ahead, behind
        if step >= period and _distance(behind, now) <= tolerance:
            _copy(now, final)
            return step, period
    return max_steps, 0


@kernel
def run_all(
    wiring: Wiring,
    clamped: IndexVector,
    bounds: IndexVector,
    tolerance: Real,
    max_steps: int,
    levels: Rows,
    steps: Int32Array,
    periods: Int32Array,
) -> None:
    """Run a map from each row of `levels` until it settles or cycles. The row gets the final levels.

    Row i holds the concepts `clamped[bounds[i]:bounds[i+1]]` fixed. Each run's length is written to `steps`,
    and its period to `periods`.
    """
    scratch = np.empty((4, levels.shape[1]))
    for run in range(len(levels)):
        own, final = clamped[bounds[run] : bounds[run + 1]], levels[run]
        _copy(final, scratch[0])
        taken, period = _find_period(wiring, own, tolerance, max_steps, final, scratch)
        if period > 1:
            taken, period = _find_cycle_start(wiring, own, tolerance, max_steps, period, final, scratch)
        steps[run], periods[run] = taken, period


@kernel
def trace(wiring: Wiring, clamped: IndexVector, start: Vector, skipped: int, states: Rows) -> None:
    """Run a map from `start`, and write its levels after `skipped + i` steps to each row `states[i]`."""
    ahead = np.empty(len(start))
    _copy(start, states[0])
    for _skipped in range(skipped):
        _step(wiring, clamped, states[0], ahead)
        _copy(ahead, states[0])
    for row in range(1, len(states)):
        _step(wiring, clamped, states[row - 1], states[row])


@inner
def _link_at(wiring: Wiring, by_effect: IndexVector, at: int, end: int) -> tuple[int, float]:
    """Return the cause and the weight of the link `by_effect[at]`, or zeros if `at` has reached `end`."""
    if at < end:
        return int(wiring[0][by_effect[at]]), wiring[2][by_effect[at]]
    return 0, 0.0


@inner
def _step_together(
    wiring: Wiring, by_effect: IndexVector, bounds: IndexVector, before: Rows, inputs: Rows, after: Rows
) -> None:
    """Compute one inference step of many runs, a column each, without clamps. It rounds as `_step` does.

    `inputs` is `before` itself or, under the rescaled rule, scratch space for the levels mapped to 2x − 1.
    """
    _causes, _effects, _weights, noise, _frozen, rule, squash, steepness = wiring
    own, lowest = 0.0 if rule == KOSKO else 1.0, -1.0 if squash == TRIVALENT else 0.0
    runs = before.shape[1]
    if rule == RESCALE:
        for concept in range(len(before)):
            for run in range(runs):
                inputs[concept, run] = 2.0 * before[concept, run] - 1.0
    for concept in range(len(before)):
        # Links are taken four at a time, since reading and writing the sums costs more than adding.
        first, last = bounds[concept], bounds[concept + 1]
        for at in range(first, max(last, first + 1), 4):
            cause1, weight1 = _link_at(wiring, by_effect, at, last)
            cause2, weight2 = _link_at(wiring, by_effect, at + 1, last)
            cause3, weight3 = _link_at(wiring, by_effect, at + 2, last)
            cause4, weight4 = _link_at(wiring, by_effect, at + 3, last)
            for run in range(runs):
                total = own * inputs[concept, run] if at == first else after[concept, run]
                total = total + weight1 * inputs[cause1, run] + weight2 * inputs[cause2, run]
                after[concept, run] = total + weight3 * inputs[cause3, run] + weight4 * inputs[cause4, run]
        if squash in (SIGMOID, TANH):
            _squash_smoothly(squash, steepness, after[concept])
        else:
            zero = noise[concept]
            for run in range(runs):
                total = after[concept, run]
                after[concept, run] = 1.0 if total > zero else lowest if total < -zero else 0.0


@kernel
def advance_together(
    wiring: Wiring,
    by_effect: IndexVector,
    bounds: IndexVector,
    clamped: IndexVector,
    levers: IndexVector,
    target: int,
    mixing: Vector,
    levels: Rows,
    log: Log,
) -> None:
    """Advance many runs of a map by `len(log)` steps, in place. Each run is a column of `levels`, for SIMD.

    The concepts in `clamped` keep their levels in all runs. In run i, so does the concept `levers[i]`. The
    links into concept c are `by_effect[bounds[c]:bounds[c+1]]`. For each step and run, `log` gets the level
    of the concept `target`, the greatest change of any level, and a few checksums that reveal a repeated
    state. A checksum is a sum of levels weighted by `mixing`.
    """
    before, after = levels, np.empty_like(levels)
    rescaled = np.empty_like(levels)
    runs, checksums = levels.shape[1], log.shape[1] - 2
    for step in range(len(log)):
        _step_together(wiring, by_effect, bounds, before, rescaled if wiring[5] == RESCALE else before, after)
        for concept in clamped:
            _copy(before[concept], after[concept])
        for run in range(runs):
            after[levers[run], run] = before[levers[run], run]
        _copy(after[target], log[step, 0])
        for concept in range(len(levels)):
            row, share = 2 + concept % checksums, mixing[concept]
            for run in range(runs):
                log[step, 1, run] = max(log[step, 1, run], abs(after[concept, run] - before[concept, run]))
            for run in range(runs):
                log[step, row, run] += share * after[concept, run]
        before, after = after, before
    for concept in range(len(levels)):
        _copy(before[concept], levels[concept])


@kernel
def sum_causes(wiring: Wiring, levels: Vector, sums: FloatArray) -> None:
    _sum(wiring, levels, sums)
