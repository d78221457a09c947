"""The diagrams that the panel offers, each with the sentence that sums it up."""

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
    """0 where delays are ignored."""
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
    """The least time that it takes; None if it takes none."""
    has_cases: bool = False


def _sums(question: Question, net: Net) -> list[WordDiagram]:
    return formal.time_diagrams(
        net, question.neuron, time=question.time, previous_only=question.previous_only
    )


def _threshold(question: Question, net: Net) -> tuple[list[WordDiagram], str]:
    neuron = net.neuron(question.neuron)
    message = (
        _("{neuron} has a smooth output.")
        if neuron.smooth
        else _("The threshold of {neuron} is {threshold}.")
    )
    note = message.format(neuron=neuron.name, threshold=shown(THRESHOLD.accept(neuron.threshold)))
    return [formal.threshold_diagram(net, neuron.name)], note


def _in_time(question: Question, net: Net) -> tuple[list[WordDiagram], str]:
    try:
        start, period = formal.diagram_cycle(net, previous_only=question.previous_only)
        message = _("The net's cycle of diagrams starts at {start} and has period {period}.")
        note = message.format(start=moment(start), period=period)
    except formal.TooLargeError as error:
        note = _("The net's cycle of diagrams is out of reach. {reason}").format(reason=error)
    return _sums(question, net), note


def _probability(question: Question, net: Net) -> tuple[list[WordDiagram], str]:
    if question.time:
        diagrams = list(map(formal.probabilities, _sums(question, net)))
    else:
        diagrams = [formal.probability_diagram(net, question.neuron)]
    return diagrams, _reliability(diagrams)


def _resulting(question: Question, net: Net) -> tuple[list[WordDiagram], str]:
    diagrams = [formal.resulting_diagram(net, question.neuron, time=question.time or None)]
    return diagrams, _reliability(diagrams)


def _states(question: Question, net: Net) -> tuple[list[StateCycle], str]:
    note = _("Each word stands at t, and then the net is left alone.")
    if any(len(neuron.thresholds) > 1 for neuron in net.neurons):
        note += " " + _("Each interval of thresholds stands at its lower end.")
    return formal.state_cycles(net, question.neuron), note


def _reliability(diagrams: Sequence[WordDiagram]) -> str:
    words = sorted({word for diagram in diagrams for word in diagram.unreliable})
    if not words:
        return _("Every word is reliable.")
    named = listed(words, _MAX_NAMED)
    message = _("Unreliable words, {count:,} of {total:,}: {words}")
    return message.format(count=len(words), total=len(diagrams[0]), words=named)


SORTS = {
    "threshold": Sort(
        N_("Threshold diagram"), N_("The neuron's sum for each word, delays ignored."), _threshold
    ),
    "time": Sort(
        N_("Tᵢ-diagrams"),
        N_("The sums at t + i. The inputs fire at t, and the neurons that feed this one at t + τ."),
        _in_time,
        earliest=1,
        has_cases=True,
    ),
    "probability": Sort(
        N_("Probability diagram"),
        N_("The share of the neuron's thresholds at which each word fires."),
        _probability,
        earliest=0,
        has_cases=True,
    ),
    "resulting": Sort(
        N_("Resulting diagram"),
        N_("The mean output for each word of the net, over all assignments of thresholds."),
        _resulting,
        earliest=0,
    ),
    "states": Sort(
        N_("Cycles of states"), N_("Where the run that each word starts begins to repeat."), _states
    ),
}
