"""Turning values into text: str, f-strings, `format` and `%`, none of which may grow without bound."""

import re
import string
from collections.abc import Mapping, Sequence
from typing import Any

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.program.library.limits import MAX_ITEMS, SCALARS, Meter, check_text

WIDEST_FIELD = 10_000
_CONVERSIONS = {"s": str, "r": repr, "a": ascii}
_DIGITS = re.compile(r"\d+")
_PERCENT_FIELD = re.compile(r"%(\([^()]*+\))?+([-+ #\d.*]*+)(.?)", re.DOTALL)


def converted(meter: Meter, value: Any, conversion: str = "s") -> str:
    if type(value) not in SCALARS:
        meter.weigh(value, MAX_ITEMS)
    return meter.made(_CONVERSIONS[conversion](value))


def formatted(meter: Meter, value: Any, spec: str = "", /) -> str:
    if spec == "":
        return converted(meter, value)
    meter.text(len(spec) + _width_of(spec))
    return meter.made(format(value, spec))


def joined(meter: Meter, separator: str, parts: list[str]) -> str:
    if not all(isinstance(part, str) for part in parts):
        raise ProgramError(_("Only text can be joined. Turn each item into text with str(…) first."))
    meter.text(sum(map(len, parts)) + len(separator) * len(parts))
    return separator.join(parts)


def percent(meter: Meter, template: str, values: Any) -> str:
    meter.items(template.count("%"))
    named = padding = 0
    for name, widths, letter in _PERCENT_FIELD.findall(template):
        if "*" in widths or letter == "(":
            raise ProgramError(_("This % format is not supported. Use an f-string."))
        padding += _width_of(widths)
        named += bool(name)
    check_text(padding)
    # A named field can repeat a value any number of times.
    meter.charge(meter.weigh(values, MAX_ITEMS // max(named, 1)) * named)
    text: str = template % values
    return meter.made(text)


def _width_of(spec: str) -> int:
    """The largest number in a format, which must be a modest one."""
    widest = max(map(int, _DIGITS.findall(spec)), default=0)
    if widest > WIDEST_FIELD:
        message = _("This format is too wide: a width or a precision can be at most {most:,}.")
        raise ProgramError(message.format(most=WIDEST_FIELD))
    return widest


class Template(string.Formatter):
    """`str.format` without its reach into attributes."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._length = 0

    def get_field(self, field_name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        if "." in field_name or "[" in field_name:
            raise ProgramError(_("A field of format() can only be a number or a name. Use an f-string."))
        return super().get_field(field_name, args, kwargs)

    def convert_field(self, value: Any, conversion: str | None) -> Any:
        if conversion in _CONVERSIONS:
            return converted(self._meter, value, conversion)
        return super().convert_field(value, conversion)

    def format_field(self, value: Any, format_spec: str) -> str:
        text = formatted(self._meter, value, format_spec)
        self._length += len(text) + 16
        check_text(self._length)
        return text
