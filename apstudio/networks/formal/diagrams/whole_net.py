"""Analyse a whole net's response to each combination of inputs: its mean output and its state cycles."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.options import Integer
from apstudio.networks.formal.circuit import Circuit, Values
from apstudio.networks.formal.diagrams import limits, one_neuron
from apstudio.networks.formal.diagrams.one_neuron import Sums
from apstudio.networks.formal.diagrams.word_diagram import (
    StateCycle,
    WordDiagram,
    all_words,
    format_cell,
    format_time,
)
from apstudio.networks.formal.net import Net, Tap
from apstudio.networks.formal.parts import THRESHOLD, Neuron

# Python refuses to print an integer of more than 4,300 digits.
_MAX_DIGITS = 4000
# Sorting and counting a state takes about as long as this many steps of the circuit.
_MERGE_COST = 60
# The limit on the values in all the states that are held at once, which bounds the memory used.
_MAX_VALUES = 2**24
BatchRun: TypeAlias = Callable[[dict[str, Sums], Mapping[str, Sums], int], NDArray[Any]]
"""A function that simulates many runs of a net at once and returns one neuron's output in each.

It takes the inputs' values, the neurons' thresholds and the number of runs. If thresholds are drawn at random
at each clock, a run's output is the number of sequences of draws for which the neuron fires.
"""

_BATCH_SIZE = 2**19
_LIMIT = Integer("limit", "", "", 256, 1, limits.MAX_TIME)


def resulting_diagram(net: Net, neuron: str | None = None, *, time: int | None = None) -> WordDiagram:
    """Return the neuron's mean output for each combination of inputs, over all possible thresholds.

    Without `time`, delays are ignored. With it, the output is read that many clocks after the inputs,
    and a neuron with the option `redraw` gets a new random threshold in each of those clocks.

    Raises:
        ModelError: If it depends on a neuron with a continuous output, or on a loop and `time` is None.
        TooLargeError: If there are too many combinations of inputs and thresholds.
    """
    name = net.neuron(neuron).name
    upstream = _upstream_neurons(net, name)
    one_neuron.require_step_neurons(upstream)
    title = _("Result of {neuron}").format(neuron=name)
    if time is None:
        letters = tuple(part.name for part in net.inputs)
        run_batch, width = _undelayed_run(net, upstream, name)
        drawn_once, sequences = upstream, 1
    else:
        letters, time = net.start, one_neuron.TIME.validate(time)
        title = _("Result of {neuron} at {time}").format(neuron=name, time=format_time(time))
        timed = _TimedRun(net, upstream, name, time)
        run_batch, width, sequences = timed.run_batch, timed.circuit.step_cost, timed.sequences
        drawn_once = [each for each in upstream if not each.varies_each_clock]
    words, assignments = limits.count_words(letters), math.prod(len(each.thresholds) for each in drawn_once)
    remedy = _("Narrow the intervals of thresholds, or use fewer inputs.")
    limits.check_steps(words * assignments * width * (time or 1), remedy)
    fired, batch = np.zeros(words, np.int64 if sequences == 1 else object), max(_BATCH_SIZE // width, 256)
    for first in range(0, words * assignments, batch):
        assignment, word = np.divmod(np.arange(first, min(first + batch, words * assignments)), words)
        thresholds = {}
        for each in drawn_once:
            assignment, place = np.divmod(assignment, len(each.thresholds))
            thresholds[each.name] = each.thresholds.start + place
        outputs = run_batch(one_neuron.letter_values(letters, word), thresholds, len(word))
        np.add.at(fired, word, outputs.astype(fired.dtype))
    shares = tuple(Fraction(count, assignments * sequences) for count in fired.tolist())
    return WordDiagram(title, letters, shares, shares=True)


def has_loop(net: Net, neuron: str | None = None) -> bool:
    """Return whether the neuron is in or fed by a feedback loop, so that its output depends on the time."""
    names = [each.name for each in _upstream_neurons(net, net.neuron(neuron).name)]
    return not nx.is_directed_acyclic_graph(net.graph.subgraph(names))


def state_cycles(net: Net, neuron: str | None = None, *, limit: int = _LIMIT.default) -> list[StateCycle]:
    """Run the net from every starting state until a state repeats, for at most `limit` clocks.

    A starting state is a combination of 0 and 1 for the names in `net.start`, and the result has a
    `StateCycle` for each. Each neuron uses its lowest threshold.

    Raises:
        ModelError: If the net has a smooth neuron.
        TooLargeError: If there are too many starting states.
    """
    name, limit = net.neuron(neuron).name, _LIMIT.validate(limit)
    one_neuron.require_step_neurons(net.neurons)
    count, circuit = limits.count_words(net.start, limits.MAX_LETTERS_OF_CYCLES), Circuit(net)
    limits.check_steps(count * limit * circuit.step_cost, _("Use fewer inputs or a smaller net."))
    active = np.arange(count)
    lines = _initial_lines(circuit, one_neuron.letter_values(net.start, active), count)
    seen: list[dict[bytes, int]] = [{} for _word in range(count)]
    traces, starts = [""] * count, dict[int, int]()
    for time in range(limit + 1):
        states, outputs = np.packbits(lines.T > 0, axis=1), lines[circuit.rows[Tap(name, 1)]].tolist()
        for word, state, output in zip(active.tolist(), states, outputs, strict=True):
            if (first := seen[word].setdefault(state.tobytes(), time)) < time:
                starts[word] = first
            else:
                traces[word] += "1" if output else "0"
        unfinished = [word not in starts for word in active.tolist()]
        if not any(unfinished):
            break
        active, lines = active[unfinished], circuit.step(lines[:, unfinished], circuit.lowest)

    def cycle(word: str, trace: str, start: int | None) -> StateCycle:
        if start is None:
            return StateCycle(net.start, word, "limit", None, None, name, trace)
        period = len(trace) - start
        return StateCycle(net.start, word, "stable" if period == 1 else "cycle", start, period, name, trace)

    return [
        cycle(word, traces[number], starts.get(number))
        for number, word in enumerate(all_words(len(net.start)))
    ]


def net_diagrams(
    net: Net, diagram: Callable[..., WordDiagram | list[WordDiagram]], **options: Any
) -> list[WordDiagram]:
    """Return `diagram(net, neuron, **options)` for every neuron, layer by layer.

    Each title names its neuron, and also its threshold if the diagram holds sums.

    Raises:
        TooLargeError: If there are too many neurons or cells. It also raises whatever `diagram` raises.
    """
    if len(net.neurons) > limits.MAX_NEURONS_TOGETHER:
        message = _("The diagrams of at most {most} neurons can be shown together. Choose one neuron.")
        raise limits.TooLargeError(message.format(most=limits.MAX_NEURONS_TOGETHER))
    diagrams: list[WordDiagram] = []
    for neuron in sorted(net.neurons, key=lambda each: net.ranks[each.name]):
        result = diagram(net, neuron.name, **options)
        threshold = f", θ = {format_cell(THRESHOLD.validate(neuron.threshold))}"
        # The titles of Tᵢ-diagrams, which come as a list, name only the time.
        prefix, cases = (f"{neuron.name}: ", result) if isinstance(result, list) else ("", [result])
        diagrams += [
            replace(each, title=prefix + each.title + (threshold if each.thresholds else ""))
            for each in cases
        ]
        limits.check_cells(sum(map(len, diagrams)), _("Choose one neuron."))
    return diagrams


def _upstream_neurons(net: Net, name: str) -> list[Neuron]:
    """Return the named neuron and all neurons that have a path to it."""
    names = nx.ancestors(net.graph, name) | {name}
    return [neuron for neuron in net.neurons if neuron.name in names]


def _undelayed_run(net: Net, upstream: Sequence[Neuron], name: str) -> tuple[BatchRun, int]:
    if has_loop(net, name):
        message = _(
            "“{neuron}” depends on a loop, so its result changes with time. Give a time, such as t + 3."
        )
        raise ModelError(message.format(neuron=name))
    order = list(nx.topological_sort(net.graph.subgraph(each.name for each in upstream)))

    def run_batch(values: dict[str, Sums], thresholds: Mapping[str, Sums], runs: int) -> Sums:
        for each in order:
            sums = one_neuron.sum_bundles(net.bundles[each], lambda tap: values[tap.source], runs)
            values[each] = (sums + math.floor(net.neuron(each).bias) >= thresholds[each]).astype(np.int64)
        return values[name]

    return run_batch, len(net.inputs) + sum(2 + len(net.taps(each)) for each in order)


def _initial_lines(circuit: Circuit, values: Mapping[str, Sums], runs: int) -> Values:
    lines = circuit.zero_lines(runs)
    for name, digits in values.items():
        lines[circuit.rows[Tap(name, 1)]] = digits
    return lines


class _States(NamedTuple):
    """A net's possible states in a batch of runs. Column `i` of `lines` is one state of run `runs[i]`."""

    lines: Values
    runs: NDArray[np.intp]
    counts: NDArray[Any]
    """How many sequences of random thresholds lead to each state, as Python integers to avoid overflow."""

    def take(self, columns: NDArray[np.intp]) -> "_States":
        return _States(self.lines[:, columns], self.runs[columns], self.counts[columns])


