"""A cognitive map as a diagram that can be edited on the canvas."""

from collections.abc import Collection, Mapping
from typing import Any, Self

import numpy as np

from apstudio.errors import ModelError
from apstudio.i18n import N_, _
from apstudio.model.elements import Link, LinkStyle, Node
from apstudio.model.interior import Interior, create_inner_kind
from apstudio.model.options import Number, Text
from apstudio.networks.maps.cognitive_map import CognitiveMap, name_key
from apstudio.networks.maps.editing import rename_concepts
from apstudio.networks.maps.formatting import describe_link, format_number, format_opinions
from apstudio.networks.maps.kind import map_of
from apstudio.networks.maps.links import MAX_MAGNITUDE

_MAX_DRAWN_LINKS = 20_000

_NOTES = Text("notes", N_("Notes"), N_("What it means, or who said so."), "", multiline=True)
_WEIGHT = Number(
    "weight",
    N_("Weight"),
    N_("Above zero the cause raises the effect, and below zero it lowers it."),
    0.5,
    -MAX_MAGNITUDE,
    MAX_MAGNITUDE,
)
CONCEPT = create_inner_kind(
    "concept",
    "C",
    N_("Concept"),
    N_("Something that can rise or fall, such as income or crime."),
    options=(
        Text("group", N_("Group"), N_("Concepts of one theme share a group."), ""),
        _NOTES,
    ),
)


class MapInterior(Interior):
    kinds = (CONCEPT,)
    link_options = (_WEIGHT, _NOTES)
    labelled = True
    guide_hint = N_("Drag a cause's dot to its effect. Clamp under What if.")

    def __init__(self, outer: Node) -> None:
        super().__init__()
        cognitive_map = map_of(outer)
        if len(cognitive_map.links) > _MAX_DRAWN_LINKS:
            message = _("{count:,} links are too many to draw. Edit them in the Map panel's matrix.")
            raise ModelError(message.format(count=len(cognitive_map.links)))
        self._set_source(cognitive_map)
        ids = {name: key for key, name in self._source_names.items()}
        for name, node_id in ids.items():
            self.add(
                node_id,
                CONCEPT.name,
                label=name,
                at=cognitive_map.positions.get(name),
                group=cognitive_map.groups.get(name, ""),
                notes=cognitive_map.notes.get(name, ""),
            )
        for cause, effect, weight in cognitive_map.named_links():
            notes = cognitive_map.link_notes.get((cause, effect), "")
            self.link(ids[cause], ids[effect], weight=weight, notes=notes)

    def to_options(self) -> dict[str, object]:
        nodes, links = self.nodes, self.links
        names = {node.id: node.label for node in nodes}
        labels = {node.key: node.label for node in nodes}
        kept = rename_concepts(
            self._source, {old: labels.get(key) for key, old in self._source_names.items()}
        )
        ends = [(names[link.source], names[link.target]) for link in links]
        drawn = CognitiveMap.from_links(
            ((*pair, link.options["weight"]) for pair, link in zip(ends, links, strict=True)), names.values()
        )
        cognitive_map = kept.replace(
            concepts=drawn.concepts,
            links=drawn.links,
            positions={node.label: node.at for node in nodes if node.at},
            groups={node.label: node.options.get("group", "") for node in nodes},
            notes={node.label: node.options.get("notes", "") for node in nodes},
            link_notes={pair: link.options["notes"] for pair, link in zip(ends, links, strict=True)},
        )
        return {"map": cognitive_map}

    def update_from(self, fresh: Self) -> None:
        self._set_source(fresh._source)

    def label_key(self, label: str) -> str:
        return name_key(label)

    def activations(self, state: Mapping[str, Any]) -> Mapping[str, float]:
        ids, levels = [node.id for node in self.nodes], state["levels"].tolist()
        return dict(zip(ids, levels, strict=True)) if len(ids) == len(levels) else {}

    def clamped(self, state: Mapping[str, Any]) -> Collection[str]:
        nodes, clamps = self.nodes, state["clamps"]
        return [nodes[at].id for at in np.flatnonzero(~np.isnan(clamps))] if len(nodes) == len(clamps) else ()

    def link_style(self, link: Link) -> LinkStyle:
        weight = link.options["weight"]
        width = 1 + 3.5 * min(abs(weight) / self._scale, 1)
        return LinkStyle(width, tag=format_number(weight, signed=True), sign=1 if weight > 0 else -1)

    def caption(self, node: Node) -> str:
        return str(node.options.get("group", ""))

    def describe(self, element: Node | Link) -> list[str]:
        if isinstance(element, Node):
            return []
        cause, effect = self.node(element.source), self.node(element.target)
        ends = [self._source_names[end.key] for end in (cause, effect) if end.key in self._source_names]
        said = self._source.opinions(*ends) if len(ends) == 2 else {}
        return [describe_link(cause.label, effect.label, element.options["weight"]), *format_opinions(said)]

    def validate_link(self, link: Link) -> str | None:
        if not link.options["weight"]:
            return _("A weight of zero is no link. Give it another weight, or delete it.")
        if any(other.serial != link.serial for other in self.links_between(link.source, link.target)):
            message = _("“{cause}” is already linked to “{effect}”. Change that link's weight.")
            return message.format(cause=self.node(link.source).label, effect=self.node(link.target).label)
        return None

    def validate_node(self, node: Node) -> str | None:
        if (other := self.node_labelled(node.label) or node).key != node.key:
            message = _("There is already a concept “{name}”. To make them one, use Maps ▸ Join concepts.")
            return message.format(name=other.label)
        return super().validate_node(node)

    def _set_source(self, cognitive_map: CognitiveMap) -> None:
        self._source = cognitive_map
        self._source_names = {f"C{number}": name for number, name in enumerate(cognitive_map.concepts, 1)}
        """Maps each node's key to its concept's name in the source map, regardless of later edits."""
        self._scale = cognitive_map.links.scale
