"""A net of formal neurons compiled to arrays, which advances one run or many runs by a time step."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from apstudio.networks.formal.net import Net, Tap
from apstudio.networks.state_arrays import digest

Values: TypeAlias = NDArray[np.float64]

_ACTIVATIONS: dict[str, Callable[[Values], Values]] = {
    "linear": np.positive,
    "sigmoid": lambda sums: np.exp(-np.logaddexp(0, -sums)),
    "tanh": np.tanh,
}


class Circuit:
    """A formal net compiled to arrays, which advances many runs by one clock at once.

    The state, `lines`, has a column per run. Its first rows hold the current values of the inputs and
    neurons, and the rest hold their past values, for connections with a delay.
    """

    def __init__(self, net: Net) -> None:
        self.cell_count, self.input_count = len(net.cells), len(net.inputs)
        self.rows = {Tap(name, 1): row for row, name in enumerate(net.cells)}
        bundles = [bundle for each in net.bundles.values() for bundle in each]
        for tap in dict.fromkeys(tap for bundle in bundles for tap in bundle.taps):
            for delay in range(2, tap.delay + 1):
                self.rows.setdefault(Tap(tap.source, delay), len(self.rows))
        self._previous_rows = self._rows_of(
            Tap(source, delay - 1) for source, delay in self.rows if delay > 1
        )
        self.layout = np.array([self.input_count, self.cell_count, *self._previous_rows], np.int64)
        """The counts of inputs and of `Net.cells`, then the row that each delayed row copies in a step."""
        terms = [term for bundle in bundles for term in bundle.terms]
        self._term_rows = self._rows_of(tap for tap, _weight in terms)
        self._weights = np.array([weight for _tap, weight in terms], float)[:, None]
        self._forbidding_rows = self._rows_of(tap for bundle in bundles for tap in bundle.forbidding)
        fibres = self._term_rows.tolist(), self._weights.tolist(), self._forbidding_rows.tolist()
        sizes = [[(len(one.terms), len(one.forbidding)) for one in each] for each in net.bundles.values()]
        self.wiring = digest((self.layout.tolist(), fibres, sizes))
        """A hash that is equal for two nets whose connections differ only in the names of their ends."""
        self._add_terms = _GroupSum([len(bundle.terms) for bundle in bundles])
        self._add_forbidding = _GroupSum([len(bundle.forbidding) for bundle in bundles])
        self._add_bundles = _GroupSum([len(each) for each in net.bundles.values()])
        self._biases = np.array([neuron.bias for neuron in net.neurons], float)[:, None]
        functions = np.array([neuron.function for neuron in net.neurons], str)
        self._smooth = {name: np.flatnonzero(functions == name) for name in _ACTIVATIONS if name in functions}
        self.lowest = np.array([neuron.thresholds[0] for neuron in net.neurons], float)[:, None]
        self.step_cost = len(self.rows) + len(terms) + len(self._forbidding_rows) + len(bundles)
        """Roughly how many numbers one step processes for each run."""

    def zero_lines(self, runs: int = 1) -> Values:
        return np.zeros((len(self.rows), runs))

    def sums(self, lines: Values) -> Values:
        """Return each neuron's next weighted sum from the state `lines`, with a column per parallel run."""
        bundles = self._add_terms(lines[self._term_rows] * self._weights)
        if len(self._forbidding_rows):
            bundles[self._add_forbidding(np.maximum(lines[self._forbidding_rows], 0)) > 0] = 0
        return np.asarray(self._add_bundles(bundles) + self._biases)

    def step(self, lines: Values, thresholds: Values) -> Values:
        """Return the net's state a clock after the state `lines`, with inputs at 0 for the caller to set."""
        sums, after = self.sums(lines), np.zeros_like(lines)
        neurons = after[self.input_count : self.cell_count]
        neurons[:] = sums >= thresholds
        for name, chosen in self._smooth.items():
            neurons[chosen] = _ACTIVATIONS[name](sums[chosen])
        after[self.cell_count :] = lines[self._previous_rows]
        return after

    def _rows_of(self, taps: Iterable[Tap]) -> NDArray[np.intp]:
        return np.array([self.rows[tap] for tap in taps], np.intp)


def decode_layout(layout: NDArray[np.int64]) -> list[tuple[int, int]] | None:
    """Return (input or neuron index, delay) for each row of a circuit's state, or None for a bad `layout`."""
    _inputs, cells, *previous_rows = layout.tolist()
    rows = [(place, 1) for place in range(cells)]
    for row in previous_rows:
        if not 0 <= row < len(rows):
            return None
        rows.append((rows[row][0], rows[row][1] + 1))
    return rows


class _GroupSum:
    """Sums consecutive groups of rows of the given sizes. Unlike `reduceat`, it allows empty groups."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self._groups, self._filled = len(sizes), np.flatnonzero(sizes)
        self._starts = np.array([0, *accumulate(sizes)], np.intp)[self._filled]

    def __call__(self, rows: Values) -> Values:
        sums = np.zeros((self._groups, rows.shape[1]))
        if len(rows):
            sums[self._filled] = np.add.reduceat(rows, self._starts)
        return sums
