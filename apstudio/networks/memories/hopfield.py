"""The Hopfield net under its four rules and two ways of updating."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.i18n import _
from apstudio.model.elements import Node
from apstudio.model.project import Project
from apstudio.networks.memories import continuous, explaining
from apstudio.networks.memories.kernels import recall_at_once, update_in_turn
from apstudio.networks.memories.memory import Memory
from apstudio.networks.memories.signs import ZERO, Reals, Signs, decided, shuffled
from apstudio.networks.memories.stored import Stored
from apstudio.runtime.behaviour import State
from apstudio.runtime.explanation import Account

_CRITICAL_LOAD = 0.138
# Past this load a neuron's weight on itself outweighs the rest: patterns stay, but nothing is mended.
_PROJECTION_LOAD = 0.5
_CLOCKS_TO_JUDGE_STABILITY = 50
# So few that their overlaps stay in the processor's cache through a sweep.
_ROWS_IN_A_SWEEP = 64
_ENDLESS = 2**62


class Hopfield(Memory):
    """Every rule has weights of the form F·Fᵀ − d·I. The phase counts clocks while α changes."""

    def __init__(self, project: Project, node: Node) -> None:
        super().__init__(project, node)
        self._rule = self.settings["rule"]
        self._in_turn = self.settings["updating"] == "asynchronous"
        self._alpha_clocks = continuous.ALPHA_CLOCKS if self.settings["final_alpha"] else 0

    @property
    def capacity(self) -> float:
        return self.size * (_PROJECTION_LOAD if self._rule == "projection" else _CRITICAL_LOAD)

    def relax(self, state: State, clock: int) -> State:
        if not state["signs"].any():
            return state
        if self._rule == "continuous":
            return self._descended(state)
        signs = self._updated(self.stored(state), state["signs"][None], clock)[0]
        return state if np.array_equal(signs, state["signs"]) else {**state, **self._started(signs)}

    def recall(self, state: State, cues: Iterable[Any], clocks: int) -> Signs:
        self._check_sound()
        return self._recalled(self.stored(state), self._rows(cues), clocks)

    def values(self, state: State) -> NDArray[Any]:
        return state["levels"] if self._rule == "continuous" and state["levels"].size else state["signs"]

    def energy(self, state: State) -> float:
        stored, values = self.stored(state), self.values(state).astype(float)
        if self._rule == "continuous":
            return continuous.energy(values, stored.by_neuron, self._alpha(int(state["phase"])))
        overlaps = values @ self._factor(stored)
        return float(self._diagonal(stored) * (values @ values) - overlaps @ overlaps) / 2

    def weights(self, stored: Stored) -> Reals:
        factor = self._factor(stored)
        weights: Reals = factor @ factor.T - self._diagonal(stored) * np.eye(self.size)
        return weights

    def _factor(self, stored: Stored) -> NDArray[np.float64]:
        return stored.basis if self._rule == "projection" else stored.by_neuron

    def _diagonal(self, stored: Stored) -> int:
        return len(stored.rows) if self._rule == "hebb" else 0

    def _alpha(self, age: int) -> float:
        return continuous.alpha_at(max(age, 0), self.settings["alpha"], self.settings["final_alpha"])

    def _order(self, clock: int) -> NDArray[np.int64]:
        return shuffled(self._key("order", clock), self.size)

    def _suits_bits(self, stored: Stored) -> bool:
        """Projection's sums are not whole numbers. With more patterns than neurons, products are quicker."""
        return self._rule != "projection" and 0 < len(stored.rows) <= self.size

    def _by_bits(self, stored: Stored, rows: Signs, clocks: int) -> Signs:
        rows, clocks = rows.copy(), min(clocks, _ENDLESS + clocks % 2)
        overlaps, sums = np.empty(len(stored.rows), np.int64), np.empty(self.size, np.int64)
        earlier = np.empty(self.size, np.int8)
        recall_at_once(*stored.packed, self._diagonal(stored), clocks, rows, overlaps, sums, earlier)
        return rows

    def _at_once(self, stored: Stored, rows: Signs) -> Signs:
        if self._suits_bits(stored):
            return self._by_bits(stored, rows, 1)
        factor = stored.basis if self._rule == "projection" else stored.matrix.T
        values = rows.astype(factor.dtype)
        sums = np.linalg.multi_dot([values, factor, factor.T])
        values *= self._diagonal(stored)
        sums -= values
        return decided(sums, rows)

    def _updated(self, stored: Stored, rows: Signs, clock: int) -> Signs:
        if not self._in_turn:
            return self._at_once(stored, rows)
        factor, order, rows = self._factor(stored), self._order(clock), rows.copy()
        for start in range(0, len(rows), _ROWS_IN_A_SWEEP):
            part = rows[start : start + _ROWS_IN_A_SWEEP]
            overlaps = np.zeros((len(part), factor.shape[1]))
            update_in_turn(factor, self._diagonal(stored), order, part, overlaps)
        return rows

    def _descended(self, state: State) -> State:
        age, before = int(state["phase"]), self.values(state).astype(float)
        levels = continuous.descend(before, self.stored(state).by_neuron, self._alpha(age + 1))
        if age >= self._alpha_clocks and continuous.at_rest(before, levels):
            return state
        started = self._started(decided(levels, state["signs"]), min(age + 1, self._alpha_clocks))
        return {**state, **started, "levels": levels}

    def _recalled(self, stored: Stored, rows: Signs, clocks: int) -> Signs:
        """A row is dropped from the work once it rests or swings, so many clocks cost nothing."""
        if self._rule == "continuous":
            return self._recalled_by_descent(stored, rows, clocks)
        if self._suits_bits(stored) and not self._in_turn:
            return self._by_bits(stored, rows, clocks)
        before, now = rows, self._updated(stored, rows, 1)
        result, moving = now.copy(), np.arange(len(rows))
        for clock in range(2, clocks + 1):
            changed = (now != before).any(axis=1)
            if not changed.any():
                break
            moving, before, now = moving[changed], before[changed], now[changed]
            result[moving] = after = self._updated(stored, now, clock)
            swings = (after == before).all(axis=1)
            if (clocks - clock) % 2:
                result[moving[swings]] = now[swings]
            moving, before, now = moving[~swings], now[~swings], after[~swings]
        return result

    def _recalled_by_descent(self, stored: Stored, rows: Signs, clocks: int) -> Signs:
        levels, moving = rows.astype(float), np.arange(len(rows))
        for age in range(clocks):
            after = continuous.descend(levels[moving], stored.by_neuron, self._alpha(age + 1))
            going = ~continuous.at_rest(levels[moving], after) | (age < self._alpha_clocks)
            moving = moving[going]
            if not len(moving):
                break
            levels[moving] = after[going]
        return decided(levels, rows)

    def _disturbed(self, stored: Stored) -> NDArray[np.bool_]:
        if self._rule == "continuous":
            after = self._recalled(stored, stored.rows, _CLOCKS_TO_JUDGE_STABILITY)
        else:
            after = self._at_once(stored, stored.rows)
        return np.asarray((after != stored.rows).any(axis=1))

    def _explain_recall(self, before: State, after: State, clock: int, neuron: int) -> Account:
        stored, values = self.stored(before), self.values(before).astype(float)
        clocks = np.full(self.size, clock - 1)
        if self._in_turn and self._rule != "continuous":
            order = self._order(clock)
            earlier = order[: np.flatnonzero(order == neuron)[0]]
            values[earlier], clocks[earlier] = after["signs"][earlier], clock
        factor = self._factor(stored)
        weights = factor @ factor[neuron]
        weights[neuron] -= self._diagonal(stored)
        total = float(weights @ values)
        causes = explaining.neuron_causes(self.node.id, weights, values, clocks)
        if self._rule != "projection":
            own = values[neuron] if self._rule == "hebb" else 0
            causes[:0] = explaining.pattern_causes(stored.names, values @ factor * factor[neuron] - own)
        if self._rule != "continuous":
            return explaining.summed(total if abs(total) > ZERO else 0, causes)
        text = _("The patterns pulled with {sum:.4g}, and its level went from {old:.4g} to {new:.4g}.")
        text = text.format(sum=total, old=values[neuron], new=self.values(after)[neuron])
        return Account("descent", text, tuple(causes), total)
