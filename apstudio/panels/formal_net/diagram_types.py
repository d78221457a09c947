"""The types of diagram (tables of a net's responses to its inputs) that the Formal net panel computes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from apstudio.i18n import N_, _
from apstudio.networks import formal
from apstudio.networks.formal import Net, StateCycle, WordDiagram
from apstudio.networks.formal.diagrams.word_diagram import (
    DiagramTable,
    format_cell,
    format_time,
    make_result_table,
)
from apstudio.networks.formal.parts import THRESHOLD
from apstudio.text_utils import join_names

_MAX_NAMED = 8


@dataclass(frozen=True)
class DiagramQuery:
    diagram_type: str
    net: Net
    neuron: str | None
    """The neuron's name, or None for all neurons."""
    time: int
    """How many clocks after the inputs the neuron is read, or 0 to ignore the delays of the links."""
    previous_only: bool
    drift: int

    def answer(self) -> "DiagramResult":
        self.net.neuron()  # Raises if the net has no neurons.
        drifted = replace(self, net=self.net.drifted(self.drift), drift=0) if self.drift else self
        results, note = DIAGRAM_TYPES[self.diagram_type].compute(drifted)
        return DiagramResult(results, make_result_table(results), note)


class DiagramResult(NamedTuple):
    results: Sequence[WordDiagram] | Sequence[StateCycle]
    table: DiagramTable
    note: str


class DiagramType(NamedTuple):
    title: str
    help: str
    compute: Callable[[DiagramQuery], tuple[Sequence[WordDiagram] | Sequence[StateCycle], str]]
    min_time: int | None = None
    """The least `DiagramQuery.time`, in clocks, that this diagram accepts, or None if it ignores time."""
    has_cases: bool = False


def _diagrams(
    query: DiagramQuery, diagram: Callable[..., WordDiagram | list[WordDiagram]], **options: object
) -> list[WordDiagram]:
    if query.neuron is None:
        return formal.net_diagrams(query.net, diagram, **options)
    result = diagram(query.net, query.neuron, **options)
    return result if isinstance(result, list) else [result]


def _time_diagrams(query: DiagramQuery) -> list[WordDiagram]:
    return _diagrams(query, formal.time_diagrams, time=query.time, previous_only=query.previous_only)


def _compute_threshold(query: DiagramQuery) -> tuple[list[WordDiagram], str]:
    diagrams = _diagrams(query, formal.threshold_diagram)
    if query.neuron is None:
        return diagrams, ""
    neuron = query.net.neuron(query.neuron)
    message = (
        _("{neuron} has a smooth output.")
        if neuron.smooth
        else _("The threshold of {neuron} is {threshold}.")
    )
    note = message.format(neuron=neuron.name, threshold=format_cell(THRESHOLD.validate(neuron.threshold)))
    return diagrams, note


def _compute_time(query: DiagramQuery) -> tuple[list[WordDiagram], str]:
    try:
        start, period = formal.diagram_cycle(query.net, previous_only=query.previous_only)
        message = _("The net's cycle of diagrams starts at {start} and has period {period}.")
        note = message.format(start=format_time(start), period=period)
    except formal.TooLargeError as error:
        note = _("The net's cycle of diagrams is out of reach. {reason}").format(reason=error)
    return _time_diagrams(query), note


def _compute_probability(query: DiagramQuery) -> tuple[list[WordDiagram], str]:
    if query.time:
        diagrams = list(map(formal.probabilities, _time_diagrams(query)))
    else:
        diagrams = _diagrams(query, formal.probability_diagram)
    return diagrams, _describe_reliability(query, diagrams)


def _compute_resulting(query: DiagramQuery) -> tuple[list[WordDiagram], str]:
    diagrams = _diagrams(query, formal.resulting_diagram, time=query.time or None)
    return diagrams, _describe_reliability(query, diagrams)


def _compute_cycles(query: DiagramQuery) -> tuple[list[StateCycle], str]:
    note = _("Each word stands at t, and then the net is left alone.")
    if any(len(neuron.thresholds) > 1 for neuron in query.net.neurons):
        note += " " + _("Each interval of thresholds stands at its lower end.")
    if any(neuron.varies_each_clock for neuron in query.net.neurons):
        note += " " + _("A run that draws thresholds at each clock may differ, and need not repeat.")
    return formal.state_cycles(query.net, query.neuron), note


def _describe_reliability(query: DiagramQuery, diagrams: Sequence[WordDiagram]) -> str:
    words = sorted({word for diagram in diagrams for word in diagram.unreliable})
    if not words:
        return _("Every word is reliable.")
    if query.neuron is None:
        message = _("Diagrams with unreliable words: {count} of {total}.")
        return message.format(count=sum(bool(each.unreliable) for each in diagrams), total=len(diagrams))
    named = join_names(words, _MAX_NAMED)
    message = _("Unreliable words, {count:,} of {total:,}: {words}")
    return message.format(count=len(words), total=len(diagrams[0]), words=named)


DIAGRAM_TYPES = {
    "threshold": DiagramType(
        N_("Threshold diagram"), N_("The neuron's sum for each word, delays ignored."), _compute_threshold
    ),
    "time": DiagramType(
        N_("Tᵢ-diagrams"),
        N_("The sums at t + i. The inputs fire at t, and the neurons that feed this one at t + τ."),
        _compute_time,
        min_time=1,
        has_cases=True,
    ),
    "probability": DiagramType(
        N_("Probability diagram"),
        N_("The share of the neuron's thresholds at which each word fires."),
        _compute_probability,
        min_time=0,
        has_cases=True,
    ),
    "resulting": DiagramType(
        N_("Resulting diagram"),
        N_("The mean output for each word of the net, over all assignments of thresholds."),
        _compute_resulting,
        min_time=0,
    ),
    "states": DiagramType(
        N_("Cycles of states"), N_("Where the run that each word starts begins to repeat."), _compute_cycles
    ),
}
