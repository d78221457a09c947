"""String conversion and formatting (`str`, f-strings, `format` and `%`) with bounded results."""

import re
import string
from collections.abc import Mapping, Sequence
from typing import Any

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.program.library.limits import MAX_ITEMS, SCALAR_TYPES, Meter, check_text_length

MAX_FIELD_WIDTH = 10_000
_CONVERSIONS = {"s": str, "r": repr, "a": ascii}
_DIGITS = re.compile(r"\d+")
_PERCENT_FIELD = re.compile(r"%(\([^()]*+\))?+([-+ #\d.*]*+)(.?)", re.DOTALL)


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
