"""The node kind that holds a cognitive map."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from apstudio.i18n import N_, _
from apstudio.model.elements import Node
from apstudio.model.kinds import Kind, Port, register_kind
from apstudio.model.options import DataOption
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.serialization import map_from_dict, map_to_dict


@dataclass(frozen=True)
class _MapOption(DataOption):
    def validate(self, value: object) -> CognitiveMap:
        if isinstance(value, CognitiveMap):
            return value
        if not isinstance(value, Mapping):
            raise self.invalid_value_error(value, _("a cognitive map"))
        return map_from_dict(value)

    def serialize(self, value: CognitiveMap) -> dict[str, Any]:
        return map_to_dict(value)

    def runtime_value(self, value: CognitiveMap) -> object:
        return value.concepts, value.links, value.recipe

    def live_value(self, value: CognitiveMap) -> object:
        return value.scenarios, value.scenario_recipes


MAP_OPTION = _MapOption("map", N_("Map"), N_("The concepts, their links and the scenarios."), CognitiveMap())


def map_of(node: Node) -> CognitiveMap:
    cognitive_map: CognitiveMap = node.options.get(MAP_OPTION.name, MAP_OPTION.default)
    return cognitive_map


MAP = register_kind(
    Kind(
        name="map",
        abbreviation="CM",
        title=N_("Cognitive map"),
        help=N_("Concepts that raise and lower each other. Clamp some of them and see what follows."),
        shape="rounded",
        inputs=(),
        outputs=(Port("out", N_("numbers"), lambda settings: len(settings["map"].concepts)),),
        actions=("clamp", "release", "scenario", "reset"),
        options=(MAP_OPTION,),
        behaviour="apstudio.networks.maps.behaviour:MapBehaviour",
        interior="apstudio.networks.maps.interior:MapInterior",
    )
)
