"""Fuzzy cognitive maps. Add one to a project with `project.add("Map", "map", map=cognitive_map)`."""

from apstudio.networks.maps.builtins import clamp, release, scenario
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.kind import MAP, map_of
from apstudio.networks.maps.settings import EXTRAPOLATION, MENTAL_MODELER, Recipe

__all__ = [
    "EXTRAPOLATION",
    "MAP",
    "MENTAL_MODELER",
    "CognitiveMap",
    "Recipe",
    "clamp",
    "map_of",
    "release",
    "scenario",
]
