"""What the whole net does with each word: its resulting diagram and its cycles of states."""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.options import Integer
from apstudio.networks.formal.circuit import Circuit, Values
from apstudio.networks.formal.diagrams import limits
from apstudio.networks.formal.diagrams.one_neuron import TIME, Sums, add_up, letter_values, refuse_smooth
from apstudio.networks.formal.diagrams.results import StateCycle, WordDiagram, moment, words_of
from apstudio.networks.formal.net import Net, Tap
from apstudio.networks.formal.parts import Neuron

Trial: TypeAlias = Callable[[dict[str, Sums], Mapping[str, Sums], int], NDArray[Any]]
"""From the letters' values and the neurons' thresholds in so many runs, the output in each."""

_NUMBERS_AT_ONCE = 2**19
_LIMIT = Integer("limit", "", "", 256, 1, limits.LATEST_TIME)


def resulting_diagram(net: Net, neuron: str | None = None, *, time: int | None = None) -> WordDiagram:
    """The neuron's mean output for each word, over all assignments of thresholds.

    With no `time`, delays are ignored. With one, the word stands at t and the output is read at t + `time`.
    """
    name = net.neuron(neuron).name
    feeding = _feeding(net, name)
    refuse_smooth(feeding)
    title = _("Result of {neuron}").format(neuron=name)
    if time is None:
        letters = tuple(part.name for part in net.inputs)
        trial, width = _without_delays(net, feeding, name)
    else:
        letters, time = net.start, TIME.accept(time)
        title = _("Result of {neuron} at {time}").format(neuron=name, time=moment(time))
        trial, width = _in_time(net, name, time)
    words, assignments = limits.count_words(letters), math.prod(len(each.thresholds) for each in feeding)
    remedy = _("Narrow the intervals of thresholds, or use fewer inputs.")
    limits.check_steps(words * assignments * width * (time or 1), remedy)
    fired, batch = np.zeros(words, np.int64), max(_NUMBERS_AT_ONCE // width, 256)
    for first in range(0, words * assignments, batch):
        assignment, word = np.divmod(np.arange(first, min(first + batch, words * assignments)), words)
        thresholds = {}
        for each in feeding:
            assignment, place = np.divmod(assignment, len(each.thresholds))
            thresholds[each.name] = each.thresholds.start + place
        np.add.at(fired, word[trial(letter_values(letters, word), thresholds, len(word)) > 0], 1)
    shares = tuple(Fraction(count, assignments) for count in fired.tolist())
    return WordDiagram(title, letters, shares, shares=True)


def has_loop(net: Net, neuron: str | None = None) -> bool:
    """Whether the neuron is in a loop or fed by one, so that its resulting diagram needs a time."""
    names = [each.name for each in _feeding(net, net.neuron(neuron).name)]
    return not nx.is_directed_acyclic_graph(net.graph.subgraph(names))


def state_cycles(net: Net, neuron: str | None = None, *, limit: int = _LIMIT.default) -> list[StateCycle]:
    """For each word of `net.start`, where the state begins to repeat, with intervals at their lower ends."""
    name, limit = net.neuron(neuron).name, _LIMIT.accept(limit)
    refuse_smooth(net.neurons)
    count, circuit = limits.count_words(net.start, limits.MAX_LETTERS_OF_CYCLES), Circuit(net)
    limits.check_steps(count * limit * circuit.work, _("Use fewer inputs or a smaller net."))
    going = np.arange(count)
    lines = _started(circuit, letter_values(net.start, going), count)
    seen: list[dict[bytes, int]] = [{} for _word in range(count)]
    traces, starts = [""] * count, dict[int, int]()
    for time in range(limit + 1):
        states, outputs = np.packbits(lines.T > 0, axis=1), lines[circuit.rows[Tap(name, 1)]].tolist()
        for word, state, output in zip(going.tolist(), states, outputs, strict=True):
            if (first := seen[word].setdefault(state.tobytes(), time)) < time:
                starts[word] = first
            else:
                traces[word] += "1" if output else "0"
        unfinished = [word not in starts for word in going.tolist()]
        if not any(unfinished):
            break
        going, lines = going[unfinished], circuit.step(lines[:, unfinished], circuit.lowest)

    def cycle(word: str, trace: str, start: int | None) -> StateCycle:
        if start is None:
            return StateCycle(net.start, word, "limit", None, None, name, trace)
        period = len(trace) - start
        return StateCycle(net.start, word, "stable" if period == 1 else "cycle", start, period, name, trace)

    return [
        cycle(word, traces[number], starts.get(number))
        for number, word in enumerate(words_of(len(net.start)))
    ]


def _feeding(net: Net, name: str) -> list[Neuron]:
    """The neuron and all neurons from which a path leads to it."""
    names = nx.ancestors(net.graph, name) | {name}
    return [neuron for neuron in net.neurons if neuron.name in names]


def _without_delays(net: Net, feeding: Sequence[Neuron], name: str) -> tuple[Trial, int]:
    if has_loop(net, name):
        message = _(
            "“{neuron}” depends on a loop, so its result changes with time. Give a time, such as t + 3."
        )
        raise ModelError(message.format(neuron=name))
    order = list(nx.topological_sort(net.graph.subgraph(each.name for each in feeding)))

    def trial(values: dict[str, Sums], thresholds: Mapping[str, Sums], runs: int) -> Sums:
        for each in order:
            sums = add_up(net.bundles[each], lambda tap: values[tap.source], runs)
            values[each] = (sums + math.floor(net.neuron(each).bias) >= thresholds[each]).astype(np.int64)
        return values[name]

    return trial, len(net.inputs) + sum(2 + len(net.taps(each)) for each in order)


def _in_time(net: Net, name: str, time: int) -> tuple[Trial, int]:
    circuit = Circuit(net)

    def trial(values: dict[str, Sums], thresholds: Mapping[str, Sums], runs: int) -> Values:
        lines, bars = _started(circuit, values, runs), np.repeat(circuit.lowest, runs, axis=1)
        for each, chosen in thresholds.items():
            bars[circuit.rows[Tap(each, 1)] - circuit.inputs] = chosen
        # Smooth neurons that do not feed this one may overflow, to no effect on it.
        with np.errstate(all="ignore"):
            for _clock in range(time):
                lines = circuit.step(lines, bars)
        output: Values = lines[circuit.rows[Tap(name, 1)]]
        return output

    return trial, circuit.work


def _started(circuit: Circuit, values: Mapping[str, Sums], runs: int) -> Values:
    lines = circuit.at_rest(runs)
    for name, digits in values.items():
        lines[circuit.rows[Tap(name, 1)]] = digits
    return lines
