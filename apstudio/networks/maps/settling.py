"""Chooses inference settings for a cognitive map, and suggests new ones if its runs do not converge."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.links import Clamps
from apstudio.networks.maps.settings import EXTRAPOLATION, Recipe
from apstudio.networks.maps.structure import metrics

_MAX_LOOP_GAIN = 0.9
_PROBES = 8


def suitable_recipe(cognitive_map: CognitiveMap) -> Recipe:
    """Return the inference settings to give a newly imported or merged map.

    A map with default settings and any weight other than ±1 gets tanh with a steepness at which all runs
    settle. Any other map keeps its settings.
    """
    is_graded = (np.abs(cognitive_map.links.weights) != 1).any()
    is_default = cognitive_map.recipe == EXTRAPOLATION
    return smooth_recipe(cognitive_map) if is_graded and is_default else cognitive_map.recipe


def settling_recipe(
    cognitive_map: CognitiveMap, scenarios: Iterable[Clamps | str] | None = None
) -> Recipe | None:
    """Return settings that give the map steady states, or None if it settles already or none are found.

    The map is run without clamps and under each of `scenarios`. The default is its scenarios that have no
    settings of their own, and a clamp at 1 of each of the eight concepts with the most outgoing weight.
    """
    if scenarios is None:
        strongest = np.argsort(-metrics(cognitive_map).out_degree)[:_PROBES]
        shared = [name for name in cognitive_map.scenarios if name not in cognitive_map.scenario_recipes]
        scenarios = [*shared, *({cognitive_map.concepts[number]: 1} for number in strongest)]
    clamps = [{}, *map(cognitive_map.clamps, scenarios)]

    def settles(recipe: Recipe) -> bool:
        return all(cognitive_map.infer(clamp=each, **vars(recipe)).period == 1 for each in clamps)

    if settles(cognitive_map.recipe):
        return None
    return recipe if settles(recipe := smooth_recipe(cognitive_map)) else None


def settling_advice(cognitive_map: CognitiveMap, scenarios: Iterable[Clamps | str] | None = None) -> str:
    """Return a sentence that suggests inference settings under which the map reaches steady states.

    Return "" if it already reaches them, or if no such settings are found.
    """
    recipe = settling_recipe(cognitive_map, scenarios)
    return describe_settling(recipe) if recipe else ""


def describe_settling(recipe: Recipe) -> str:
    text = _("Some runs do not settle. They would with these settings: {settings}.")
    return text.format(settings=recipe)


def update_smooth_recipe(before: CognitiveMap, after: CognitiveMap) -> CognitiveMap:
    """Return the edited map `after`, recomputing its automatic tanh steepness if `before` used one."""
    return after.replace(recipe=smooth_recipe(after)) if before.recipe == smooth_recipe(before) else after


def smooth_recipe(cognitive_map: CognitiveMap) -> Recipe:
    """Return inference settings with tanh, whose steepness λ is so low that every run has one steady state.

    That holds if λ times the spectral radius of the matrix of absolute weights is below 1. Large weights,
    such as sums over experts, also lower λ, since they would push every level to ±1.
    """
    links, count = cognitive_map.links, len(cognitive_map.concepts)
    strengths, vector, radius = np.abs(links.weights) / links.scale, np.ones(count), 0.0
    for _step in range(200):
        # For any positive vector the greatest ratio bounds the radius from above (Collatz–Wielandt).
        product = np.bincount(links.effects, strengths * vector[links.causes], count)
        radius = float((product / vector).max(initial=0))
        vector = np.maximum((vector + product) / (vector + product).max(initial=1), 1e-200)
    steepness = 1 / max(radius / _MAX_LOOP_GAIN, 1) / links.scale
    digits = 1 - math.floor(math.log10(steepness))
    rounded = math.floor(steepness * 10**digits) / 10**digits
    return replace(EXTRAPOLATION, squash="tanh", steepness=rounded)
