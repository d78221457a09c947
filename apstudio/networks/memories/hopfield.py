"""The Hopfield net: four learning rules, with synchronous or asynchronous updating."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.i18n import _
from apstudio.model.elements import Node
from apstudio.model.project import Project
from apstudio.networks.memories import explanations
from apstudio.networks.memories.attractor_memory import AttractorMemory
from apstudio.networks.memories.kernels import recall_synchronously, update_asynchronously
from apstudio.networks.memories.pattern_matrix import PatternMatrix
from apstudio.networks.memories.patterns import ZERO_TOLERANCE, Reals, Signs, sign_or_previous
from apstudio.runtime.behaviour import State
from apstudio.runtime.explanation import Explanation
from apstudio.runtime.rng import random_order

_ALPHA_CLOCKS = 10
_STEPS_PER_CLOCK = 4
_TOLERANCE = 1e-3
_CRITICAL_LOAD = 0.138
# Above this many patterns per neuron, self-weights dominate: patterns are stable, but no noise is removed.
_PROJECTION_LOAD = 0.5
_STABILITY_TEST_CLOCKS = 50
# A batch is small enough for its overlaps to stay in the CPU cache while all neurons are updated.
_BATCH_ROWS = 64
_MAX_CLOCKS = 2**62


def descend(levels: Reals, by_neuron: Reals, alpha: float) -> Reals:
    """Return a continuous Hopfield net's levels x after one clock of gradient descent on its energy.

    The energy is (α·Σ(x² − 1)² − |x·by_neuron|²) / 2, where `by_neuron` has a column per stored pattern. The
    convex quartic term is taken at the end of a step and the concave rest at its start, so the energy falls
    whatever α is. Each step then solves a cubic in x, which has one real root.
    """
    time = 1 / len(by_neuron)
    cubic = 2 * alpha * time
    scale = np.sqrt(3 * cubic)
    for _step in range(_STEPS_PER_CLOCK):
        pushed = (1 + cubic) * levels + time * np.linalg.multi_dot([levels, by_neuron, by_neuron.T])
        levels = 2 / scale * np.sinh(np.arcsinh(1.5 * scale * pushed) / 3)
    return levels


def _has_converged(before: Reals, after: Reals) -> np.ndarray:
    """Return, for each row of neuron levels, whether none moved by over a thousandth of the largest."""
    return np.asarray(np.abs(after - before).max(axis=-1) <= _TOLERANCE * np.abs(before).max(axis=-1))


class Hopfield(AttractorMemory):
    """Runs a Hopfield net as a node of a project.

    The weight matrix is never built. Under every rule it is F·Fᵀ − d·I, where F's columns are the patterns or
    a basis of them, and d is the number of patterns under Hebb's rule and otherwise 0. The state's `phase`
    counts the clocks since a cue for as long as α, the continuous rule's pull towards ±1, is changing.
    """

    def __init__(self, project: Project, node: Node) -> None:
        super().__init__(project, node)
        self._rule = self.settings["rule"]
        self._asynchronous = self.settings["updating"] == "asynchronous"
        self._alpha_clocks = _ALPHA_CLOCKS if self.settings["final_alpha"] else 0

    @property
    def capacity(self) -> float:
        return self.size * (_PROJECTION_LOAD if self._rule == "projection" else _CRITICAL_LOAD)

    def recall_step(self, state: State, clock: int) -> State:
        if not state["signs"].any():
            return state
        if self._rule == "continuous":
            return self._descend(state)
        signs = self._update(self.stored(state), state["signs"][None], clock)[0]
        return state if np.array_equal(signs, state["signs"]) else {**state, **self._activity(signs)}

    def recall(self, state: State, cues: Iterable[Any], clocks: int) -> Signs:
        self._require_valid_patterns()
        return self._recall_rows(self.stored(state), self._parse_rows(cues), clocks)

    def values(self, state: State) -> NDArray[Any]:
        return state["levels"] if self._rule == "continuous" and state["levels"].size else state["signs"]

    def energy(self, state: State) -> float:
        stored, values = self.stored(state), self.values(state).astype(float)
        if self._rule == "continuous":
            pull = self._alpha(int(state["phase"])) * np.sum((values**2 - 1) ** 2)
            return float(pull - np.sum((values @ stored.by_neuron) ** 2)) / 2
        overlaps = values @ self._factor(stored)
        return float(self._diagonal(stored) * (values @ values) - overlaps @ overlaps) / 2

    def weights(self, stored: PatternMatrix, steps: tuple[int, int] = (1, 1)) -> Reals:
        factor, (rows, columns) = self._factor(stored), (np.arange(0, self.size, step) for step in steps)
        diagonal = self._diagonal(stored) * (rows[:, None] == columns)
        return np.asarray(factor[rows] @ factor[columns].T - diagonal)

    def _factor(self, stored: PatternMatrix) -> NDArray[np.float64]:
        return stored.basis if self._rule == "projection" else stored.by_neuron

    def _diagonal(self, stored: PatternMatrix) -> int:
        return len(stored.rows) if self._rule == "hebb" else 0

    def _alpha(self, age: int) -> float:
        """Return α, the weight of the energy term that pulls levels to ±1, `age` clocks after a cue.

        It moves geometrically from the setting `alpha` to `final_alpha`, if that is set.
        """
        first, final = self.settings["alpha"], self.settings["final_alpha"]
        return float(first * ((final or first) / first) ** (min(max(age, 0), _ALPHA_CLOCKS) / _ALPHA_CLOCKS))

    def _update_order(self, clock: int) -> NDArray[np.int64]:
        return random_order(self._rng_key("order", clock), self.size)

    def _can_use_bit_kernel(self, stored: PatternMatrix) -> bool:
        """Return whether the fast recall on packed bits applies: integer weights and few enough patterns."""
        return self._rule != "projection" and 0 < len(stored.rows) <= self.size

    def _recall_with_bits(self, stored: PatternMatrix, rows: Signs, clocks: int) -> Signs:
        rows, clocks = rows.copy(), min(clocks, _MAX_CLOCKS + clocks % 2)
        overlaps, sums = np.empty(len(stored.rows), np.int64), np.empty(self.size, np.int64)
        earlier = np.empty(self.size, np.int8)
        recall_synchronously(*stored.packed, self._diagonal(stored), clocks, rows, overlaps, sums, earlier)
        return rows

    def _update_synchronously(self, stored: PatternMatrix, rows: Signs) -> Signs:
        if self._can_use_bit_kernel(stored):
            return self._recall_with_bits(stored, rows, 1)
        factor = stored.basis if self._rule == "projection" else stored.matrix.T
        values = rows.astype(factor.dtype)
        sums = np.linalg.multi_dot([values, factor, factor.T])
        values *= self._diagonal(stored)
        sums -= values
        return sign_or_previous(sums, rows)

    def _update(self, stored: PatternMatrix, rows: Signs, clock: int) -> Signs:
        if not self._asynchronous:
            return self._update_synchronously(stored, rows)
        factor, order, rows = self._factor(stored), self._update_order(clock), rows.copy()
        for start in range(0, len(rows), _BATCH_ROWS):
            part = rows[start : start + _BATCH_ROWS]
            overlaps = np.zeros((len(part), factor.shape[1]))
            update_asynchronously(factor, self._diagonal(stored), order, part, overlaps)
        return rows

    def _descend(self, state: State) -> State:
        age, before = int(state["phase"]), self.values(state).astype(float)
        levels = descend(before, self.stored(state).by_neuron, self._alpha(age + 1))
        if age >= self._alpha_clocks and _has_converged(before, levels):
            return state
        started = self._activity(sign_or_previous(levels, state["signs"]), min(age + 1, self._alpha_clocks))
        return {**state, **started, "levels": levels}

    def _recall_rows(self, stored: PatternMatrix, rows: Signs, clocks: int) -> Signs:
        """Return the state that each cue reaches in `clocks` clocks. Fixed points and cycles end early."""
        if self._rule == "continuous":
            return self._recall_by_descent(stored, rows, clocks)
        if self._can_use_bit_kernel(stored) and not self._asynchronous:
            return self._recall_with_bits(stored, rows, clocks)
        before, now = rows, self._update(stored, rows, 1)
        result, moving = now.copy(), np.arange(len(rows))
        for clock in range(2, clocks + 1):
            changed = (now != before).any(axis=1)
            if not changed.any():
                break
            moving, before, now = moving[changed], before[changed], now[changed]
            result[moving] = after = self._update(stored, now, clock)
            oscillates = (after == before).all(axis=1)
            if (clocks - clock) % 2:
                result[moving[oscillates]] = now[oscillates]
            moving, before, now = moving[~oscillates], now[~oscillates], after[~oscillates]
        return result

    def _recall_by_descent(self, stored: PatternMatrix, rows: Signs, clocks: int) -> Signs:
        levels, moving = rows.astype(float), np.arange(len(rows))
        for age in range(clocks):
            after = descend(levels[moving], stored.by_neuron, self._alpha(age + 1))
            going = ~_has_converged(levels[moving], after) | (age < self._alpha_clocks)
            moving = moving[going]
            if not len(moving):
                break
            levels[moving] = after[going]
        return sign_or_previous(levels, rows)

    def _unstable_mask(self, stored: PatternMatrix) -> NDArray[np.bool_]:
        if self._rule == "continuous":
            after = self._recall_rows(stored, stored.rows, _STABILITY_TEST_CLOCKS)
        else:
            after = self._update_synchronously(stored, stored.rows)
        return np.asarray((after != stored.rows).any(axis=1))

    def _explain_recall(self, before: State, after: State, clock: int, neuron: int) -> Explanation:
        stored, values = self.stored(before), self.values(before).astype(float)
        clocks = np.full(self.size, clock - 1)
        if self._asynchronous and self._rule != "continuous":
            order = self._update_order(clock)
            earlier = order[: np.flatnonzero(order == neuron)[0]]
            values[earlier], clocks[earlier] = after["signs"][earlier], clock
        factor = self._factor(stored)
        weights = factor @ factor[neuron]
        weights[neuron] -= self._diagonal(stored)
        total = float(weights @ values)
        causes = explanations.neuron_causes(self.node.id, weights, values, clocks)
        if self._rule != "projection":
            own = values[neuron] if self._rule == "hebb" else 0
            causes[:0] = explanations.pattern_causes(stored.names, values @ factor * factor[neuron] - own)
        if self._rule != "continuous":
            return explanations.explain_sum(total if abs(total) > ZERO_TOLERANCE else 0, causes)
        text = _("The patterns pulled with {sum:.4g}, and its level went from {old:.4g} to {new:.4g}.")
        text = text.format(sum=total, old=values[neuron], new=self.values(after)[neuron])
        return Explanation("descent", text, tuple(causes), total)
