"""The built-in functions with which a program cues, teaches and reads a Hopfield net or a BAM."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.i18n import N_, _
from apstudio.model.actions import Action, normalize_name, validate_fraction, validate_node_id
from apstudio.model.builtins import builtin
from apstudio.networks.memories.attractor_memory import AttractorMemory
from apstudio.networks.memories.patterns import Signs, corrupt_cue, parse_sign_rows
from apstudio.program.builtins.queries import Host
from apstudio.runtime.behaviour import State

MAX_WEIGHTS = 25_000_000


def _parse_side(side: object) -> str:
    if not isinstance(side, str) or side.lower() not in ("a", "b"):
        raise ActionError(_("The side must be “a” or “b”, not {value}.").format(value=f"{side!r:.60}"))
    return side.lower()


def _parse_signs(given: Any) -> Signs:
    return parse_sign_rows([list(given) if np.iterable(given) else given]).ravel()


@builtin(
    "action",
    N_("Set a memory to a pattern, by name or by values, with a share inverted and a share erased."),
    combinable=True,
)
def cue(node: str, pattern: Any, noise: float = 0, erase: float = 0, side: str = "a") -> Action:
    """Return an action that sets a memory's neurons to a pattern, from which recall starts.

    Args:
        node: The ID of a Hopfield net or BAM.
        pattern: A stored pattern's name, or a value for each neuron: 1, −1, or 0 for unknown.
        noise: The fraction of neurons to invert at random.
        erase: The fraction of neurons, at the end, to make unknown.
        side: The layer of a BAM, "a" or "b".

    Raises:
        ActionError: If an argument is invalid.
    """
    is_name = isinstance(pattern, str) or not np.iterable(pattern)
    given = normalize_name(pattern) if is_name else tuple(_parse_signs(pattern).tolist())
    noise, erase = validate_fraction("noise", noise), validate_fraction("erase", erase)
    return Action("cue", validate_node_id(node), (given, noise, erase, _parse_side(side)))


@builtin(
    "action",
    N_("Keep these values under a name, or else what the memory held before this clock."),
    combinable=True,
    teaches=True,
)
def imprint(node: str, name: str, a: Any = None, b: Any = None) -> Action:
    """Return an action that stores a pattern under `name`, replacing a learned one of that name.

    `a` and `b` are the values of the layers. Each defaults to what the layer held before the clock.
    """
    if re.fullmatch(r"(#\d+)?", name := normalize_name(name)):
        raise ActionError(_("Give the pattern a name. Those such as “#1” are kept for patterns without one."))
    layers = (None if each is None else tuple(_parse_signs(each).tolist()) for each in (a, b))
    return Action("imprint", validate_node_id(node), (name, *layers))


@builtin("query", N_("The energy of the memory's present state."))
def energy(run: Host, node: str) -> float:
    """Return the energy of the current state of a Hopfield net or BAM."""
    memory, state = get_memory(run, node)
    return memory.energy(state)


@builtin("query", N_("Where recall has come to, and the name of the pattern or None."))
def outcome(run: Host, node: str) -> tuple[str, str | None]:
    """Return the status of recall, and the name of the stored pattern that it reached or None.

    The status is "pattern", "inverse", "spurious", "cycle", "moving" or "silent".
    """
    memory, state = get_memory(run, node)
    kind, name = memory.outcome(state)
    return kind, name


@builtin("query", N_("The value of each neuron of a memory's layer."))
def states(run: Host, node: str, side: str = "a") -> NDArray[Any]:
    """Return the value of each neuron in layer `side` ("a" or "b") of the memory."""
    memory, state = get_memory(run, node)
    return memory.values(state)[memory.layer(_parse_side(side)).span].copy()


@builtin("query", N_("The values of a pattern that the memory keeps."))
def pattern(run: Host, node: str, name: str, side: str = "a") -> Signs:
    """Return layer `side` of the stored pattern `name`, or raise `ActionError` if there is none."""
    memory, state = get_memory(run, node)
    values = memory.encode(memory.pattern(state, normalize_name(name)))
    return values[memory.layer(_parse_side(side)).span].copy()


@builtin("query", N_("The names of the patterns that the memory keeps: the drawn ones, then the imprinted."))
def memorized(run: Host, node: str) -> list[str]:
    """Return the memory's pattern names: those stored in the project, then those learned by `imprint`."""
    memory, state = get_memory(run, node)
    return list(memory.stored(state).names)


@builtin("query", N_("The names of the kept patterns that recall leads away from."))
def unstable(run: Host, node: str) -> list[str]:
    """Return the names of the stored patterns that are not fixed points of recall."""
    memory, state = get_memory(run, node)
    return memory.unstable(state)


@builtin("query", N_("The memory's weights. Row i, column j runs from neuron i to neuron j."))
def weights(run: Host, node: str) -> NDArray[Any]:
    """Return the weight matrix, with a row for each source neuron, or raise `ActionError` if it is huge."""
    memory, state = get_memory(run, node)
    if memory.layers[0].size * memory.layers[-1].size > MAX_WEIGHTS:
        message = _("“{id}” has more than {most:,} weights, which is too many to list.")
        raise ActionError(message.format(id=node, most=MAX_WEIGHTS))
    return memory.weights(memory.stored(state))


@builtin("query", N_("The ±1 values with a share inverted by chance, and a share at the end erased to 0."))
def corrupt(run: Host, values: Iterable[int], noise: float = 0, erase: float = 0) -> Signs:
    """Return ±1 `values` with a random `noise` fraction inverted and the last `erase` fraction set to 0."""
    signs = _parse_signs(values)
    flipped = run.sample(range(len(signs)), round(validate_fraction("noise", noise) * len(signs)))
    return corrupt_cue(signs, flipped, validate_fraction("erase", erase))


def get_memory(run: Host, node: str) -> tuple[AttractorMemory, State]:
    return run.engine.component(node, AttractorMemory)  # type: ignore[type-abstract]
