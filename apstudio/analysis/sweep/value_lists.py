"""Parses the values that a user types for one name of a sweep, such as 10,20,50 or 100:2000:100."""

import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from apstudio.analysis.sweep.plan import check_size
from apstudio.errors import Error
from apstudio.i18n import _

_NUMBER = r"\s*([-+]?(?:\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})(?:[eE][-+]?\d{1,2})?)\s*"
_RANGE = re.compile(f"{_NUMBER}:{_NUMBER}(?::{_NUMBER})?")
_MEANT_AS_RANGE = re.compile(r"(?=.*(?::|\.\.))(?=.*\d)[-+\d\s.:]+")
_TOKEN = re.compile(r"""(?<!\w)(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')|[][(){},]""")


def read_values(name: str, text: str, read_one: Callable[[str], Any]) -> list[Any]:
    """Expand a list of items and ranges into values. `read_one` parses an item that is not a range."""
    values: list[Any] = []
    for item in map(str.strip, _split_items(text)):
        if bounds := _RANGE.fullmatch(item):
            values += _expand_range(name, item, bounds[1], bounds[2], bounds[3] or "1")
        elif not item or _MEANT_AS_RANGE.fullmatch(item):
            message = _(
                "The values of “{name}” cannot be read: {text}. "
                "Give a list such as 10,20,50, or FIRST:LAST:STEP such as 100:2000:100."
            )
            raise Error(message.format(name=name, text=text[:60]))
        else:
            values.append(read_one(item))
        check_size(len(values))
    return values


def _split_items(text: str) -> Iterator[str]:
    """Split the text at the commas that are outside brackets and quotes."""
    depth = start = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "[({") - (token[0] in "])}")
        if token[0] == "," and depth <= 0:
            yield text[start : token.start()]
            start = token.end()
    yield text[start:]


def _expand_range(name: str, item: str, *bounds: str) -> list[float]:
    """Expand a range with exact fractions, so that 0.1:0.3:0.1 ends at 0.3."""
    first, last, step = map(Fraction, bounds)
    if not step or (last - first) / step < 0:
        message = _("The range {text} of “{name}” never reaches its end. Write it as FIRST:LAST:STEP.")
        raise Error(message.format(text=item, name=name))
    if abs(step) > abs(last - first) > 0:
        message = _(
            "The step of the range {text} of “{name}” is longer than the range. Write FIRST:LAST:STEP."
        )
        raise Error(message.format(text=item, name=name))
    count = (last - first) // step + 1
    check_size(count)
    kind = int if first.denominator == step.denominator == 1 and "." not in item else float
    return [kind(first + step * number) for number in range(count)]
