"""The built-in functions with which a program drives a net of formal neurons and reads its state."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from apstudio.errors import ActionError
from apstudio.i18n import N_, _
from apstudio.model.actions import Action, validate_integer, validate_node_id
from apstudio.model.builtins import builtin
from apstudio.networks.formal.behaviour import FormalNet
from apstudio.networks.formal.parts import MAX_MAGNITUDE
from apstudio.program.builtins.queries import Host


@builtin(
    "action",
    N_("Fire these inputs or neurons of a net. A word, such as “01”, sets all inputs."),
    combinable=True,
)
def feed(node: str, *inputs: str | Sequence[float]) -> Action:
    """Return an action that sets inputs or neurons of the net for one clock.

    Each of `inputs` is the name of one to fire, a string such as "01" with a digit per input, or a list with
    a number per input. A longer string or list also sets the neurons that feed back, which come first.
    """
    return Action("feed", validate_node_id(node), tuple(map(_normalize_feed_argument, inputs)))


@builtin("action", N_("Raise every threshold of the net by that much, for this clock."))
def drift(node: str, by: int = 1) -> Action:
    """Return an action that raises every threshold of the net by the integer `by` for one clock."""
    return Action(
        "drift", validate_node_id(node), (validate_integer("by", by, -MAX_MAGNITUDE, MAX_MAGNITUDE),)
    )


@builtin(
    "query", N_("The names that fire in a net. With a name: its 1 or 0, or the value of a smooth neuron.")
)
def fired(run: Host, node: str, name: str | None = None) -> list[str] | float:
    """Return the names of the net's inputs and neurons that fire or, given `name`, the value of that one."""
    behaviour, state = run.engine.component(node, FormalNet)
    if name is None:
        return [cell for cell in behaviour.net.cells if behaviour.value(state, cell) > 0]
    value = behaviour.value(state, name)
    return int(value) if value in (0, 1) else value


@builtin("query", N_("The net's outputs as a word, such as “01”."), name="word")
def output_word(run: Host, node: str) -> str:
    """Return the net's outputs as a string of binary digits, such as "01"."""
    behaviour, state = run.engine.component(node, FormalNet)
    values = behaviour.output(state, "out")[: len(behaviour.net.outputs)]
    return "".join("1" if value > 0 else "0" for value in values)


def _normalize_feed_argument(given: Any) -> str | tuple[float, ...]:
    if isinstance(given, str):
        return str(given)
    values: Any = given.tolist() if isinstance(given, np.ndarray) else given
    if isinstance(values, list | tuple) and all(
        isinstance(each, int | float) and abs(each) <= MAX_MAGNITUDE for each in values
    ):
        return tuple(map(float, values))
    message = _(
        'feed takes names, a word such as "01", or a list of numbers up to {most:,} in size, not {value}.'
    )
    raise ActionError(message.format(most=MAX_MAGNITUDE, value=f"{given!r:.60}"))
