"""The types of diagram in the Formal net panel, and the functions that compute and summarise them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from apstudio.i18n import N_, _
from apstudio.networks import formal
from apstudio.networks.formal import Net, StateCycle, WordDiagram
from apstudio.networks.formal.diagrams.pictures import shown
from apstudio.networks.formal.diagrams.results import Table, moment, table_of
from apstudio.networks.formal.parts import THRESHOLD
from apstudio.texts import listed

_MAX_NAMED = 8


@dataclass(frozen=True)
class Question:
    sort: str
    net: Net
    neuron: str | None
    time: int
    """The number of clocks after the input word, or 0 to ignore delays."""
    previous_only: bool
    drift: int

    def answer(self) -> "Answer":
        net = self.net.drifted(self.drift) if self.drift else self.net
        results, note = SORTS[self.sort].work(self, net)
        return Answer(results, table_of(results), note)


class Answer(NamedTuple):
    results: Sequence[WordDiagram] | Sequence[StateCycle]
    table: Table
    note: str


class Sort(NamedTuple):
    title: str
    help: str
    work: Callable[[Question, Net], tuple[Sequence[WordDiagram] | Sequence[StateCycle], str]]
    earliest: int | None = None
    """The smallest time that this diagram accepts, or None if it has no time parameter."""
    has_cases: bool = False


def _time_diagrams(query: Question, net: Net) -> list[WordDiagram]:
    return formal.time_diagrams(net, query.neuron, time=query.time, previous_only=query.previous_only)


def _compute_threshold(query: Question, net: Net) -> tuple[list[WordDiagram], str]:
    neuron = net.neuron(query.neuron)
    message = (
        _("{neuron} has a smooth output.")
        if neuron.smooth
        else _("The threshold of {neuron} is {threshold}.")
    )
    note = message.format(neuron=neuron.name, threshold=shown(THRESHOLD.accept(neuron.threshold)))
    return [formal.threshold_diagram(net, neuron.name)], note


def _compute_time(query: Question, net: Net) -> tuple[list[WordDiagram], str]:
    try:
        start, period = formal.diagram_cycle(net, previous_only=query.previous_only)
        message = _("The net's cycle of diagrams starts at {start} and has period {period}.")
        note = message.format(start=moment(start), period=period)
    except formal.TooLargeError as error:
        note = _("The net's cycle of diagrams is out of reach. {reason}").format(reason=error)
    return _time_diagrams(query, net), note


def _compute_probability(query: Question, net: Net) -> tuple[list[WordDiagram], str]:
    if query.time:
        diagrams = list(map(formal.probabilities, _time_diagrams(query, net)))
    else:
        diagrams = [formal.probability_diagram(net, query.neuron)]
    return diagrams, _describe_reliability(diagrams)


def _compute_resulting(query: Question, net: Net) -> tuple[list[WordDiagram], str]:
    diagrams = [formal.resulting_diagram(net, query.neuron, time=query.time or None)]
    return diagrams, _describe_reliability(diagrams)


def _compute_cycles(query: Question, net: Net) -> tuple[list[StateCycle], str]:
    note = _("Each word stands at t, and then the net is left alone.")
    if any(len(neuron.thresholds) > 1 for neuron in net.neurons):
        note += " " + _("Each interval of thresholds stands at its lower end.")
    return formal.state_cycles(net, query.neuron), note


def _describe_reliability(diagrams: Sequence[WordDiagram]) -> str:
    words = sorted({word for diagram in diagrams for word in diagram.unreliable})
    if not words:
        return _("Every word is reliable.")
    named = listed(words, _MAX_NAMED)
    message = _("Unreliable words, {count:,} of {total:,}: {words}")
    return message.format(count=len(words), total=len(diagrams[0]), words=named)


SORTS = {
    "threshold": Sort(
        N_("Threshold diagram"), N_("The neuron's sum for each word, delays ignored."), _compute_threshold
    ),
    "time": Sort(
        N_("Tᵢ-diagrams"),
        N_("The sums at t + i. The inputs fire at t, and the neurons that feed this one at t + τ."),
        _compute_time,
        earliest=1,
        has_cases=True,
    ),
    "probability": Sort(
        N_("Probability diagram"),
        N_("The share of the neuron's thresholds at which each word fires."),
        _compute_probability,
        earliest=0,
        has_cases=True,
    ),
    "resulting": Sort(
        N_("Resulting diagram"),
        N_("The mean output for each word of the net, over all assignments of thresholds."),
        _compute_resulting,
        earliest=0,
    ),
    "states": Sort(
        N_("Cycles of states"), N_("Where the run that each word starts begins to repeat."), _compute_cycles
    ),
}
