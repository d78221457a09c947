"""The actions, such as `learn` and `send`, that tell nodes what to do in one clock (time step)."""

import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError, ModelError
from apstudio.i18n import N_, _
from apstudio.model.builtins import BUILTINS, builtin
from apstudio.model.elements import MAX_NEURONS, SHIFT

Neurons = NDArray[np.int32]
NO_NEURONS: Neurons = np.empty(0, np.int32)

MAX_CLOCKS = 10**15
_MAX_BINARY_INDICES = 4
"""The longest list of only 0s and 1s that is read as neuron indices, and not as a binary vector."""
_INTEGER = int | np.integer
_REAL = int | float | np.integer | np.floating


class Action(NamedTuple):
    """A command to one node for one clock, such as `learn("AF")`. `details` holds its other arguments."""

    verb: str
    node: str
    details: tuple[Any, ...] = ()

    @property
    def teaches(self) -> bool:
        return BUILTINS[self.verb].teaches


def normalize_name(name: object) -> str:
    """Return a name as Unicode text in NFC form. A number is converted to its digits."""
    if isinstance(name, str):
        return unicodedata.normalize("NFC", str(name))
    if isinstance(name, _REAL) and not isinstance(name, bool):
        return str(name).removesuffix(".0")
    hint = " " + _("To pass each name of a list, put * before it.") if isinstance(name, list | tuple) else ""
    raise ActionError(_("A name must be text, not {kind}.").format(kind=type(name).__name__) + hint)


def pattern_indices(pattern: Any, size: int) -> Neurons:
    """Return the firing neurons of a pattern given as indices, or as `size` values of 0 or 1."""
    array = _as_array(pattern)
    if _is_binary(array):
        integers = array.dtype.kind in "iu"
        # The list [0, 1] names two neurons even in a field of two.
        if len(array) == size and not (integers and size == 2 and array[0] != array[1]):
            return np.flatnonzero(array).astype(np.int32)
        if not integers or len(array) > _MAX_BINARY_INDICES:
            message = _("A row of 0s and 1s needs one value for each of the {n:,} neurons, not {length:,}.")
            raise ActionError(message.format(n=size, length=len(array)))
    return validate_indices(array, size)


def _as_array(pattern: Any) -> NDArray[Any]:
    if isinstance(pattern, np.ndarray):
        return pattern
    listed = list(pattern) if isinstance(pattern, Iterable) and not isinstance(pattern, str) else [pattern]
    numeric = all(issubclass(kind, _REAL | np.bool_) for kind in set(map(type, listed)))
    return np.array(listed if numeric else [None])


def _is_binary(array: NDArray[Any]) -> bool:
    if array.ndim != 1 or len(array) < 2 or array.dtype.kind not in "biuf":
        return False
    return array.item(-1) in (0, 1) and bool(((array == 0) | (array == 1)).all())


def _pack_pattern(pattern: Any) -> tuple[bytes, np.dtype[Any]]:
    """Return a pattern's bytes and dtype, which are hashable and which `np.frombuffer` turns back."""
    array = _as_array(pattern)
    is_row = array.dtype.kind not in "iu" and _is_binary(array)
    array = array.astype(bool) if is_row else validate_indices(array, MAX_NEURONS)
    return array.tobytes(), array.dtype


def validate_indices(neurons: NDArray[Any], size: int) -> Neurons:
    """Return the array as int32 neuron indices. Raise `ActionError` unless all are in `range(size)`."""
    if neurons.size and (neurons.ndim != 1 or neurons.dtype.kind not in "iu"):
        raise ActionError(_('Neurons are given as a list of whole numbers, such as mask("round").'))
    if neurons.size and not 0 <= neurons.min() <= neurons.max() < size:
        if neurons.min() < 0:
            raise ActionError(
                _("There is no neuron {number}: they are numbered from 0.").format(number=neurons.min())
            )
        message = _("There is no neuron {number}: they are numbered from 0 to {last}.")
        raise ActionError(message.format(number=neurons.max(), last=size - 1))
    return np.ascontiguousarray(neurons.ravel(), np.int32)


def validate_fraction(name: str, value: object) -> float:
    if not isinstance(value, _REAL) or not 0 <= value <= 1:
        message = _("“{name}” must be a number from 0 to 1, not {value}.")
        raise ActionError(message.format(name=name, value=f"{value!r:.60}"))
    return float(value)


def validate_integer(name: str, value: object, lowest: int, highest: int = MAX_CLOCKS) -> int:
    if not isinstance(value, _INTEGER) or isinstance(value, bool) or not lowest <= value <= highest:
        message = _("“{name}” must be a whole number from {lowest} to {highest:,}, not {value}.")
        raise ActionError(message.format(name=name, lowest=lowest, highest=highest, value=f"{value!r:.60}"))
    return int(value)


def validate_node_id(node: object) -> str:
    if not isinstance(node, str):
        raise ActionError(_("A node is given by its ID, not by a {kind}.").format(kind=type(node).__name__))
    return node


