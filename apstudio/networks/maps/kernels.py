"""The one implementation of a step and of a run. Importing it loads numba.

numba notices an edit only in a function's own file, so all that these kernels call is here.
"""

import math
from typing import Annotated, TypeAlias

import numba
import numpy as np
from numpy.typing import NDArray

from apstudio.runtime.kernels.jit import Numbers, Shares, inner, kernel

_VECTOR = numba.types.Array(numba.float64, 1, "C", readonly=True)
_PLACES = numba.types.Array(numba.int32, 1, "C", readonly=True)
Vector: TypeAlias = Annotated[NDArray[np.float64], _VECTOR]
Rows: TypeAlias = Annotated[NDArray[np.float64], numba.float64[:, ::1]]
Places: TypeAlias = Annotated[NDArray[np.int32], _PLACES]

RULES = {"kosko": (KOSKO := 0), "modified_kosko": 1, "rescale": (RESCALE := 2)}
SQUASHES = {"trivalent": (TRIVALENT := 0), "bivalent": 1, "sigmoid": (SIGMOID := 2), "tanh": (TANH := 3)}


Wiring: TypeAlias = Annotated[
    tuple[Places, Places, Vector, Vector, Places, int, int, float],
    numba.types.Tuple((_PLACES, _PLACES, _VECTOR, _VECTOR, _PLACES, numba.int64, numba.int64, numba.float64)),
]
"""Causes, effects, weights, noise, frozen concepts, rule, squash, steepness.

A sum within its concept's noise is zero but for rounding, as 0.1 + 0.2 − 0.3 is.
"""
Real: TypeAlias = Annotated[float, numba.float64]

_LN2_HIGH, _LN2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10
_SERIES = tuple(1 / math.factorial(power) for power in range(13, 0, -1))
# A swing that loses less than this share of itself in a period is not dying away.
_LASTING = 1e-7
# Failing that, one that keeps this share of itself through the second half of a long look.
_STEADY, _LONG_LOOK = 0.99, 1000


@inner
def _expm1(x: float) -> float:
    """eˣ − 1 to a few units in the last place. Unlike the C library's, it lets a loop use SIMD."""
    x = min(max(x, -700.0), 700.0)
    doublings = np.rint(x * (1 / math.log(2)))
    rest = x - doublings * _LN2_HIGH - doublings * _LN2_LOW
    series = 0.0
    for coefficient in _SERIES:
        series = (series + coefficient) * rest
    scale = np.int64((np.int64(np.int32(doublings)) + 1023) << 52).view(np.float64)
    return scale * series + (scale - 1.0)


@inner
def _sum(wiring: Wiring, levels: Vector, sums: Shares) -> None:
    causes, effects, weights, _noise, _frozen, rule, _squash, _steepness = wiring
    gain, shift = (2.0, 1.0) if rule == RESCALE else (1.0, 0.0)
    own = 0.0 if rule == KOSKO else 1.0
    for concept in range(len(sums)):
        sums[concept] = own * (gain * levels[concept] - shift)
    for link in range(len(weights)):
        sums[np.uint32(effects[link])] += weights[link] * (gain * levels[np.uint32(causes[link])] - shift)


@inner
def _step(wiring: Wiring, clamped: Places, before: Vector, after: Shares) -> None:
    """Clamped and frozen concepts keep the level that they have."""
    _causes, _effects, _weights, noise, frozen, _rule, squash, steepness = wiring
    _sum(wiring, before, after)
    if squash == SIGMOID:
        for concept in range(len(after)):
            after[concept] = 1.0 / (2.0 + _expm1(-steepness * after[concept]))
    elif squash == TANH:
        for concept in range(len(after)):
            grown = _expm1(2.0 * steepness * abs(after[concept]))
            after[concept] = math.copysign(grown / (grown + 2.0), after[concept]) + 0.0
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
def _copy(source: Vector, target: Shares) -> None:
    for concept in range(len(source)):
        target[concept] = source[concept]


@inner
def _fate(
    wiring: Wiring, clamped: Places, tolerance: float, most: int, final: Shares, spare: Rows
) -> tuple[int, int]:
    """Run from `spare[0]`. Gives the steps and the period: 1 if stable and 0 if it goes nowhere.

    Cycles are found as Brent does, against an anchor that moves on after ever longer stretches. A swing that
    is dying away also returns within the tolerance, so the run looks past `most` to tell the two apart.
    """
    now, ahead, anchor = spare[1], spare[2], spare[3]
    _copy(spare[0], now)
    _copy(now, anchor)
    anchored, period, swing, earlier_swing = 0, 0, 0.0, 0.0
    for step in range(1, 4 * max(most, _LONG_LOOK)):
        _step(wiring, clamped, now, ahead)
        moved = _distance(now, ahead)
        now, ahead = ahead, now
        if moved <= tolerance and step <= most:
            _copy(now, final)
            return step, 1
        if moved <= tolerance:
            return most, 0
        if step == most:
            _copy(now, final)
        swing, missed = max(swing, moved), _distance(now, anchor)
        if missed <= tolerance and period == 0:
            period = step - anchored
        if missed <= min(tolerance, _LASTING * swing):
            return most, period
        if step - anchored > min(anchored, most):
            if anchored >= most and (anchored >= _LONG_LOOK or period == 0):
                break
            if 2 * step <= max(most, _LONG_LOOK):
                earlier_swing = swing
            _copy(now, anchor)
            anchored, period, swing = step, 0, 0.0
    return most, period * (swing >= _STEADY * earlier_swing)


@inner
def _first_return(
    wiring: Wiring, clamped: Places, tolerance: float, most: int, period: int, final: Shares, spare: Rows
) -> tuple[int, int]:
    behind, now, ahead = spare[0], spare[1], spare[2]
    _copy(behind, now)
    for step in range(1, most + 1):
        _step(wiring, clamped, now, ahead)
        now, ahead = ahead, now
        if step > period:
            _step(wiring, clamped, behind, ahead)
            behind, ahead = ahead, behind
        if step >= period and _distance(behind, now) <= tolerance:
            _copy(now, final)
            return step, period
    return most, 0


@kernel
def run_all(
    wiring: Wiring,
    clamped: Places,
    bounds: Places,
    tolerance: Real,
    most: int,
    levels: Rows,
    steps: Numbers,
    periods: Numbers,
) -> None:
    """Each row of `levels` goes from its start to its end. Its clamps lie between two of `bounds`."""
    spare = np.empty((4, levels.shape[1]))
    for run in range(len(levels)):
        own, final = clamped[bounds[run] : bounds[run + 1]], levels[run]
        _copy(final, spare[0])
        taken, period = _fate(wiring, own, tolerance, most, final, spare)
        if period > 1:
            taken, period = _first_return(wiring, own, tolerance, most, period, final, spare)
        steps[run], periods[run] = taken, period


@kernel
def trace(wiring: Wiring, clamped: Places, start: Vector, skipped: int, states: Rows) -> None:
    """Fill `states` with the levels after `skipped` steps, one more step, and so on."""
    ahead = np.empty(len(start))
    _copy(start, states[0])
    for _skipped in range(skipped):
        _step(wiring, clamped, states[0], ahead)
        _copy(ahead, states[0])
    for row in range(1, len(states)):
        _step(wiring, clamped, states[row - 1], states[row])


@kernel
def sum_causes(wiring: Wiring, levels: Vector, sums: Shares) -> None:
    _sum(wiring, levels, sums)
