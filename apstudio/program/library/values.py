"""A program's values as Python gives and takes them, and as messages show them."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model.builtins import NodeName
from apstudio.program.library.iterators import Lazy
from apstudio.program.library.limits import DEEPEST_VALUE, SCALARS, Meter, too_deep, weight
from apstudio.program.library.sets import FrozenSet, Keys, Set
from apstudio.texts import abridged

_LONGEST_SHOWN = 400
_HEAVIEST_SHOWN = 50_000


def kind_of(value: object) -> str:
    return {NodeName: "node", type(None): "None"}.get(type(value), type(value).__name__)


def shown(value: object) -> str:
    """Any value, however large, in a few lines at most."""
    try:
        weight(value, _HEAVIEST_SHOWN)
    except ProgramError:
        return _("a very large {kind}").format(kind=kind_of(value))
    text = str(value) if type(value) is NodeName else repr(value)
    return abridged(text, _LONGEST_SHOWN)


def from_python(value: Any, meter: Meter, depth: int = 0) -> Any:
    """A copy that holds nothing but the language's own kinds of value."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if type(value) is str:
        # Names recur, and one object for each makes every later copy of the program's variables quicker.
        value = sys.intern(value)
    if type(value) in SCALARS or type(value) is range:
        return meter.made(value)
    if depth >= DEEPEST_VALUE:
        raise too_deep()
    if not isinstance(value, list | tuple | set | frozenset | Mapping):
        message = _("A program cannot take a {kind}. Pass numbers, text, lists, tuples, dicts or sets.")
        raise ProgramError(message.format(kind=type(value).__name__))
    meter.items(len(value))
    items = [from_python(item, meter, depth + 1) for item in value]
    if isinstance(value, Mapping):
        return dict(zip(items, from_python(list(value.values()), meter, depth), strict=True))
    if isinstance(value, set | frozenset):
        items.sort(key=lambda item: (0, item) if isinstance(item, int | float) else (1, repr(item)))
        return (Set if isinstance(value, set) else FrozenSet)(dict.fromkeys(items))
    return items if isinstance(value, list) else tuple(items)


def without_numpy(answer: Any) -> Any:
    """A query's answer. It is not copied, since it may hold the program's own lists, as `sample` does."""
    if isinstance(answer, np.ndarray | np.generic):
        return answer.tolist()
    if type(answer) in (list, tuple):
        return type(answer)(
            item.tolist() if isinstance(item, np.ndarray | np.generic) else item for item in answer
        )
    return answer


def to_python(value: Any, meter: Meter) -> Any:
    """A copy made of ordinary Python values."""

    def copied(part: Any) -> Any:
        kind = type(part)
        if kind in SCALARS:
            return str(part) if kind is NodeName else part
        if kind is dict:
            return {copied(key): copied(item) for key, item in part.items()}
        if kind is range:
            return part
        return {Set: set, FrozenSet: frozenset, Keys: list, Lazy: list}.get(kind, kind)(map(copied, part))

    meter.weigh(value)
    return copied(value)