def _link_action(verb: str, source: str, target: str, shift: int | str | None) -> Action:
    try:
        return Action(
            verb,
            validate_node_id(source),
            (validate_node_id(target), None if shift is None else SHIFT.validate(shift)),
        )
    except ModelError as error:
        raise ActionError(str(error)) from None


@builtin(
    "action",
    N_("The coder gives the masks of these names: all or a part, with a share of noise."),
    combinable=True,
)
def present(coder: str, *names: str | float, part: float = 1, noise: float = 0) -> Action:
    """Return an action that makes a coder fire the masks (fixed sets of neurons) of some names.

    Args:
        coder: The ID of the coder.
        *names: The names, or the numbers for a number coder.
        part: The fraction of each mask to output.
        noise: The fraction of that part which is moved to other neurons.

    Raises:
        ActionError: A name is not text or a number, or a fraction is not from 0 to 1.
    """
    details = (
        tuple(map(normalize_name, names)),
        validate_fraction("part", part),
        validate_fraction("noise", noise),
    )
    return Action("present", validate_node_id(coder), details)


@builtin("action", N_("Open the excitatory link from a to b. The shift chooses among several."))
def send(a: str, b: str, shift: int | str | None = None) -> Action:
    """Return an action that opens the excitatory link from node `a` to node `b` for one clock.

    Args:
        a: The ID of the source, or "node.port".
        b: The ID of the target, or "node.port".
        shift: By how many neurons the link rotates a pattern, needed only to choose among several links.

    Raises:
        ActionError: The shift is neither a whole number nor "cross".
    """
    return _link_action("send", a, b, shift)


@builtin("action", N_("Open the inhibitory link from a to b. The shift chooses among several."))
def inhibit(a: str, b: str, shift: int | str | None = None) -> Action:
    """Return an action that opens the inhibitory link from node `a` to node `b` for one clock.

    `shift` chooses among several links. Raises `ActionError` unless it is a whole number or "cross".
    """
    return _link_action("inhibit", a, b, shift)


@builtin("action", N_("Excite these neurons directly."), combinable=True)
def force(field: str, neurons: Iterable[int]) -> Action:
    """Return an action that excites neurons directly.

    Args:
        field: The ID of the field.
        neurons: The indices of the neurons, or a 0 or 1 for each neuron of the field.

    Raises:
        ActionError: `neurons` is in neither form.
    """
    return Action("force", validate_node_id(field), _pack_pattern(neurons))


@builtin("action", N_("Inhibit these neurons directly."), combinable=True)
def suppress(field: str, neurons: Iterable[int]) -> Action:
    """Return an action that inhibits these neurons of the field with this ID.

    `neurons` lists their indices, or has a 0 or 1 for each neuron. Anything else raises `ActionError`.
    """
    return Action("suppress", validate_node_id(field), _pack_pattern(neurons))


@builtin("action", N_("Silence the whole field, and whatever arrives in this clock."))
def reset(field: str) -> Action:
    """Return an action that silences the field with this ID, whatever input it gets in that clock."""
    return Action("reset", validate_node_id(field))


@builtin("action", N_("Keep the present output and add what arrives, as a buffer does. There is no recall."))
def hold(field: str) -> Action:
    """Return an action that suspends recall in a field for a clock, so its firing neurons keep firing."""
    return Action("hold", validate_node_id(field))


@builtin("action", N_("Cut the buffer's pattern down to m representatives."))
def normalize(buffer: str) -> Action:
    """Return an action that silences all but one assembly's worth of neurons in the buffer with this ID."""
    return Action("normalize", validate_node_id(buffer))


@builtin("action", N_("Use this m, in place of the field's own, for recall or normalization."))
def limit(field: str, m: int) -> Action:
    """Return an action that sets how many neurons, `m`, a field's recall or thinning keeps in one clock.

    Raises `ActionError` unless `m` is a whole number from 1 to `MAX_NEURONS`.
    """
    return Action("limit", validate_node_id(field), (validate_integer("m", m, 1, MAX_NEURONS),))


@builtin(
    "action",
    N_("Join the neurons that were active before this clock. A label names the assembly."),
    teaches=True,
)
def learn(field: str, reinforcement: float = 1, label: str | None = None) -> Action:
    """Return an action that stores, as an assembly, the neurons that were active before the clock.

    Args:
        field: The ID of the field.
        reinforcement: The strength of learning, from -1 to 1. A negative value weakens the assembly.
        label: A name for the assembly.

    Raises:
        ActionError: The reinforcement is out of range, or the label is not text or a number.
    """
    if not isinstance(reinforcement, _REAL):
        raise ActionError(_("The reinforcement must be a number. To name the assembly, write label=…."))
    if not -1 <= reinforcement <= 1:
        raise ActionError(
            _("The reinforcement must be from -1 to 1, not {value}.").format(value=reinforcement)
        )
    return Action(
        "learn",
        validate_node_id(field),
        (float(reinforcement), None if label is None else normalize_name(label)),
    )


@builtin("action", N_("Clear the field's synapses and labels."))
def forget(field: str) -> Action:
    """Return an action that clears the synapses and labels of the field with this ID."""
    return Action("forget", validate_node_id(field))
