"""Convert values between Python and the control language, and format them for messages."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model.builtins import NodeName
from apstudio.program.library import limits
from apstudio.program.library.iterators import IteratorValue
from apstudio.program.library.limits import SCALAR_TYPES, Meter
from apstudio.program.library.sets import FrozenSet, KeysView, Set
from apstudio.texts import truncate

_NUMPY_TYPES = np.ndarray, np.generic
_MAX_REPR_LENGTH = 400
_MAX_REPR_CELLS = 50_000


def type_name(value: object) -> str:
    return {NodeName: "node", type(None): "None"}.get(type(value), type(value).__name__)


def short_repr(value: object) -> str:
    """Return the value's `repr`, shortened to a few lines however large the value is."""
    try:
        limits.traversal_cost(value, _MAX_REPR_CELLS)
    except ProgramError:
        return _("a very large {kind}").format(kind=type_name(value))
    text = str(value) if type(value) is NodeName else repr(value)
    return truncate(text, _MAX_REPR_LENGTH)


def from_python(value: Any, meter: Meter, depth: int = 0) -> Any:
    """Return a deep copy of a Python value that contains only the language's own types."""
    if isinstance(value, _NUMPY_TYPES):
        value = value.tolist()
    if type(value) is str:
        # Names recur, and interning them makes every later copy of the program's variables faster.
        value = sys.intern(value)
    if type(value) in SCALAR_TYPES or type(value) is range:
        return meter.charge_result(value)
    if depth >= limits.MAX_VALUE_DEPTH:
        raise limits.too_deep_error()
    if not isinstance(value, list | tuple | set | frozenset | Mapping):
        message = _("A program cannot take a {kind}. Pass numbers, text, lists, tuples, dicts or sets.")
        raise ProgramError(message.format(kind=type(value).__name__))
    meter.charge_items(len(value))
    items = [from_python(item, meter, depth + 1) for item in value]
    if isinstance(value, Mapping):
        return dict(zip(items, from_python(list(value.values()), meter, depth), strict=True))
    if isinstance(value, set | frozenset):
        items.sort(key=lambda item: (0, item) if isinstance(item, int | float) else (1, repr(item)))
        return (Set if isinstance(value, set) else FrozenSet)(dict.fromkeys(items))
    return items if isinstance(value, list) else tuple(items)


def numpy_to_lists(answer: Any) -> Any:
    """Convert numpy values in a query's result. Lists in it are not copied: they may be the program's."""
    if isinstance(answer, _NUMPY_TYPES):
        return answer.tolist()
    if type(answer) in (list, tuple):
        return type(answer)(item.tolist() if isinstance(item, _NUMPY_TYPES) else item for item in answer)
    return answer


def to_python(value: Any, meter: Meter) -> Any:
    """Return a deep copy of a program's value that contains only ordinary Python types."""

    def copied(part: Any) -> Any:
        kind = type(part)
        if kind in SCALAR_TYPES:
            return str(part) if kind is NodeName else part
        if kind is dict:
            return {copied(key): copied(item) for key, item in part.items()}
        if kind is range:
            return part
        return {Set: set, FrozenSet: frozenset, KeysView: list, IteratorValue: list}.get(kind, kind)(
            map(copied, part)
        )

    meter.charge_traversal(value)
    return copied(value)
