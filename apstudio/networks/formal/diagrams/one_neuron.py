"""Diagrams of one formal neuron, given by name. A diagram's default is the neuron at the first output."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.options import Integer
from apstudio.networks.formal.diagrams import limits
from apstudio.networks.formal.diagrams.word_diagram import DiagramCycle, WordDiagram, format_time
from apstudio.networks.formal.net import Bundle, Net, Tap
from apstudio.networks.formal.parts import Input, Neuron

Sums: TypeAlias = NDArray[np.int64]
TIME = Integer("time", "", "", 1, 1, limits.MAX_TIME)


def threshold_diagram(net: Net, neuron: str | None = None) -> WordDiagram:
    """Return the neuron's weighted sum plus bias for each combination of its inputs, ignoring delays.

    Raises:
        ModelError: If the net has no such neuron.
        TooLargeError: If the neuron has too many inputs to list all their combinations.
    """
    sums = _NeuronSums(net, net.neuron(neuron))
    return sums.diagram(
        _("Sum of {neuron}").format(neuron=sums.neuron.name), sums.sums_where(lambda tap: True)
    )


def time_diagrams(
    net: Net, neuron: str | None = None, *, time: int, previous_only: bool = False
) -> list[WordDiagram]:
    """Return the neuron's weighted sum `time` clocks after the inputs fire, for each combination of inputs.

    These are its Tᵢ-diagrams. There is one for each clock τ at which the neurons that feed it may have fired,
    or only for τ = `time` − 1 if `previous_only` is set. It raises the errors of `threshold_diagram`.
    """
    sums, time = _NeuronSums(net, net.neuron(neuron)), TIME.validate(time)
    firing_times = sums.firing_times(time, previous_only)
    limits.check_cells(len(firing_times) * sums.words, _("Ask for an earlier time."))
    sums.check_steps(len(firing_times))
    return [
        sums.diagram(
            format_time(time) + (f", τ = {tau}" if sums.neuron_delays else ""),
            sums.sums_at_ages(time, time - tau),
        )
        for tau in firing_times
    ]


def probability_diagram(net: Net, neuron: str | None = None) -> WordDiagram:
    """Return, for each combination of inputs, the fraction of its thresholds at which a neuron fires.

    It raises the errors of `threshold_diagram`, and `ModelError` for a neuron with a continuous output.
    """
    require_step_neurons([net.neuron(neuron)])
    title = _("Probability of {neuron}").format(neuron=net.neuron(neuron).name)
    return replace(probabilities(threshold_diagram(net, neuron)), title=title)


def probabilities(sums: WordDiagram) -> WordDiagram:
    """Convert a diagram of a neuron's sums to firing probabilities. Any other raises `ModelError`."""
    if sums.thresholds is None:
        raise ModelError(_("Only the sums of a neuron with a step output have a probability diagram."))
    return WordDiagram(sums.title, sums.letters, tuple(map(sums.firing, range(len(sums)))), shares=True)


def diagram_cycle(net: Net, neuron: str | None = None, *, previous_only: bool = False) -> DiagramCycle:
    """Return after how many clocks the diagrams of the neuron's weighted sum repeat, and their period.

    If `neuron` is None, return the time from which those of all neurons repeat.
    """
    neurons = [_NeuronSums(net, each) for each in (net.neurons if neuron is None else [net.neuron(neuron)])]
    steps = sum(each.steps * (len(each.input_delays) + 1) * (len(each.neuron_delays) + 1) for each in neurons)
    limits.check_steps(steps, _("Use fewer inputs or fewer different tiers."))
    # Once every impulse sent at time t has arrived, all later times have the same diagrams.
    return DiagramCycle(max((each.settling_time(previous_only) for each in neurons), default=1), period=1)


def require_step_neurons(neurons: Iterable[Neuron]) -> None:
    for neuron in neurons:
        if neuron.smooth:
            message = _("“{name}” has a smooth output, and this diagram is of neurons that give 0 or 1.")
            raise ModelError(message.format(name=neuron.name))


def letter_values(letters: Sequence[str], words: Sums) -> dict[str, Sums]:
    """Map each named input to its bit in each of `words`, input combinations encoded as integers."""
    return {name: (words >> place) & 1 for place, name in enumerate(reversed(letters))}


def sum_bundles(bundles: Iterable[Bundle], value_at: Callable[[Tap], Any], runs: int) -> Sums:
    total = np.zeros(runs, np.int64)
    for bundle in bundles:
        arriving = sum(weight * value_at(tap) for tap, weight in bundle.terms)
        total += arriving * (sum(map(value_at, bundle.forbidding)) == 0)
    return total


class _NeuronSums:
    """Computes one neuron's weighted sum for every combination of its own inputs."""

    def __init__(self, net: Net, neuron: Neuron) -> None:
        taps = net.taps(neuron.name)
        self.neuron, self._bundles = neuron, net.bundles[neuron.name]
        self._letters = net.in_order(tap.source for tap in taps)
        self.words = limits.count_words(self._letters)
        self.steps = self.words * len(taps)
        self._input_names = {name for name in self._letters if isinstance(net.parts[name], Input)}
        self.input_delays = {tap.delay for tap in taps if tap.source in self._input_names}
        self.neuron_delays = {tap.delay for tap in taps if tap.source not in self._input_names}
        self.check_steps(1)

    def check_steps(self, diagrams: int) -> None:
        limits.check_steps(self.steps * diagrams, _("Use fewer inputs or fewer fibres."))

    def sums_where(self, counts: Callable[[Tap], bool]) -> Sums:
        digits = letter_values(self._letters, np.arange(self.words))
        return sum_bundles(self._bundles, lambda tap: digits[tap.source] if counts(tap) else 0, self.words)

    def sums_at_ages(self, input_age: int, neuron_age: int) -> Sums:
        return self.sums_where(
            lambda tap: tap.delay == (input_age if tap.source in self._input_names else neuron_age)
        )

    def firing_times(self, time: int, previous_only: bool) -> range:
        return range(time - 1 if previous_only or not self.neuron_delays else 0, time)

    def settling_time(self, previous_only: bool) -> int:
        digest = cache(lambda input_age, neuron_age: self.sums_at_ages(input_age, neuron_age).tobytes())

        def diagrams(time: int) -> set[bytes]:
            # The clocks since a source fired matter only if they equal some fibre's delay, so all other
            # counts are treated as 0.
            ages = {time - tau for tau in self.firing_times(time, previous_only)}
            input_age = time if time in self.input_delays else 0
            return {digest(input_age, age if age in self.neuron_delays else 0) for age in ages}

        last = 1 + max(self.input_delays | self.neuron_delays, default=0)
        final = diagrams(last)
        return next((time + 1 for time in range(last - 1, 0, -1) if diagrams(time) != final), 1)

    def diagram(self, title: str, sums: Sums) -> WordDiagram:
        bias = Fraction(repr(self.neuron.bias))
        exact = {total: total + bias for total in np.unique(sums).tolist()}
        thresholds = None if self.neuron.smooth else self.neuron.thresholds
        return WordDiagram(title, self._letters, tuple(map(exact.__getitem__, sums.tolist())), thresholds)