class _TimedRun:
    """Runs a net for `time` clocks and reads the neuron `name`. `upstream` is it and all that feed it.

    If thresholds are drawn at random at each clock, the number of possible sequences of draws grows
    exponentially with time. But the net is a Markov chain, so it is enough to count how many sequences lead
    to each state.
    """

    def __init__(self, net: Net, upstream: Sequence[Neuron], name: str, time: int) -> None:
        self.circuit = circuit = Circuit(net)
        self._output_row, self._time, self._steps = circuit.rows[Tap(name, 1)], time, 0
        self._redrawn = [neuron for neuron in upstream if neuron.varies_each_clock]
        unrelated = {neuron.name for neuron in net.neurons} - {neuron.name for neuron in upstream}
        self._unrelated_rows = [row for tap, row in circuit.rows.items() if tap.source in unrelated]
        draws = math.prod(len(neuron.thresholds) for neuron in self._redrawn)
        if time * math.log10(draws) > _MAX_DIGITS:
            raise _too_large()
        self.sequences: int = draws**time
        """The number of equally likely sequences of random thresholds."""

    def run_batch(self, values: dict[str, Sums], thresholds: Mapping[str, Sums], runs: int) -> NDArray[Any]:
        circuit = self.circuit
        lines, threshold_rows = _initial_lines(circuit, values, runs), np.repeat(circuit.lowest, runs, axis=1)
        for each, chosen in thresholds.items():
            threshold_rows[circuit.rows[Tap(each, 1)] - circuit.input_count] = chosen
        # Neurons with continuous outputs that do not feed this one may overflow without affecting it.
        with np.errstate(all="ignore"):
            if self.sequences > 1:
                return self._count_firing(lines, threshold_rows)
            for _clock in range(self._time):
                lines = circuit.step(lines, threshold_rows)
        return np.asarray(lines[self._output_row])

    def _count_firing(self, lines: Values, thresholds: Values) -> NDArray[Any]:
        """Count the sequences of random thresholds that make the neuron fire at the last clock.

        There is one count for each initial state of the net, which is a column of `lines`.
        """
        runs = lines.shape[1]
        states = _States(lines, np.arange(runs), np.ones(runs, object))
        for _clock in range(self._time):
            states = _merge_equal(self._step(states, thresholds))
        firing = states.take(np.flatnonzero(states.lines[self._output_row]))
        totals = np.zeros(runs, object)
        np.add.at(totals, firing.runs, firing.counts)
        return totals

    def _step(self, states: _States, thresholds: Values) -> _States:
        circuit = self.circuit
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
        self._steps += states * (self.circuit.step_cost + _MERGE_COST)
        if self._steps > limits.MAX_STEPS or states * self.circuit.step_cost > _MAX_VALUES:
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
