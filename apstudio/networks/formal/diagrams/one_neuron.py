"""The diagrams of single neurons. With no neuron named, each is that of the net's first output."""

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
from apstudio.networks.formal.diagrams.results import DiagramCycle, WordDiagram, moment
from apstudio.networks.formal.net import Bundle, Net, Tap
from apstudio.networks.formal.parts import Input, Neuron

Sums: TypeAlias = NDArray[np.int64]
TIME = Integer("time", "", "", 1, 1, limits.LATEST_TIME)


def threshold_diagram(net: Net, neuron: str | None = None) -> WordDiagram:
    """The sum for each word, delays ignored."""
    own = _NeuronSums(net, net.neuron(neuron))
    return own.diagram(_("Sum of {neuron}").format(neuron=own.neuron.name), own.where(lambda tap: True))


def time_diagrams(
    net: Net, neuron: str | None = None, *, time: int, previous_only: bool = False
) -> list[WordDiagram]:
    """The Tᵢ-diagrams at t + `time`: one for each τ at which the neurons that feed it may have fired."""
    own, time = _NeuronSums(net, net.neuron(neuron)), TIME.accept(time)
    cases = own.cases(time, previous_only)
    limits.check_cells(len(cases) * own.words)
    own.check_steps(len(cases))
    return [
        own.diagram(moment(time) + (f", τ = {tau}" if own.inner_delays else ""), own.at(time, time - tau))
        for tau in cases
    ]


def probability_diagram(net: Net, neuron: str | None = None) -> WordDiagram:
    """For each word, the share of the neuron's thresholds at which it fires."""
    refuse_smooth([net.neuron(neuron)])
    title = _("Probability of {neuron}").format(neuron=net.neuron(neuron).name)
    return replace(probabilities(threshold_diagram(net, neuron)), title=title)


def probabilities(sums: WordDiagram) -> WordDiagram:
    """The probability diagram that belongs to a threshold diagram or a Tᵢ-diagram."""
    if sums.thresholds is None:
        raise ModelError(_("Only the sums of a neuron with a step output have a probability diagram."))
    return WordDiagram(sums.title, sums.letters, tuple(map(sums.firing, range(len(sums)))), shares=True)


def diagram_cycle(net: Net, neuron: str | None = None, *, previous_only: bool = False) -> DiagramCycle:
    """When the sets of Tᵢ-diagrams begin to repeat: those of all neurons, unless one is named."""
    neurons = [_NeuronSums(net, each) for each in (net.neurons if neuron is None else [net.neuron(neuron)])]
    steps = sum(each.steps * (len(each.outer_delays) + 1) * (len(each.inner_delays) + 1) for each in neurons)
    limits.check_steps(steps, _("Use fewer inputs or fewer different tiers."))
    # Once every impulse from time t has arrived, nothing tells one time from the next.
    return DiagramCycle(max((each.settling_time(previous_only) for each in neurons), default=1), period=1)


def refuse_smooth(neurons: Iterable[Neuron]) -> None:
    for neuron in neurons:
        if neuron.smooth:
            message = _("“{name}” has a smooth output, and this diagram is of neurons that give 0 or 1.")
            raise ModelError(message.format(name=neuron.name))


def letter_values(letters: Sequence[str], words: Sums) -> dict[str, Sums]:
    """Each letter's digit in each of these words, which are given by number."""
    return {name: (words >> place) & 1 for place, name in enumerate(reversed(letters))}


def add_up(bundles: Iterable[Bundle], value_at: Callable[[Tap], Any], runs: int) -> Sums:
    total = np.zeros(runs, np.int64)
    for bundle in bundles:
        arriving = sum(weight * value_at(tap) for tap, weight in bundle.terms)
        total += arriving * (sum(map(value_at, bundle.forbidding)) == 0)
    return total


class _NeuronSums:
    """One neuron's sums over all words of its own inputs."""

    def __init__(self, net: Net, neuron: Neuron) -> None:
        taps = net.taps(neuron.name)
        self.neuron, self._bundles = neuron, net.bundles[neuron.name]
        self._letters = net.in_order(tap.source for tap in taps)
        self.words = limits.count_words(self._letters)
        self.steps = self.words * len(taps)
        self._outer = {name for name in self._letters if isinstance(net.parts[name], Input)}
        self.outer_delays = {tap.delay for tap in taps if tap.source in self._outer}
        self.inner_delays = {tap.delay for tap in taps if tap.source not in self._outer}
        self.check_steps(1)

    def check_steps(self, diagrams: int) -> None:
        limits.check_steps(self.steps * diagrams, _("Use fewer inputs or fewer fibres."))

    def where(self, counts: Callable[[Tap], bool]) -> Sums:
        digits = letter_values(self._letters, np.arange(self.words))
        return add_up(self._bundles, lambda tap: digits[tap.source] if counts(tap) else 0, self.words)

    def at(self, outer_age: int, inner_age: int) -> Sums:
        return self.where(lambda tap: tap.delay == (outer_age if tap.source in self._outer else inner_age))

    def cases(self, time: int, previous_only: bool) -> range:
        return range(time - 1 if previous_only or not self.inner_delays else 0, time)

    def settling_time(self, previous_only: bool) -> int:
        digest = cache(lambda outer_age, inner_age: self.at(outer_age, inner_age).tobytes())

        def diagrams(time: int) -> set[bytes]:
            # All ages that match no delay are alike.
            ages = {time - tau for tau in self.cases(time, previous_only)}
            outer_age = time if time in self.outer_delays else 0
            return {digest(outer_age, age if age in self.inner_delays else 0) for age in ages}

        last = 1 + max(self.outer_delays | self.inner_delays, default=0)
        final = diagrams(last)
        return next((time + 1 for time in range(last - 1, 0, -1) if diagrams(time) != final), 1)

    def diagram(self, title: str, sums: Sums) -> WordDiagram:
        bias = Fraction(repr(self.neuron.bias))
        exact = {total: total + bias for total in np.unique(sums).tolist()}
        thresholds = None if self.neuron.smooth else self.neuron.thresholds
        return WordDiagram(title, self._letters, tuple(map(exact.__getitem__, sums.tolist())), thresholds)
