"""A net of formal neurons as an immutable value."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import networkx as nx

from apstudio.errors import ModelError, suggestion
from apstudio.i18n import _
from apstudio.networks.formal.parts import Fibre, Input, Junction, Neuron, Output, Part

MAX_PARTS = 5_000
MAX_FIBRES = 50_000


class Tap(NamedTuple):
    """What an input or a neuron gave `delay` clocks ago."""

    source: str
    delay: int


class Bundle(NamedTuple):
    """Weighted taps that reach a neuron together, unless one of the forbidding taps is active."""

    terms: tuple[tuple[Tap, int], ...]
    forbidding: tuple[Tap, ...] = ()

    @property
    def taps(self) -> list[Tap]:
        return [*(tap for tap, _weight in self.terms), *self.forbidding]


@dataclass(frozen=True, init=False)
class Net:
    """A name may stand for an input, a neuron or a junction. Among the outputs it names the neuron shown."""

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
            inputs=_parts(inputs, Input),
            neurons=_parts(neurons, Neuron),
            fibres=_parts(fibres, Fibre),
            outputs=_parts(outputs, Output),
            junctions=_parts(junctions, Junction),
        )
        self._check()

    @cached_property
    def parts(self) -> Mapping[str, Part]:
        return {part.name: part for part in self._listed()}

    @cached_property
    def cells(self) -> tuple[str, ...]:
        """The names of all that can fire: the inputs, then the neurons."""
        return tuple(part.name for part in (*self.inputs, *self.neurons))

    def part(self, name: str) -> Part:
        if not isinstance(name, str) or name not in self.parts:
            message = _("The net has nothing called “{name}”.").format(name=f"{name!s:.60}")
            raise ModelError(message + suggestion(str(name), self.parts))
        return self.parts[name]

    def neuron(self, name: str | None = None) -> Neuron:
        """The neuron of that name or at that output. With no name, that of the first output, or the last."""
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
        """What reaches each neuron: first all its plain fibres, then each fibre that has a junction."""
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

        return {
            neuron.name: (
                bundle([each for each in ending[neuron.name] if each.source not in junctions]),
                *(
                    bundle(ending[stem.source], stem.weight, stem.tiers)
                    for stem in ending[neuron.name]
                    if stem.source in junctions
                ),
            )
            for neuron in self.neurons
        }

    def taps(self, neuron: str) -> list[Tap]:
        return [tap for bundle in self.bundles[neuron] for tap in bundle.taps]

    @cached_property
    def graph(self) -> "nx.DiGraph[str]":
        """An edge from each input or neuron to each neuron that it reaches."""
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(self.cells)
        graph.add_edges_from((tap.source, name) for name in self.bundles for tap in self.taps(name))
        return graph

    @cached_property
    def ranks(self) -> Mapping[str, int]:
        """0 for an input. A neuron comes after all that feed it, but for those that close a loop."""
        ranks = {part.name: 0 for part in self.inputs}
        layers = nx.bfs_layers(self.graph, list(ranks))
        distance = {name: far for far, layer in enumerate(layers) for name in layer}
        loops = nx.condensation(self.graph)
        for loop in nx.topological_sort(loops):
            members = loops.nodes[loop]["members"] - ranks.keys()
            for name in sorted(members, key=lambda name: (distance.get(name, 0), self._places[name])):
                before = (ranks.get(source, 0) for source in self.graph.predecessors(name))
                ranks[name] = self.neuron(name).rank or 1 + max(before, default=0)
        return ranks

    def is_feedback(self, source: str, target: str) -> bool:
        return self.ranks[source] >= self.ranks[target]

    @cached_property
    def start(self) -> tuple[str, ...]:
        """The letters of a word that starts a run: the neurons that feed back, then the inputs."""
        back = {source for source, target in self.graph.edges if self.is_feedback(source, target)}
        return self.in_order(back | {part.name for part in self.inputs})

    def in_order(self, names: Iterable[str]) -> tuple[str, ...]:
        """As the letters of a word stand: neurons before inputs, each as the net lists them."""
        return tuple(sorted(set(names), key=self._places.__getitem__))

    def with_thresholds(self, thresholds: Mapping[str, int | tuple[int, int]]) -> "Net":
        changed = {self.neuron(name).name: threshold for name, threshold in thresholds.items()}
        neurons = [replace(each, threshold=changed.get(each.name, each.threshold)) for each in self.neurons]
        return replace(self, neurons=tuple(neurons))

    def drifted(self, by: int) -> "Net":
        """The same net with every threshold raised."""
        spans = {each.name: (each.thresholds[0] + by, each.thresholds[-1] + by) for each in self.neurons}
        return self.with_thresholds(spans)

    @cached_property
    def essence(self) -> object:
        """All but the places."""
        return self.fibres, [(type(part), vars(part) | {"at": None}) for part in self._listed()]

    @cached_property
    def _places(self) -> Mapping[str, int]:
        return {part.name: place for place, part in enumerate((*self.neurons, *self.inputs))}

    def _listed(self) -> tuple[Part, ...]:
        return *self.inputs, *self.neurons, *self.junctions, *self.outputs

    def _check(self) -> None:
        listed = self._listed()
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
            if reason := fibre_refusal(type(source), type(target), fibre.forbids, fibre.source in stems):
                message = _("The fibre from “{source}” to “{target}” cannot be. {reason}")
                raise ModelError(message.format(source=fibre.source, target=fibre.target, reason=reason))
            stems.add(fibre.source)


def fibre_refusal(source: type[Part], target: type[Part], forbids: bool, has_another: bool) -> str | None:
    """Why no fibre can join such parts. `has_another` says that one leaves the source already."""
    if source is Output or target in (Input, Output):
        return _("A fibre runs from an input, a neuron or a junction to a neuron or a junction.")
    if source is Junction and (target is Junction or has_another):
        return _("A junction belongs to one fibre, which goes on to one neuron.")
    if forbids and target is not Junction:
        return _("A forbidding fibre ends on a junction. Lead the fibre that it should block through one.")
    return None


def _parts(given: Iterable[Any], sort: type) -> tuple[Any, ...]:
    parts = []
    for each in [given] if isinstance(given, str) or not isinstance(given, Iterable) else given:
        if isinstance(each, str) and sort is not Fibre:
            each = Output(f"{each}_out", each) if sort is Output else sort(each)
        if not isinstance(each, sort):
            raise ModelError(
                _("Here the net needs a {sort}, not {value}.").format(
                    sort=sort.__name__, value=f"{each!r:.60}"
                )
            )
        parts.append(each)
    return tuple(parts)
