"""The node option that holds a cognitive map."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from apstudio.i18n import N_, _
from apstudio.model.elements import Node
from apstudio.model.options import Content
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.plain import from_plain, to_plain


@dataclass(frozen=True)
class MapOption(Content):
    def accept(self, value: object) -> CognitiveMap:
        if isinstance(value, CognitiveMap):
            return value
        if not isinstance(value, Mapping):
            raise self.refuse(value, _("a cognitive map"))
        return from_plain(value)

    def plain(self, value: CognitiveMap) -> dict[str, Any]:
        return to_plain(value)

    def essence(self, value: CognitiveMap) -> object:
        return value.concepts, value.links, value.recipe, value.scenarios, value.scenario_recipes


CONTENT = MapOption("map", N_("Map"), N_("The concepts, their links and the scenarios."), CognitiveMap())


def map_of(node: Node) -> CognitiveMap:
    chart: CognitiveMap = node.options.get(CONTENT.name, CONTENT.default)
    return chart
