"""A formal net as a diagram that can be edited on the canvas."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import count, product
from typing import Any, Self

from apstudio.i18n import N_, _, ngettext
from apstudio.model.elements import Link, LinkStyle, Node
from apstudio.model.interior import Interior, NameOption, create_inner_kind
from apstudio.model.kinds import Kind
from apstudio.model.options import Choice
from apstudio.networks.formal.kind import NET
from apstudio.networks.formal.net import Net, validate_fibre
from apstudio.networks.formal.parts import (
    BIAS,
    FUNCTION,
    RANK,
    REDRAW,
    THRESHOLD,
    TIERS,
    WEIGHT,
    Fibre,
    Input,
    Junction,
    Neuron,
    Output,
    Part,
    validate_part_name,
)

_KINDS: dict[type[Part], Kind] = {
    Input: create_inner_kind("input", "a", N_("Input"), N_("Fires when it is fed."), "arrow", takes=False),
    Neuron: create_inner_kind(
        "neuron",
        "y",
        N_("Neuron"),
        N_("Fires when the sum over its fibres reaches its threshold."),
        "circle",
        (THRESHOLD, REDRAW, BIAS, FUNCTION, RANK),
    ),
    Junction: create_inner_kind(
        "junction",
        "j",
        N_("Junction"),
        N_("Joins several inputs into one fibre. A forbidding fibre that ends here blocks that fibre."),
        "circle",
    ),
    Output: create_inner_kind(
        "output", "d", N_("Output port"), N_("Shows one neuron to the outside."), "box", gives=False
    ),
}
_PART_TYPES = {kind.name: part_type for part_type, kind in _KINDS.items()}

EFFECT = Choice(
    "effect",
    N_("Link type"),
    N_("A fibre adds its weight, takes it away, or blocks the fibre of the junction on which it ends."),
    default="excite",
    captions={"excite": N_("Excite"), "inhibit": N_("Inhibit"), "forbid": N_("Forbid")},
)
_COLUMN, _ROW = 190, 120


class NetInterior(Interior):
    kinds = tuple(_KINDS.values())
    link_options = (EFFECT, replace(WEIGHT, lowest=0), TIERS)
    labelled = True
    name_option = NameOption(
        "label", N_("Name"), N_("It starts with a letter. No two can be the same."), default=""
    )
    guide_hint = N_("Drag from a dot to a neuron to draw a fibre. A forbidding fibre ends on a junction.")

    def __init__(self, outer: Node) -> None:
        super().__init__()
        self._net: Net = outer.all_options()[NET.name]
        ids = {name: f"P{number}" for number, name in enumerate(self._net.parts)}
        places = _layout_by_rank(self._net)
        for name, part in self._net.parts.items():
            kind = _KINDS[type(part)]
            options = {option.name: getattr(part, option.name) for option in kind.options}
            self.add(ids[name], kind.name, label=name, at=part.at or places[name], **options)
        for fibre in self._net.fibres:
            effect = "forbid" if fibre.forbids else "inhibit" if fibre.weight < 0 else "excite"
            ends = ids[fibre.source], ids[fibre.target]
            self.link(*ends, effect=effect, weight=abs(fibre.weight), tiers=fibre.tiers)
        for output in self._net.outputs:
            if output.source:
                self.link(ids[output.source], ids[output.name])

    def to_options(self) -> dict[str, object]:
        links = self.links
        shown = {link.target: self.node(link.source).label for link in links if self._ends_on(link, Output)}
        parts: dict[type[Part], list[Any]] = {part_type: [] for part_type in _KINDS}
        for node in self.nodes:
            values = {"source": shown[node.id]} if node.id in shown else node.options
            part_type = self._part_type(node.id)
            parts[part_type].append(part_type(node.label, at=node.at, **values))
        fibres = [self._fibre(link) for link in links if not self._ends_on(link, Output)]
        self._net = Net(parts[Input], parts[Neuron], fibres, parts[Output], parts[Junction])
        return {NET.name: self._net}

    def update_from(self, fresh: Self) -> None:
        self._net = fresh._net

    def activations(self, state: Mapping[str, Any]) -> Mapping[str, float]:
        inputs_first = product((Input, Neuron), self.nodes)
        cells = [node.id for part_type, node in inputs_first if self._part_type(node.id) is part_type]
        if len(state["lines"]) < len(cells):
            return {}
        levels = dict(zip(cells, state["lines"][: len(cells), 0].tolist(), strict=True))
        return levels | {
            link.target: levels[link.source] for link in self.links if self._ends_on(link, Output)
        }

    def validate_link(self, link: Link) -> str | None:
        source, target = self._part_type(link.source), self._part_type(link.target)
        if target is Output:
            taken = any(other.serial != link.serial for other in self.links_at(link.target))
            return _("An output shows just one neuron.") if source is not Neuron or taken else None
        has_another = source is Junction and any(
            other.source == link.source and other.serial != link.serial
            for other in self.links_at(link.source)
        )
        return validate_fibre(source, target, link.options["effect"] == "forbid", has_another)

    def validate_node(self, node: Node) -> str | None:
        return super().validate_node(node) or validate_part_name(node.label)

    def with_link_options(self, link: Link, options: Mapping[str, object]) -> Link:
        return super().with_link_options(link, {} if self._ends_on(link, Output) else options)

    def unique_label(self, kind: Kind, wanted: str = "") -> str:
        if wanted and not self.node_labelled(wanted):
            return wanted
        stem = wanted.rstrip("0123456789") or kind.abbreviation
        return next(name for number in count(1) if not self.node_labelled(name := f"{stem}{number}"))

    def link_style(self, link: Link) -> LinkStyle:
        if self._ends_on(link, Output):
            return LinkStyle()
        effect, weight, tiers = (link.options[option.name] for option in self.link_options)
        delay = ngettext("{count} tier", "{count} tiers", tiers).format(count=tiers) if tiers else ""
        if effect == "forbid":
            return LinkStyle(2, "bar", delay)
        joins = self._ends_on(link, Junction) and (effect, weight) == ("excite", 1)
        amount = "" if joins else f"{'−' if effect == 'inhibit' else '+'}{weight}"
        tag, width = " · ".join(filter(None, (amount, delay))), 1 + 0.6 * min(weight, 6)
        if effect == "inhibit":
            return LinkStyle(width, "circle", tag, -1)
        return LinkStyle(width, "arrow", tag, 0 if joins else 1)

    def caption(self, node: Node) -> str:
        if _PART_TYPES[node.kind.name] is not Neuron:
            return ""
        options = node.all_options()
        if options[FUNCTION.name] != FUNCTION.default:
            return _(FUNCTION.captions[options[FUNCTION.name]])
        threshold = str(options[THRESHOLD.name]).replace("-", "−")
        if "…" not in threshold:
            return f"θ = {threshold}"
        return f"{threshold}↻" if options[REDRAW.name] else threshold

    def describe(self, element: Node | Link) -> list[str]:
        ranks = self._net.ranks
        if isinstance(element, Node):
            rank = ranks.get(element.label)
            return [_("It stands in rank {rank}.").format(rank=rank)] if rank else []
        if self._ends_on(element, Output):
            return [_("The way to an output has no weight and takes no time.")]
        source, target = self.node(element.source).label, self.node(element.target).label
        if source in ranks and target in ranks and self._net.is_feedback(source, target):
            return [_("This is feedback: it comes from the same or a later rank.")]
        return []

    def _part_type(self, node_id: str) -> type[Part]:
        return _PART_TYPES[self.node(node_id).kind.name]

    def _ends_on(self, link: Link, part_type: type[Part]) -> bool:
        return link.target in self and self._part_type(link.target) is part_type

    def _fibre(self, link: Link) -> Fibre:
        effect, weight, tiers = (link.options[option.name] for option in self.link_options)
        ends = self.node(link.source).label, self.node(link.target).label
        return Fibre(*ends, -weight if effect == "inhibit" else weight, tiers, effect == "forbid")


def _layout_by_rank(net: Net) -> dict[str, tuple[float, float]]:
    """Return default positions: a column per layer, junctions before their neurons, and outputs last."""
    ranks: dict[str, float] = dict(net.ranks)
    ranks |= dict.fromkeys((output.name for output in net.outputs), max(ranks.values(), default=0) + 1)
    ranks |= dict.fromkeys((junction.name for junction in net.junctions), 0.5)
    ranks |= {
        each.source: ranks[each.target] - 0.5
        for each in net.fibres
        if isinstance(net.part(each.source), Junction)
    }
    columns = {rank: column for column, rank in enumerate(sorted(set(ranks.values())))}
    sizes, placed = Counter(ranks.values()), Counter[float]()
    places = {}
    for name in net.parts:
        rank = ranks[name]
        places[name] = (float(columns[rank] * _COLUMN), (placed[rank] - (sizes[rank] - 1) / 2) * _ROW)
        placed[rank] += 1
    return places
