"""Converts a program's values to text of bounded length, and to and from ordinary Python values."""

import re
import string
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model.builtins import NodeName
from apstudio.program.library import limits
from apstudio.program.library.iterators import IteratorValue
from apstudio.program.library.limits import MAX_ITEMS, SCALAR_TYPES, Meter, check_text_length
from apstudio.program.library.sets import FrozenSet, KeysView, Set
from apstudio.text_utils import truncate

MAX_FIELD_WIDTH = 10_000
_CONVERSIONS = {"s": str, "r": repr, "a": ascii}
_DIGITS = re.compile(r"\d+")
_PERCENT_FIELD = re.compile(r"%(\([^()]*+\))?+([-+ #\d.*]*+)(.?)", re.DOTALL)
_NUMPY_TYPES = np.ndarray, np.generic
_MAX_REPR_LENGTH = 400
_MAX_REPR_CELLS = 50_000


def to_string(meter: Meter, value: Any, conversion: str = "s") -> str:
    if type(value) not in SCALAR_TYPES:
        meter.charge_traversal(value, MAX_ITEMS)
    return meter.charge_result(_CONVERSIONS[conversion](value))


def format_value(meter: Meter, value: Any, spec: str = "", /) -> str:
    if spec == "":
        return to_string(meter, value)
    meter.charge_text(len(spec) + _checked_width(spec))
    return meter.charge_result(format(value, spec))


def join_strings(meter: Meter, separator: str, parts: list[str]) -> str:
    if not all(isinstance(part, str) for part in parts):
        raise ProgramError(_("Only text can be joined. Turn each item into text with str(…) first."))
    meter.charge_text(sum(map(len, parts)) + len(separator) * len(parts))
    return separator.join(parts)


def percent_format(meter: Meter, template: str, values: Any) -> str:
    meter.charge_items(template.count("%"))
    named = padding = 0
    for name, widths, letter in _PERCENT_FIELD.findall(template):
        if "*" in widths or letter == "(":
            raise ProgramError(_("This % format is not supported. Use an f-string."))
        padding += _checked_width(widths)
        named += bool(name)
    check_text_length(padding)
    # A named field can repeat a value any number of times.
    meter.charge(meter.charge_traversal(values, MAX_ITEMS // max(named, 1)) * named)
    text: str = template % values
    return meter.charge_result(text)


def _checked_width(spec: str) -> int:
    """Return the largest number in a format spec, or raise if it exceeds `MAX_FIELD_WIDTH`."""
    widest = max(map(int, _DIGITS.findall(spec)), default=0)
    if widest > MAX_FIELD_WIDTH:
        message = _("This format is too wide: a width or a precision can be at most {most:,}.")
        raise ProgramError(message.format(most=MAX_FIELD_WIDTH))
    return widest


class SafeFormatter(string.Formatter):
    """Implements `str.format` without attribute access or indexing in its fields."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._length = 0

    def get_field(self, field_name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        if "." in field_name or "[" in field_name:
            raise ProgramError(_("A field of format() can only be a number or a name. Use an f-string."))
        return super().get_field(field_name, args, kwargs)

    def convert_field(self, value: Any, conversion: str | None) -> Any:
        if conversion in _CONVERSIONS:
            return to_string(self._meter, value, conversion)
        return super().convert_field(value, conversion)

    def format_field(self, value: Any, format_spec: str) -> str:
        text = format_value(self._meter, value, format_spec)
        self._length += len(text) + 16
        check_text_length(self._length)
        return text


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
    """Convert a numpy array or scalar, or those directly inside a list or tuple, to plain Python values.

    Nested lists are not copied, since they may be the program's own objects.
    """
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
