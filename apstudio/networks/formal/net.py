"""An immutable network of formal neurons, with its derived structure: layers (ranks), feedback and delays."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import networkx as nx

from apstudio.errors import ModelError, did_you_mean
from apstudio.i18n import _
from apstudio.networks.formal.parts import Fibre, Input, Junction, Neuron, Output, Part

MAX_PARTS = 5_000
MAX_FIBRES = 50_000


class Tap(NamedTuple):
    """The value that the input or neuron `source` had `delay` clocks before the clock being computed."""

    source: str
    delay: int


class Bundle(NamedTuple):
    """A group of weighted connections into one neuron, blocked while any source in `forbidding` fires."""

    terms: tuple[tuple[Tap, int], ...]
    forbidding: tuple[Tap, ...] = ()

    @property
    def taps(self) -> list[Tap]:
        return [*(tap for tap, _weight in self.terms), *self.forbidding]


@dataclass(frozen=True, init=False)
class Net:
    """An immutable network of formal neurons.

    An input, neuron or junction may be given as just its name, and an output as the name of its neuron. The
    constructor raises `ModelError` if names repeat or a fibre or output joins the wrong parts.
    """

    inputs: tuple[Input, ...]
    neurons: tuple[Neuron, ...]
    fibres: tuple[Fibre, ...]
    outputs: tuple[Output, ...]
    junctions: tuple[Junction, ...]

    def __init__(
        self,
        inputs: Iterable[Input | str] = (),
        neurons: Iterable[Neuron | str] = (),
        fibres: Iterable[Fibre] = (),
        outputs: Iterable[Output | str] = (),
        junctions: Iterable[Junction | str] = (),
    ) -> None:
        vars(self).update(
            inputs=_coerce_parts(inputs, Input),
            neurons=_coerce_parts(neurons, Neuron),
            fibres=_coerce_parts(fibres, Fibre),
            outputs=_coerce_parts(outputs, Output),
            junctions=_coerce_parts(junctions, Junction),
        )
        self._validate()

    @cached_property
    def parts(self) -> Mapping[str, Part]:
        return {part.name: part for part in self._all_parts()}

    @cached_property
    def cells(self) -> tuple[str, ...]:
        """Return the names of the parts that can fire: the inputs, then the neurons."""
        return tuple(part.name for part in (*self.inputs, *self.neurons))

    def part(self, name: str) -> Part:
        if not isinstance(name, str) or name not in self.parts:
            message = _("The net has nothing called “{name}”.").format(name=f"{name!s:.60}")
            raise ModelError(message + did_you_mean(str(name), self.parts))
        return self.parts[name]

    def neuron(self, name: str | None = None) -> Neuron:
        """Return the neuron with that name or at that output, or raise `ModelError`.

        The default is the neuron at the first output, or the last neuron if there is no output.
        """
        if name is None:
            if not self.neurons:
                raise ModelError(_("The net has no neurons yet. Open it with a double click and add one."))
            name = next((output.source for output in self.outputs if output.source), self.neurons[-1].name)
        part = self.part(name)
        if isinstance(part, Output) and part.source:
            part = self.parts[part.source]
        if not isinstance(part, Neuron):
            raise ModelError(_("“{name}” is not a neuron.").format(name=name))
        return part

    @cached_property
    def bundles(self) -> Mapping[str, tuple[Bundle, ...]]:
        """Each neuron's incoming connections in groups: the direct ones, then a group per junction."""
        ending: dict[str, list[Fibre]] = defaultdict(list)
        for fibre in self.fibres:
            ending[fibre.target].append(fibre)
        junctions = {junction.name for junction in self.junctions}

        def bundle(fibres: list[Fibre], weight: int = 1, tiers: int = 0) -> Bundle:
            adding = (each for each in fibres if not each.forbids)
            return Bundle(
                tuple((Tap(each.source, 1 + each.tiers + tiers), each.weight * weight) for each in adding),
                tuple(Tap(each.source, 1 + each.tiers) for each in fibres if each.forbids),
            )

        bundles = {}
        for neuron in self.neurons:
            direct = [each for each in ending[neuron.name] if each.source not in junctions]
            stems = [each for each in ending[neuron.name] if each.source in junctions]
            joined = (bundle(ending[stem.source], stem.weight, stem.tiers) for stem in stems)
            bundles[neuron.name] = (bundle(direct), *joined)
        return bundles

    def taps(self, neuron: str) -> list[Tap]:
        return [tap for bundle in self.bundles[neuron] for tap in bundle.taps]

    @cached_property
    def graph(self) -> "nx.DiGraph[str]":
        """Return a graph with an edge from each input or neuron to each neuron that it feeds."""
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(self.cells)
        graph.add_edges_from((tap.source, name) for name in self.bundles for tap in self.taps(name))
        return graph

    @cached_property
    def ranks(self) -> Mapping[str, int]:
        """The layer number of each input and neuron, by name. Inputs are in layer 0.

        A neuron's layer is its `rank` if that is not 0, or else 1 more than the highest layer among its
        feed-forward sources.
        """
        ranks = {part.name: 0 for part in self.inputs}
        layers = nx.bfs_layers(self.graph, list(ranks))
        distance = {name: far for far, layer in enumerate(layers) for name in layer}
        loops = nx.condensation(self.graph)
        for loop in nx.topological_sort(loops):
            members = loops.nodes[loop]["members"] - ranks.keys()
            for name in sorted(members, key=lambda name: (distance.get(name, 0), self._column_order[name])):
                before = (ranks.get(source, 0) for source in self.graph.predecessors(name))
                ranks[name] = self.neuron(name).rank or 1 + max(before, default=0)
        return ranks

    def is_feedback(self, source: str, target: str) -> bool:
        return self.ranks[source] >= self.ranks[target]

    @cached_property
    def start(self) -> tuple[str, ...]:
        """The names of the inputs and of the neurons that send feedback. Their values are the start state."""
        back = {source for source, target in self.graph.edges if self.is_feedback(source, target)}
        return self.in_order(back | {part.name for part in self.inputs})

    def in_order(self, names: Iterable[str]) -> tuple[str, ...]:
        """Sort names as in a truth table's columns: neurons, then inputs, each in the net's order."""
        return tuple(sorted(set(names), key=self._column_order.__getitem__))

    def with_thresholds(self, thresholds: Mapping[str, int | tuple[int, int]]) -> "Net":
        """Return a copy in which each named neuron has the given threshold or (low, high) interval."""
        changed = {self.neuron(name).name: threshold for name, threshold in thresholds.items()}
        neurons = [replace(each, threshold=changed.get(each.name, each.threshold)) for each in self.neurons]
        return replace(self, neurons=tuple(neurons))

    def drifted(self, by: int) -> "Net":
        """Return a copy with every threshold raised by `by`."""
        spans = {each.name: (each.thresholds[0] + by, each.thresholds[-1] + by) for each in self.neurons}
        return self.with_thresholds(spans)

    @cached_property
    def without_positions(self) -> object:
        """Return a value for comparing nets that ignores the parts' positions on the canvas."""
        return self.fibres, [(type(part), vars(part) | {"at": None}) for part in self._all_parts()]

    @cached_property
    def _column_order(self) -> Mapping[str, int]:
        return {part.name: place for place, part in enumerate((*self.neurons, *self.inputs))}

    def _all_parts(self) -> tuple[Part, ...]:
        return *self.inputs, *self.neurons, *self.junctions, *self.outputs

    def _validate(self) -> None:
        listed = self._all_parts()
        if len(listed) > MAX_PARTS or len(self.fibres) > MAX_FIBRES:
            message = _("A net can hold at most {parts:,} parts and {fibres:,} fibres.")
            raise ModelError(message.format(parts=MAX_PARTS, fibres=MAX_FIBRES))
        seen: set[str] = set()
        for part in listed:
            if part.name in seen:
                raise ModelError(_("The net has two parts called “{name}”.").format(name=part.name))
            seen.add(part.name)
        for output in self.outputs:
            if output.source and not isinstance(self.part(output.source), Neuron):
                raise ModelError(
                    _("An output shows a neuron, and “{name}” is none.").format(name=output.source)
                )
        stems: set[str] = set()
        for fibre in self.fibres:
            source, target = self.part(fibre.source), self.part(fibre.target)
            if reason := validate_fibre(type(source), type(target), fibre.forbids, fibre.source in stems):
                message = _("The fibre from “{source}” to “{target}” cannot be. {reason}")
                raise ModelError(message.format(source=fibre.source, target=fibre.target, reason=reason))
            stems.add(fibre.source)


def validate_fibre(source: type[Part], target: type[Part], forbids: bool, has_another: bool) -> str | None:
    """Return why a fibre cannot join parts of these types, or None.

    `has_another` says that a fibre already leaves the source.
    """
    if source is Output or target in (Input, Output):
        return _("A fibre runs from an input, a neuron or a junction to a neuron or a junction.")
    if source is Junction and (target is Junction or has_another):
        return _("A junction belongs to one fibre, which goes on to one neuron.")
    if forbids and target is not Junction:
        return _("A forbidding fibre ends on a junction. Lead the fibre that it should block through one.")
    return None


def _coerce_parts(given: Iterable[Any], part_type: type) -> tuple[Any, ...]:
    parts = []
    for each in [given] if isinstance(given, str) or not isinstance(given, Iterable) else given:
        if isinstance(each, str) and part_type is not Fibre:
            each = Output(f"{each}_out", each) if part_type is Output else part_type(each)
        if not isinstance(each, part_type):
            message = _("Here the net needs a {sort}, not {value}.")
            raise ModelError(message.format(sort=part_type.__name__, value=f"{each!r:.60}"))
        parts.append(each)
    return tuple(parts)
