"""The exact output of a net in which some thresholds are drawn anew at each clock.

The number of sequences of draws grows exponentially with time. The net is a Markov chain, however, so it is
enough to count how many sequences lead to each of its states.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from apstudio.i18n import _
from apstudio.networks.formal.circuit import Circuit, Values
from apstudio.networks.formal.diagrams import limits
from apstudio.networks.formal.net import Net, Tap
from apstudio.networks.formal.parts import Neuron

# Python refuses to print an integer of more than 4,300 digits.
_MAX_DIGITS = 4000
# Sorting and counting a state takes about as long as this many steps of the circuit.
_MERGE_COST = 60
# This bounds the memory of the states that are held at once.
_MAX_VALUES = 2**24


class _States(NamedTuple):
    """The states that a batch of runs may be in, with a column for each."""

    lines: Values
    runs: NDArray[np.intp]
    counts: NDArray[Any]
    """How many sequences of random thresholds lead to each state, as Python integers to avoid overflow."""

    def take(self, columns: NDArray[np.intp]) -> "_States":
        return _States(self.lines[:, columns], self.runs[columns], self.counts[columns])


class RedrawnRun:
    """Runs a net for `time` clocks. `upstream` lists the neuron of interest and all that lead to it."""

    def __init__(self, net: Net, circuit: Circuit, upstream: Sequence[Neuron], time: int) -> None:
        self._circuit, self._time, self._steps = circuit, time, 0
        self._redrawn = [neuron for neuron in upstream if neuron.varies_each_clock]
        unrelated = {neuron.name for neuron in net.neurons} - {neuron.name for neuron in upstream}
        self._unrelated_rows = [row for tap, row in circuit.rows.items() if tap.source in unrelated]
        draws = math.prod(len(neuron.thresholds) for neuron in self._redrawn)
        if time * math.log10(draws) > _MAX_DIGITS:
            raise _too_large()
        self.sequences: int = draws**time
        """The number of equally likely sequences of random thresholds."""

    def count_firing(self, lines: Values, thresholds: Values, neuron: str) -> NDArray[Any]:
        """Return, for each run, the number of sequences of random thresholds after which the neuron fires."""
        runs = lines.shape[1]
        states = _States(lines, np.arange(runs), np.ones(runs, object))
        for _clock in range(self._time):
            states = _merge_equal(self._step(states, thresholds))
        firing = states.take(np.flatnonzero(states.lines[self._circuit.rows[Tap(neuron, 1)]]))
        totals = np.zeros(runs, object)
        np.add.at(totals, firing.runs, firing.counts)
        return totals

    def _step(self, states: _States, thresholds: Values) -> _States:
        circuit = self._circuit
        sums, origins = circuit.sums(states.lines), np.arange(len(states.runs))
        states = states._replace(lines=circuit.step(states.lines, thresholds[:, states.runs]))
        states.lines[self._unrelated_rows] = 0
        for neuron in self._redrawn:
            row, choices = circuit.rows[Tap(neuron.name, 1)], len(neuron.thresholds)
            reached = np.floor(sums[row - circuit.input_count, origins]) - neuron.thresholds.start + 1
            firing = np.clip(reached, 0, choices).astype(np.int64)
            # A state splits in two if the neuron fires at some thresholds and not at others.
            fires, silent = np.flatnonzero(firing), np.flatnonzero(firing < choices)
            columns = np.concatenate([fires, silent])
            self._check_size(len(columns))
            states, origins = states.take(columns), origins[columns]
            states.lines[row] = np.arange(len(columns)) < len(fires)
            states.counts[:] *= np.concatenate([firing[fires], choices - firing[silent]]).astype(object)
        return states

    def _check_size(self, states: int) -> None:
        self._steps += states * (self._circuit.step_cost + _MERGE_COST)
        if self._steps > limits.MAX_STEPS or states * self._circuit.step_cost > _MAX_VALUES:
            raise _too_large()


def _merge_equal(states: _States) -> _States:
    keys = np.vstack([np.packbits(states.lines > 0, axis=0), states.runs])
    order = np.lexsort(keys)
    firsts = np.flatnonzero(np.diff(keys[:, order], prepend=-1).any(axis=0))
    return states.take(order[firsts])._replace(counts=np.add.reduceat(states.counts[order], firsts))


def _too_large() -> limits.TooLargeError:
    message = _(
        "Too many outcomes to count. Ask for an earlier time, or draw fewer thresholds at each clock."
    )
    return limits.TooLargeError(message)
