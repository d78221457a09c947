"""The built-in functions with which a program clamps a cognitive map's concepts and reads their levels."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from apstudio.errors import ActionError
from apstudio.i18n import N_, _
from apstudio.model.actions import Action, normalize_name, validate_node_id
from apstudio.model.builtins import builtin
from apstudio.model.elements import Node
from apstudio.networks.maps.kind import MAP, map_of
from apstudio.networks.maps.links import MAX_MAGNITUDE, Floats

if TYPE_CHECKING:
    from apstudio.networks.maps.inference import Stepper
    from apstudio.program.builtins.queries import Host


def _check_concept(node: Node, name: str) -> None:
    if node.kind is MAP:
        map_of(node).index(name)


def _check_scenario(node: Node, name: str) -> None:
    if node.kind is MAP:
        map_of(node).clamps(name)


@builtin(
    "action",
    N_("Hold a concept, or each of a list, at this level until it is released."),
    combinable=True,
    check_name=_check_concept,
)
def clamp(node: str, concepts: str | Iterable[str], level: float = 1) -> Action:
    """Return an action that holds one concept of the map, or several, at `level` until released."""
    if isinstance(concepts, dict):
        raise ActionError(_('clamp takes a concept and a level, such as clamp(Map, "Rain", 1), not a dict.'))
    listed = not isinstance(concepts, str) and isinstance(concepts, Iterable)
    names = tuple(map(normalize_name, concepts)) if listed else normalize_name(concepts)
    return Action("clamp", validate_node_id(node), (names, _number("level", level)))


@builtin(
    "action", N_("Free these concepts, or all if none is named."), combinable=True, check_name=_check_concept
)
def release(node: str, *concepts: str) -> Action:
    """Return an action that frees the named concepts from their clamps, or all if none is named."""
    return Action("release", validate_node_id(node), tuple(map(normalize_name, concepts)))


@builtin(
    "action",
    N_("Start the map again with the clamps of that scenario, or with none: the baseline."),
    check_name=_check_scenario,
)
def scenario(node: str, name: str | None = None) -> Action:
    """Return an action that restarts the map with a scenario's clamps, or with none if `name` is None."""
    return Action("scenario", validate_node_id(node), (None if name is None else normalize_name(name),))


@builtin("query", N_("The level of a concept."), check_name=_check_concept)
def level(run: "Host", node: str, concept: str) -> float:
    """Return a concept's current level, or raise `ModelError` if the map has no such concept."""
    stepper, current = _map_and_levels(run, node)
    return float(current[stepper.cognitive_map.index(normalize_name(concept))])


@builtin("query", N_("The level of every concept, as a dict."))
def levels(run: "Host", node: str) -> dict[str, float]:
    """Return the current level of each concept of the map, by name."""
    stepper, current = _map_and_levels(run, node)
    return dict(zip(stepper.cognitive_map.concepts, current.tolist(), strict=True))


@builtin("query", N_("The concepts above that level; by default above 0, or above 0.5 under the sigmoid."))
def raised(run: "Host", node: str, above: float | None = None) -> list[str]:
    """Return the concepts whose level exceeds `above`, which defaults to 0, or 0.5 for the sigmoid."""
    stepper, current = _map_and_levels(run, node)
    neutral = 0.5 if stepper.recipe.squash == "sigmoid" else 0
    threshold = neutral if above is None else _number("above", above)
    return [stepper.cognitive_map.concepts[at] for at in np.flatnonzero(current > threshold)]


def _map_and_levels(run: "Host", node: str) -> tuple["Stepper", Floats]:
    from apstudio.networks.maps.behaviour import MapBehaviour

    behaviour, state = run.engine.component(node, MapBehaviour)
    return behaviour.stepper(state), state["levels"]


def _number(name: str, value: Any) -> float:
    if isinstance(value, int | float | np.integer | np.floating) and -MAX_MAGNITUDE <= value <= MAX_MAGNITUDE:
        return float(value)
    raise ActionError(_("“{name}” must be a number, not {value}.").format(name=name, value=f"{value!r:.60}"))
